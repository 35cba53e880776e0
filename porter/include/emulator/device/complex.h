// Complex numbers, which both dialects keep in float2 and double2.
#pragma once
#include <math.h>

#include "vector_types.h"

#ifdef PORTER_DIALECT_HIP
#define PORTER_NAME(before, after) before##hip##after
#else
#define PORTER_NAME(before, after) before##cu##after
#endif

namespace porter_device {

#ifdef PORTER_DIALECT_HIP
// HIP squares the parts as they are, so large ones overflow where CUDA's don't.
template <class Complex> inline auto squared_size(Complex z) { return z.x * z.x + z.y * z.y; }
template <class Complex> inline auto complex_size(Complex z) { return ::sqrt(squared_size(z)); }
template <class Complex> inline Complex complex_quotient(Complex a, Complex b) {
    return {(a.x * b.x + a.y * b.y) / squared_size(b), (a.y * b.x - a.x * b.y) / squared_size(b)};
}
#else
template <class Complex> inline auto complex_size(Complex z) { return ::hypot(z.x, z.y); }
template <class Complex> inline Complex complex_quotient(Complex a, Complex b) {
    auto scale = 1 / (::fabs(b.x) + ::fabs(b.y));
    a = {a.x * scale, a.y * scale};
    b = {b.x * scale, b.y * scale};
    auto inverse = 1 / (b.x * b.x + b.y * b.y);
    return {(a.x * b.x + a.y * b.y) * inverse, (a.y * b.x - a.x * b.y) * inverse};
}
#endif

}  // namespace porter_device

#define PORTER_COMPLEX(Precision, Real, Pair, f)                                                        \
    using PORTER_NAME(, Precision##Complex) = Pair;                                                      \
    inline Pair PORTER_NAME(make_, Precision##Complex)(Real real, Real imaginary) {                      \
        return {real, imaginary};                                                                       \
    }                                                                                                   \
    inline Real PORTER_NAME(, Creal##f)(Pair z) { return z.x; }                                          \
    inline Real PORTER_NAME(, Cimag##f)(Pair z) { return z.y; }                                          \
    inline Real PORTER_NAME(, Cabs##f)(Pair z) { return porter_device::complex_size(z); }                \
    inline Pair PORTER_NAME(, Conj##f)(Pair z) { return {z.x, -z.y}; }                                   \
    inline Pair PORTER_NAME(, Cadd##f)(Pair a, Pair b) { return {a.x + b.x, a.y + b.y}; }                \
    inline Pair PORTER_NAME(, Csub##f)(Pair a, Pair b) { return {a.x - b.x, a.y - b.y}; }                \
    inline Pair PORTER_NAME(, Cdiv##f)(Pair a, Pair b) { return porter_device::complex_quotient(a, b); } \
    inline Pair PORTER_NAME(, Cmul##f)(Pair a, Pair b) {                                                 \
        return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                                          \
    }                                                                                                   \
    inline Pair PORTER_NAME(, Cfma##f)(Pair a, Pair b, Pair c) {                                         \
        return {a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x};                              \
    }
PORTER_COMPLEX(Float, float, float2, f)
PORTER_COMPLEX(Double, double, double2, )
#undef PORTER_COMPLEX

using PORTER_NAME(, Complex) = float2;
inline float2 PORTER_NAME(make_, Complex)(float real, float imaginary) { return {real, imaginary}; }
inline double2 PORTER_NAME(, ComplexFloatToDouble)(float2 z) { return {z.x, z.y}; }
inline float2 PORTER_NAME(, ComplexDoubleToFloat)(double2 z) { return {float(z.x), float(z.y)}; }
#undef PORTER_NAME

#ifdef PORTER_DIALECT_HIP
inline float hipCsqabsf(float2 z) { return porter_device::squared_size(z); }
inline double hipCsqabs(double2 z) { return porter_device::squared_size(z); }
#endif
