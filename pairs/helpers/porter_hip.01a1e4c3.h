// What this program needs beyond HIP to keep the meaning it had in CUDA. Written by porter.
#pragma once
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <limits>
#include <math.h>
#include <stdint.h>
#include <type_traits>

namespace porter {

template <bool Condition, class T> using only_if = typename std::enable_if<Condition, T>::type;

template <bool Condition, class Left, class Right>
using either = typename std::conditional<Condition, Left, Right>::type;

template <class To, class From> __host__ __device__ inline To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From), "bit_cast needs types of one size");
    To to;
    __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
    return to;
}

// The type in which CUDA's overloads of min and max compare two numbers.
template <class Left, class Right>
using compared_as =
    only_if<std::is_arithmetic<Left>::value && std::is_arithmetic<Right>::value,
            decltype(Left() + Right())>;

// Comparisons. Those that end in u hold if an operand is NaN, and the others don't.
enum relation { eq, ne, lt, le, gt, ge, equ, neu, ltu, leu, gtu, geu };

template <relation Relation, class Real> __host__ __device__ inline bool holds(Real a, Real b) {
    if (a != a || b != b) return Relation >= equ;
    const bool outcomes[] = {a == b, a != b, a < b, a <= b, a > b, a >= b};
    return outcomes[Relation % equ];
}

// Two 16-bit floats. In ROCm 5.2 the x and y of a __half2 are its raw bits, which convert without a warning.
template <class Half> struct alignas(4) pair16 {
    Half x, y;

    pair16() = default;
    __host__ __device__ pair16(Half first, Half second) : x(first), y(second) {}

    __host__ __device__ friend pair16 operator+(pair16 a, pair16 b) { return {a.x + b.x, a.y + b.y}; }
    __host__ __device__ friend pair16 operator-(pair16 a, pair16 b) { return {a.x - b.x, a.y - b.y}; }
    __host__ __device__ friend pair16 operator*(pair16 a, pair16 b) { return {a.x * b.x, a.y * b.y}; }
    __host__ __device__ friend pair16 operator/(pair16 a, pair16 b) { return {a.x / b.x, a.y / b.y}; }
    __host__ __device__ pair16& operator+=(pair16 b) { return *this = *this + b; }
    __host__ __device__ pair16& operator-=(pair16 b) { return *this = *this - b; }
    __host__ __device__ pair16& operator*=(pair16 b) { return *this = *this * b; }
    __host__ __device__ pair16& operator/=(pair16 b) { return *this = *this / b; }
    __host__ __device__ pair16 operator+() const { return *this; }
    __host__ __device__ pair16 operator-() const { return {-x, -y}; }
    __host__ __device__ friend bool operator==(pair16 a, pair16 b) { return both<eq>(a, b); }
    __host__ __device__ friend bool operator!=(pair16 a, pair16 b) { return both<neu>(a, b); }
    __host__ __device__ friend bool operator<(pair16 a, pair16 b) { return both<lt>(a, b); }
    __host__ __device__ friend bool operator<=(pair16 a, pair16 b) { return both<le>(a, b); }
    __host__ __device__ friend bool operator>(pair16 a, pair16 b) { return both<gt>(a, b); }
    __host__ __device__ friend bool operator>=(pair16 a, pair16 b) { return both<ge>(a, b); }

private:
    template <relation Relation> __host__ __device__ static bool both(pair16 a, pair16 b) {
        return holds<Relation>(float(a.x), float(b.x)) && holds<Relation>(float(a.y), float(b.y));
    }
};

using half2 = pair16<__half>;

template <class Pair> __host__ __device__ inline decltype(Pair::x) low_half(Pair pair) { return pair.x; }
__host__ __device__ inline __half low_half(__half2 pair) { return bit_cast<half2>(pair).x; }

template <class Pair> __host__ __device__ inline decltype(Pair::y) high_half(Pair pair) { return pair.y; }
__host__ __device__ inline __half high_half(__half2 pair) { return bit_cast<half2>(pair).y; }

template <class Pair> __host__ __device__ inline float low2float(Pair pair) { return float(low_half(pair)); }

template <class Pair> __host__ __device__ inline float high2float(Pair pair) {
    return float(high_half(pair));
}

// The 16-bit type among a call's arguments. The others may be plain numbers, which convert to it.
template <class... Arguments> struct first_class {};
template <class First, class... Rest>
struct first_class<First, Rest...>
    : either<std::is_class<First>::value, std::decay<First>, first_class<Rest...>> {};

template <class... Arguments> using operand_of = typename first_class<Arguments...>::type;

template <class H> struct half_of {
    using type = H;
};
template <class Half> struct half_of<pair16<Half>> : half_of<Half> {};
template <> struct half_of<__half2> : half_of<__half> {};

// Applies a function of floats to each half. A float is wide enough that + - * / and sqrt round only once.
template <class Half, class Function, class... Arguments>
__host__ __device__ inline only_if<sizeof(Half) == 2, Half> each_half(Function f, Arguments... x) {
    return Half(f(float(Half(x))...));
}
template <class Pair, class Function, class... Arguments>
__host__ __device__ inline only_if<sizeof(Pair) == 4, Pair> each_half(Function f, Arguments... x) {
    using Half = typename half_of<Pair>::type;
    return Pair(Half(f(low2float(x)...)), Half(f(high2float(x)...)));
}

}  // namespace porter

// Lets a function or operator win over an equally good one of HIP's.
#ifdef __clang__
#define PORTER_PREFERRED __attribute__((enable_if(true, "")))
#else
#define PORTER_PREFERRED
#endif

// Without this overload, older HIP works in int on the host, and on the device mixes types in double.
#ifdef __HIPCC__
template <class Left, class Right>
PORTER_PREFERRED __host__ __device__ inline porter::compared_as<Left, Right> (min)(Left a, Right b) {
    const porter::compared_as<Left, Right> x = a, y = b;
    return y < x || x != x ? y : x;
}
#endif

// Without this overload, older HIP works in int on the host, and on the device mixes types in double.
#ifdef __HIPCC__
template <class Left, class Right>
PORTER_PREFERRED __host__ __device__ inline porter::compared_as<Left, Right> (max)(Left a, Right b) {
    const porter::compared_as<Left, Right> x = a, y = b;
    return x < y || x != x ? y : x;
}
#endif

#ifdef __HIPCC__

namespace porter {

// For integers, __hadd is an average, which ROCm 5.2 gets wrong.
__device__ inline int hadd(int a, int b) { return int((int64_t(a) + b) >> 1); }

template <class A, class B, class H = operand_of<A, B>> __host__ __device__ inline H hadd(A a, B b) {
    return each_half<H>([](float x, float y) { return x + y; }, a, b);
}
__device__ inline half2 hadd(half2 a, half2 b) {  // one packed instruction
    return bit_cast<half2>(__hadd2(bit_cast<__half2>(a), bit_cast<__half2>(b)));
}

}  // namespace porter

#endif  // __HIPCC__
