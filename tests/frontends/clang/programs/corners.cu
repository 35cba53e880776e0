#include <algorithm>
#include <initializer_list>

#include "cases.h"

struct Cell {
    int value;
    __device__ int bump() { return ++value; }
    __device__ operator float() const { return value + 0.5f; }
};
struct Seeded { int seed; __device__ Seeded(int seed = 7) : seed(seed) {} };
struct Field { Seeded rows[3][100]; int zeroed[2]; int* none; __device__ Field() : zeroed(), none() {} };
struct First { int first; };
struct Second { int second; };
struct Pair : First, Second {};
struct Views { const long long& wide; const int& same; const Second& base; };
union Bits { float real; unsigned whole; };
struct Small { unsigned char low : 4, high : 4; bool flag : 1; };
constexpr int LIMIT = 12;
template <int Shift, bool Negate, char Letter> struct Options { static constexpr int shift = Shift; static const int letter = Letter; };
enum class Step : signed char { back = -1, on = 1 };
template <Step S, int Offset> __device__ int moved(int n) { return n - Offset + static_cast<int>(S); }

__device__ const int& limit() { return LIMIT; }
__device__ int overwrite(int n) { volatile int scratch[4] = {n, n, n, n}; return scratch[n]; }
__device__ Pair* counted(Pair* pair, int& calls) { return ++calls, pair; }
__device__ int first_of(volatile int values[2]) { return *(int*)values; }
__device__ int row_end(int grid[][2], int row) { return (*(grid + row))[1]; }
__device__ int pick(int) { return 1; }
__device__ int pick(float) { return 2; }
template <class T> __device__ T initial(T given = T(4)) { return given; }

constexpr __device__ int bits_of(int n) { return n < 2 ? 0 : 1 + bits_of(n / 2); }
template <int N> __device__ int power(int x) {
    if (N == 0) return 1;
    return x * power<(N > 0 ? N - 1 : 0)>(x);
}
template <int N> __device__ int settled(int n) {
    if (N > 4 && n) n += 100;
    else if (N == 2) { int twice = 2 * n; n = twice; }
    if (n++ && N == 0) n = 0;
    if (sizeof(n) == N) inside: return -n;
    if (N == 2) goto inside;
    return n;
}

__device__ void copies(Results& out, int n) {
    Cell cell{n};
    out.add(Cell(cell).bump()), out.add((n ? Cell(cell) : Cell{0}).bump()), out.add((n ? cell : cell).bump());
    out.add(cell.value);
    float converted[2] = {cell, Cell{1}};
    out.add(2 * (converted[0] + converted[1]));
    int list[2] = {n, 5};
    auto [a, b] = list;
    list[0] = 0;
    out.add(a + b);
    Pair pair{{1}, {2}};
    int changing = n, calls = 0;
    Views views{changing, changing, pair};
    changing = 9, counted(&pair, calls)->second = 8;
    out.add(views.wide), out.add(views.same), out.add(views.base.second), out.add(calls);
    const int& kept = limit();
    out.add(overwrite(n)), out.add(kept);
}

__device__ void initial_values(Results& out, int n) {
    Field field;
    Seeded many[5000];
    out.add(field.rows[2][99].seed + many[4999].seed), out.add(field.zeroed[1]), out.add(field.none == nullptr);
    Bits bits{.whole = 0x40400000};
    out.add(bits.real);
    Small small{1, 15, true};
    small.high += n;
    out.add(small.low), out.add(small.high), out.add(small.flag), out.add(small.low - 2 < 0);
    int total = 0;
    for (int value : {n, 4, 5}) total = total * 10 + value;
    out.add(total), out.add(std::max({1, n, 2})), out.add(initial<short>()), out.add(initial(n));
    int (*table[2])(int) = {[](int x) { return 2 * x; }, overwrite};
    out.add(table[n - 3](5)), out.add(static_cast<int (*)(float)>(pick)(1));
    const char* names[] = {"ab", "cd"};
    out.add(names[n - 2][1]), out.add((n > 1 ? "xy" : "zw")[1]);
}

__device__ void all_cases(Results& out, int n) {
    copies(out, n);
    initial_values(out, n);
    int grid[2][2] = {{n, 1}, {2, 6}};
    out.add(first_of(grid[0])), out.add(row_end(grid, 1)), out.add(int(1 / 4.0L * 8));
    out.add(bits_of(256)), out.add(power<3>(n)), out.add(settled<2>(n)), out.add(settled<5>(n));
    void* bytes = grid;
    out.add(*(int*)(bytes + 4 * n));
    out.add(Options<-2, true, 'a'>::shift), out.add(Options<1, false, '\n'>::letter), out.add(moved<Step::back, -4>(n));
}
