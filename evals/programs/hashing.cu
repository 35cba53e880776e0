// Mixes 64-bit keys, and folds them into two checksums.
#include "buffer.h"

__device__ unsigned long long mix(unsigned long long word) {
    word = (word ^ (word >> 31)) * 0x2545f4914f6cdd1dull;
    return (word << 17) | (word >> 47);
}

__global__ void digest(const long long* keys, unsigned long long* hashes, unsigned long long* checks, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    long long key = keys[i] / 3;
    unsigned long long hash = mix(key + i);
    hashes[i] = hash;
    atomicXor(&checks[0], hash);
    atomicAdd(&checks[1], hash >> 8);
}

int main() {
    const int n = 130;
    Buffer<long long> keys(n, [](int) { return (rand() - RAND_MAX / 2) * 1000003ll; });
    Buffer<unsigned long long> hashes(n), checks(2, zero);
    digest<<<3, 64>>>(keys.data, hashes.data, checks.data, n);
    hashes.fetch();
    checks.fetch();
}
