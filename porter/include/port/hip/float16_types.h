// 16-bit floats and pairs of them: the types, and conversions.
#pragma once
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <stdint.h>
#include <type_traits>

#include "rounding.h"

namespace porter {

// A float that rounds to any 16-bit format just as x itself would.
template <class Number> __host__ __device__ inline float narrowable(Number x) {
    const float nearest = float(x);
    return std::is_same<Number, float>::value ? nearest : round_to_odd(nearest, conversion_error(x, nearest));
}

struct bfloat16_raw {
    unsigned short x;
};

// The upper half of a float. ROCm 5.2 has no such type with CUDA's conversions and arithmetic.
class bfloat16 {
public:
    bfloat16() = default;
    __host__ __device__ constexpr bfloat16(bfloat16_raw raw) : bits_(raw.x) {}
    __host__ __device__ explicit bfloat16(__half x) : bfloat16(__half2float(x)) {}
    template <class Number, only_if<std::is_arithmetic<Number>::value, int> = 0>
    __host__ __device__ bfloat16(Number x) {
        const uint32_t wide = bit_cast<uint32_t>(narrowable(x));
        bits_ = x != x ? 0x7fff : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
    }
    __host__ __device__ operator float() const { return bit_cast<float>(uint32_t(bits_) << 16); }
    __host__ __device__ operator bfloat16_raw() const { return {bits_}; }

    // Comparisons need no operators of their own: they go through float.
    __host__ __device__ friend bfloat16 operator+(bfloat16 a, bfloat16 b) { return float(a) + float(b); }
    __host__ __device__ friend bfloat16 operator-(bfloat16 a, bfloat16 b) { return float(a) - float(b); }
    __host__ __device__ friend bfloat16 operator*(bfloat16 a, bfloat16 b) { return float(a) * float(b); }
    __host__ __device__ friend bfloat16 operator/(bfloat16 a, bfloat16 b) { return float(a) / float(b); }
    __host__ __device__ bfloat16& operator+=(bfloat16 b) { return *this = *this + b; }
    __host__ __device__ bfloat16& operator-=(bfloat16 b) { return *this = *this - b; }
    __host__ __device__ bfloat16& operator*=(bfloat16 b) { return *this = *this * b; }
    __host__ __device__ bfloat16& operator/=(bfloat16 b) { return *this = *this / b; }
    __host__ __device__ bfloat16 operator+() const { return *this; }
    __host__ __device__ bfloat16 operator-() const { return -float(*this); }
    __host__ __device__ bfloat16& operator++() { return *this += 1.0f; }
    __host__ __device__ bfloat16& operator--() { return *this -= 1.0f; }
    __host__ __device__ bfloat16 operator++(int) {
        const bfloat16 before = *this;
        ++*this;
        return before;
    }
    __host__ __device__ bfloat16 operator--(int) {
        const bfloat16 before = *this;
        --*this;
        return before;
    }

private:
    unsigned short bits_;
};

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

using bfloat162 = pair16<bfloat16>;

template <class Pair> __host__ __device__ inline decltype(Pair::x) low_half(Pair pair) { return pair.x; }
__host__ __device__ inline __half low_half(__half2 pair) { return bit_cast<half2>(pair).x; }

template <class Pair> __host__ __device__ inline decltype(Pair::y) high_half(Pair pair) { return pair.y; }
__host__ __device__ inline __half high_half(__half2 pair) { return bit_cast<half2>(pair).y; }

template <class Pair> __host__ __device__ inline float low2float(Pair pair) { return float(low_half(pair)); }

template <class Pair> __host__ __device__ inline float high2float(Pair pair) {
    return float(high_half(pair));
}

template <class Pair> __host__ __device__ inline float2 pair2float2(Pair pair) {
    return make_float2(low2float(pair), high2float(pair));
}

template <class Half> __host__ __device__ inline pair16<Half> floats2pair(float x, float y) {
    return {Half(x), Half(y)};
}

template <class Half> __host__ __device__ inline pair16<Half> float2pair(float x) {
    return floats2pair<Half>(x, x);
}

template <class Half> __host__ __device__ inline pair16<Half> float22pair(float2 v) {
    return floats2pair<Half>(v.x, v.y);
}

template <class Half> __host__ __device__ inline pair16<Half> half2pair(Half x) { return {x, x}; }

template <class Pair> __host__ __device__ inline Pair lows2pair(Pair a, Pair b) {
    return Pair(low_half(a), low_half(b));
}

template <class Pair> __host__ __device__ inline Pair highs2pair(Pair a, Pair b) {
    return Pair(high_half(a), high_half(b));
}

template <class Pair> __host__ __device__ inline Pair low2pair(Pair pair) { return lows2pair(pair, pair); }

template <class Pair> __host__ __device__ inline Pair high2pair(Pair pair) { return highs2pair(pair, pair); }

template <class Pair> __host__ __device__ inline Pair lowhigh2highlow(Pair pair) {
    return Pair(high_half(pair), low_half(pair));
}

template <class Half, rounding Mode, class Number> __host__ __device__ inline Half to_16_bits(Number x) {
    const float wide = narrowable(x);
    const Half nearest = Half(wide);
    return redirect<Mode>(nearest, (wide > float(nearest)) - (wide < float(nearest)));
}

__device__ inline float half_bits_to_float(unsigned short x) { return __half2float(__ushort_as_half(x)); }

__host__ __device__ inline float bfloat162float(bfloat16 x) { return x; }

__host__ __device__ inline short bfloat16_as_short(bfloat16 x) { return bit_cast<short>(x); }

__host__ __device__ inline unsigned short bfloat16_as_ushort(bfloat16 x) { return bit_cast<uint16_t>(x); }

__host__ __device__ inline bfloat16 bits_as_bfloat16(unsigned short x) { return bfloat16_raw{x}; }

template <rounding Mode> __host__ __device__ inline __half float2half(float x) {
    return to_16_bits<__half, Mode>(x);
}

template <rounding Mode> __host__ __device__ inline __half double2half(double x) {
    return to_16_bits<__half, Mode>(x);
}

template <rounding Mode> __host__ __device__ inline __half short2half(short x) {
    return to_16_bits<__half, Mode>(x);
}

template <rounding Mode> __host__ __device__ inline __half ushort2half(unsigned short x) {
    return to_16_bits<__half, Mode>(x);
}

template <rounding Mode> __host__ __device__ inline __half int2half(int x) {
    return to_16_bits<__half, Mode>(x);
}

template <rounding Mode> __host__ __device__ inline __half uint2half(unsigned x) {
    return to_16_bits<__half, Mode>(x);
}

template <rounding Mode> __host__ __device__ inline __half ll2half(long long x) {
    return to_16_bits<__half, Mode>(x);
}

template <rounding Mode> __host__ __device__ inline __half ull2half(unsigned long long x) {
    return to_16_bits<__half, Mode>(x);
}

template <rounding Mode> __host__ __device__ inline bfloat16 float2bfloat16(float x) {
    return to_16_bits<bfloat16, Mode>(x);
}

template <rounding Mode> __host__ __device__ inline bfloat16 double2bfloat16(double x) {
    return to_16_bits<bfloat16, Mode>(x);
}

template <rounding Mode> __host__ __device__ inline bfloat16 short2bfloat16(short x) {
    return to_16_bits<bfloat16, Mode>(x);
}

template <rounding Mode> __host__ __device__ inline bfloat16 ushort2bfloat16(unsigned short x) {
    return to_16_bits<bfloat16, Mode>(x);
}

template <rounding Mode> __host__ __device__ inline bfloat16 int2bfloat16(int x) {
    return to_16_bits<bfloat16, Mode>(x);
}

template <rounding Mode> __host__ __device__ inline bfloat16 uint2bfloat16(unsigned x) {
    return to_16_bits<bfloat16, Mode>(x);
}

template <rounding Mode> __host__ __device__ inline bfloat16 ll2bfloat16(long long x) {
    return to_16_bits<bfloat16, Mode>(x);
}

template <rounding Mode> __host__ __device__ inline bfloat16 ull2bfloat16(unsigned long long x) {
    return to_16_bits<bfloat16, Mode>(x);
}

template <rounding Mode, class Half> __host__ __device__ inline signed char half2char(Half x) {
    return to_integer<signed char, Mode>(float(x));
}

template <rounding Mode, class Half> __host__ __device__ inline unsigned char half2uchar(Half x) {
    return to_integer<unsigned char, Mode>(float(x));
}

template <rounding Mode, class Half> __host__ __device__ inline short half2short(Half x) {
    return to_integer<short, Mode>(float(x));
}

template <rounding Mode, class Half> __host__ __device__ inline unsigned short half2ushort(Half x) {
    return to_integer<unsigned short, Mode>(float(x));
}

template <rounding Mode, class Half> __host__ __device__ inline int half2int(Half x) {
    return to_integer<int, Mode>(float(x));
}

template <rounding Mode, class Half> __host__ __device__ inline unsigned half2uint(Half x) {
    return to_integer<unsigned, Mode>(float(x));
}

template <rounding Mode, class Half> __host__ __device__ inline long long half2ll(Half x) {
    return to_integer<long long, Mode>(float(x));
}

template <rounding Mode, class Half> __host__ __device__ inline unsigned long long half2ull(Half x) {
    return to_integer<unsigned long long, Mode>(float(x));
}

}  // namespace porter
