// Half and bfloat16: conversions against a slow search of all values, and the functions' documented cases.
#include "expect.h"
#ifdef __HIPCC__
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#else
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif
using Brain = PICK(__nv_bfloat16, __hip_bfloat16);

// Walks every gap between neighbours, checking points on it, just inside it, and around its middle.
#define CHECK_EVERY_GAP(name, mantissa_bits, lowest_exponent, infinity)                                  \
    for (int bits = 0; bits < infinity; ++bits) {                                                        \
        int exponent = bits >> mantissa_bits, unit = 1 << mantissa_bits;                                 \
        double gap = ldexp(1.0, (exponent ? exponent - 1 : 0) + lowest_exponent);                        \
        double low = (bits % unit + (exponent ? unit : 0)) * gap, middle = low + gap / 2;                \
        auto is = [](auto value, int wanted) { return __##name##_as_ushort(value) == wanted; };          \
        float inside = nextafterf(float(low), INFINITY);                                                 \
        EXPECT(__##name##2float(__ushort_as_##name(bits)) == low && is(__float2##name##_ru(low), bits)); \
        EXPECT(is(__float2##name(middle), bits + bits % 2) && is(__float2##name(inside), bits));         \
        EXPECT(is(__double2##name(nextafter(middle, 0.0)), bits));                                       \
        EXPECT(is(__double2##name(nextafter(middle, 1e300)), bits + 1));                                 \
        EXPECT(is(__float2##name##_ru(inside), bits + 1) && is(__float2##name##_rd(middle), bits));      \
        EXPECT(is(__float2##name##_rd(-inside), 0x8001 + bits) &&                                        \
               is(__float2##name##_rz(-middle), 0x8000 + bits));                                         \
    }

__global__ void conversions() {
    CHECK_EVERY_GAP(half, 10, -24, 0x7c00)
#ifndef __HIPCC__
    CHECK_EVERY_GAP(bfloat16, 7, -133, 0x7f80)
    EXPECT(float(__ll2bfloat16_rn((1ll << 60) + (1ll << 52) + 1)) == 0x1.02p60f);
#endif
    EXPECT(__half_as_ushort(__float2half(NAN)) == 0x7fff &&
           __half_as_ushort(__float2half_rz(1e9f)) == 0x7bff);
    EXPECT(isinf(__half2float(__float2half_rz(INFINITY))) && isnan(__half2float(__ushort_as_half(0x7c01))));
    EXPECT(float(__int2half_ru(2049)) == 2050 && float(__int2half_rn(2049)) == 2048);
    EXPECT(__half2short_rn(half(6e4f)) == 32767 && __half2int_rd(half(-0.5f)) == -1 &&
           int(half(-2.9f)) == -2);
}

__global__ void functions() {
    half a = 1.5f, b = 2, nan = NAN;
    EXPECT(a + b == half(3.5) && a * b > a && float(-a / b) == -0.75f && float(a++) == 1.5f &&
           float(a) == 2.5f);
    // The product lies on a tie, which only the tiny addend breaks.
    EXPECT(float(__hfma(half(1.5f), half(683), half(6e-8f))) == 1025 &&
           float(half(1.5f) * half(683)) == 1024);
    EXPECT(float(__hfma(Brain(1.5f), Brain(87), Brain(1e-30f))) == 131);
    EXPECT(!__hne(nan, a) && __hneu(nan, a) && nan != a && !__hge(nan, a) && __hgeu(nan, a) && __hisnan(nan));
    EXPECT(__hmax(nan, a) == a && __hisnan(__hmax_nan(nan, a)) && __hisinf(half(-INFINITY)) == PICK(-1, 1));
    EXPECT(float(__hadd_sat(a, b)) == 1 && float(__hmul_sat(nan, b)) == 0 && float(hsqrt(half(9))) == 3);
    EXPECT(float(hrint(a)) == 2 && float(hexp2(b)) == 4 && __hadd(1, 4) == 2);

    half2 p = __floats2half2_rn(1, 2), q = make_half2(1, 5);
    float2 wide = __half22float2(__hfma2(p, q, __lowhigh2highlow(p)));
    EXPECT(wide.x == 3 && wide.y == 11 && __high2float(p += q) == 7 && __low2float(__heq2(q, q)) == 1);
    EXPECT((q != make_half2(1, 6)) == PICK(false, true) && !(q == make_half2(1, 6)));
    auto pair = __float22bfloat162_rn(make_float2(1, 257)) * __bfloat162bfloat162(Brain(2));
    EXPECT(__bfloat1622float2(pair).y == 512 && float(__shfl_xor(pair, 0).x) == 2);

    p = {0};
    EXPECT(p == make_half2(0, 0) && (p = {1.5f, 2.f}).x == half(1.5f));

    __shared__ half2 sum;
    sum = q;
    EXPECT(PICK(atomicAdd, unsafeAtomicAdd)(&sum, q) == q && float(sum.y) == 10);
    __shared__ volatile half kept;
    kept = b;
    EXPECT(half(__half_raw(kept)) == b);
#ifdef __HIPCC__
    EXPECT(float(hip_bfloat16(257.f) + hip_bfloat16(2.f)) == 258 && hip_bfloat16(1.f) < hip_bfloat16(2.f));
#else
    EXPECT(__hgt2_mask(q, half2(0, 0)) == 0xffffffff && __heq2_mask(q, make_half2(0, 5)) == 0xffff0000);
    EXPECT(float(Brain(a)) == 2.5f && float(half(Brain(3))) == 3 && __hisinf(CUDART_INF_FP16));
#endif
}

int main() {
    conversions<<<1, 1>>>();
    functions<<<1, 1>>>();
    return finish();
}
