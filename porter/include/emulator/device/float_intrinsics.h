// Floating-point intrinsics: reinterpretation, directed rounding and the fast approximations.
#pragma once
#include <math.h>

#include "rounding.h"

inline int __float_as_int(float x) { return porter_device::bits_as<int>(x); }
inline unsigned __float_as_uint(float x) { return porter_device::bits_as<unsigned>(x); }
inline float __int_as_float(int x) { return porter_device::bits_as<float>(x); }
inline float __uint_as_float(unsigned x) { return porter_device::bits_as<float>(x); }
inline long long __double_as_longlong(double x) { return porter_device::bits_as<long long>(x); }
inline double __longlong_as_double(long long x) { return porter_device::bits_as<double>(x); }
inline int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return int(__double_as_longlong(x)); }
inline double __hiloint2double(int high, int low) {
    return porter_device::bits_as<double>(uint64_t(high) << 32 | uint32_t(low));
}
inline double __int2double_rn(int x) { return x; }
inline double __uint2double_rn(unsigned x) { return x; }

// Templates, so that a program pays to compile only those that it calls.
#define PORTER_CONVERSION(name, To, From, how, mode)                                                 \
    template <porter_device::Round r = porter_device::Round::mode> inline To name##_##mode(From x) { \
        return porter_device::how<To, r>(x);                                                         \
    }
#define PORTER_CONVERSIONS(mode)                                                  \
    PORTER_CONVERSION(__float2int, int, float, to_integer, mode)                  \
    PORTER_CONVERSION(__float2uint, unsigned, float, to_integer, mode)            \
    PORTER_CONVERSION(__float2ll, long long, float, to_integer, mode)             \
    PORTER_CONVERSION(__float2ull, unsigned long long, float, to_integer, mode)   \
    PORTER_CONVERSION(__double2int, int, double, to_integer, mode)                \
    PORTER_CONVERSION(__double2uint, unsigned, double, to_integer, mode)          \
    PORTER_CONVERSION(__double2ll, long long, double, to_integer, mode)           \
    PORTER_CONVERSION(__double2ull, unsigned long long, double, to_integer, mode) \
    PORTER_CONVERSION(__int2float, float, int, to_real, mode)                     \
    PORTER_CONVERSION(__uint2float, float, unsigned, to_real, mode)               \
    PORTER_CONVERSION(__ll2float, float, long long, to_real, mode)                \
    PORTER_CONVERSION(__ull2float, float, unsigned long long, to_real, mode)      \
    PORTER_CONVERSION(__double2float, float, double, to_real, mode)               \
    PORTER_CONVERSION(__ll2double, double, long long, to_real, mode)              \
    PORTER_CONVERSION(__ull2double, double, unsigned long long, to_real, mode)
PORTER_EACH_ROUNDING(PORTER_CONVERSIONS)
#undef PORTER_CONVERSIONS
#undef PORTER_CONVERSION

#define PORTER_ROUNDED(name, mode, Real, parameters, operation, ...)                                      \
    template <porter_device::Round r = porter_device::Round::mode> inline Real name##_##mode parameters { \
        return porter_device::rounded<porter_device::Operation::operation, r, Real>(__VA_ARGS__);         \
    }
#define PORTER_ARITHMETIC_OF(prefix, Real, mode)                              \
    PORTER_ROUNDED(prefix##add, mode, Real, (Real a, Real b), add, a, b)      \
    PORTER_ROUNDED(prefix##sub, mode, Real, (Real a, Real b), subtract, a, b) \
    PORTER_ROUNDED(prefix##mul, mode, Real, (Real a, Real b), multiply, a, b) \
    PORTER_ROUNDED(prefix##div, mode, Real, (Real a, Real b), divide, a, b)   \
    PORTER_ROUNDED(prefix##rcp, mode, Real, (Real a), divide, 1, a)           \
    PORTER_ROUNDED(prefix##sqrt, mode, Real, (Real a), square_root, a)
#define PORTER_ARITHMETIC(mode)                                                      \
    PORTER_ARITHMETIC_OF(__f, float, mode)                                           \
    PORTER_ARITHMETIC_OF(__d, double, mode)                                          \
    PORTER_ROUNDED(__fmaf, mode, float, (float a, float b, float c), fused, a, b, c) \
    PORTER_ROUNDED(__fma, mode, double, (double a, double b, double c), fused, a, b, c)
#define PORTER_IEEE_FMA(mode) \
    PORTER_ROUNDED(__fmaf_ieee, mode, float, (float a, float b, float c), fused, a, b, c)
#if defined(PORTER_DIALECT_HIP) && !defined(OCML_BASIC_ROUNDED_OPERATIONS)
PORTER_ARITHMETIC(rn)
#else
PORTER_EACH_ROUNDING(PORTER_ARITHMETIC)
#endif
#ifndef PORTER_DIALECT_HIP
PORTER_EACH_ROUNDING(PORTER_IEEE_FMA)
#endif
#undef PORTER_IEEE_FMA
#undef PORTER_ARITHMETIC
#undef PORTER_ARITHMETIC_OF
#undef PORTER_ROUNDED

inline float __frsqrt_rn(float x) { return float(1 / sqrt(double(x))); }

// The approximations give the accurate result, which lies within each one's documented error. They are plain
// functions because glibc declares most of these names, without defining them.
inline float __expf(float x) noexcept { return expf(x); }
inline float __logf(float x) noexcept { return logf(x); }
inline float __log2f(float x) noexcept { return log2f(x); }
inline float __log10f(float x) noexcept { return log10f(x); }
inline float __sinf(float x) noexcept { return sinf(x); }
inline float __cosf(float x) noexcept { return cosf(x); }
inline float __tanf(float x) noexcept { return tanf(x); }
#ifndef __APPLE__  // whose C library defines these two
inline float __exp10f(float x) noexcept { return powf(10, x); }
inline void __sincosf(float x, float* sine, float* cosine) noexcept {
    *sine = sinf(x);
    *cosine = cosf(x);
}
#endif

#ifdef PORTER_DIALECT_HIP
inline float __powf(float x, float y) noexcept { return powf(x, y); }
inline float __fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return x < 0 ? 0 : x > 1 ? 1 : x; }
#else
inline float __tanhf(float x) noexcept { return tanhf(x); }

// Defined as 2^(y log2 x), so a negative base gives NaN.
inline float __powf(float x, float y) noexcept {
    return x > 0 && isfinite(x) && isfinite(y) ? powf(x, y) : exp2f(y * log2f(x));
}

// The reciprocal of a divisor above 2^126 is flushed to zero.
inline float __fdividef(float x, float y) { return fabsf(y) > 0x1p126f ? x * copysignf(0, y) : x / y; }
inline float __saturatef(float x) { return porter_device::unit_clamp(x); }

// CUDA 11 also has these without the underscores.
PORTER_FALLBACK float int_as_float(int x) { return __int_as_float(x); }
PORTER_FALLBACK float uint_as_float(unsigned x) { return __uint_as_float(x); }
PORTER_FALLBACK int float_as_int(float x) { return __float_as_int(x); }
PORTER_FALLBACK unsigned float_as_uint(float x) { return __float_as_uint(x); }
#endif
