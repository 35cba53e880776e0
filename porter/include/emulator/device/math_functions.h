// The device math API beyond <math.h>, which supplies the standard functions and their float overloads.
#pragma once
#include <math.h>
#include <stdlib.h>

#include "../engine/kernel.h"
#include "special_functions.h"
#include "support.h"

// Defines name(double) and namef(float). CUDA also overloads the plain name for float; in HIP that call
// computes in double. HIP's are device-only, so an empty pack makes them yield even to a template that
// supplies them for the host.
#ifdef PORTER_DIALECT_HIP
#define PORTER_FUNCTION(Real, name) template <class... None> inline Real name(Real x, None...)
#define PORTER_FLOAT_OVERLOAD(name)
#else
#define PORTER_FUNCTION(Real, name) PORTER_FALLBACK Real name(Real x)
#define PORTER_FLOAT_OVERLOAD(name)                                                                     \
    template <class Real, porter_device::When<std::is_same<Real, float>::value> = 0> inline float name( \
        Real x) {                                                                                       \
        return name##f(x);                                                                              \
    }
#endif
#define PORTER_SINGLE(name)                                                                        \
    PORTER_FUNCTION(float, name##f) { return porter_engine::approximate(float(name(double(x)))); } \
    PORTER_FLOAT_OVERLOAD(name)
#define PORTER_UNARY(name, value)                   \
    PORTER_FUNCTION(double, name) { return value; } \
    PORTER_SINGLE(name)

PORTER_UNARY(rsqrt, 1 / sqrt(x))
PORTER_UNARY(rcbrt, 1 / cbrt(x))
PORTER_UNARY(exp10, pow(10.0, x))
PORTER_UNARY(sinpi, porter_device::special::sine_pi(x))
PORTER_UNARY(cospi, porter_device::special::cosine_pi(x))
PORTER_UNARY(erfinv, porter_device::special::inverse_erf(x))
PORTER_UNARY(erfcinv, porter_device::special::inverse_erfc(x))
PORTER_UNARY(erfcx, porter_device::special::scaled_erfc(x))
PORTER_UNARY(normcdf, porter_device::special::normal_cdf(x))
PORTER_UNARY(normcdfinv, 0 - porter_device::special::root_two * porter_device::special::inverse_erfc(2 * x))
PORTER_UNARY(cyl_bessel_i0, porter_device::special::bessel_i(0, x))
PORTER_UNARY(cyl_bessel_i1, porter_device::special::bessel_i(1, x))
PORTER_SINGLE(j0)
PORTER_SINGLE(j1)
PORTER_SINGLE(y0)
PORTER_SINGLE(y1)
#undef PORTER_UNARY
#undef PORTER_SINGLE
#undef PORTER_FLOAT_OVERLOAD
#undef PORTER_FUNCTION

PORTER_FALLBACK float jnf(int order, float x) { return float(jn(order, double(x))); }
PORTER_FALLBACK float ynf(int order, float x) { return float(yn(order, double(x))); }
#ifndef PORTER_DIALECT_HIP
template <class Real, porter_device::When<std::is_same<Real, float>::value> = 0>
inline float jn(int order, Real x) {
    return jnf(order, x);
}
template <class Real, porter_device::When<std::is_same<Real, float>::value> = 0>
inline float yn(int order, Real x) {
    return ynf(order, x);
}
#endif
PORTER_FALLBACK float fdividef(float x, float y) { return x / y; }

#ifdef PORTER_DIALECT_HIP
#define PORTER_WITH_TWO_RESULTS(name, Real) \
    template <class... None> inline void name(Real x, Real* sine, Real* cosine, None...)
#else
#define PORTER_WITH_TWO_RESULTS(name, Real) PORTER_FALLBACK void name(Real x, Real* sine, Real* cosine)
#endif
#define PORTER_SINE_AND_COSINE(name, Real, sine_of, cosine_of) \
    PORTER_WITH_TWO_RESULTS(name, Real) {                      \
        *sine = sine_of(x);                                    \
        *cosine = cosine_of(x);                                \
    }
PORTER_SINE_AND_COSINE(sincos, double, sin, cos)
PORTER_SINE_AND_COSINE(sincosf, float, sinf, cosf)
PORTER_SINE_AND_COSINE(sincospi, double, sinpi, cospi)
PORTER_SINE_AND_COSINE(sincospif, float, sinpif, cospif)
#ifndef PORTER_DIALECT_HIP
PORTER_SINE_AND_COSINE(sincos, float, sinf, cosf)
PORTER_SINE_AND_COSINE(sincospi, float, sinpif, cospif)
PORTER_FALLBACK double fdivide(double x, double y) { return x / y; }
#endif
#undef PORTER_SINE_AND_COSINE
#undef PORTER_WITH_TWO_RESULTS

#define PORTER_NORMS(Real, f)                                                                  \
    PORTER_FALLBACK Real norm##f(int count, const Real* p) {                                   \
        return Real(porter_device::special::length(count, p));                                 \
    }                                                                                          \
    PORTER_FALLBACK Real rnorm##f(int count, const Real* p) {                                  \
        return Real(1 / porter_device::special::length(count, p));                             \
    }                                                                                          \
    PORTER_FALLBACK Real norm4d##f(Real a, Real b, Real c, Real d) {                           \
        const Real p[] = {a, b, c, d};                                                         \
        return norm##f(4, p);                                                                  \
    }                                                                                          \
    PORTER_FALLBACK Real rnorm4d##f(Real a, Real b, Real c, Real d) {                          \
        const Real p[] = {a, b, c, d};                                                         \
        return rnorm##f(4, p);                                                                 \
    }                                                                                          \
    PORTER_FALLBACK Real norm3d##f(Real a, Real b, Real c) { return norm4d##f(a, b, c, 0); }   \
    PORTER_FALLBACK Real rnorm3d##f(Real a, Real b, Real c) { return rnorm4d##f(a, b, c, 0); } \
    PORTER_FALLBACK Real rhypot##f(Real a, Real b) { return Real(1 / hypot(double(a), double(b))); }
PORTER_NORMS(double, )
PORTER_NORMS(float, f)
#undef PORTER_NORMS

#ifdef PORTER_DIALECT_HIP
namespace porter_device {

// HIP compares mixed types as doubles, so a negative int stays below an unsigned. Two integers give an
// integer here, because the same call in host code does.
template <class First, class Second>
using Extreme = std::conditional_t<
    std::is_same<First, Second>::value, First,
    std::conditional_t<std::is_floating_point<First>::value || std::is_floating_point<Second>::value, double,
                       long long>>;

template <class First, class Second>
constexpr bool comparable =
    std::is_same<First, Second>::value || (std::is_scalar<First>::value && std::is_scalar<Second>::value);

// On the host, HIP's min and max take only ints.
template <class Result, class T> inline Result extreme_operand(T value) {
    if constexpr (std::is_arithmetic<T>::value && !std::is_same<T, int>::value) {
        if (!porter_engine::on_device()) return Result(int(value));
    }
    return Result(value);
}

}  // namespace porter_device

// The empty pack makes these yield to every other candidate, as device-only functions do in host code.
#define PORTER_EXTREME(name, pick)                                                                   \
    template <class First, class Second, class... None,                                              \
              porter_device::When<!sizeof...(None) && porter_device::comparable<First, Second>> = 0> \
    inline porter_device::Extreme<First, Second> name(First a, Second b, None...) {                  \
        using Result = porter_device::Extreme<First, Second>;                                        \
        return porter_device::pick(porter_device::extreme_operand<Result>(a),                        \
                                   porter_device::extreme_operand<Result>(b));                       \
    }
PORTER_EXTREME(min, lesser)
PORTER_EXTREME(max, greater)
#undef PORTER_EXTREME

PORTER_FALLBACK float powif(float x, int n) { return float(pow(double(x), n)); }
PORTER_FALLBACK double powi(double x, int n) { return pow(x, n); }
#else
#define PORTER_EXTREMES(prefix, Result, First, Second)                                                    \
    PORTER_FALLBACK Result prefix##min(First a, Second b) { return porter_device::lesser<Result>(a, b); } \
    PORTER_FALLBACK Result prefix##max(First a, Second b) { return porter_device::greater<Result>(a, b); }
PORTER_EXTREMES(, int, int, int)
PORTER_EXTREMES(, unsigned, unsigned, unsigned)
PORTER_EXTREMES(, long, long, long)
PORTER_EXTREMES(, unsigned long, unsigned long, unsigned long)
PORTER_EXTREMES(, long long, long long, long long)
PORTER_EXTREMES(, unsigned long long, unsigned long long, unsigned long long)
PORTER_EXTREMES(, float, float, float)
PORTER_EXTREMES(, double, double, double)

#define PORTER_MIXED_EXTREMES(Result, Other) \
    PORTER_EXTREMES(, Result, Result, Other) \
    PORTER_EXTREMES(, Result, Other, Result)
PORTER_MIXED_EXTREMES(unsigned, int)
PORTER_MIXED_EXTREMES(unsigned long, long)
PORTER_MIXED_EXTREMES(unsigned long long, long long)
PORTER_MIXED_EXTREMES(double, float)
#undef PORTER_MIXED_EXTREMES
PORTER_EXTREMES(u, unsigned, unsigned, unsigned)
PORTER_EXTREMES(ll, long long, long long, long long)
PORTER_EXTREMES(ull, unsigned long long, unsigned long long, unsigned long long)
#undef PORTER_EXTREMES
#endif
