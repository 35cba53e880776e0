#pragma once
#include <cstdio>

inline int failures = 0;
#define EXPECT(...) \
    if (!(__VA_ARGS__)) ++failures, printf("line %d fails\n", __LINE__)

template <class T> T fetched(const T* address) {
    T value{};
    EXPECT(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDefault) == cudaSuccess);
    return value;
}

inline int verdict() { return printf(failures ? "FAIL\n" : "PASS\n"), failures; }
