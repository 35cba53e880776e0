// Operands for probes: edge values, ties, near neighbours and random bits.
#include "probe.h"

__device__ inline uint64_t any_integer(uint64_t seed) {
    const uint64_t bits = scramble(seed), power = uint64_t(1) << scramble(bits) % 64;
    const uint64_t choices[] = {
        bits, bits % power, power, power - 1, 0 - power, bits % 40, bits & 0x80ff7f01807fff80};
    return choices[scramble(~seed) % 7];
}

template <class Real> __device__ Real any_real(uint64_t seed) {
    const uint64_t bits = scramble(seed);
    const Real edges[] = {
        0, -Real(0), 1, -1, Real(INFINITY), -Real(INFINITY), Real(NAN), 65520, from_bits<Real>(1ull)};
    const Real choices[] = {
        edges[bits % 9], from_bits<Real>(bits), from_bits<Real>(any_integer(seed)),
        Real(int64_t(any_integer(seed))), Real(int(bits % 8192) - 4096) / 8, Real(int(bits)) / Real(1e8)};
    return choices[scramble(~seed) % 6];
}

template <class Half> __device__ Half any_16_bits(uint64_t seed) {
    return seed % 3 ? Half(any_real<float>(seed)) : from_bits<Half>(scramble(seed));
}
