// Shared, constant and device variables, reached from helpers.
#include "check.h"

struct Point {
    int x, y;
    __host__ __device__ constexpr Point(int x, int y) : x(x), y(2 * y) {}
};

__device__ int counter = 5, history[2][3];
__constant__ Point origin(1, 2);
__device__ const short squares[] = {0, 1, 4, 9};
struct Packed { int low : 4, high : 20; };
__device__ Packed packed = {-3, 1000};
__shared__ int outside[4];

__device__ int count() { static int calls = 10; return ++calls + ++counter; }
__device__ int& cell(int i) { return history[i][2]; }
template <int N> __device__ int* pool() { __shared__ int items[N]; return items; }
__device__ int remember(int* p) { __shared__ int last; int old = last; last = *p; return old; }
__device__ float first_float() { extern __shared__ float floats[]; return floats[0]; }
__device__ int deep() { return outside[1] + squares[3]; }
__device__ int deeper() { return deep() + origin.y; }

__global__ void run(int* report, int* data) {
    CHECK(count() == 17 && count() == 19 && counter == 7);
    CHECK(packed.low++ == -3 && packed.high == 1000);
    cell(1) = 4;
    CHECK(history[1][2] == 4 && sizeof history == 24);
    pool<2>()[0] = 1;
    pool<3>()[0] = 2;
    CHECK(pool<2>()[0] == 1);
    int own = 7;
    remember(&own);
    CHECK(remember(data + 3) == 7 && remember(&own) == 3);  // one variable, though the helper is copied
    outside[1] = 30;
    CHECK(deeper() == 43);
    for (int turn = 0; turn < 2; ++turn) {
        __shared__ int outside;
        if (turn) CHECK(outside == 8);
        outside = 8;
        CHECK([] { return outside; }() == 8);
    }
    __shared__ char odd;
    __shared__ float wide[8];
    odd = 1;
    *(float4*)&wide[4 * data[1]] = make_float4(1, 2, 3, 4);
    CHECK(wide[6] + odd == 4);
    extern __shared__ char bytes[];
    reinterpret_cast<float*>(bytes)[0] = 1.5f;
    CHECK(first_float() == 1.5f && (size_t)bytes % 16 == 0);
}
