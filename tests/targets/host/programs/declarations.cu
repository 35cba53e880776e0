// Declarations that mix the host's and the device's, and textures.
#include <cuda_fp16.h>

#include "expect.h"

#define BOUNDS(threads) __launch_bounds__(threads, 2)
#define NAMED(type) put_##type
#define PUT(type)                                   \
    __device__ type bumped_##type(type value) {     \
        return value + 1;                           \
    }                                               \
    __global__ void NAMED(type)(type* out, type in) \
    {                                               \
        *out = bumped_##type(in);                   \
    }
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
__device__ double atomicAdd(double* address, double value) { return 0; }
#endif
#ifdef __CUDA_ARCH__
#define SIDE 2
#else
#define SIDE 1
#endif

PUT(int)

// Names that the port's helpers have too.
#define code 1
#define enqueue(queue, item) queue.push(item)
#define launch(kernel) kernel<<<1, 1>>>
typedef struct { float x, y; } cl_float2;
typedef long cl_int;

namespace {
struct Hidden { cl_int value; };
__constant__ Hidden hidden;
__global__ void reveal(Hidden* out, cl_float2 pair) { out->value = hidden.value + pair.y; }
}

__device__ int side = SIDE;
template <class T> __constant__ T factor;
namespace tables {
__device__ __align__(16) int grid[2][2]{{1, 2}, {3, 4}}, spare;
}
typedef int (*Operation)(int);
__device__ int tripled(int x) { return 3 * x; }
__device__ Operation chosen = tripled;
__shared__ int staging[4];

class Matrix {
public:
    enum class Order { rows, columns };
    __host__ Matrix(int* data) : data_(data) {}
    template <class F> __device__ auto visit(F f) const -> decltype(f(0)) { return f(*data_); }
    __device__ int& operator()(int i) const noexcept { return data_[i]; }
    friend __device__ bool operator<(const Matrix& a, const Matrix& b) { return a.data_ < b.data_; }
    static __device__ int origin() { return 0; }

private:
    int* data_;
};

template <Matrix::Order order, int N, typename std::enable_if<(N > 1) && N < 9, int>::type = 0>
static __global__ void BOUNDS(32) ordered(const Matrix matrix, int (*rows)[2], const int flat[]) {
    matrix(Matrix::origin()) = matrix.visit([](int) { return N; }) + int(order) + rows[1][0] + flat[1];
}
template <class T> __global__ void scaled(T* out);
template <class T> __global__ void scaled(T* out) { *out = staging[0] = factor<T> * side; }
template __global__ void scaled<float>(float*);
__global__ void operate(int* out, Operation operation, bool twice, __half offset) {
    static int calls = 10;
    *out = operation(++calls) * (1 + twice) + int(offset);
}
__global__ void sample(float* out, cudaTextureObject_t texture) { *out = tex2D<float>(texture, 1.f, 1.5f); }

template <class F> __global__ void perform(F work) { work(); }
template <class T> void store(T* __restrict__ out, T value) {
    auto work = [=] __device__() { *out = value; };
    perform<<<1, 1>>>(work);
}

int main() {
    int *out, *grid;
    cudaMalloc(&out, 4);
    NAMED(int)<<<1, 1>>>(out, 4);
    EXPECT(fetched(out) == 5);
    cudaGetSymbolAddress((void**)&grid, tables::grid);
    ordered<Matrix::Order::columns, 4><<<1, 1>>>(out, (int(*)[2])grid, grid);
    EXPECT(fetched(out) == 10);
    const int seven = 7;
    cudaMemcpyToSymbol(factor<int>, &seven, 4);
    EXPECT(cudaMemcpyToSymbol(tables::spare, &seven, 4) == cudaSuccess);
    scaled<<<1, 1>>>(out);
    EXPECT(fetched(out) == 14);
    Hidden *revealed, secret{code};
    cudaMalloc(&revealed, sizeof secret);
    cudaMemcpyToSymbol(hidden, &secret, sizeof secret);
    reveal<<<1, 1>>>(revealed, {2, 3});
    EXPECT(fetched(revealed).value == 4);
    Operation operation;
    cudaMemcpyFromSymbol(&operation, chosen, sizeof operation);
    operate<<<1, 1>>>(out, operation, 2, 1.f);
    EXPECT(fetched(out) == 67);

    store(out, 19);
    EXPECT(fetched(out) == 19);

    const float texels[2][2] = {{1, 2}, {4, 8}};
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {};
    cudaMallocArray(&resource.res.array.array, &format, 2, 2);
    cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels, 8, 8, 2, cudaMemcpyHostToDevice);
    cudaTextureDesc sampling = {};
    sampling.filterMode = cudaFilterModeLinear;
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, NULL);
    sample<<<1, 1>>>((float*)out, texture);
    EXPECT(fetched((float*)out) == 6);

    cudaDeviceReset();  // variables start afresh
    cudaMalloc(&out, 4);
    operate<<<1, 1>>>(out, operation, false, 0.f);
    EXPECT(fetched(out) == 33);
    return verdict();
}
