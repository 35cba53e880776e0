// Complex numbers, as pairs of reals.
#pragma once
#include <math.h>

using cuFloatComplex = float2;
using cuComplex = float2;
inline float2 make_cuFloatComplex(float real, float imaginary) { return {real, imaginary}; }
inline float2 make_cuComplex(float real, float imaginary) { return {real, imaginary}; }

using cuDoubleComplex = double2;
inline double2 make_cuDoubleComplex(double real, double imaginary) { return {real, imaginary}; }

inline double2 cuComplexFloatToDouble(float2 z) { return {z.x, z.y}; }

inline float2 cuComplexDoubleToFloat(double2 z) { return {float(z.x), float(z.y)}; }

namespace porter {

// Both are scaled first, so that the divisor's square can't overflow.
template <class Pair> inline Pair complex_quotient(Pair a, Pair b) {
    const auto scale = 1 / (::fabs(b.x) + ::fabs(b.y));
    a = {a.x * scale, a.y * scale};
    b = {b.x * scale, b.y * scale};
    const auto inverse = 1 / (b.x * b.x + b.y * b.y);
    return {(a.x * b.x + a.y * b.y) * inverse, (a.y * b.x - a.x * b.y) * inverse};
}

}  // namespace porter

inline float cuCrealf(float2 z) { return z.x; }

inline float cuCimagf(float2 z) { return z.y; }

inline float cuCabsf(float2 z) { return hypotf(z.x, z.y); }

inline float2 cuConjf(float2 z) { return {z.x, -z.y}; }

inline float2 cuCaddf(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }

inline float2 cuCsubf(float2 a, float2 b) { return {a.x - b.x, a.y - b.y}; }

inline float2 cuCmulf(float2 a, float2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }

inline float2 cuCdivf(float2 a, float2 b) { return porter::complex_quotient(a, b); }

inline float2 cuCfmaf(float2 a, float2 b, float2 c) { return cuCaddf(cuCmulf(a, b), c); }

inline double cuCreal(double2 z) { return z.x; }

inline double cuCimag(double2 z) { return z.y; }

inline double cuCabs(double2 z) { return hypot(z.x, z.y); }

inline double2 cuConj(double2 z) { return {z.x, -z.y}; }

inline double2 cuCadd(double2 a, double2 b) { return {a.x + b.x, a.y + b.y}; }

inline double2 cuCsub(double2 a, double2 b) { return {a.x - b.x, a.y - b.y}; }

inline double2 cuCmul(double2 a, double2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }

inline double2 cuCdiv(double2 a, double2 b) { return porter::complex_quotient(a, b); }

inline double2 cuCfma(double2 a, double2 b, double2 c) { return cuCadd(cuCmul(a, b), c); }
