// Names that clash in C, or are the target's own.
#include "check.h"

namespace a { constexpr int size = 2; struct Item { int v; }; __device__ int get() { return 1; } __device__ int seen = 3; }
namespace b { constexpr int size = 3; struct Item { short v; }; __device__ int get() { return 2; } __device__ int seen = 4; }
enum Kind { first, local };
struct sampler_t { int global, size, first; };
struct stat { int v; };
__device__ int stat(int v) { return v + 1; }
__device__ int dot(int a, int b) { return a * b; }
__device__ int dot(float a) { return a; }
__device__ int dot_int_int() { return 50; }
template <int N> __device__ int shifted(int v) { return v + N; }
__device__ int shadowing(int seen) { return seen + a::seen + b::seen; }
__device__ int unnamed(int, int, int self) { return self; }

__global__ void run(int* report, int* data) {
    int x[a::size] = {1, 2}, y[b::size] = {1, 2, 3};
    CHECK(sizeof x + sizeof y == 20 && x[a::size - 1] + y[b::size - 1] == 5);
    a::Item one{a::get()};
    b::Item two{(short)b::get()};
    sampler_t kernel = {1, 2, local};
    struct stat status = {stat(1)};
    CHECK(one.v + two.v == 3 && kernel.global + kernel.size + kernel.first == 4 && status.v == 2);
    int half = ::dot(2, 3), min = ::dot(2.0f), get_local_id = threadIdx.x, größe = 5;
    CHECK(half + min + get_local_id + dot_int_int() + größe == 63);
    CHECK(shifted<1>(0) == 1 && shifted<-1>(0) == -1 && shadowing(1) == 8 && unnamed(1, 2, 3) == 3);
    {
        int stat = ::stat(half), first = ::first + 9;
        int half = stat + first;
        if (data[1]) goto constant;
        half = 0;
    constant:
        CHECK(half == 16);
    }
    CHECK(half == 6);
}
