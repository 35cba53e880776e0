// Names of the user's that look like CUDA's, and overloads and polyfills of CUDA's functions.
#include <cstdio>

#if __CUDA_ARCH__ < 600  // as written for older GPUs; the host pass sees it too
__device__ double atomicAdd(double* address, double value) { return *address = -1; }
#endif
#if __CUDA_ARCH__ < 350
#define __ldg(address) (-1)
#endif
#if CUDART_VERSION < 9000
#define __shfl_down_sync(mask, value, delta) (-1)
#endif
#define __shfl_xor(value, lanes) (__shfl_xor_sync(0xffffffff, value, lanes) + 1000)

// HIP has an atomicMax for float too, but this one keeps the value of largest magnitude.
__device__ float atomicMax(float* address, float value) {
    atomicMax(reinterpret_cast<int*>(address), __float_as_int(fabsf(value)));
    return 0;
}

struct Pair { int first, second; };
__device__ Pair __shfl_up_sync(unsigned mask, Pair pair, unsigned delta) {
    return {__shfl_up_sync(mask, pair.first, delta), __shfl_up_sync(mask, pair.second, delta)};
}

template <class T> cudaError_t cudaMalloc(T** pointer, int rows, int columns) {
    return ::cudaMalloc(pointer, sizeof(T) * rows * columns);
}

struct Pool {
    int released = 0;
    int warpSize = 5;
    void cudaFree(int count) { released += count * warpSize; }
    void release(void* pointer);
};

void Pool::release(void* pointer) {
    cudaFree(3);
    ::cudaFree(pointer);
}

namespace mine {
enum Step { cudaMemset, cudaSetDevice };
int last_step() { return cudaSetDevice; }
}

__device__ int lanes_given(int count, int warpSize) { return count / warpSize; }
template <int warpSize> __device__ int lanes_fixed() { return warpSize; }

__global__ void __launch_bounds__(2 * 32, 4) run(int* out, float* largest, double* sum, const int* one) {
#ifdef NARROW
    const int warpSize = 16;
#endif
    int t = threadIdx.x, lanes = 2 * warpSize;
    {
        const int first = 1, warpSize = 7;
        lanes += first * warpSize;
    }
    atomicMax(largest, -t);
    atomicAdd(sum, 0.5);
    int down = __shfl_down_sync(0xffffffff, t, 1), across = __shfl_xor(t, 1);
    Pair up = __shfl_up_sync(0xffffffff, Pair{t, -t}, 1);
    if (t == 31) out[0] = down, out[1] = across;
    if (t == 32) out[2] = up.second, out[3] = lanes + warpSize;
    if (t == 0) out[4] = lanes_given(40, 8) + lanes_fixed<3>(), out[5] = __ldg(one);
}

int main() {
    int *out, values[6] = {0, 0, 0, 0, 0, 0}, one = 1;
    struct Totals { double sum; float largest; int one; } totals = {0, 0, one}, *on_device;
    cudaMalloc(&out, 2, 3);
    cudaMalloc(&on_device, sizeof totals);
    cudaMemcpy(on_device, &totals, sizeof totals, cudaMemcpyKind::cudaMemcpyHostToDevice);
    run<<<1, 64>>>(out, &on_device->largest, &on_device->sum, &on_device->one);
    cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
    cudaMemcpy(&totals, on_device, sizeof totals, cudaMemcpyDeviceToHost);
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, 0);
    Pool pool;
    pool.release(out);
    for (int value : values) printf("%d ", value);
    printf("%g %g %d %d %d\n", totals.largest, totals.sum, pool.released, mine::last_step(), properties.warpSize);
}
