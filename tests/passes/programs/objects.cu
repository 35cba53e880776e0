// Constructors, temporaries, references, lambdas and C++'s lvalues.
#include "check.h"

struct Vec {
    int x, y;
    __device__ Vec() {}
    __device__ Vec(int x, int y) : x(x), y(y) {}
    __device__ explicit Vec(int both) : Vec(both, both) {}
    __device__ Vec operator+(const Vec& other) const { return Vec(x + other.x, y + other.y); }
    __device__ Vec operator-() const { return {-x, -y}; }
    __device__ Vec& operator+=(const Vec& other) { x += other.x; y += other.x + other.y; return *this; }
    __device__ int& operator[](int i) { return i ? y : x; }
    __device__ operator bool() const { return x || y; }
};

struct Cursor {
    int items[6];
    int* at;
    __device__ Cursor(int first) : items{first, first + 1}, at(items) {}
    __device__ int next() { return *at++; }
};
struct Reader {
    Cursor cursor;
    __device__ Reader(int first) : cursor(first) { if (first < 0) return; cursor.next(); }
};
__device__ void copy(const int* from, int* to, int n) { for (int* end = to + n; to != end;) *to++ = *from++; }
struct Shape {
    int *items, sizes[2];
    __device__ Shape(int* items) : items(items) { memset(sizes, 0, sizeof sizes); copy(items, begin(), 1); }
    __device__ int* begin() { return sizes; }
};
struct Linked {
    int value, *at;
    __device__ Linked() : value(1) { link(&value); }
    __device__ void link(int* to) { int* held = to; at = held; }
};
__device__ Shape shape_at(int* items) { return Shape(items); }
struct Counter {
    int& total;
    __device__ Counter(int& total) : total(total) { this->total = 100; }
    __device__ void add(int n) const { total += n; }
};
struct Cache {
    mutable int hits;
    __device__ int touch() const { return ++hits; }
};
struct Nothing {};
struct Tagged : Nothing { char value; };
struct Twice { __device__ int operator()(int v) const { return 2 * v; } };
struct Base { int a = 3; __device__ int get() const { return a; } };
struct Derived : Nothing, Base { int b = 4; };
template <class D> struct Doubling { __device__ int doubled() const { return 2 * static_cast<const D*>(this)->n; } };
struct Number : Doubling<Number> { int n; };

template <class T> __device__ const T& larger(const T& a, const T& b) { return a < b ? b : a; }
template <class T> __device__ const T& same(const T& a) { return a; }
template <class F> __device__ int apply(F f, int v) { return f(v); }
template <int N> __device__ int total(const int (&items)[N]) { int s = 0; for (int v : items) s += v; return s; }
__device__ int after_write(const int& seen, int& written) { written = 9; return seen; }
__device__ Twice counted(int& n) { ++n; return Twice(); }
__device__ int read(const long& v, int* sink) { *sink = 0; return v; }
__device__ int first(Cursor&& cursor) { return cursor.next(); }

__global__ void run(int* report, int* data) {
    Vec v(data[1], data[2]), w(data[3]);
    CHECK((v + w).y == 5 && (-v + Vec(1)).y == -1 && v && !Vec(0));
    (v += w) += Vec(1, 0);
    CHECK(v.x == 5 && v.y == 9);
    v += v;  // `other` changes half way
    CHECK(v.x == 10 && v.y == 28);
    v[data[1]] = 7;
    v = Vec(v.y, v.x);
    CHECK(v.x == 7 && v.y == 10);

    Cursor cursor(5);
    cursor.items[0] = 8;
    CHECK(cursor.next() == 8 && cursor.next() == 6 && cursor.next() == 0);
    Reader reader(20);
    reader.cursor.items[1] = 30;
    CHECK(reader.cursor.next() == 30 && first(Cursor(4)) == 4);
    Linked linked;
    linked.value = 2;
    CHECK(*linked.at == 2 && shape_at(data + 7).sizes[0] == 7);
    int sum = 0;
    const Counter counter(sum);
    counter.add(5);
    CHECK(sum == 105);
    const Cache cache{1};
    CHECK(cache.touch() == 2 && cache.hits == 2);

    int a = 1, b = 2;
    (data[1] ? a : b) = 10;
    (data[0] ? a : data[9]) += 10;
    ++(++b);
    (a += 1) *= 2;
    (data[8] = 3) += 1;
    (++b, a) -= 1;
    CHECK(a == 21 && b == 5 && data[9] == 19 && data[8] == 4);
    (data[0] ? v : w).x = 40;
    int left[2] = {1, 2}, right[2] = {3, 4};
    (data[0] ? left : right)[1] = 6;
    CHECK(w.x == 40 && right[1] == 6 && total(left) == 3 && total({1, 2, 3}) == 6);

    CHECK(larger(larger(a, data[30]), 25) == 30 && larger(1.5f, 0.5f) == 1.5f);
    const int& alias = same(a);
    const int& kept = a + 1;
    a = 0;
    CHECK(alias == 0 && kept == 22 && after_write(a, a) == 9);
    int turns = 0;
    while (read(turns + 1, &b) < 4 && read(turns, &b) >= 0) ++turns;
    CHECK(turns == 3);

    int made = 0;
    CHECK(apply(Twice(), 4) == 8 && apply(counted(made), 1) == 2 && made == 1);
    Tagged tagged;
    tagged.value = 7;
    static_cast<Nothing&>(tagged) = Nothing();
    Derived derived;
    Number number;
    number.n = 6;
    CHECK(tagged.value == 7 && derived.get() + derived.b == 7 && number.doubled() == 12);

    auto by_copy = [=](int i) mutable { return left[i] += 10; };
    auto by_reference = [&](int i) { return [&] { return left[i] += 100; }(); };
    CHECK(by_copy(0) == 11 && by_copy(0) == 21 && by_reference(0) == 101 && left[0] == 101);
}
