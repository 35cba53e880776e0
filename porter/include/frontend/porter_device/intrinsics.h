// Functions on bits, packed integers and floats with a chosen rounding.
#pragma once

#define PORTER_ROUNDED(Result, name, ...)     \
    __device__ Result name##_rn(__VA_ARGS__); \
    __device__ Result name##_rz(__VA_ARGS__); \
    __device__ Result name##_ru(__VA_ARGS__); \
    __device__ Result name##_rd(__VA_ARGS__);

PORTER_ROUNDED(float, __fadd, float, float)
PORTER_ROUNDED(float, __fsub, float, float)
PORTER_ROUNDED(float, __fmul, float, float)
PORTER_ROUNDED(float, __fdiv, float, float)
PORTER_ROUNDED(float, __frcp, float)
PORTER_ROUNDED(float, __fsqrt, float)
PORTER_ROUNDED(double, __dadd, double, double)
PORTER_ROUNDED(double, __dsub, double, double)
PORTER_ROUNDED(double, __dmul, double, double)
PORTER_ROUNDED(double, __ddiv, double, double)
PORTER_ROUNDED(double, __drcp, double)
PORTER_ROUNDED(double, __dsqrt, double)
PORTER_ROUNDED(float, __fmaf, float, float, float)
PORTER_ROUNDED(float, __fmaf_ieee, float, float, float)
PORTER_ROUNDED(double, __fma, double, double, double)

PORTER_ROUNDED(int, __float2int, float)
PORTER_ROUNDED(unsigned, __float2uint, float)
PORTER_ROUNDED(long long, __float2ll, float)
PORTER_ROUNDED(unsigned long long, __float2ull, float)
PORTER_ROUNDED(int, __double2int, double)
PORTER_ROUNDED(unsigned, __double2uint, double)
PORTER_ROUNDED(long long, __double2ll, double)
PORTER_ROUNDED(unsigned long long, __double2ull, double)
PORTER_ROUNDED(float, __int2float, int)
PORTER_ROUNDED(float, __uint2float, unsigned)
PORTER_ROUNDED(float, __ll2float, long long)
PORTER_ROUNDED(float, __ull2float, unsigned long long)
PORTER_ROUNDED(double, __ll2double, long long)
PORTER_ROUNDED(double, __ull2double, unsigned long long)
PORTER_ROUNDED(float, __double2float, double)
__device__ double __int2double_rn(int);
__device__ double __uint2double_rn(unsigned);

__device__ int __float_as_int(float);
__device__ unsigned __float_as_uint(float);
__device__ float __int_as_float(int);
__device__ float __uint_as_float(unsigned);
__device__ long long __double_as_longlong(double);
__device__ double __longlong_as_double(long long);
__device__ int __double2hiint(double);
__device__ int __double2loint(double);
__device__ double __hiloint2double(int, int);

__device__ float __cosf(float);
__device__ float __sinf(float);
__device__ float __tanf(float);
__device__ float __tanhf(float);
__device__ float __expf(float);
__device__ float __exp10f(float);
__device__ float __logf(float);
__device__ float __log2f(float);
__device__ float __log10f(float);
__device__ float __frsqrt_rn(float);
__device__ float __saturatef(float);
__device__ float __fdividef(float, float);
__device__ float __powf(float, float);
__device__ void __sincosf(float, float*, float*);
__device__ int __finitef(float);
__device__ int __isinff(float);
__device__ int __isnanf(float);
__device__ int __signbitf(float);
__device__ int __finite(double);
__device__ int __isinf(double);
__device__ int __isnan(double);
__device__ int __signbit(double);

__device__ unsigned __brev(unsigned);
__device__ unsigned long long __brevll(unsigned long long);
__device__ int __clz(int);
__device__ int __ffs(int);
__device__ int __clzll(long long);
__device__ int __ffsll(long long);
__device__ int __popc(unsigned);
__device__ int __popcll(unsigned long long);
__device__ unsigned __fns(unsigned, unsigned, int);
__device__ unsigned __byte_perm(unsigned, unsigned, unsigned);
__device__ unsigned __funnelshift_l(unsigned, unsigned, unsigned);
__device__ unsigned __funnelshift_lc(unsigned, unsigned, unsigned);
__device__ unsigned __funnelshift_r(unsigned, unsigned, unsigned);
__device__ unsigned __funnelshift_rc(unsigned, unsigned, unsigned);
__device__ unsigned __usad(unsigned, unsigned, unsigned);
__device__ unsigned __sad(int, int, unsigned);
__device__ int __hadd(int, int);
__device__ int __rhadd(int, int);
__device__ int __mul24(int, int);
__device__ int __mulhi(int, int);
__device__ unsigned __uhadd(unsigned, unsigned);
__device__ unsigned __urhadd(unsigned, unsigned);
__device__ unsigned __umul24(unsigned, unsigned);
__device__ unsigned __umulhi(unsigned, unsigned);
__device__ long long __mul64hi(long long, long long);
__device__ unsigned long long __umul64hi(unsigned long long, unsigned long long);

#define PORTER_DOT(name, Left)                              \
    __device__ int name(int, int, int);                     \
    __device__ unsigned name(unsigned, unsigned, unsigned); \
    __device__ int name(Left, char4, int);                  \
    __device__ unsigned name(u##Left, uchar4, unsigned);
PORTER_DOT(__dp4a, char4)
PORTER_DOT(__dp2a_lo, short2)
PORTER_DOT(__dp2a_hi, short2)

// On two halfwords, and on four bytes.
#define PORTER_PACKED_1(name)              \
    __device__ unsigned name##2(unsigned); \
    __device__ unsigned name##4(unsigned);
#define PORTER_PACKED_2(name)                        \
    __device__ unsigned name##2(unsigned, unsigned); \
    __device__ unsigned name##4(unsigned, unsigned);
#define PORTER_PACKED_SIGNS(name) PORTER_PACKED_2(name##s) PORTER_PACKED_2(name##u)

PORTER_PACKED_1(__vabs)
PORTER_PACKED_1(__vabsss)
PORTER_PACKED_1(__vneg)
PORTER_PACKED_1(__vnegss)
PORTER_PACKED_2(__vadd)
PORTER_PACKED_2(__vaddss)
PORTER_PACKED_2(__vaddus)
PORTER_PACKED_2(__vsub)
PORTER_PACKED_2(__vsubss)
PORTER_PACKED_2(__vsubus)
PORTER_PACKED_2(__vhaddu)
PORTER_PACKED_2(__vcmpeq)
PORTER_PACKED_2(__vcmpne)
PORTER_PACKED_2(__vseteq)
PORTER_PACKED_2(__vsetne)
PORTER_PACKED_SIGNS(__vabsdiff)
PORTER_PACKED_SIGNS(__vavg)
PORTER_PACKED_SIGNS(__vmax)
PORTER_PACKED_SIGNS(__vmin)
PORTER_PACKED_SIGNS(__vsad)
PORTER_PACKED_SIGNS(__vcmpge)
PORTER_PACKED_SIGNS(__vcmpgt)
PORTER_PACKED_SIGNS(__vcmple)
PORTER_PACKED_SIGNS(__vcmplt)
PORTER_PACKED_SIGNS(__vsetge)
PORTER_PACKED_SIGNS(__vsetgt)
PORTER_PACKED_SIGNS(__vsetle)
PORTER_PACKED_SIGNS(__vsetlt)

// For dynamic programming.
#define PORTER_CHAINED(name)                                                  \
    PORTER_ANYWHERE int name##_s32(int, int, int);                            \
    PORTER_ANYWHERE int name##_s32_relu(int, int, int);                       \
    PORTER_ANYWHERE unsigned name##_u32(unsigned, unsigned, unsigned);        \
    PORTER_ANYWHERE unsigned name##_s16x2(unsigned, unsigned, unsigned);      \
    PORTER_ANYWHERE unsigned name##_s16x2_relu(unsigned, unsigned, unsigned); \
    PORTER_ANYWHERE unsigned name##_u16x2(unsigned, unsigned, unsigned);
#define PORTER_DYNAMIC(extreme)                                                        \
    PORTER_CHAINED(__vi##extreme##3)                                                   \
    PORTER_CHAINED(__viadd##extreme)                                                   \
    PORTER_ANYWHERE int __vi##extreme##_s32_relu(int, int);                            \
    PORTER_ANYWHERE unsigned __vi##extreme##_s16x2_relu(unsigned, unsigned);           \
    PORTER_ANYWHERE int __vib##extreme##_s32(int, int, bool*);                         \
    PORTER_ANYWHERE unsigned __vib##extreme##_u32(unsigned, unsigned, bool*);          \
    PORTER_ANYWHERE unsigned __vib##extreme##_s16x2(unsigned, unsigned, bool*, bool*); \
    PORTER_ANYWHERE unsigned __vib##extreme##_u16x2(unsigned, unsigned, bool*, bool*);
PORTER_DYNAMIC(max)
PORTER_DYNAMIC(min)

__device__ void __trap();
__device__ void __brkpt();
__device__ void __nanosleep(unsigned);
__device__ void __prof_trigger(int);
