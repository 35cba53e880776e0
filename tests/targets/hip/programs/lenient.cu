// What nvcc supplies unasked or lets pass, and names that collide only in HIP.
#include <cstdio>
#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#define tx threadIdx.x
#define MEMBER(object, name) object.name

#define CALLABLE __host__ __device__

struct float2;

template <class T> struct Counter {
    CALLABLE Counter(T start);
    CALLABLE T next(const T step = 1);
    T value;
};
template <class T> Counter<T>::Counter(T first) : value(first) {}
template <class T>
T Counter<T>::next(T by) { return value += by; }

__device__ int twice(int);
int twice(int x) { return 2 * x; }

struct Sum {
    float total = 0;
};

__device__ unsigned __lane_id() { return 40; }
__device__ float safeAtomicAdd(float* to, float value) { return *to += 2 * value; }
template <class T> __device__ T square(T x) { return x * x; }

const char* describe(cudaError_t) { return "status"; }
const char* describe(CUresult) { return "status"; }

__global__ void run(float* out, int count) {
    __shared__ Sum sums[2];
    sums[tx].total = tx + 1;
    __syncthreads();
    const int neighbour = __shfl_xor_sync(3, threadIdx.x, 1);
    if (tx != 1) return;
    auto index = tx;
    index += square(tx);
    int at[] = {threadIdx.x, blockIdx.y};
    float sine, cosine;
    sincos(0.0f, &sine, &cosine);
    const __half nan = __float2half(sine / sine), one = __float2half(1);
    const __half2 low = __floats2half2_rn(1, 5), high = __floats2half2_rn(1, 2);
    float results[] = {sums[0].total + sums[1].total, index, at[0], count, cosine, nan <= one, low <= high,
                       low != high, __lane_id(), safeAtomicAdd(&sine, 2), (count ? -1 : threadIdx.x) > 0,
                       fmaxf(__powf(-2.0f, 2.0f), 0), __fdividef(1e38f, 1e38f),
                       __double2int_rn(float(nan)) < 0, neighbour, twice(Counter<int>(2).next())};
    for (int i = 0; i < 16; ++i) out[i] = results[i];
}

int main() {
    float values[16], *out;
    cudaMalloc(&out, sizeof values);
    run<<<{1, 1}, 2>>>(out, 7);
    cudaError_t status = cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
    for (float value : values) printf("%g ", value);
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, 0);
    printf("\n%s %d %zu %d %g %g\n", describe(status), MEMBER(properties, warpSize), sizeof(sqrt(values[0])),
           int(isnan(values[0])), sinpi(2.5) + cospif(1), normcdf(0.0));
}
