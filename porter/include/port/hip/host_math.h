// Functions that CUDA has on the host too, or for floats too. Templates, so that HIP's own overloads win.
#pragma once
#include <hip/hip_runtime.h>
#include <math.h>
#include <type_traits>

#include "bits.h"

namespace porter {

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
