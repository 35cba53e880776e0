// Kernels as people write them, with no program. The macros have names that the harness uses too.
#include <cuda_fp16.h>
#define count 7
#define bytes 3
#define TILE 16

typedef float real;
struct Particle {
    float x, y;
    int kind;
};
__constant__ float taps[5];
__device__ int calls = 40;

__global__ void saxpy(int n, real a, const real* x, real* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void product(const float* a, const float* b, float* c, int M, int N, int K) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= M || column >= N) return;
    float sum = 0;
    for (int k = 0; k < K; ++k) sum += a[row * K + k] * b[k * N + column];
    c[row * N + column] = sum;
}

__global__ void transpose(const float* in, float* out, int n) {
    __shared__ float tile[TILE][TILE + 1];
    int x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = in[(blockIdx.y * TILE + y) * n + blockIdx.x * TILE + x];
    __syncthreads();
    out[(blockIdx.x * TILE + y) * n + blockIdx.y * TILE + x] = tile[x][y];
}

namespace ops {
template <typename T> __global__ void total(const T* in, T* out, size_t n) {
    extern __shared__ float sums[];
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    sums[threadIdx.x] = i < n ? in[i] : 0;
    __syncthreads();
    for (int half = blockDim.x / 2; half; half /= 2) {
        if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
        __syncthreads();
    }
    if (!threadIdx.x) atomicAdd(out, sums[0]);
}
}  // namespace ops

template <typename T> __global__ void parity(const T* in, T* out) { out[threadIdx.x] = in[threadIdx.x] & 1; }

template <int Width> __global__ void __launch_bounds__(Width) ramp(int* out) { out[threadIdx.x] = 1; }
template __global__ void ramp<48>(int*);

__global__ void gather(const half* in, const int* index, half* out, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        out[i] = in[index[i]];
}

__device__ float tap(int k) { return taps[k]; }
__global__ void blur(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < 2 || i >= n - 2) return;
    float sum = 0;
    for (int k = 0; k < 5; ++k) sum += tap(k) * in[i + k - 2];
    out[i] = sum;
}

__global__ void drift(Particle* particles, float2 by, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) particles[i].x += by.x + by.y * particles[i].kind;
}

__global__ void row_sums(const float* matrix, float* out, int rows, int columns) {
    float sum = 0;
    for (int at = threadIdx.x; at < columns; at += 32) sum += matrix[blockIdx.x * columns + at];
    for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
    if (!threadIdx.x) out[blockIdx.x] = sum;
}
void launch_row_sums(const float* matrix, float* out, int height, int width) {
    const int warp = 1 << 5;
    dim3 grid(height), block(warp);
    row_sums<<<grid, block>>>(matrix, out, height, width);
}

__global__ void logarithms(float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < 5000) y[i] = logf(x[i]);
}

__global__ void wide_copy(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 4) ((float4*)out)[i] = ((const float4*)in)[i];
}

__global__ void partial_sums(const float* in, float* sums, int n) {
    const int all = blockDim.x * gridDim.x;
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += all) sum += in[i];
    sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void count_blocks(const float* in, float* sum, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(sum, in[i] / gridDim.x);
}

__global__ void pick(const float* x, float* y, int n, int incx, int offset, bool relu) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = relu ? fmaxf(x[offset + i * incx], 0) : x[offset + i * incx];
}

__global__ void pack(const float* in, float* out, int width, int height, int pitch) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) out[y * width + x] = in[y * pitch + x];
}

__global__ void rebase(const float* in, float* out, int base) {
    out[threadIdx.x] = in[int(threadIdx.x) - base];
}

template <int Width> __global__ void fill(int* out) { out[threadIdx.x] = Width; }
template <int Chosen> void launch_fill(int* out) { fill<Chosen><<<1, Chosen>>>(out); }
void launch_fills(int* out) {
    fill<8><<<1, 8>>>(out);
    fill<24><<<1, 24>>>(out);
}

__global__ void unguarded(float* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
__global__ void tally() { ++calls; }

__global__ void idle(float* out, int n) {
    if (n == 12345) out[0] = 1;
}
__global__ void never_finite(const float* in, float* out) { out[threadIdx.x] = sqrtf(in[threadIdx.x] - 100); }
__global__ void looks_back(const float* in, float* out) { out[threadIdx.x] = in[int(threadIdx.x) - 1]; }
template <int Depth> __global__ void unspecified(float* out) { out[threadIdx.x] = Depth; }
__global__ void untyped(void* out) { *(int*)out = 1; }
__global__ void indirect(float** rows) { rows[0][0] = 1; }
__global__ void twice(int* out) { *out = 1; }
__global__ void twice(float* out) { *out = 1; }

struct Tagged {
    unsigned weight;
    signed char tag;
};

__global__ void weigh(const Tagged* items, int* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = items[i].weight * items[i].tag;
}
