#include "cases.h"

struct Vec {
    int x, y;
    __device__ Vec() : x(-1), y(-2) {}
    __device__ Vec(int both) : Vec(both, both) {}
    __device__ Vec(int x, int y, int scale = 1) : x(x * scale), y(y * scale) {}
    __device__ Vec& operator+=(const Vec& other) { x += other.x; y += other.y; return *this; }
    __device__ Vec operator-() const { return {-x, -y}; }
    __device__ Vec operator++(int) { Vec old = *this; ++x; return old; }
    __device__ int& operator[](int at) { return at ? y : x; }
    __device__ explicit operator bool() const { return x != 0; }
    __device__ friend Vec operator+(Vec left, const Vec& right) { return left += right; }
    static __device__ int twice(int value) { return 2 * value; }
    static constexpr int rank = 2;
};

struct Defaults {
    int a = 4, b = a + 1;
    Vec vectors[2];
    short plain;
};

struct Counted {
    int copies = 0, assignments = 0;
    Counted() = default;
    __device__ Counted(const Counted& other) : copies(other.copies + 1) {}
    __device__ Counted(Counted&& other) : copies(other.copies + 100) {}
    __device__ Counted& operator=(const Counted& other) { assignments = other.assignments + 1; return *this; }
};
struct Holder { int tag; Counted one, several[2]; };

__device__ void objects(Results& out, int n) {
    Vec a, b(n), c(n, 2, 10), d = 5;
    Vec sum = a + b + -c + d + 1;
    sum[0] += 7;
    out.add(sum++.x), out.add(sum.x), out.add(sum[1]), out.add(sum ? 1 : 0);
    int calls = 0;
    out.add((++calls, a).twice(n)), out.add(calls), out.add(a.rank);
    Vec row[4] = {{1, 2}, n, c};
    for (const Vec& each : row) out.add(each.x * 100 + each.y);
    Defaults defaults;
    out.add(defaults.b), out.add(defaults.vectors[1].y), out.add(Defaults().plain);

    Holder first{n}, second = first, third = static_cast<Holder&&>(second);
    out.add(second.several[1].copies), out.add(third.one.copies), out.add(third.tag);
    first.tag = 9;
    third = first;
    out.add(third.several[1].assignments), out.add(third.tag);
    Counted listed[2] = {second.one, Counted()};
    out.add(listed[0].copies), out.add(listed[1].copies);
}

struct Empty { __device__ int seven() const { return 7; } };
struct Left { int left; __device__ Left(int left = 1) : left(left) {} };
struct Right { int right = 2; __device__ int get() const { return right; } };
struct Both : Empty, Left, Right {
    int own;
    __device__ Both(int n) : Left(n), own(left + get() + seven()) {}
};
struct Heir : Left { using Left::Left; int extra = 8; };
template <class Derived> struct Shape { __device__ int doubled() { return 2 * static_cast<Derived*>(this)->area(); } };
struct Square : Left, Shape<Square> { __device__ int area() { return left * left; } };
struct Plain { int a; };
struct Extended : Plain { int b; };

__device__ void inheritance(Results& out, int n) {
    Both both(n);
    Right* right = &both;
    right->right += 10;
    Right sliced = both;
    out.add(both.own), out.add(sliced.get()), out.add(static_cast<Both*>(right)->left);
    out.add(static_cast<Both&>(*right).own);
    Both* none = n > 5 ? &both : nullptr;
    Right* still_none = none;
    out.add(still_none == nullptr);
    static_cast<Empty&>(both) = Empty();
    out.add(both.left);
    Heir heir(n + 1);
    out.add(heir.left), out.add(heir.extra);
    Square square;
    square.left = n;
    out.add(square.doubled());
    Extended extended{{n}, 4}, elided{5, 6};
    out.add(extended.a + extended.b), out.add(elided.a * elided.b), out.add(sizeof(Both));
}

struct Log {
    int& text;
    int digit;
    __device__ Log(int& text, int digit) : text(text), digit(digit) {}
    __device__ ~Log() { text = text * 10 + digit; }
};
struct TwoLogs { Log first, second; };

__device__ int logged(int& text, int n) {
    Log outer(text, 1);
    for (int i = 0;; ++i) {
        Log inner(text, 2);
        if (i == 0) continue;
        if (i == 1) break;
    }
    TwoLogs two{Log(text, 3), {text, 4}};
    if (n > 0) return text;
    return -1;
}

struct Packed {
    unsigned low : 3;
    int middle : 5;
    unsigned : 0;
    unsigned high : 20;
    union { float real; unsigned bits; struct { short half0, half1; }; };
    mutable int reads;
    volatile int flag;
    __device__ int read() const { return ++reads + half1; }
};

__device__ void layouts(Results& out, int n) {
    Packed packed{};
    packed.low = n + 6, packed.middle = -n, packed.high = 1 << 19, packed.real = 1.0f, packed.flag = n;
    const Packed& view = packed;
    const unsigned& copy = packed.low;
    packed.low++;
    out.add(copy), out.add(packed.low), out.add(packed.middle), out.add(packed.high), out.add(packed.bits);
    out.add(view.read()), out.add(view.reads), out.add(view.flag), out.add(sizeof packed);
    union { int whole; unsigned char bytes[4]; };
    whole = 0x01020304;
    out.add(bytes[1]);
}

__device__ void all_cases(Results& out, int n) {
    objects(out, n);
    inheritance(out, n);
    int text = 0;
    out.add(logged(text, n));
    out.add(text);
    layouts(out, n);
}
