// Conversions and arithmetic with a stated rounding. ROCm lacks some, and ignores the mode in others.
#pragma once
#include <hip/hip_runtime.h>
#include <limits>
#include <math.h>
#include <stdint.h>
#include <type_traits>

#include "bits.h"

namespace porter {

// To nearest, toward zero, down and up.
enum rounding { rn, rz, rd, ru };

template <class Real>
using bits_of = either<sizeof(Real) == 2, uint16_t, either<sizeof(Real) == 4, uint32_t, uint64_t>>;

template <class Real> __host__ __device__ inline bool has_sign(Real x) {
    return bit_cast<bits_of<Real>>(x) >> (8 * sizeof(Real) - 1);
}

// Moves the nearest value to its neighbour if the mode asks for it. `error` has the sign of exact - nearest.
template <rounding Mode, class Real> __host__ __device__ inline Real redirect(Real nearest, double error) {
    const bool negative = has_sign(nearest);
    const bool up = error > 0 && (Mode == ru || (Mode == rz && negative));
    const bool down = error < 0 && (Mode == rd || (Mode == rz && !negative));
    if (!up && !down) return nearest;
    return bit_cast<Real>(bits_of<Real>(bit_cast<bits_of<Real>>(nearest) + (up != negative ? 1 : -1)));
}

// Truncates, and sets the last bit if anything was lost, so that a second, narrower rounding is right.
template <class Real> __host__ __device__ inline Real round_to_odd(Real nearest, double error) {
    const bool inexact = error < 0 || error > 0;
    return bit_cast<Real>(bits_of<Real>(bit_cast<bits_of<Real>>(redirect<rz>(nearest, error)) | inexact));
}

// Has the sign of exact - nearest.
template <class Number> __host__ __device__ inline double conversion_error(Number exact, double nearest) {
    if (std::is_floating_point<Number>::value || sizeof(Number) < 8) return double(exact) - nearest;
    if (nearest >= double((std::numeric_limits<Number>::max)())) return -1;
    return (exact > Number(nearest)) - (exact < Number(nearest));
}

template <class Real, rounding Mode, class Number> __host__ __device__ inline Real to_real(Number x) {
    const Real nearest = Real(x);
    return redirect<Mode>(nearest, conversion_error(x, nearest));
}

template <rounding Mode> __host__ __device__ inline double to_whole(double x) {
    return Mode == rn ? ::rint(x) : Mode == rz ? ::trunc(x) : Mode == rd ? ::floor(x) : ::ceil(x);
}

// Saturates. As in CUDA, NaN gives 0, or only the top bit in a 64-bit result.
template <class Integer, rounding Mode> __host__ __device__ inline Integer to_integer(double x) {
    using Limits = std::numeric_limits<Integer>;
    if (x != x) return Integer(sizeof(Integer) == 8 ? uint64_t(1) << 63 : 0);
    const double whole = to_whole<Mode>(x);
    if (whole >= double((Limits::max)())) return (Limits::max)();
    return whole <= double(Limits::lowest()) ? Limits::lowest() : Integer(whole);
}

template <rounding Mode> __device__ inline float double2float(double x) { return to_real<float, Mode>(x); }

template <rounding Mode> __device__ inline float int2float(int x) { return to_real<float, Mode>(x); }

template <rounding Mode> __device__ inline float uint2float(unsigned x) { return to_real<float, Mode>(x); }

template <rounding Mode> __device__ inline float ll2float(int64_t x) { return to_real<float, Mode>(x); }

template <rounding Mode> __device__ inline float ull2float(uint64_t x) { return to_real<float, Mode>(x); }

template <rounding Mode> __device__ inline double ll2double(int64_t x) { return to_real<double, Mode>(x); }

template <rounding Mode> __device__ inline double ull2double(uint64_t x) { return to_real<double, Mode>(x); }

// HIP's __uint2double_rn takes an int.
__device__ inline double uint2double(unsigned x) { return x; }

template <rounding Mode> __device__ inline long long float2ll(float x) {
    return to_integer<long long, Mode>(x);
}

template <rounding Mode> __device__ inline unsigned long long float2ull(float x) {
    return to_integer<unsigned long long, Mode>(x);
}

// NaN gives the top bit alone, where HIP's gives 0.
template <rounding Mode> __device__ inline int double2int(double x) {
    return x != x ? INT32_MIN : to_integer<int, Mode>(x);
}

template <rounding Mode> __device__ inline unsigned double2uint(double x) {
    return x != x ? 1u << 31 : to_integer<unsigned, Mode>(x);
}

template <rounding Mode> __device__ inline long long double2ll(double x) {
    return to_integer<long long, Mode>(x);
}

template <rounding Mode> __device__ inline unsigned long long double2ull(double x) {
    return to_integer<unsigned long long, Mode>(x);
}

// Has the sign of a + b - sum, where sum is the nearest value.
template <class Real> __host__ __device__ inline Real sum_error(Real a, Real b, Real sum) {
    return ::fabs(a) >= ::fabs(b) ? b - (sum - a) : a - (sum - b);
}

// Has the sign of a * b - c. The exponents are taken out first, so that the difference can't underflow.
__host__ __device__ inline double product_error(double a, double b, double c) {
    int a_exponent = 0, b_exponent = 0;
    const double a_fraction = ::frexp(a, &a_exponent), b_fraction = ::frexp(b, &b_exponent);
    return ::fma(a_fraction, b_fraction, -::ldexp(c, -a_exponent - b_exponent));
}

// An exact sum of zero is negative when rounding down, unless both terms are positive.
template <class Real> __host__ __device__ inline Real zero_rounded_down(Real a, Real b) {
    return has_sign(a) || has_sign(b) ? -Real(0) : Real(0);
}

// CUDA never fuses its explicitly rounded operations into a multiply-add. HIP's own may be fused.
template <rounding Mode, class Real> __host__ __device__ inline Real rounded_sum(Real a, Real b) {
#pragma clang fp contract(off)
    const Real sum = a + b;
    if (Mode == rd && sum == 0) return zero_rounded_down(a, b);
    return Mode == rn ? sum : redirect<Mode>(sum, sum_error(a, b, sum));
}

template <rounding Mode, class Real> __host__ __device__ inline Real rounded_product(Real a, Real b) {
#pragma clang fp contract(off)
    const Real product = a * b;
    return Mode == rn ? product : redirect<Mode>(product, product_error(a, b, product));
}

template <rounding Mode, class Real> __device__ inline Real rounded_quotient(Real a, Real b) {
    const Real quotient = a / b;
    if (Mode == rn) return quotient;
    const bool out_of_range = quotient == 0 || ::fabs(quotient) == INFINITY;
    const double excess = out_of_range ? quotient * b - a : product_error(quotient, b, a);
    return redirect<Mode>(quotient, b < 0 ? excess : -excess);
}

template <rounding Mode, class Real> __device__ inline Real rounded_root(Real x) {
    const Real root = sizeof(Real) == sizeof(float) ? ::sqrtf(float(x)) : ::sqrt(double(x));
    return Mode == rn ? root : redirect<Mode>(root, -product_error(root, root, x));
}

template <rounding Mode> __device__ inline float fadd(float a, float b) { return rounded_sum<Mode>(a, b); }

template <rounding Mode> __device__ inline float fsub(float a, float b) { return rounded_sum<Mode>(a, -b); }

template <rounding Mode> __device__ inline float fmul(float a, float b) {
    return rounded_product<Mode>(a, b);
}

template <rounding Mode> __device__ inline float fdiv(float a, float b) {
    return rounded_quotient<Mode>(a, b);
}

template <rounding Mode> __device__ inline float frcp(float x) { return rounded_quotient<Mode>(1.0f, x); }

template <rounding Mode> __device__ inline float fsqrt(float x) { return rounded_root<Mode>(x); }

template <rounding Mode> __device__ inline double dadd(double a, double b) { return rounded_sum<Mode>(a, b); }

template <rounding Mode> __device__ inline double dsub(double a, double b) {
    return rounded_sum<Mode>(a, -b);
}

template <rounding Mode> __device__ inline double dmul(double a, double b) {
    return rounded_product<Mode>(a, b);
}

template <rounding Mode> __device__ inline double ddiv(double a, double b) {
    return rounded_quotient<Mode>(a, b);
}

template <rounding Mode> __device__ inline double drcp(double x) { return rounded_quotient<Mode>(1.0, x); }

template <rounding Mode> __device__ inline double dsqrt(double x) { return rounded_root<Mode>(x); }

// a * b + c, fit to be rounded again to float or narrower. A product of floats is exact in a double.
__host__ __device__ inline double fma_to_odd(float a, float b, float c) {
    const double product = double(a) * b, sum = product + c;
    return round_to_odd(sum, sum_error<double>(product, c, sum));
}

template <rounding Mode> __device__ inline float ffma(float a, float b, float c) {
    const double sum = fma_to_odd(a, b, c);
    return Mode == rd && sum == 0 ? zero_rounded_down(a * b, c) : to_real<float, Mode>(sum);
}

// HIP's __frsqrt_rn is an approximation.
__device__ inline float frsqrt_rn(float x) { return float(1 / ::sqrt(double(x))); }

// CUDA's is exp2(y * log2(x)), which is NaN for a negative x. HIP's is the whole of powf.
__device__ inline float fast_powf(float x, float y) { return x < 0 ? NAN : __powf(x, y); }

// CUDA's takes the reciprocal of a divisor above 2 to the 126th for zero.
__device__ inline float fast_fdividef(float x, float y) {
    return ::fabsf(y) > 8.5070592e37f ? x * ::copysignf(0, y) : __fdividef(x, y);
}

// NaN gives 0. HIP's __saturatef lets it through.
__host__ __device__ inline float saturatef(float x) { return x > 0 ? min_as(x, 1.0f) : 0.0f; }

// Comparisons. Those that end in u hold if an operand is NaN, and the others don't.
enum relation { eq, ne, lt, le, gt, ge, equ, neu, ltu, leu, gtu, geu };

template <relation Relation, class Real> __host__ __device__ inline bool holds(Real a, Real b) {
    if (a != a || b != b) return Relation >= equ;
    const bool outcomes[] = {a == b, a != b, a < b, a <= b, a > b, a >= b};
    return outcomes[Relation % equ];
}

}  // namespace porter

// HIP has rsqrtf on the device only.
template <class = void> inline float rsqrtf(float x) { return 1 / sqrtf(x); }

// HIP has rsqrt on the device only.
template <class = void> inline double rsqrt(double x) { return 1 / sqrt(x); }

// HIP's rsqrt would make a float a double.
template <class Real, porter::only_if<std::is_same<Real, float>::value, int> = 0>
__host__ __device__ inline float rsqrt(Real x) {
#ifdef __HIP_DEVICE_COMPILE__
    return rsqrtf(x);
#else
    return 1 / sqrtf(x);
#endif
}
