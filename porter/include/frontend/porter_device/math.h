// The math library, with the overloads that nvcc has. The system's headers add the host's versions, and the
// templates that promote integers and mixed arguments.
#pragma once

// `name` for double, `namef` for float, and C++'s overload for float. T stands for the type.
#define PORTER_STANDARD(name, signature)             \
    extern "C" __device__ signature(name, double);   \
    extern "C" __device__ signature(name##f, float); \
    __device__ signature(name, float);               \
    namespace std {                                  \
    using ::name;                                    \
    using ::name##f;                                 \
    }
// The same for what the C library has and namespace std lacks.
#define PORTER_GNU(name, signature)                  \
    extern "C" __device__ signature(name, double);   \
    extern "C" __device__ signature(name##f, float); \
    PORTER_ANYWHERE signature(name, float);
// CUDA's own, which host code may call too. Newer C libraries declare some of them.
#define PORTER_EXTRA(name, signature)                \
    extern "C" __device__ signature(name, double);   \
    extern "C" __device__ signature(name##f, float); \
    extern "C" signature(name, double) noexcept;     \
    extern "C" signature(name##f, float) noexcept;   \
    PORTER_ANYWHERE signature(name, float);
#define PORTER_NOT_OVERLOADED(name, signature)     \
    extern "C" __device__ signature(name, double); \
    extern "C" __device__ signature(name##f, float);

#define PORTER_OF_1(name, T) T name(T)
#define PORTER_OF_2(name, T) T name(T, T)
#define PORTER_OF_3(name, T) T name(T, T, T)
#define PORTER_OF_4(name, T) T name(T, T, T, T)
#define PORTER_TO_INT(name, T) int name(T)
#define PORTER_TO_LONG(name, T) long name(T)
#define PORTER_TO_LONG_LONG(name, T) long long name(T)
#define PORTER_SCALED(name, T) T name(T, int)
#define PORTER_SCALED_LONG(name, T) T name(T, long)
#define PORTER_OF_ORDER(name, T) T name(int, T)
#define PORTER_OF_ARRAY(name, T) T name(int, const T*)
#define PORTER_OF_TEXT(name, T) T name(const char*)
#define PORTER_WITH_EXPONENT(name, T) T name(T, int*)
#define PORTER_WITH_WHOLE(name, T) T name(T, T*)
#define PORTER_WITH_QUOTIENT(name, T) T name(T, T, int*)
#define PORTER_TO_PAIR(name, T) void name(T, T*, T*)

PORTER_STANDARD(acos, PORTER_OF_1)
PORTER_STANDARD(acosh, PORTER_OF_1)
PORTER_STANDARD(asin, PORTER_OF_1)
PORTER_STANDARD(asinh, PORTER_OF_1)
PORTER_STANDARD(atan, PORTER_OF_1)
PORTER_STANDARD(atanh, PORTER_OF_1)
PORTER_STANDARD(cbrt, PORTER_OF_1)
PORTER_STANDARD(ceil, PORTER_OF_1)
PORTER_STANDARD(cos, PORTER_OF_1)
PORTER_STANDARD(cosh, PORTER_OF_1)
PORTER_STANDARD(erf, PORTER_OF_1)
PORTER_STANDARD(erfc, PORTER_OF_1)
PORTER_STANDARD(exp, PORTER_OF_1)
PORTER_STANDARD(exp2, PORTER_OF_1)
PORTER_STANDARD(expm1, PORTER_OF_1)
PORTER_STANDARD(fabs, PORTER_OF_1)
PORTER_STANDARD(floor, PORTER_OF_1)
PORTER_STANDARD(lgamma, PORTER_OF_1)
PORTER_STANDARD(log, PORTER_OF_1)
PORTER_STANDARD(log10, PORTER_OF_1)
PORTER_STANDARD(log1p, PORTER_OF_1)
PORTER_STANDARD(log2, PORTER_OF_1)
PORTER_STANDARD(logb, PORTER_OF_1)
PORTER_STANDARD(nearbyint, PORTER_OF_1)
PORTER_STANDARD(rint, PORTER_OF_1)
PORTER_STANDARD(round, PORTER_OF_1)
PORTER_STANDARD(sin, PORTER_OF_1)
PORTER_STANDARD(sinh, PORTER_OF_1)
PORTER_STANDARD(sqrt, PORTER_OF_1)
PORTER_STANDARD(tan, PORTER_OF_1)
PORTER_STANDARD(tanh, PORTER_OF_1)
PORTER_STANDARD(tgamma, PORTER_OF_1)
PORTER_STANDARD(trunc, PORTER_OF_1)
PORTER_STANDARD(atan2, PORTER_OF_2)
PORTER_STANDARD(copysign, PORTER_OF_2)
PORTER_STANDARD(fdim, PORTER_OF_2)
PORTER_STANDARD(fmax, PORTER_OF_2)
PORTER_STANDARD(fmin, PORTER_OF_2)
PORTER_STANDARD(fmod, PORTER_OF_2)
PORTER_STANDARD(hypot, PORTER_OF_2)
PORTER_STANDARD(nextafter, PORTER_OF_2)
PORTER_STANDARD(pow, PORTER_OF_2)
PORTER_STANDARD(remainder, PORTER_OF_2)
PORTER_STANDARD(fma, PORTER_OF_3)
PORTER_STANDARD(ilogb, PORTER_TO_INT)
PORTER_STANDARD(lrint, PORTER_TO_LONG)
PORTER_STANDARD(lround, PORTER_TO_LONG)
PORTER_STANDARD(llrint, PORTER_TO_LONG_LONG)
PORTER_STANDARD(llround, PORTER_TO_LONG_LONG)
PORTER_STANDARD(ldexp, PORTER_SCALED)
PORTER_STANDARD(scalbn, PORTER_SCALED)
PORTER_STANDARD(scalbln, PORTER_SCALED_LONG)
PORTER_STANDARD(frexp, PORTER_WITH_EXPONENT)
PORTER_STANDARD(modf, PORTER_WITH_WHOLE)
PORTER_STANDARD(remquo, PORTER_WITH_QUOTIENT)

PORTER_GNU(exp10, PORTER_OF_1)
PORTER_GNU(j0, PORTER_OF_1)
PORTER_GNU(j1, PORTER_OF_1)
PORTER_GNU(y0, PORTER_OF_1)
PORTER_GNU(y1, PORTER_OF_1)
PORTER_GNU(jn, PORTER_OF_ORDER)
PORTER_GNU(yn, PORTER_OF_ORDER)
PORTER_GNU(sincos, PORTER_TO_PAIR)

PORTER_EXTRA(cospi, PORTER_OF_1)
PORTER_EXTRA(cyl_bessel_i0, PORTER_OF_1)
PORTER_EXTRA(cyl_bessel_i1, PORTER_OF_1)
PORTER_EXTRA(erfcinv, PORTER_OF_1)
PORTER_EXTRA(erfcx, PORTER_OF_1)
PORTER_EXTRA(erfinv, PORTER_OF_1)
PORTER_EXTRA(normcdf, PORTER_OF_1)
PORTER_EXTRA(normcdfinv, PORTER_OF_1)
PORTER_EXTRA(rcbrt, PORTER_OF_1)
PORTER_EXTRA(rsqrt, PORTER_OF_1)
PORTER_EXTRA(sinpi, PORTER_OF_1)
PORTER_EXTRA(sincospi, PORTER_TO_PAIR)

PORTER_NOT_OVERLOADED(nan, PORTER_OF_TEXT)
PORTER_NOT_OVERLOADED(rhypot, PORTER_OF_2)
PORTER_NOT_OVERLOADED(norm3d, PORTER_OF_3)
PORTER_NOT_OVERLOADED(rnorm3d, PORTER_OF_3)
PORTER_NOT_OVERLOADED(norm4d, PORTER_OF_4)
PORTER_NOT_OVERLOADED(rnorm4d, PORTER_OF_4)
PORTER_NOT_OVERLOADED(norm, PORTER_OF_ARRAY)
PORTER_NOT_OVERLOADED(rnorm, PORTER_OF_ARRAY)

#define PORTER_CLASSIFIER(name)   \
    __device__ bool name(float);  \
    __device__ bool name(double); \
    namespace std {               \
    using ::name;                 \
    }
PORTER_CLASSIFIER(isfinite)
PORTER_CLASSIFIER(isinf)
PORTER_CLASSIFIER(isnan)
PORTER_CLASSIFIER(signbit)

extern "C" {
__device__ int abs(int);
__device__ long labs(long);
__device__ long long llabs(long long);
__device__ float fdividef(float, float);
__device__ double fdivide(double, double);
}
__device__ long abs(long);
__device__ long long abs(long long);
__device__ float abs(float);
__device__ double abs(double);
namespace std {
using ::abs;
}

// Mixed signs compare as unsigned, and mixed precisions as double.
#define PORTER_MIXED(name, Narrow, Wide)                                            \
    PORTER_ANYWHERE Wide name(Wide, Wide);                                          \
    PORTER_ANYWHERE inline Wide name(Narrow a, Wide b) { return name((Wide)a, b); } \
    PORTER_ANYWHERE inline Wide name(Wide a, Narrow b) { return name(a, (Wide)b); }
// nvcc lets a program define some of these for itself. A template gives way to such a definition.
#define PORTER_YIELDING(name, T) template <int = 0> PORTER_ANYWHERE T name(T, T);
#define PORTER_EXTREME(name)                              \
    PORTER_YIELDING(name, int)                            \
    PORTER_YIELDING(u##name, unsigned)                    \
    PORTER_YIELDING(ll##name, long long)                  \
    PORTER_YIELDING(ull##name, unsigned long long)        \
    PORTER_ANYWHERE long name(long, long);                \
    PORTER_ANYWHERE long long name(long long, long long); \
    PORTER_ANYWHERE float name(float, float);             \
    PORTER_MIXED(name, int, unsigned)                     \
    PORTER_MIXED(name, long, unsigned long)               \
    PORTER_MIXED(name, long long, unsigned long long)     \
    PORTER_MIXED(name, float, double)
PORTER_EXTREME(min)
PORTER_EXTREME(max)
