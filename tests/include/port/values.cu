#include "probe.h"
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <math_constants.h>

__device__ void documented(Slot* slots) {
    EXPECT(__ffs(0) - 1 < 0, true);
    EXPECT(__popc(1) - __popc(7) < 0, true);
    EXPECT(__umul24(0xffff, 0xffff) >> 16, 0xfffe);
    EXPECT(__rhadd(0x7fffffff, 0x7ffffffe), 0x7fffffff);
    EXPECT(__uhadd(0xffffffff, 0xfffffffd), 0xfffffffe);
    EXPECT(__fns(0xaaaaaaaa, 3, -2), 1);
    EXPECT(__uint2double_rn(0xffffffff), 4294967295.0);
    EXPECT(__saturatef(CUDART_NAN_F), 0);
    EXPECT(__int2float_rz(16777219), 16777218.0f);
    EXPECT(__fadd_ru(1.0f, 1e-30f), 1.0f + 1.0f / (1 << 23));
    EXPECT(__fmul_rz(3e38f, 2.0f), CUDART_MAX_NORMAL_F);
    EXPECT(__dmul_ru(1e-300, 1e-300), CUDART_MIN_DENORM);
    EXPECT(__vaddus4(0x01ff80f0, 0x01018020), 0x02ffffff);
    EXPECT(__dp4a(int(0xff020304), 0x02020202, 1), 17);
    EXPECT(min(-1, 1u), 1u);
    EXPECT(max(1.5f, 2.25), 2.25);
    static_assert(std::is_same<decltype(min(-1, 1u)), unsigned>::value, "HIP's own gives a double");
    static_assert(std::is_same<decltype(rsqrt(1.0f)), float>::value, "HIP's own gives a double");
    EXPECT(umax(-1, 1), 0xffffffff);
    EXPECT(cuCabsf(make_cuFloatComplex(3e30f, 4e30f)) < 5.1e30f, true);
    EXPECT(cuCreal(cuCdiv(make_cuDoubleComplex(0x1p901, 0), make_cuDoubleComplex(0x1p900, 0))), 2);

    const __half nan = __float2half(CUDART_NAN_F), one = __float2half(1);
    EXPECT(__half2float(__float2half_rz(2051)), 2050);
    EXPECT(__half2float(__float2half_rd(1e9f)), 65504);
    EXPECT(__half2int_rn(__float2half(2.5f)), 2);
    EXPECT(__hne(nan, one), false);
    EXPECT(__hltu(nan, one), true);
    EXPECT(__hisinf(__hneg(CUDART_INF_FP16)), -1);
    EXPECT(__half2float(__hmax(nan, one)), 1);
    EXPECT(float(__hadd2(make_half2(one, one), __floats2half2_rn(1, 2)).y), 3);
    EXPECT(__bfloat16_as_ushort(__float2bfloat16(1.00390625f)), 0x3f80);
    // The product lies halfway between two values, and only the tiny addend decides.
    EXPECT(float(__hfma(__nv_bfloat16(1.125f), __nv_bfloat16(1.03125f), __nv_bfloat16(1e-30f))), 1.1640625f);
}

template <class Half, class Pair> __device__ void operators(Slot* slots, int thread) {
    Half a = thread * 0.37f, b = 3 - thread;
    Pair p = {a, b}, q(b, a);
    SHOW(a * b + Half(1) / a - b);
    SHOW(a < b);
    SHOW(a++);
    SHOW(-(b *= a));
    SHOW(int(a));
    SHOW(p * q - p / q);
    SHOW(p += q);
    SHOW(p != q);
    SHOW(__shfl_xor_sync(0xffffffff, q, 1));
}

__device__ __half half_sums[4];
__device__ __half2 pair_sum;
__device__ __nv_bfloat16 bfloat_sum[2];
__device__ long long extremes[3];
__device__ unsigned short claimed[2];
__device__ unsigned wrapped;
__device__ float4 rows[thread_count];

__device__ void memory(Slot* slots, int thread) {
    atomicAdd(&half_sums[thread % 3], __float2half(1));
    atomicAdd(&pair_sum, __floats2half2_rn(1, -2));
    atomicAdd(&bfloat_sum[1], __float2bfloat16(2));
    atomicMin(&extremes[0], -thread * (1ll << 35));
    atomicMax_block(&extremes[1], (thread - 50) * (1ll << 35));
    atomicOr(&extremes[2], 1ll << thread % 64);
    atomicInc_system(&wrapped, 9);
    EXPECT(__syncthreads_count(atomicCAS(&claimed[1], (unsigned short)0, (unsigned short)7) == 0), 1);
    EXPECT(float(half_sums[1]) + float(half_sums[3]), 32);
    EXPECT(__high2float(__ldg(&pair_sum)), -192);
    EXPECT(float(bfloat_sum[1]) + float(bfloat_sum[0]), 192);
    EXPECT(extremes[0], -95 * (1ll << 35));
    EXPECT(extremes[1], 45 * (1ll << 35));
    EXPECT(extremes[2], -1);
    EXPECT(claimed[0] * 10 + claimed[1], 7);
    EXPECT(wrapped, 6);

    __stcs(&rows[thread], make_float4(1, 2, 3, thread));
    __stcg(&rows[thread].x, 5);
    __stwt(&rows[thread].y, 6.0);
    __stwb(&rows[thread].z, 7.0f);
    __syncthreads();
    EXPECT(__ldcs(&rows[thread ^ 1]).w, thread ^ 1);
    EXPECT(__ldcg(&rows[0]).x + __ldca(&rows[0].y) + __ldlu(&rows[0].z) + __ldcv(&rows[9].w), 27);
}

__device__ void probe(Slot* slots, int thread) {
    documented(slots);
    operators<__half, __half2>(slots, thread);
    operators<__nv_bfloat16, __nv_bfloat162>(slots, thread);
    memory(slots, thread);
}
