#pragma once
#include <stdio.h>

// Prints nothing unless a value is wrong, so a test need only compare the output with "done".
#define EXPECT(actual, wanted) \
    (cudaDeviceSynchronize(), expect(__LINE__, #actual, (long long)(actual), (long long)(wanted)))

inline void expect(int line, const char* text, long long actual, long long wanted) {
    if (actual != wanted) printf("line %d: %s is %lld, not %lld\n", line, text, actual, wanted);
}
