// Bit-fields, function pointers and tail recursion.
#include "check.h"

struct Flags {
    char tag;
    unsigned low : 3;
    int middle : 11;
    bool on : 1;
    unsigned : 0;
    unsigned long long wide : 40;
};
union Packed { unsigned whole; struct { unsigned a : 4, b : 12, c : 16; } parts; };

typedef int (*Operation)(int, int);
__device__ int add(int a, int b) { return a + b; }
__device__ int multiply(int a, int b) { return a * b; }
__device__ void clear(int& v) { v = 0; }
__device__ Operation operations[2] = {add, &multiply};
__device__ int fold(Operation f, int a) { return (*f)(a, 3); }

__device__ int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
__device__ void fill(int* p, int n, int& calls) {
    ++calls;
    if (n > 0) {
        *p = n;
        fill(p + 1, n - 1, calls);
    }
}

__global__ void run(int* report, int* data) {
    Flags flags = {'x', 5, -300, true, 1ull << 39};
    CHECK(flags.tag == 'x' && flags.low == 5 && flags.middle == -300 && flags.on && flags.wide == 1ull << 39);
    flags.low += data[4];
    CHECK(flags.low == 1 && flags.low-- == 1 && --flags.low == 7 && flags.low - 8 < 0);
    CHECK((flags.middle = data[1] << 10) == -1024 && (flags.middle /= 4) == -256 && flags.tag == 'x' && flags.on);
    Packed* packed = (Packed*)(data + 32);
    packed->whole = 0x12345678;
    packed->parts.b ^= 0xfff;
    CHECK(packed->parts.a == 8 && packed->parts.c == 0x1234 && data[32] == 0x1234a988);

    Operation chosen = data[1] ? multiply : add, none = nullptr;
    CHECK(fold(chosen, 4) == 12 && fold(add, 4) == 7 && operations[data[1]](2, 4) == 8);
    void (*reset)(int&) = clear;
    reset(data[5]);
    CHECK(chosen == multiply && !none && data[5] == 0);

    int calls = 0;
    fill(data + 40, 3, calls);
    CHECK(gcd(data[12], data[18]) == 6 && data[42] == 1 && calls == 4);
}
