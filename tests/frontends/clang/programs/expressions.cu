#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <type_traits>
#include <utility>

#include "cases.h"

#define OPEN 4 + 1
#define CLOSED (4 + 1)
#define NEGATIVE -2
#define APPLY(a, op, b) a op b
#define EACH(i, n) for (i = 0; i < n;)
#define LARGER(a, b) ({ auto first = (a); auto second = (b); first > second ? first : second; })

enum Colour { red, green = 5, blue };
enum class Wide : unsigned long long { big = 1ull << 63 };
struct Point { int x, y; float weights[2]; };
struct Settings { int size = 8; int step; int limit = 20; };
constexpr int factorial(int n) { return n ? n * factorial(n - 1) : 1; }
constexpr int FACTORIAL = factorial(4);
__device__ const int squares[] = {0, 1, 4, factorial(3) + 3};
constexpr Settings USUAL{};
__device__ float limits[] = {USUAL.limit, factorial(2)};
__constant__ Point corners[2] = {1, 2, 0.5f, 1.5f, {3, 4}};
__device__ int counter = FACTORIAL;
template <class T> constexpr T half = T(0.5);

__device__ int sum(int values[3], int count = CLOSED - 2) {
    auto rest = values;
    int total = *values++;
    auto second = [=] { return values[0]; };
    for (int i = 2; i < count; ++i) total += rest[i];
    return total + second();
}
__device__ const int& choose(bool first, const int& a, int& b) { return first ? a : b; }
__device__ int next_id() { static int id = 10; return id++; }

__device__ void conversions(Results& out, int n) {
    float real = n;
    out.add((int&)real), out.add((int)real), out.add(reinterpret_cast<const unsigned&>(real));
    out.add((unsigned char)(n * 100)), out.add(char(n * 50)), out.add(bool(n)), out.add(int()), out.add(int{n});
    int changing = n;
    const int& snapshot = (int)changing;
    const long long& widened = changing;
    const int& alias = choose(false, 1, changing);
    const int& cast = static_cast<const int&>(changing);
    changing = 50;
    out.add(snapshot), out.add(widened), out.add(alias), out.add(cast);
    const_cast<int&>(alias) += 1;
    (n > 2 ? changing : n) += 2;
    out.add(changing), out.add(n ?: 9), out.add(n - 3 ?: 9);
    Colour colour = Colour(n + 2);
    out.add(colour == green), out.add(blue - 10), out.add(Wide::big > Wide(1)), out.add((int)colour);
    out.add(sizeof(Point[2])), out.add(offsetof(Point, weights)), out.add(alignof(double));
    out.add('\n' + "a\tb\\\"\0c"[6] + 2["xyz"]), out.add(0x7fffffff + 1u), out.add(1'000ll << 33);
}

__device__ void macros(Results& out, int n) {
    out.add(n * OPEN), out.add(OPEN * n), out.add(n * CLOSED), out.add(n - NEGATIVE), out.add(APPLY(n, <<, 2));
    int i, rounds = 0;
    EACH(i, n) rounds += ++i;
    out.add(rounds), out.add(LARGER(i++, 2)), out.add(i);
}

__device__ void lists(Results& out, int n) {
    Point elided[2] = {1, 2, 3, 4, n}, named = {.x = n, .weights = {7}};
    out.add(elided[0].weights[1]), out.add(elided[1].x), out.add(named.y), out.add(named.weights[0]);
    Settings settings{.step = n}, given{1};
    out.add(settings.size + settings.step + settings.limit), out.add(given.size + given.limit);
    int grid[2][3] = {{n}, {4, 5}};
    char word[8] = "ab";
    out.add(sum(grid[1])), out.add(word[1] + word[7]);
    auto [x, y, weights] = elided[0];
    auto& [a, b, c] = grid[1];
    x += 1, b = 11;
    out.add(x + y + weights[0] + elided[0].x), out.add(a + grid[1][1] + c);
    out.add(squares[n]), out.add(corners[n - 2].y + corners[0].weights[1] * 2), out.add(counter++), out.add(counter);
    out.add(limits[n - 3] + limits[1]);
    constexpr int table[] = {3, 1, 4, 1, 5};
    static const short steps[2][2] = {1, 2, 3, 4};
    constexpr int folded = factorial(5);
    out.add(table[n + 1] + steps[1][n - 3] + folded), out.add(half<float> * 8), out.add(next_id()), out.add(next_id());
}

__device__ void library(Results& out, int n) {
    std::array<int, 3> three{n, 2, 1};
    int total = 0;
    for (int value : three) total = total * 10 + value;
    auto [low, high] = std::make_pair(std::min(n, 2), std::max(n, 7));
    out.add(total), out.add(low), out.add(high), out.add(three.size()), out.add(std::move(total));
    out.add(std::numeric_limits<short>::min()), out.add(std::numeric_limits<float>::infinity() > 1e38f);
    out.add(std::is_same<int, decltype(n)>::value), out.add(std::is_signed_v<unsigned>);
}

__device__ void all_cases(Results& out, int n) {
    conversions(out, n);
    macros(out, n);
    lists(out, n);
    library(out, n);
}
