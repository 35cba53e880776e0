// HIP's complex magnitude and quotient square their operands, which overflows where CUDA's don't.
#pragma once
#include <hip/hip_runtime.h>
#include <math.h>

namespace porter {

// Unlike hipCabsf, this neither overflows nor underflows on the way.
__host__ __device__ inline float complex_absf(float2 z) { return ::hypotf(z.x, z.y); }

// Unlike hipCabs, this neither overflows nor underflows on the way.
__host__ __device__ inline double complex_abs(double2 z) { return ::hypot(z.x, z.y); }

// Unlike hipCdiv, this scales its operands first, so that their squares don't overflow.
template <class Complex> __host__ __device__ inline Complex scaled_quotient(Complex a, Complex b) {
    using Real = decltype(+a.x);
    const Real scale = 1 / ((b.x < 0 ? -b.x : +b.x) + (b.y < 0 ? -b.y : +b.y));
    const Real ax = a.x * scale, ay = a.y * scale, bx = b.x * scale, by = b.y * scale;
    const Real inverse_norm = 1 / (bx * bx + by * by);
    return Complex{(ax * bx + ay * by) * inverse_norm, (ay * bx - ax * by) * inverse_norm};
}

__host__ __device__ inline float2 complex_divf(float2 a, float2 b) { return scaled_quotient(a, b); }

__host__ __device__ inline double2 complex_div(double2 a, double2 b) { return scaled_quotient(a, b); }

}  // namespace porter
