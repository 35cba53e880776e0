// Common ways in which CUDA code carries pointers around.
#include "check.h"

struct Tree;
struct Leaf { Tree* owner; int* cell; };
struct Tree { Leaf *left, *right; int value; };

struct DoubleBuffer {
    float* buffers[2];
    int current;
    __device__ float*& now() { return buffers[current]; }
};
template <class T> struct SharedMemory {
    __device__ operator T*() { extern __shared__ int memory[]; return (T*)memory; }
};
struct Matrix {
    float rows[3][3];
    __device__ float* operator[](int i) { return rows[i]; }
};
struct Iterator {
    int* at;
    __device__ int& operator*() const { return *at; }
    __device__ Iterator& operator++() { ++at; return *this; }
    __device__ bool operator!=(const Iterator& other) const { return at != other.at; }
};
struct Range {
    int *first, *last;
    __device__ Iterator begin() const { return {first}; }
    __device__ Iterator end() const { return {last}; }
};
struct First { int a; };
struct Second { int* b; };
struct Both : First, Second { int c; };

__device__ const struct { int id; const char* name; } records[] = {{1, "ab"}, {2, "cde"}};

__device__ Matrix identity() { Matrix m = {}; for (int i = 0; i < 3; ++i) m[i][i] = 1; return m; }
__device__ int sum(Range range) { int total = 0; for (int v : range) total += v; return total; }
__device__ int through(Second* second) { return second ? *second->b + static_cast<Both*>(second)->c : -1; }
__device__ int length(const char* text) { int n = 0; while (*text++) ++n; return n; }
__device__ void carve(char*& cursor, int** out, int n) { *out = (int*)cursor; cursor += n * sizeof(int); }
template <class... Pointers> __device__ int total(Pointers&&... each) { return (0 + ... + *each); }
template <class F> __device__ auto twice(F f) { return [f](int x) { return f(f(x)); }; }

__global__ void run(int* report, int* data) {
    __shared__ int tile[8];
    __shared__ float front[2], back[2];
    int own[4] = {1, 2, 3, 4};
    for (int i = 0; i < 8; ++i) tile[i] = 10 * i;

    Tree tree, other{nullptr, nullptr, 9};
    Leaf left{&tree, tile}, right{&other, data + 5};
    tree = {&left, &right, 1};
    CHECK(tree.right->owner->value == 9 && *tree.left->owner->right->cell == 5 && tree.left->cell[1] == 10);

    DoubleBuffer buffer{{front, back}, 1};
    buffer.now() += 1;
    *buffer.now() = 3;
    CHECK(back[1] == 3 && identity()[1][1] == 1 && identity().rows[data[2]][2] == 1);
    CHECK(sum({tile, tile + 3}) == 30 && sum({own, own + 4}) == 10 && sum({data, data + 4}) == 6);

    Both both;
    both.b = tile + 2;
    both.c = 4;
    char text[] = "hey";
    CHECK(through(&both) == 24 && through(nullptr) == -1);
    CHECK(length(text) == 3 && length(data[0] ? text : "x") == 1 && length(records[data[1]].name) == 3);
    CHECK(total(tile + 1, own, data + 2) == 13 && twice([&](int v) { return v + tile[1] + own[0]; })(1) == 23);

    extern __shared__ char pool[];
    double* wide = SharedMemory<double>();
    char* cursor = pool + 64;
    int *x, *y;
    carve(cursor, &x, 2);
    carve(cursor, &y, 2);
    x[2] = 5;
    wide[1] = 2.5;
    CHECK(y[0] == 5 && ((double*)pool)[1] == 2.5);

    int(*row)[4] = data[0] ? (int(*)[4])tile : &own;
    volatile int* watched = data[1] ? tile : data;
    float4* vectors = data[1] ? (float4*)pool : (float4*)data;
    watched[3] = watched[2] + (*row)[2];
    vectors[1] = make_float4(1, 2, 3, 4);
    vectors[1].z += 1;
    CHECK(tile[3] == 23 && vectors[1].z == 4);
}
