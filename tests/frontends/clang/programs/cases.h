// Each case is a function of `n`, which is 3. g++ runs it on the host, and its port must give the same numbers.
#pragma once

#ifndef __CUDACC__
#include <cstdio>
#define __device__
#define __constant__
#endif

struct Results {
    long long* next;
    template <class T> __device__ void add(T value) { *next++ = static_cast<long long>(value); }
};

__device__ void all_cases(Results& out, int n);

#ifdef __CUDACC__
__global__ void run(long long* numbers, int n) {
    Results out{numbers + 1};
    all_cases(out, n);
    numbers[0] = out.next - numbers - 1;
}
#else
int main() {
    static long long numbers[1024];
    Results out{numbers};
    all_cases(out, 3);
    for (long long* number = numbers; number != out.next; ++number) std::printf("%lld\n", *number);
}
#endif
