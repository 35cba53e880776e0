// Arithmetic on 16-bit floats. Each function takes halves, bfloat16s or pairs of either.
#pragma once
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <math.h>
#include <type_traits>

#include "float16_types.h"

namespace porter {

// The 16-bit type among a call's arguments. The others may be plain numbers, which convert to it.
template <class... Arguments> struct first_class {};
template <class First, class... Rest>
struct first_class<First, Rest...>
    : either<std::is_class<First>::value, std::decay<First>, first_class<Rest...>> {};

template <class... Arguments> using operand_of = typename first_class<Arguments...>::type;

template <class H> struct half_of {
    using type = H;
};
template <class Half> struct half_of<pair16<Half>> : half_of<Half> {};
template <> struct half_of<__half2> : half_of<__half> {};

// Applies a function of floats to each half. A float is wide enough that + - * / and sqrt round only once.
template <class Half, class Function, class... Arguments>
__host__ __device__ inline only_if<sizeof(Half) == 2, Half> each_half(Function f, Arguments... x) {
    return Half(f(float(Half(x))...));
}
template <class Pair, class Function, class... Arguments>
__host__ __device__ inline only_if<sizeof(Pair) == 4, Pair> each_half(Function f, Arguments... x) {
    using Half = typename half_of<Pair>::type;
    return Pair(Half(f(low2float(x)...)), Half(f(high2float(x)...)));
}

// A number is greater than NaN, and +0 than -0.
__host__ __device__ inline float greater_of(float a, float b) {
    return a != a || a < b || (a == b && has_sign(a)) ? b : a;
}

// A float that rounds, to the type of the first argument, as the exact a * b + c would.
__device__ inline float fused(__half, float a, float b, float c) {
    return __half2float(__hfma(__float2half(a), __float2half(b), __float2half(c)));
}
__device__ inline float fused(bfloat16, float a, float b, float c) {
    const float nearest = ::fmaf(a, b, c);
    const bool is_tie = (bit_cast<uint32_t>(nearest) & 0xffff) == 0x8000;
    return is_tie ? narrowable(fma_to_odd(a, b, c)) : nearest;
}

// For integers, __hadd is an average, which ROCm 5.2 gets wrong.
__device__ inline int hadd(int a, int b) { return int((int64_t(a) + b) >> 1); }

template <class A, class B, class H = operand_of<A, B>> __host__ __device__ inline H hadd(A a, B b) {
    return each_half<H>([](float x, float y) { return x + y; }, a, b);
}
__device__ inline half2 hadd(half2 a, half2 b) {  // one packed instruction
    return bit_cast<half2>(__hadd2(bit_cast<__half2>(a), bit_cast<__half2>(b)));
}

template <class A, class B, class H = operand_of<A, B>> __host__ __device__ inline H hsub(A a, B b) {
    return each_half<H>([](float x, float y) { return x - y; }, a, b);
}
__device__ inline half2 hsub(half2 a, half2 b) {  // one packed instruction
    return bit_cast<half2>(__hsub2(bit_cast<__half2>(a), bit_cast<__half2>(b)));
}

template <class A, class B, class H = operand_of<A, B>> __host__ __device__ inline H hmul(A a, B b) {
    return each_half<H>([](float x, float y) { return x * y; }, a, b);
}
__device__ inline half2 hmul(half2 a, half2 b) {  // one packed instruction
    return bit_cast<half2>(__hmul2(bit_cast<__half2>(a), bit_cast<__half2>(b)));
}

template <class A, class B, class H = operand_of<A, B>> __host__ __device__ inline H hdiv(A a, B b) {
    return each_half<H>([](float x, float y) { return x / y; }, a, b);
}

template <class A, class B, class H = operand_of<A, B>> __host__ __device__ inline H hadd_rn(A a, B b) {
    return each_half<H>([](float x, float y) { return rounded_sum<rn>(x, y); }, a, b);
}

template <class A, class B, class H = operand_of<A, B>> __host__ __device__ inline H hsub_rn(A a, B b) {
    return each_half<H>([](float x, float y) { return rounded_sum<rn>(x, -y); }, a, b);
}

template <class A, class B, class H = operand_of<A, B>> __host__ __device__ inline H hmul_rn(A a, B b) {
    return each_half<H>([](float x, float y) { return rounded_product<rn>(x, y); }, a, b);
}

template <class A, class B, class H = operand_of<A, B>> __host__ __device__ inline H hadd_sat(A a, B b) {
    return each_half<H>([](float x, float y) { return saturatef(x + y); }, a, b);
}

template <class A, class B, class H = operand_of<A, B>> __host__ __device__ inline H hsub_sat(A a, B b) {
    return each_half<H>([](float x, float y) { return saturatef(x - y); }, a, b);
}

template <class A, class B, class H = operand_of<A, B>> __host__ __device__ inline H hmul_sat(A a, B b) {
    return each_half<H>([](float x, float y) { return saturatef(x * y); }, a, b);
}

template <class A, class B, class H = operand_of<A, B>> __host__ __device__ inline H hmax(A a, B b) {
    return each_half<H>([](float x, float y) { return greater_of(x, y); }, a, b);
}

template <class A, class B, class H = operand_of<A, B>> __host__ __device__ inline H hmin(A a, B b) {
    return each_half<H>([](float x, float y) { return -greater_of(-x, -y); }, a, b);
}

template <class A, class B, class H = operand_of<A, B>> __host__ __device__ inline H hmax_nan(A a, B b) {
    return each_half<H>([](float x, float y) { return x != x || y != y ? NAN : greater_of(x, y); }, a, b);
}

template <class A, class B, class H = operand_of<A, B>> __host__ __device__ inline H hmin_nan(A a, B b) {
    return each_half<H>([](float x, float y) { return x != x || y != y ? NAN : -greater_of(-x, -y); }, a, b);
}

template <class A, class B, class C, class H = operand_of<A, B, C>>
__device__ inline H hfma(A a, B b, C c) {
    using Half = typename half_of<H>::type;
    return each_half<H>([](float x, float y, float z) { return fused(Half(), x, y, z); }, a, b, c);
}
__device__ inline half2 hfma(half2 a, half2 b, half2 c) {  // one packed instruction
    return bit_cast<half2>(__hfma2(bit_cast<__half2>(a), bit_cast<__half2>(b), bit_cast<__half2>(c)));
}

template <class A, class B, class C, class H = operand_of<A, B, C>>
__device__ inline H hfma_sat(A a, B b, C c) {
    return each_half<H>([](float x) { return saturatef(x); }, hfma(a, b, c));
}

template <class A, class B, class C, class H = operand_of<A, B, C>>
__device__ inline H hfma_relu(A a, B b, C c) {
    return each_half<H>([](float x) { return x <= 0 ? 0.0f : x; }, hfma(a, b, c));
}

template <class H> __host__ __device__ inline operand_of<H> hneg(H a) {
    return each_half<H>([](float x) { return -x; }, a);
}

template <class H> __host__ __device__ inline operand_of<H> habs(H a) {
    return each_half<H>([](float x) { return ::fabsf(x); }, a);
}

template <class H> __host__ __device__ inline operand_of<H> hceil(H a) {
    return each_half<H>([](float x) { return ::ceilf(x); }, a);
}

template <class H> __host__ __device__ inline operand_of<H> hfloor(H a) {
    return each_half<H>([](float x) { return ::floorf(x); }, a);
}

template <class H> __host__ __device__ inline operand_of<H> hrint(H a) {
    return each_half<H>([](float x) { return ::rintf(x); }, a);
}

template <class H> __host__ __device__ inline operand_of<H> htrunc(H a) {
    return each_half<H>([](float x) { return ::truncf(x); }, a);
}

template <class H> __host__ __device__ inline operand_of<H> hsqrt(H a) {
    return each_half<H>([](float x) { return ::sqrtf(x); }, a);
}

template <class H> __host__ __device__ inline operand_of<H> hrsqrt(H a) {
    return each_half<H>([](float x) { return 1 / ::sqrtf(x); }, a);
}

template <class H> __host__ __device__ inline operand_of<H> hrcp(H a) {
    return each_half<H>([](float x) { return 1 / x; }, a);
}

template <class H> __host__ __device__ inline operand_of<H> hsin(H a) {
    return each_half<H>([](float x) { return ::sinf(x); }, a);
}

template <class H> __host__ __device__ inline operand_of<H> hcos(H a) {
    return each_half<H>([](float x) { return ::cosf(x); }, a);
}

template <class H> __host__ __device__ inline operand_of<H> htanh(H a) {
    return each_half<H>([](float x) { return ::tanhf(x); }, a);
}

template <class H> __host__ __device__ inline operand_of<H> hexp(H a) {
    return each_half<H>([](float x) { return ::expf(x); }, a);
}

template <class H> __host__ __device__ inline operand_of<H> hexp2(H a) {
    return each_half<H>([](float x) { return ::exp2f(x); }, a);
}

template <class H> __host__ __device__ inline operand_of<H> hexp10(H a) {
    return each_half<H>([](float x) { return ::powf(10.0f, x); }, a);
}

template <class H> __host__ __device__ inline operand_of<H> hlog(H a) {
    return each_half<H>([](float x) { return ::logf(x); }, a);
}

template <class H> __host__ __device__ inline operand_of<H> hlog2(H a) {
    return each_half<H>([](float x) { return ::log2f(x); }, a);
}

template <class H> __host__ __device__ inline operand_of<H> hlog10(H a) {
    return each_half<H>([](float x) { return ::log10f(x); }, a);
}

template <class H> __host__ __device__ inline operand_of<H> hisnan2(H a) {
    return each_half<H>([](float x) { return float(x != x); }, a);
}

template <class Half> __host__ __device__ inline bool hisnan(Half x) { return float(x) != float(x); }

// -1 for negative infinity. HIP's __hisinf returns a bool.
template <class Half> __host__ __device__ inline int hisinf(Half x) {
    return (float(x) == INFINITY) - (float(x) == -INFINITY);
}

// ROCm 5.2 makes no difference between ordered and unordered comparisons.
template <relation Relation, class A, class B, class Half = operand_of<A, B>>
__host__ __device__ inline bool hcmp(A a, B b) {
    return holds<Relation>(float(Half(a)), float(Half(b)));
}

template <relation Relation, class Pair> __host__ __device__ inline Pair hcmp2(Pair a, Pair b) {
    return each_half<Pair>([](float x, float y) { return float(holds<Relation>(x, y)); }, a, b);
}

template <relation Relation, class Pair> __host__ __device__ inline unsigned hcmp2_mask(Pair a, Pair b) {
    return (hcmp<Relation>(low_half(a), low_half(b)) ? 0xffffu : 0) |
           (hcmp<Relation>(high_half(a), high_half(b)) ? 0xffff0000u : 0);
}

template <relation Relation, class Pair> __host__ __device__ inline bool hbcmp2(Pair a, Pair b) {
    return hcmp2_mask<Relation>(a, b) == ~0u;
}

template <class Half, class Result>
using if_half = only_if<std::is_same<Half, __half>::value, Result>;

}  // namespace porter

// Older HIP has the operators of __half on the device only. Where it has its own, they win over these.
#ifdef __HIP__
template <class H> porter::if_half<H, H> operator+(H a, H b) { return float(a) + float(b); }
template <class H> porter::if_half<H, H> operator-(H a, H b) { return float(a) - float(b); }
template <class H> porter::if_half<H, H> operator*(H a, H b) { return float(a) * float(b); }
template <class H> porter::if_half<H, H> operator/(H a, H b) { return float(a) / float(b); }
template <class H, class B> porter::if_half<H, H&> operator+=(H& a, B b) { return a = a + H(b); }
template <class H, class B> porter::if_half<H, H&> operator-=(H& a, B b) { return a = a - H(b); }
template <class H, class B> porter::if_half<H, H&> operator*=(H& a, B b) { return a = a * H(b); }
template <class H, class B> porter::if_half<H, H&> operator/=(H& a, B b) { return a = a / H(b); }
template <class H> porter::if_half<H, bool> operator==(H a, H b) { return float(a) == float(b); }
template <class H> porter::if_half<H, bool> operator!=(H a, H b) { return float(a) != float(b); }
template <class H> porter::if_half<H, bool> operator<(H a, H b) { return float(a) < float(b); }
template <class H> porter::if_half<H, bool> operator<=(H a, H b) { return float(a) <= float(b); }
template <class H> porter::if_half<H, bool> operator>(H a, H b) { return float(a) > float(b); }
template <class H> porter::if_half<H, bool> operator>=(H a, H b) { return float(a) >= float(b); }
template <class H> porter::if_half<H, H> operator-(H a) { return -float(a); }
#endif

// HIP's <= is "not >", which holds for NaN.
#if defined(__HIP__) && !defined(__HIP_NO_HALF_OPERATORS__)
#define PORTER_HALF_ORDER(op)                                                                          \
    __host__ __device__ inline bool PORTER_PREFERRED operator op(const __half& a, const __half& b) {   \
        return float(a) op float(b);                                                                   \
    }
PORTER_HALF_ORDER(<=)
PORTER_HALF_ORDER(>=)
#endif

// In CUDA a comparison of pairs holds if it does for both halves. HIP's <=, >= and != ask for only one.
#if defined(__HIP__) && !defined(__HIP_NO_HALF_OPERATORS__)
#define PORTER_PAIR_ORDER(op)                                                                          \
    __host__ __device__ inline bool PORTER_PREFERRED operator op(const __half2& a, const __half2& b) { \
        return porter::low2float(a) op porter::low2float(b) &&                                         \
               porter::high2float(a) op porter::high2float(b);                                         \
    }
PORTER_PAIR_ORDER(<=)
PORTER_PAIR_ORDER(>=)
PORTER_PAIR_ORDER(!=)
#endif
