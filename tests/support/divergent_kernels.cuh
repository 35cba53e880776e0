// Runs kernels of one signature on two blocks, and prints a hash of what each wrote.
#include <cstdio>

__device__ unsigned rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__device__ unsigned threads() { return blockDim.x * blockDim.y * blockDim.z; }

constexpr int WORDS = 512;

struct Buffers {
    unsigned *in, *out;

    Buffers() {
        unsigned values[WORDS];
        for (unsigned i = 0; i < WORDS; i++) values[i] = (i + 1) * 2654435761u >> 20;
        cudaMalloc(&in, sizeof values);
        cudaMalloc(&out, sizeof values);
        cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
        cudaMemset(out, 0, sizeof values);
    }

    void print(const char* name) {
        unsigned values[WORDS], hash = 0;
        cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
        for (unsigned value : values) hash = hash * 31 + value;
        printf("%s %08x\n", name, hash);
        fflush(stdout);
    }
};

#define run(name, kernel, block)                           \
    do {                                                   \
        Buffers buffers;                                   \
        kernel<<<2, block>>>(buffers.in, buffers.out, 43); \
        buffers.print(name);                               \
    } while (0)
