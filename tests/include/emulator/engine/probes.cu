// Each case shows one thing that a probe of the engine should reveal, or should leave alone.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <random>

__device__ int counter;

__global__ void take_tickets(int* out) { out[atomicAdd(&counter, 1)] = blockIdx.x * blockDim.x + threadIdx.x; }
__global__ void count(int* out) { atomicAdd(out + threadIdx.x % 4, 1); }
__global__ void nothing(int* out) { out[threadIdx.x] += 0; }
__global__ void indirect(int** table) { table[0][threadIdx.x] = 7; }

// Between the shuffles, waves that go in step hide the missing barrier.
__global__ void sum(int* out, bool has_barrier) {
    __shared__ int partial[4];
    int value = blockIdx.x + threadIdx.x;
    for (int step = 16; step; step /= 2) value += __shfl_down_sync(~0u, value, step);
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
    if (has_barrier) __syncthreads();
    __syncwarp();
    if (threadIdx.x == 0) out[blockIdx.x] = partial[0] + partial[1] + partial[2] + partial[3];
}

__global__ void chain(volatile int* out) {
    __shared__ int own;
    extern __shared__ int dynamic[];
    if (threadIdx.x == 33) own = dynamic[0] = blockIdx.x + 1;
    __syncthreads();
    if (threadIdx.x == 0) {
        while (blockIdx.x && !out[blockIdx.x - 1]) {}
        out[blockIdx.x] = (blockIdx.x ? out[blockIdx.x - 1] : 0) + own + dynamic[0];
    }
    __syncthreads();
}

__global__ void read_fresh(int* out) {
    __shared__ int fixed;
    extern __shared__ int dynamic[];
    out[2 * blockIdx.x] = fixed;
    out[2 * blockIdx.x + 1] = dynamic[0];
    fixed = dynamic[0] = 5;
}

__global__ void copy(float* to, const float* from, int shift) {
    int at = shift + threadIdx.x;
    to[at] = from[at];
}
__global__ void clear(float* to, int at) { to[at] = 0; }

template <class T> T* allocate(int count) {
    T* buffer;
    cudaMalloc(&buffer, count * sizeof(T));
    return buffer;
}

int main(int, char** arguments) {
    auto is = [&](const char* name) { return !strcmp(arguments[1], name); };
    int *out = allocate<int>(512), results[512], shown = atoi(arguments[2]);
    if (is("tickets")) take_tickets<<<5, 70>>>(out);
    if (is("count")) for (int turn = 0; turn < 3; ++turn) count<<<1, 8>>>(out);
    if (is("sum") || is("racing_sum")) sum<<<16, 128>>>(out, is("sum"));
    if (is("chain")) chain<<<6, 64, 4>>>(out);
    if (is("fresh")) read_fresh<<<20, 1, 4>>>(out);
    if (is("idle")) {
        int** table = allocate<int*>(1);
        cudaMemcpy(table, &out, sizeof out, cudaMemcpyHostToDevice);
        count<<<1, 8>>>(out);
        nothing<<<1, 8>>>(out);
        indirect<<<1, 8>>>(table);
    }
    if (is("copy") || is("clear")) {
        float *to = allocate<float>(33), *from = allocate<float>(33);
        if (is("copy")) copy<<<1, 33>>>(to, from, shown);
        if (is("clear")) clear<<<1, 1>>>(to, shown);
        return 0;
    }
    if (is("seeds")) {
        printf("%d ", rand());
        srand(123);
        printf("%d %ld %u %ld", rand(), long(time(nullptr)), std::random_device()(), long(clock()));
    }
    cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
    for (int index = 0; index < shown; ++index) printf("%d ", results[index]);
}
