#include "cases.h"

struct Range {
    struct Iterator {
        int at;
        __device__ int operator*() const { return at; }
        __device__ Iterator& operator++() { at += 2; return *this; }
        __device__ bool operator!=(const Iterator& other) const { return at < other.at; }
    };
    int first, last;
    __device__ Iterator begin() const { return {first}; }
    __device__ Iterator end() const { return {last}; }
};

__device__ void loops(Results& out, int n) {
    int i = 5, rounds = 0;
    bool again = true;
    for (i = 1;;) if (++rounds > 2 || ++i > 9) break;
    out.add(i);
    for (;; i = 1) if (++rounds > 5 || ++i > 9) break;
    out.add(i);
    for (; again;) again = ++rounds < 9;
    for (again = true;;) if (!again || ++rounds > 11) break;
    for (;; again = false) if (!again || ++rounds > 20) break;
    out.add(rounds);
    while (int left = n - i++) {
        if (left == 1) continue;
        rounds += left;
    }
    do rounds *= 2; while (rounds < 100);
    out.add(rounds);
    for (int value : Range{n, 10}) out.add(value);
    int grid[2][2] = {1, 2, 3, 4};
    for (auto& row : grid)
        for (int& cell : row) cell *= n;
    out.add(grid[1][0]);
#pragma unroll 2
    for (int k = 0, *cell = grid[0]; k < 2; ++k, ++cell) out.add(*cell);
}

__device__ void branches(Results& out, int n) {
    bool flag = false;
    if (flag = n > 1; flag = !flag) out.add(1);
    if (flag) flag = false; else flag = true;
    out.add(flag);
    if (int twice = 2 * n; int rest = twice - 6) out.add(rest); else out.add(twice);
    for (int i = 0; i < 8; ++i) {
        constexpr int two = 2;
        switch (int key = i + 1) {
            case 1:
            case two: out.add(key); [[fallthrough]];
            case 3: { out.add(-key); break; }
            case 5 ... 6: continue;
            default: out.add(0);
        }
        out.add(100);
    }
    int tries = 0;
again:
    if (++tries < n) goto again;
    out.add(tries);
}

template <class... T> __device__ int total(T... values) { return (0 + ... + values) * 10 + sizeof...(T); }
template <int N> __device__ int depth() {
    if constexpr (N == 0) return 0;
    else return 1 + depth<N - 1>();
}
template <int (*F)(int)> __device__ int through(int n) { return F(n); }
__device__ int negated(int n) { return -n; }
template <class F> __device__ auto twice(F f) { return [f](auto x) mutable { return f(f(x)); }; }
template <class... T> __device__ int captured_pack(T... values) { return [=] { return total(values...); }(); }

struct Account {
    int balance;
    __device__ int deposit(int amount) {
        auto by_pointer = [this](int more) { balance += more; };
        auto by_copy = [*this] { return balance; };
        auto nested = [&] { return [&] { by_pointer(amount); return this->balance; }(); };
        return nested() * 100 + by_copy();
    }
};

__device__ void lambdas(Results& out, int n) {
    int a = n, b = 10, list[2] = {1, 2};
    const int known = 4;
    auto mixed = [=, &b, c = a * 2, &d = a](int e = 1) mutable { return b += a++ + c + d + e + known + list[1]++; };
    a = 0;
    out.add(mixed()), out.add(mixed(5)), out.add(a), out.add(b), out.add(list[1]);
    out.add(twice([n](int x) { return x * n; })(2));
    out.add(Account{7}.deposit(n)), out.add(captured_pack(n, 2, 'a'));
    int (*pointer)(int) = [](int x) { return x + 1; };
    if (n > 5) pointer = negated;
    out.add(pointer(n)), out.add((*pointer)(4));
}

__device__ void all_cases(Results& out, int n) {
    loops(out, n);
    branches(out, n);
    out.add(total(1, n, 5L)), out.add(total()), out.add(depth<3>()), out.add(through<negated>(n));
    lambdas(out, n);
}
