// CUDA's overloads for a float that HIP lacks. The types are checked by whichever compiler builds this.
#include "probe.h"

template <class Real> __host__ __device__ Real on_both_sides(Real x) {
    Real sine, cosine;
    sincospi(x, &sine, &cosine);
    auto sum = exp10(x) + sinpi(x) + cospi(x) + rcbrt(x) + normcdf(x) + sine + cosine;
    auto bessel = j0(x) + j1(x) + jn(2, x) + y0(x) + y1(x) + yn(2, x);
    static_assert(std::is_same<decltype(sum + bessel), Real>::value, "HIP's own give a double");
    return sum + bessel;
}

template <class Real> __device__ Real on_the_device(Real x) {
    auto sum = erfinv(x) + erfcinv(x) + erfcx(x) + normcdfinv(x) + cyl_bessel_i0(x) + cyl_bessel_i1(x);
    static_assert(std::is_same<decltype(sum), Real>::value, "HIP's own give a double");
    return sum;
}

double on_the_host() { return on_both_sides(0.25f) + on_both_sides(0.25); }

__device__ void probe(Slot* slots, int) {
    EXPECT(isinf(exp10(39.0f)), true);
    EXPECT(fabs(on_both_sides(0.25f) - on_both_sides(0.25)) < 1e-4, true);
    EXPECT(fabs(on_the_device(0.25f) - on_the_device(0.25)) < 1e-4, true);
    SHOW(on_the_device(0.25f));
}
