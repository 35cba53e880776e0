// Functions that CUDA has on the host too, or for floats too. Templates, so that HIP's own overloads win.
#pragma once
#include <hip/hip_runtime.h>
#include <math.h>
#include <type_traits>

#include "bits.h"

namespace porter {

// HIP lacks some of CUDA's overloads for a float, and would compute and return a double.
template <class Real> using if_float = only_if<std::is_same<Real, float>::value, float>;

// sin(pi * x), exact at whole numbers.
inline double sine_of_half_turns(double x) {
    const double reduced = ::remainder(x, 2.0), size = ::fabs(reduced);
    const double sine = ::sin(3.14159265358979323846 * (size > 0.5 ? 1 - size : size));
    return ::copysign(sine, size == 1 ? x : reduced);
}

inline double cosine_of_half_turns(double x) {
    return sine_of_half_turns(0.5 - ::fabs(::remainder(x, 2.0)));
}

inline double normal_distribution(double x) { return ::erfc(-x * 0.70710678118654752440) / 2; }

}  // namespace porter

template <class = void> inline double sinpi(double x) { return porter::sine_of_half_turns(x); }

template <class = void> inline float sinpif(float x) { return float(porter::sine_of_half_turns(x)); }

template <class = void> inline double cospi(double x) { return porter::cosine_of_half_turns(x); }

template <class = void> inline float cospif(float x) { return float(porter::cosine_of_half_turns(x)); }

template <class = void> inline double rcbrt(double x) { return 1 / cbrt(x); }

template <class = void> inline float rcbrtf(float x) { return float(1 / cbrt(double(x))); }

template <class = void> inline double normcdf(double x) { return porter::normal_distribution(x); }

template <class = void> inline float normcdff(float x) { return float(porter::normal_distribution(x)); }

template <class = void> inline void sincospif(float x, float* sine, float* cosine) {
    *sine = float(porter::sine_of_half_turns(x));
    *cosine = float(porter::cosine_of_half_turns(x));
}

template <class = void> inline void sincospi(double x, double* sine, double* cosine) {
    *sine = porter::sine_of_half_turns(x);
    *cosine = porter::cosine_of_half_turns(x);
}
template <class Real, porter::only_if<std::is_same<Real, float>::value, int> = 0>
__host__ __device__ inline void sincospi(float x, Real* sine, Real* cosine) {
    sincospif(x, sine, cosine);
}

template <class Real, porter::only_if<std::is_same<Real, float>::value, int> = 0>
__host__ __device__ inline void sincos(float x, Real* sine, Real* cosine) {
    *sine = sinf(x);
    *cosine = cosf(x);
}

template <class Real> __host__ __device__ inline porter::if_float<Real> sinpi(Real x) {
    return sinpif(x);
}

template <class Real> __host__ __device__ inline porter::if_float<Real> cospi(Real x) {
    return cospif(x);
}

template <class Real> __host__ __device__ inline porter::if_float<Real> rcbrt(Real x) {
    return rcbrtf(x);
}

template <class Real> __host__ __device__ inline porter::if_float<Real> normcdf(Real x) {
    return normcdff(x);
}

template <class Real> __host__ __device__ inline porter::if_float<Real> exp10(Real x) {
    return exp10f(x);
}

template <class Real> __host__ __device__ inline porter::if_float<Real> j0(Real x) {
    return j0f(x);
}

template <class Real> __host__ __device__ inline porter::if_float<Real> j1(Real x) {
    return j1f(x);
}

template <class Real> __host__ __device__ inline porter::if_float<Real> y0(Real x) {
    return y0f(x);
}

template <class Real> __host__ __device__ inline porter::if_float<Real> y1(Real x) {
    return y1f(x);
}

template <class Real> __host__ __device__ inline porter::if_float<Real> jn(int order, Real x) {
    return jnf(order, x);
}

template <class Real> __host__ __device__ inline porter::if_float<Real> yn(int order, Real x) {
    return ynf(order, x);
}

template <class Real> __device__ inline porter::if_float<Real> erfinv(Real x) {
    return erfinvf(x);
}

template <class Real> __device__ inline porter::if_float<Real> erfcinv(Real x) {
    return erfcinvf(x);
}

template <class Real> __device__ inline porter::if_float<Real> erfcx(Real x) {
    return erfcxf(x);
}

template <class Real> __device__ inline porter::if_float<Real> normcdfinv(Real x) {
    return normcdfinvf(x);
}

template <class Real> __device__ inline porter::if_float<Real> cyl_bessel_i0(Real x) {
    return cyl_bessel_i0f(x);
}

template <class Real> __device__ inline porter::if_float<Real> cyl_bessel_i1(Real x) {
    return cyl_bessel_i1f(x);
}
