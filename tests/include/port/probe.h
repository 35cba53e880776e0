// Runs `probe` in 96 threads and prints a digest of each SHOW, to be compared between a program and its port.
// EXPECT holds a value against the one that NVIDIA documents.
#include <cuda_runtime.h>
#include <cuda_fp16.h>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <type_traits>

constexpr int thread_count = 96, slot_count = 1024;

struct Slot {
    unsigned long long digest;
    int line, failures;
};

template <class To, class From> __host__ __device__ To from_bits(From bits) {
    To value;
    memcpy((void*)&value, &bits, sizeof value);
    return value;
}

// Integers keep their sign, so that a wrong return type shows. All NaNs are alike.
template <class T, std::enable_if_t<std::is_integral<T>::value, int> = 0> __device__ uint64_t key(T x) {
    return uint64_t(x) + (x < 0 ? 12345 : 0);
}
__device__ inline uint64_t key(double x) { return x != x ? 1 : from_bits<uint64_t>(x); }
template <class T, std::enable_if_t<std::is_class<T>::value && sizeof(T) == 2, int> = 0>
__device__ uint64_t key(T x) {
    return key(double(float(x)));
}
template <class T, std::enable_if_t<std::is_class<T>::value && (sizeof(T) > 2), int> = 0>
__device__ uint64_t key(T pair) {
    return key(pair.x) * 31 + key(pair.y);
}

__host__ __device__ inline uint64_t scramble(uint64_t x) {
    for (int i = 0; i < 3; ++i) x = (x ^ x >> 31) * 0x9e3779b97f4a7c15ull + 1;
    return x ^ x >> 29;
}

// A SHOW has its own slot however often and under whatever condition it runs.
#define RECORD(slot, value, failed)                                                   \
    do {                                                                              \
        Slot& entry = slots[slot];                                                    \
        entry = {scramble(entry.digest + value), __LINE__, entry.failures + failed};  \
    } while (0)
#define SHOW(...) RECORD(__COUNTER__, key(__VA_ARGS__), 0)
#define EXPECT(expression, expected) RECORD(__COUNTER__, 0, !((expression) == (expected)))

__device__ void probe(Slot* slots, int thread);

// The block is 2-D, and its last wavefront is half empty.
__global__ void run_probe(Slot* slots) {
    const int thread = threadIdx.y * blockDim.x + threadIdx.x;
    probe(slots + thread * slot_count, thread);
}

int main() {
    static Slot slots[thread_count][slot_count];
    Slot* on_device;
    cudaMalloc(&on_device, sizeof slots);
    cudaMemset(on_device, 0, sizeof slots);
    run_probe<<<1, dim3(24, 4)>>>(on_device);
    cudaMemcpy(slots, on_device, sizeof slots, cudaMemcpyDeviceToHost);
    for (int slot = 0; slot < slot_count; ++slot) {
        Slot all = {};
        for (auto& of_thread : slots) {
            const Slot& one = of_thread[slot];
            all.digest = scramble(all.digest + one.digest);
            all.failures += one.failures;
            if (one.line) all.line = one.line;
        }
        if (all.line) printf("%d %016llx %d\n", all.line, all.digest, all.failures);
    }
}
