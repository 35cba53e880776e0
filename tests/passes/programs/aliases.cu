// References that must stay references, beside those that may become values.
#include <algorithm>

#include "check.h"

struct Pair { int a, b; };
struct Holder {
    int value;
    __device__ const int& get() const { return value; }
};
template <int N> struct Vector {
    int items[N];
    __device__ Vector() { for (int& item : items) item = 1; }
    __device__ const int& operator[](int i) const { return items[i]; }
    __device__ int& operator[](int i) { return items[i]; }
    __device__ Vector twice() const { Vector out = *this; for (int i = 0; i < N; ++i) out[i] += (*this)[i]; return out; }
};
template <class T> struct View {
    T* items;
    const int* strides;
    __device__ View(T* items, const int* strides) : items(items), strides(strides) {}
    __device__ View<T> row(int i) const { return View<T>(items + i * strides[0], strides + 1); }
    __device__ T& operator*() const { return *items; }
};
struct Inner { int* p; };
struct Outer { Inner inner[2]; Inner* chosen; };

__device__ int* watched;
__device__ int poke(const int& v, int* p) { *p += 1; return v; }
__device__ int pass_on(const int& v, int* p) { return poke(v, p); }
__device__ int second(const int& first) { return (&first)[1]; }
__device__ int guarded(bool valid, const int& v) { return valid ? v : -1; }
__device__ bool is_same(const Pair& x, const Pair& y) { return &x == &y; }
__device__ int both(const int& x, int y) { return x + y; }
__device__ int through_device(const int& v) { *watched = 77; return v; }
__device__ int corner(int (&rows)[2][3]) { auto& row = rows[1]; return row[2] + sizeof row; }
__device__ void settle(volatile int& flag) { flag = flag + 1; }
__device__ Pair make(int a) { return {a, a + 1}; }
__device__ int* either(int* p, int* q) { return p ? p : q; }

__global__ void run(int* report, int* data) {
    __shared__ int tile[8];
    int x = 1, pair[2] = {4, 5};
    CHECK(pass_on(x, &x) == 2 && pass_on(7, &x) == 7 && second(pair[0]) == 5);
    CHECK(guarded(data[0], data[1L << 40]) == -1 && guarded(true, x) == 3);
    Pair p = make(1), q = p;
    CHECK(is_same(p, p) && !is_same(p, q) && both(x, x = 10) == 20);
    watched = data + 3;
    CHECK(through_device(data[3]) == 77);
    Holder holder{1};
    const_cast<int&>(holder.get()) = 6;
    const int& part = make(8).b;
    CHECK(holder.value == 6 && part == 9);

    tile[0] = data[9];
    data[9] = 3;
    CHECK(std::min(tile[0], std::max(data[9], x)) == 9 && std::max(x++, 4) == 10 && x == 11);
    Vector<3> ones, table[2];
    table[1][2] = 5;
    CHECK(ones.twice().twice()[1] == 4 && table[1].twice().items[data[2]] == 10);

    int strides[2] = {4, 1}, rows[2][3] = {{1, 2, 3}, {4, 5, 6}};
    *View<int>(tile, strides).row(1).row(2) = *View<int>(data, data + 8).row(2).row(1);
    CHECK(tile[6] == 19 && corner(rows) == 18);
    Outer outer = {{{tile}, {tile + 6}}, nullptr};
    outer.chosen = &outer.inner[data[1]];
    auto [first, last] = make(3);
    CHECK(*outer.chosen->p == 19 && first + last == 7);
    settle(tile[6]);
    CHECK(*either(nullptr, tile + 6) == 20 && *either(pair, nullptr) == 4);
}
