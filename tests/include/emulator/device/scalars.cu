// Vector types, math, intrinsics and atomics. Expected values follow the vendors' documentation.
#include <algorithm>
#include <type_traits>

#include "expect.h"
#ifdef __HIPCC__
#include <hip/hip_complex.h>
#include <hip/hip_math_constants.h>
#else
#include <cuComplex.h>
#include <math_constants.h>
#endif

static_assert(sizeof(float3) == 12 && alignof(float3) == 4 && alignof(float2) == 8 && alignof(uchar4) == 4,
              "");
static_assert(alignof(short4) == 8 && alignof(double2) == 16 && sizeof(double4) == 32, "");

__device__ void vectors() {
    float4 one{1};
    EXPECT(one.x == 1 && one.w == PICK(0, 1));
    dim3 block = threadIdx;
    EXPECT(block.x == 0 && dim3(3).z == 1);
#ifdef __HIPCC__
    int3 v = (make_int3(1, 2, 3) * 2 + int3(1, 1, 1)) << 1;
    EXPECT(v == make_int3(6, 10, 14) && -v != v && (~v).y == -11 && (++v % 4).z == 3 && (12 / v).x == 1);
#endif
}

__device__ void math() {
    HAS_TYPE(float, sqrt(2.f));
    HAS_TYPE(float, abs(-2.5f));
    HAS_TYPE(PICK(float, double), rsqrt(2.f));
    HAS_TYPE(double, max(1.f, 2.0));
    EXPECT(min(-1, 1u) == PICK(1, -1) && max(3ul, 4ul) == 4 && min(1ll << 40, 1ll << 41) == 1ll << 40);
    EXPECT(max(NAN, 2.f) == 2 && min(2.0, double(NAN)) == 2 && max(1.5f, 2.5f) == 2.5f);
    EXPECT(sinpi(1e15 + 1) == 0 && cospi(2.5) == 0 && cospif(3) == -1 && signbit(sinpi(-2.0)));
    float sine, cosine;
    sincospif(0.5f, &sine, &cosine);
    EXPECT(sine == 1 && cosine == 0 && rsqrtf(4) == 0.5f && rcbrt(8.0) == 0.5 && exp10f(3) == 1000);
    EXPECT(erfinv(1.0) == INFINITY && erfcinv(2.0) == -INFINITY && isnan(erfinv(1.5)) &&
           isnan(erfcinv(-1.0)));
    EXPECT(normcdfinv(0.0) == -INFINITY && normcdfinv(0.5) == 0 && normcdf(-50.0) == 0 &&
           erfcx(double(INFINITY)) == 0);
    EXPECT(norm3df(2, 3, 6) == 7 && rnorm4d(1, 1, 1, 1) == 0.5 && rhypot(0, 4) == 0.25);
    NEAR(norm3d(3e300, 4e300, 0), 5e300, 1e-15);
    // From mpmath.
    NEAR(erfinv(1e-10), 8.862269254527581e-11, 2e-15);
    NEAR(erfinv(0.5), 0.4769362762044699, 2e-15);
    NEAR(erfinv(-0.75), -0.8134198475976185, 2e-15);
    NEAR(erfinv(0.999999), 3.458910737275499, 2e-15);
    NEAR(erfcinv(1e-300), 26.209469960516124, 2e-15);
    NEAR(erfcinv(1e-05), 3.123413274340875, 2e-15);
    NEAR(erfcinv(1.7), -0.7328690779592167, 2e-15);
    NEAR(erfcx(-3.0), 16205.988853999586, 2e-15);
    NEAR(erfcx(10.0), 0.05614099274382259, 2e-15);
    NEAR(erfcx(30.0), 0.01879588886141675, 2e-15);
    NEAR(normcdf(-30.0), 4.906713927148187e-198, 2e-15);
    NEAR(normcdf(1.0), 0.8413447460685429, 2e-15);
    NEAR(normcdfinv(0.975), 1.9599639845400538, 2e-15);
    NEAR(cyl_bessel_i0(3.0), 4.8807925858650245, 2e-15);
    NEAR(cyl_bessel_i0(25.5), 9425875965.317677, 2e-15);
    NEAR(cyl_bessel_i1(-24.0), -2122947893.2873137, 2e-15);
    NEAR(cyl_bessel_i1(700.0), 1.5285003902339006e+302, 2e-15);
    NEAR(sinpi(100.3), 0.8090169943749421, 2e-15);
    NEAR(cospi(0.4999), 0.00031415926019123195, 2e-15);
    EXPECT(PICK(CUDART_PI_F, HIP_PI_F) == 3.14159265f && PICK(CUDART_INF, HIP_INF) == INFINITY);

    auto product = PICK(cuCmulf, hipCmulf)(make_float2(1, 2), make_float2(3, 4));
    auto quotient = PICK(cuCdivf, hipCdivf)(product, make_float2(3, 4));
    EXPECT(product.x == -5 && product.y == 10 && fabsf(quotient.x - 1) + fabsf(quotient.y - 2) < 1e-6f);
    EXPECT(isinf(PICK(cuCabsf, hipCabsf)(make_float2(3e30f, 4e30f))) == PICK(false, true));
}

__device__ void rounding() {
    EXPECT(__float2int_rn(2.5f) == 2 && __float2int_rn(3.5f) == 4 && __float2int_rz(-2.7f) == -2);
    EXPECT(__float2int_ru(-2.7f) == -2 && __float2int_rd(-2.2f) == -3 && __float2int_rn(NAN) == 0);
    EXPECT(__float2int_rz(3e9f) == INT_MAX && __float2uint_rz(-5) == 0 && __float2ull_rn(1e30f) == ~0ull);
    EXPECT(__double2int_rz(2147483647.9) == INT_MAX && __double2ll_rd(-1e19) == LLONG_MIN);
    EXPECT(__int2float_rz(INT_MAX) == 2147483520.f && __int2float_ru(16777217) == 16777218.f);
    EXPECT(__int2float_rd(-16777217) == -16777218.f && __int2float_rn(16777217) == 16777216.f);
    EXPECT(__ull2double_rd(~0ull) == 0x1.fffffffffffffp63 && __ull2float_ru(~0ull) == 0x1p64f);
    EXPECT(__double2float_rz(1e300) == 0x1.fffffep127f && __double2float_ru(1e-300) == 0x1p-149f);
    EXPECT(__double2float_rd(-1e-300) == -0x1p-149f && __double2float_rd(0.1) == 0x1.999998p-4f);
    EXPECT(__fmaf_rn(1 + 0x1p-23f, 1 - 0x1p-23f, -1) == -0x1p-46f && __fmul_rn(3, 4) == 12);
    EXPECT(__hiloint2double(0x3ff00000, -1) == 0x1.00000ffffffffp0 && __float_as_int(-0.f) == INT_MIN);
    EXPECT(isnan(__powf(-2, 2)) == PICK(true, false) && __fdividef(0x1p127f, 0x1p127f) == PICK(0, 1));
    EXPECT(__saturatef(7) == 1 && __saturatef(-7) == 0 && __expf(0) == 1);
    NEAR(__exp10f(2), 100, 1e-6);
#ifndef __HIPCC__
    EXPECT(__fadd_ru(1, 1e-30f) == 1 + 0x1p-23f && __fsub_rz(1, 1e-30f) == 1 - 0x1p-24f);
    EXPECT(signbit(__fadd_rd(1, -1)) && __fmul_rz(1e30f, 1e30f) == 0x1.fffffep127f);
    EXPECT(__frcp_rd(3) == 0x1.555554p-2f && __fdiv_ru(1, 3) == 0x1.555556p-2f);
    EXPECT(__dsqrt_rd(2) == 0x1.6a09e667f3bccp0 && __fma_ru(1e-200, 1e-200, 1) == 1 + 0x1p-52);
    EXPECT(__saturatef(NAN) == 0 && __float2ll_rn(NAN) == LLONG_MIN);
#endif
}

__device__ void integers() {
    HAS_TYPE(PICK(int, unsigned), __popc(1));
    EXPECT(__clz(0) == 32 && __clzll(1) == 63 && __ffs(0) == 0 && __ffsll(1ll << 40) == 41);
    EXPECT(__brev(0x12345678) == 0x1e6a2c48 && __brevll(1) == 1ull << 63 && __popcll(~0ull) == 64);
    EXPECT(__byte_perm(0x33221100, 0x77665544, 0xf250) == 0x77225500);
    EXPECT(__funnelshift_l(0xf0000000, 1, 36) == 0x1f && __funnelshift_lc(7, 9, 40) == 7);
    EXPECT(__funnelshift_r(0x10, 1, 4) == 0x10000001 && __funnelshift_rc(7, 9, 40) == 9);
    EXPECT(__mul24(0x1ffffff, 5) == -5 && __umul24(0x1000002, 3) == 6 && __mulhi(-1, 1) == -1);
    EXPECT(__umul64hi(~0ull, 4) == 3 && __mul64hi(-1, 4) == -1 && __umulhi(~0u, ~0u) == 0xfffffffe);
    EXPECT(__hadd(INT_MAX, INT_MAX) == INT_MAX && __hadd(-1, 0) == -1 && __urhadd(~0u, ~0u - 1) == ~0u);
    EXPECT(__sad(-3, 4, 1) == 8 && __usad(3, 10, 0) == 7);
    EXPECT(__fns(0xaaaaaaaa, 3, 1) == 3 && __fns(0xaaaaaaaa, 2, -1) == 1 &&
           int(__fns(0xaaaaaaaa, 2, 0)) == -1);
#ifdef __HIPCC__
    EXPECT(__bitextract_u32(0xabcd, 4, 8) == 0xbc && __bitextract_u32(~0u, 0, 32) == 0);
    EXPECT(__bitinsert_u32(0xffff, 0x12, 4, 8) == 0xf12f);
    EXPECT(amd_mixed_dot(make_char4(1, -2, 3, 4), make_char4(5, 6, 7, 8), 1, false) == 47);
#else
    EXPECT(__vadd4(0xff010203, 0x01010101) == 0x00020304 && __vaddus4(0xff010203, 0x01010101) == 0xff020304);
    EXPECT(__vsubss2(0x80000005, 0x00010007) == 0x8000fffe && __vabsss4(0x80ff0100) == 0x7f010100);
    EXPECT(__vcmpgts4(0x01ff0200, 0x00000300) == 0xff000000 &&
           __vsetgtu4(0x01ff0200, 0x00000300) == 0x01010000);
    EXPECT(__vavgs2(0xffff0001, 0x00000002) == 0xffff0002 && __vhaddu4(0xff01, 0xff02) == 0xff01);
    EXPECT(__vsadu4(0x01020304, 0x04030201) == 8 && __vabsdiffs2(0x7fff, 0x8000) == 0xffff);
    bool chose_first;
    EXPECT(__viaddmax_s32_relu(-5, 2, -9) == 0 && __vimin3_s16x2(0x1ffff, 0x20000, 0x30001) == 0x1ffff);
    EXPECT(__vibmax_s32(4, 4, &chose_first) == 4 && chose_first);
    EXPECT(__dp4a(0x01ff0203, 0x01010101, 10) == 15 && __dp4a(0x01ff0203u, 0x01010101u, 10u) == 271);
    EXPECT(__dp2a_hi(make_short2(-2, 3), make_char4(9, 9, 5, 7), 0) == 11);
#endif
}

__device__ void atomics() {
    __shared__ unsigned word;
    __shared__ double real;
    __shared__ long long wide;
    word = 2, real = 0.5, wide = -1;
    EXPECT(atomicInc(&word, 2) == 2 && word == 0 && atomicDec(&word, 7) == 0 && word == 7);
    EXPECT(atomicDec(&word, 3) == 7 && word == 3 && atomicSub(&word, 4) == 3 && word == ~0u);
    EXPECT(atomicCAS(&word, 1, 5) == ~0u && atomicCAS_system(&word, ~0u, 5) == ~0u &&
           atomicXor(&word, 1) == 5);
    EXPECT(word == 4 && atomicAdd(&real, 2) == 0.5 && real == 2.5 && atomicMax(&wide, 3ll) == -1 &&
           wide == 3);
}

__global__ void alone(const int* global) {
    vectors(), math(), rounding(), integers(), atomics();
    long long before = clock64();
    EXPECT(clock64() > before && __ldg(global) == 0);
#ifndef __HIPCC__
    __shared__ int shared;
    int local;
    EXPECT(__isGlobal(global) && !__isShared(global) && __isShared(&shared) && !__isShared(&local));
    EXPECT(__isLocal(&local) &&
           __cvta_shared_to_generic(unsigned(__cvta_generic_to_shared(&shared))) == &shared);
#endif
}

// The first thread spins until the last has run.
__global__ void handshake(int* flag) {
    if (threadIdx.x == 0)
        while (atomicAdd(flag, 0) == 0) {
        }
    if (threadIdx.x == blockDim.x - 1) atomicExch(flag, 1);
}

// A whole warp spins in step.
__global__ void warp_handshake(int* flag) {
    if (threadIdx.x < warpSize)
        while (__any_sync(PICK(~0u, ~0ull), atomicOr(flag, 0) != 2)) {
        }
    if (threadIdx.x == blockDim.x - 1) atomicExch(flag, 2);
}

int main() {
    int* flag;
    API(Malloc)(&flag, sizeof *flag);
    API(Memset)(flag, 0, sizeof *flag);
    alone<<<1, 1>>>(flag);
    handshake<<<1, 128>>>(flag);
    warp_handshake<<<1, 128>>>(flag);
    EXPECT(max(1.5, 2.5) == PICK(2.5, 2));
    {
        using std::max;
        EXPECT(max(1.5, 2.5) == 2.5);
    }
    return finish();
}
