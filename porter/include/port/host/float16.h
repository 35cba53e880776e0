// Half precision and bfloat16 on the host. Arithmetic is done in double, and rounded once.
#pragma once
#include <math.h>
#include <limits>
#include <type_traits>

namespace porter {

enum class Rounding { nearest, toward_zero, down, up };

struct Float16Bits { unsigned short x; };

template <int exponent_bits> struct Float16 {
    static constexpr int fraction_bits = 15 - exponent_bits, bias = (1 << (exponent_bits - 1)) - 1;
    static constexpr int infinity = ((1 << exponent_bits) - 1) << fraction_bits;

    Float16() = default;
    Float16(Float16Bits raw) : bits(raw.x) {}
    template <class Number, class = std::enable_if_t<std::is_arithmetic<Number>::value>>
    Float16(Number value, Rounding rounding = Rounding::nearest) : bits(encode(double(value), rounding)) {}
    template <int other> explicit Float16(Float16<other> value) : Float16(float(value)) {}

    operator Float16Bits() const { return {bits}; }
    operator float() const {
        const int size = bits & 0x7fff, exponent = size >> fraction_bits ? (size >> fraction_bits) - 1 : 0;
        const float value = size > infinity    ? NAN
                            : size == infinity ? HUGE_VALF
                            : ldexpf(float(size - (exponent << fraction_bits)), exponent + 1 - bias - fraction_bits);
        return bits >> 15 ? -value : value;
    }

    // Templates, so that a number on one side is not narrowed, and a program's own operators win.
    template <class Same, class Result = Float16>
    using If = std::enable_if_t<std::is_same<Same, Float16>::value, Result>;
    template <class Same> friend If<Same> operator+(Same a, Same b) { return double(a) + double(b); }
    template <class Same> friend If<Same> operator-(Same a, Same b) { return double(a) - double(b); }
    template <class Same> friend If<Same> operator*(Same a, Same b) { return double(a) * double(b); }
    template <class Same> friend If<Same> operator/(Same a, Same b) { return double(a) / double(b); }
    template <class Same> friend If<Same> operator-(Same a) { return -float(a); }
    Float16& operator+=(Float16 other) { return *this = *this + other; }
    Float16& operator-=(Float16 other) { return *this = *this - other; }
    Float16& operator*=(Float16 other) { return *this = *this * other; }
    Float16& operator/=(Float16 other) { return *this = *this / other; }

protected:
    unsigned short bits;

    static unsigned short encode(double value, Rounding rounding) {
        if (value != value) return 0x7fff;
        const int sign = signbit(value) ? 0x8000 : 0;
        if (value == 0 || isinf(value)) return (unsigned short)(sign | (value == 0 ? 0 : infinity));
        const int exponent = ilogb(value) > 1 - bias ? ilogb(value) : 1 - bias;
        const double steps = ldexp(fabs(value), fraction_bits - exponent);
        const bool is_nearest = rounding == Rounding::nearest;
        const bool is_outward = rounding == (sign ? Rounding::down : Rounding::up);
        const double whole = is_nearest ? nearbyint(steps) : is_outward ? ceil(steps) : floor(steps);
        const int size = ((exponent - 1 + bias) << fraction_bits) + int(whole);
        return (unsigned short)(sign | (size < infinity ? size : infinity - !(is_nearest || is_outward)));
    }
};

template <class Element> struct alignas(4) Float16Pair {
    Element x, y;
    Float16Pair() = default;
    Float16Pair(Element low, Element high) : x(low), y(high) {}

    friend Float16Pair operator+(Float16Pair a, Float16Pair b) { return {a.x + b.x, a.y + b.y}; }
    friend Float16Pair operator-(Float16Pair a, Float16Pair b) { return {a.x - b.x, a.y - b.y}; }
    friend Float16Pair operator*(Float16Pair a, Float16Pair b) { return {a.x * b.x, a.y * b.y}; }
    friend Float16Pair operator/(Float16Pair a, Float16Pair b) { return {a.x / b.x, a.y / b.y}; }
    friend bool operator==(Float16Pair a, Float16Pair b) { return a.x == b.x && a.y == b.y; }
};

// Out of range gives the nearest end, and NaN gives 0.
template <class Integer> inline Integer saturated(float value) {
    constexpr Integer least = std::numeric_limits<Integer>::min(), most = std::numeric_limits<Integer>::max();
    return value != value ? 0 : value <= float(least) ? least : value >= float(most) ? most : Integer(value);
}

}  // namespace porter

using __half = porter::Float16<5>;

using half = __half;

using __half_raw = porter::Float16Bits;

using __half2 = porter::Float16Pair<__half>;

using half2 = __half2;

inline float __half2float(__half value) { return value; }

inline __half __double2half(double value) { return value; }

inline __half __float2half(float value) { return value; }

inline __half __float2half_rn(float value) { return value; }

inline __half __float2half_rz(float value) { return {value, porter::Rounding::toward_zero}; }

inline __half __float2half_rd(float value) { return {value, porter::Rounding::down}; }

inline __half __float2half_ru(float value) { return {value, porter::Rounding::up}; }

inline __half __int2half_rn(int value) { return value; }

inline int __half2int_rz(__half value) { return porter::saturated<int>(value); }

inline __half __uint2half_rn(unsigned value) { return value; }

inline unsigned __half2uint_rz(__half value) { return porter::saturated<unsigned>(value); }

inline __half __short_as_half(short bits) { return porter::Float16Bits{(unsigned short)bits}; }

inline short __half_as_short(__half value) { return value.operator porter::Float16Bits().x; }

inline __half __ushort_as_half(unsigned short bits) { return porter::Float16Bits{bits}; }

inline unsigned short __half_as_ushort(__half value) { return value.operator porter::Float16Bits().x; }

inline __half2 make_half2(__half low, __half high) { return {low, high}; }

inline __half2 __halves2half2(__half low, __half high) { return {low, high}; }

inline __half2 __half2half2(__half value) { return {value, value}; }

inline __half2 __float2half2_rn(float value) { return {value, value}; }

inline __half2 __floats2half2_rn(float low, float high) { return {low, high}; }

inline __half2 __float22half2_rn(float2 pair) { return {pair.x, pair.y}; }

inline float2 __half22float2(__half2 pair) { return {pair.x, pair.y}; }

inline __half __low2half(__half2 pair) { return pair.x; }

inline __half __high2half(__half2 pair) { return pair.y; }

using __nv_bfloat16 = porter::Float16<8>;

using nv_bfloat16 = __nv_bfloat16;

using __nv_bfloat16_raw = porter::Float16Bits;

using __nv_bfloat162 = porter::Float16Pair<__nv_bfloat16>;

using nv_bfloat162 = __nv_bfloat162;

inline float __bfloat162float(__nv_bfloat16 value) { return value; }

inline __nv_bfloat16 __double2bfloat16(double value) { return value; }

inline __nv_bfloat16 __float2bfloat16(float value) { return value; }

inline __nv_bfloat16 __float2bfloat16_rn(float value) { return value; }

inline __nv_bfloat16 __float2bfloat16_rz(float value) { return {value, porter::Rounding::toward_zero}; }

inline __nv_bfloat16 __float2bfloat16_rd(float value) { return {value, porter::Rounding::down}; }

inline __nv_bfloat16 __float2bfloat16_ru(float value) { return {value, porter::Rounding::up}; }

inline __nv_bfloat16 __int2bfloat16_rn(int value) { return value; }

inline int __bfloat162int_rz(__nv_bfloat16 value) { return porter::saturated<int>(value); }

inline __nv_bfloat16 __uint2bfloat16_rn(unsigned value) { return value; }

inline unsigned __bfloat162uint_rz(__nv_bfloat16 value) { return porter::saturated<unsigned>(value); }

inline __nv_bfloat16 __short_as_bfloat16(short bits) { return porter::Float16Bits{(unsigned short)bits}; }

inline short __bfloat16_as_short(__nv_bfloat16 value) { return value.operator porter::Float16Bits().x; }

inline __nv_bfloat16 __ushort_as_bfloat16(unsigned short bits) { return porter::Float16Bits{bits}; }

inline unsigned short __bfloat16_as_ushort(__nv_bfloat16 value) { return value.operator porter::Float16Bits().x; }

inline __nv_bfloat162 make_bfloat162(__nv_bfloat16 low, __nv_bfloat16 high) { return {low, high}; }

inline __nv_bfloat162 __halves2bfloat162(__nv_bfloat16 low, __nv_bfloat16 high) { return {low, high}; }

inline __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 value) { return {value, value}; }

inline __nv_bfloat162 __float2bfloat162_rn(float value) { return {value, value}; }

inline __nv_bfloat162 __floats2bfloat162_rn(float low, float high) { return {low, high}; }

inline __nv_bfloat162 __float22bfloat162_rn(float2 pair) { return {pair.x, pair.y}; }

inline float2 __bfloat1622float2(__nv_bfloat162 pair) { return {pair.x, pair.y}; }

inline __nv_bfloat16 __low2bfloat16(__nv_bfloat162 pair) { return pair.x; }

inline __nv_bfloat16 __high2bfloat16(__nv_bfloat162 pair) { return pair.y; }

template <class Element> inline float __low2float(porter::Float16Pair<Element> pair) { return pair.x; }

template <class Element> inline float __high2float(porter::Float16Pair<Element> pair) { return pair.y; }

template <int width> inline porter::Float16<width> __hadd(porter::Float16<width> a, decltype(a) b) {
    return a + b;
}

template <class Element> inline auto __hadd2(porter::Float16Pair<Element> a, decltype(a) b) { return a + b; }

template <int width> inline porter::Float16<width> __hsub(porter::Float16<width> a, decltype(a) b) {
    return a - b;
}

template <class Element> inline auto __hsub2(porter::Float16Pair<Element> a, decltype(a) b) { return a - b; }

template <int width> inline porter::Float16<width> __hmul(porter::Float16<width> a, decltype(a) b) {
    return a * b;
}

template <class Element> inline auto __hmul2(porter::Float16Pair<Element> a, decltype(a) b) { return a * b; }

template <int width> inline porter::Float16<width> __hdiv(porter::Float16<width> a, decltype(a) b) {
    return a / b;
}

template <class Element> inline auto __h2div(porter::Float16Pair<Element> a, decltype(a) b) { return a / b; }

template <int width> inline porter::Float16<width> __hmax(porter::Float16<width> a, decltype(a) b) {
    return a == b ? (signbit(float(a)) ? b : a) : decltype(a)(fmaxf(a, b));
}

template <class Element> inline auto __hmax2(porter::Float16Pair<Element> a, decltype(a) b) {
    return decltype(a)(__hmax(a.x, b.x), __hmax(a.y, b.y));
}

template <int width> inline porter::Float16<width> __hmin(porter::Float16<width> a, decltype(a) b) {
    return a == b ? (signbit(float(a)) ? a : b) : decltype(a)(fminf(a, b));
}

template <class Element> inline auto __hmin2(porter::Float16Pair<Element> a, decltype(a) b) {
    return decltype(a)(__hmin(a.x, b.x), __hmin(a.y, b.y));
}

template <int width> inline bool __heq(porter::Float16<width> a, decltype(a) b) { return a == b; }

template <int width> inline bool __hne(porter::Float16<width> a, decltype(a) b) { return a < b || a > b; }

template <int width> inline bool __hlt(porter::Float16<width> a, decltype(a) b) { return a < b; }

template <int width> inline bool __hle(porter::Float16<width> a, decltype(a) b) { return a <= b; }

template <int width> inline bool __hgt(porter::Float16<width> a, decltype(a) b) { return a > b; }

template <int width> inline bool __hge(porter::Float16<width> a, decltype(a) b) { return a >= b; }

template <int width> inline porter::Float16<width> __hneg(porter::Float16<width> a) { return -a; }

template <int width> inline porter::Float16<width> __habs(porter::Float16<width> a) { return fabsf(a); }

template <int width> inline bool __hisnan(porter::Float16<width> a) { return a != a; }

template <int width> inline int __hisinf(porter::Float16<width> a) { return (a == HUGE_VALF) - (a == -HUGE_VALF); }
