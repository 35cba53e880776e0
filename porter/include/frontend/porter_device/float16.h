// What half and bfloat16 have in common. It is included once for each, with these defined:
//   PORTER_ONE, PORTER_TWO  the types of a value and of a pair
//   PORTER_NAMED(a, b)      a function's name, with `half` or `bfloat16` between its two parts
//   PORTER_RAW(suffix)      the type's name with a suffix
//   PORTER_IS_OFF(suffix)   whether the program has defined __CUDA_NO_HALF, or its like, with that suffix

#define PORTER_FROM(T, convert) \
    PORTER_ANYWHERE PORTER_ONE(T value) { *this = convert(value); }
#define PORTER_TO(T, convert) \
    PORTER_ANYWHERE operator T() const { return convert(*this); }
#define PORTER_INTEGER(T, name)                                   \
    PORTER_ANYWHERE PORTER_ONE PORTER_NAMED(__##name##2, _rn)(T); \
    PORTER_ANYWHERE PORTER_ONE PORTER_NAMED(__##name##2, _rz)(T); \
    PORTER_ANYWHERE PORTER_ONE PORTER_NAMED(__##name##2, _ru)(T); \
    PORTER_ANYWHERE PORTER_ONE PORTER_NAMED(__##name##2, _rd)(T); \
    PORTER_ANYWHERE T PORTER_NAMED(__, 2##name##_rn)(PORTER_ONE); \
    PORTER_ANYWHERE T PORTER_NAMED(__, 2##name##_rz)(PORTER_ONE); \
    PORTER_ANYWHERE T PORTER_NAMED(__, 2##name##_ru)(PORTER_ONE); \
    PORTER_ANYWHERE T PORTER_NAMED(__, 2##name##_rd)(PORTER_ONE);

struct PORTER_ONE;
struct PORTER_TWO;

struct __align__(2) PORTER_RAW(_raw) {
    unsigned short x;
};

struct __align__(4) PORTER_RAW(2_raw) {
    unsigned short x, y;
};

PORTER_INTEGER(short, short)
PORTER_INTEGER(unsigned short, ushort)
PORTER_INTEGER(int, int)
PORTER_INTEGER(unsigned, uint)
PORTER_INTEGER(long long, ll)
PORTER_INTEGER(unsigned long long, ull)
PORTER_ANYWHERE signed char PORTER_NAMED(__, 2char_rz)(PORTER_ONE);
PORTER_ANYWHERE unsigned char PORTER_NAMED(__, 2uchar_rz)(PORTER_ONE);
PORTER_ANYWHERE PORTER_ONE PORTER_NAMED(__float2, )(float);
PORTER_ANYWHERE PORTER_ONE PORTER_NAMED(__float2, _rn)(float);
PORTER_ANYWHERE PORTER_ONE PORTER_NAMED(__float2, _rz)(float);
PORTER_ANYWHERE PORTER_ONE PORTER_NAMED(__float2, _ru)(float);
PORTER_ANYWHERE PORTER_ONE PORTER_NAMED(__float2, _rd)(float);
PORTER_ANYWHERE PORTER_ONE PORTER_NAMED(__double2, )(double);
PORTER_ANYWHERE float PORTER_NAMED(__, 2float)(PORTER_ONE);
PORTER_ANYWHERE PORTER_ONE PORTER_NAMED(__short_as_, )(short);
PORTER_ANYWHERE PORTER_ONE PORTER_NAMED(__ushort_as_, )(unsigned short);
PORTER_ANYWHERE short PORTER_NAMED(__, _as_short)(PORTER_ONE);
PORTER_ANYWHERE unsigned short PORTER_NAMED(__, _as_ushort)(PORTER_ONE);

struct __align__(2) PORTER_ONE {
    PORTER_ONE() = default;
    PORTER_ANYWHERE constexpr PORTER_ONE(const PORTER_RAW(_raw) & raw) : bits(raw.x) {}
    PORTER_FROM(float, PORTER_NAMED(__float2, ))
    PORTER_FROM(double, PORTER_NAMED(__double2, ))
    PORTER_FROM(short, PORTER_NAMED(__short2, _rn))
    PORTER_FROM(unsigned short, PORTER_NAMED(__ushort2, _rn))
    PORTER_FROM(int, PORTER_NAMED(__int2, _rn))
    PORTER_FROM(unsigned, PORTER_NAMED(__uint2, _rn))
    PORTER_FROM(long, PORTER_NAMED(__ll2, _rn))
    PORTER_FROM(unsigned long, PORTER_NAMED(__ull2, _rn))
    PORTER_FROM(long long, PORTER_NAMED(__ll2, _rn))
    PORTER_FROM(unsigned long long, PORTER_NAMED(__ull2, _rn))

    PORTER_ANYWHERE operator PORTER_RAW(_raw)() const { return {bits}; }
    PORTER_ANYWHERE operator bool() const { return (bits & 0x7fff) != 0; }
    PORTER_TO(float, PORTER_NAMED(__, 2float))
    PORTER_TO(char, PORTER_NAMED(__, 2char_rz))
    PORTER_TO(signed char, PORTER_NAMED(__, 2char_rz))
    PORTER_TO(unsigned char, PORTER_NAMED(__, 2uchar_rz))
    PORTER_TO(short, PORTER_NAMED(__, 2short_rz))
    PORTER_TO(unsigned short, PORTER_NAMED(__, 2ushort_rz))
    PORTER_TO(int, PORTER_NAMED(__, 2int_rz))
    PORTER_TO(unsigned, PORTER_NAMED(__, 2uint_rz))
    PORTER_TO(long, PORTER_NAMED(__, 2ll_rz))
    PORTER_TO(unsigned long, PORTER_NAMED(__, 2ull_rz))
    PORTER_TO(long long, PORTER_NAMED(__, 2ll_rz))
    PORTER_TO(unsigned long long, PORTER_NAMED(__, 2ull_rz))

    unsigned short bits;
};

PORTER_ANYWHERE PORTER_TWO PORTER_NAMED(__halves2, 2)(PORTER_ONE low, PORTER_ONE high);
PORTER_ANYWHERE PORTER_TWO PORTER_NAMED(make_, 2)(PORTER_ONE low, PORTER_ONE high);

struct __align__(4) PORTER_TWO {
    PORTER_TWO() = default;
    PORTER_ANYWHERE PORTER_TWO(const PORTER_ONE& low, const PORTER_ONE& high) {
        *this = PORTER_NAMED(__halves2, 2)(low, high);
    }
    PORTER_ANYWHERE PORTER_TWO(const PORTER_RAW(2_raw) & raw)
        : x(PORTER_NAMED(__ushort_as_, )(raw.x)), y(PORTER_NAMED(__ushort_as_, )(raw.y)) {}
    PORTER_ANYWHERE operator PORTER_RAW(2_raw)() const { return {x.bits, y.bits}; }

    PORTER_ONE x, y;
};

PORTER_ANYWHERE PORTER_TWO PORTER_NAMED(__float2, 2_rn)(float);
PORTER_ANYWHERE PORTER_TWO PORTER_NAMED(__floats2, 2_rn)(float, float);
PORTER_ANYWHERE PORTER_TWO PORTER_NAMED(__float22, 2_rn)(float2);
PORTER_ANYWHERE float2 PORTER_NAMED(__, 22float2)(PORTER_TWO);
PORTER_ANYWHERE float __low2float(PORTER_TWO);
PORTER_ANYWHERE float __high2float(PORTER_TWO);
PORTER_ANYWHERE inline PORTER_ONE PORTER_NAMED(__low2, )(PORTER_TWO pair) { return pair.x; }
PORTER_ANYWHERE inline PORTER_ONE PORTER_NAMED(__high2, )(PORTER_TWO pair) { return pair.y; }
PORTER_ANYWHERE PORTER_TWO PORTER_NAMED(__low2, 2)(PORTER_TWO);
PORTER_ANYWHERE PORTER_TWO PORTER_NAMED(__high2, 2)(PORTER_TWO);
PORTER_ANYWHERE PORTER_TWO PORTER_NAMED(__lows2, 2)(PORTER_TWO, PORTER_TWO);
PORTER_ANYWHERE PORTER_TWO PORTER_NAMED(__highs2, 2)(PORTER_TWO, PORTER_TWO);
PORTER_ANYWHERE PORTER_TWO __lowhigh2highlow(PORTER_TWO);

#define PORTER_UNARY(one, two)                  \
    PORTER_ANYWHERE PORTER_ONE one(PORTER_ONE); \
    PORTER_ANYWHERE PORTER_TWO two(PORTER_TWO);
#define PORTER_BINARY(name, suffix)                                  \
    PORTER_ANYWHERE PORTER_ONE name##suffix(PORTER_ONE, PORTER_ONE); \
    PORTER_ANYWHERE PORTER_TWO name##2##suffix(PORTER_TWO, PORTER_TWO);
#define PORTER_FUSED(suffix)                                                  \
    __device__ PORTER_ONE __hfma##suffix(PORTER_ONE, PORTER_ONE, PORTER_ONE); \
    __device__ PORTER_TWO __hfma2##suffix(PORTER_TWO, PORTER_TWO, PORTER_TWO);
#define PORTER_ARITHMETIC(name) PORTER_BINARY(name, ) PORTER_BINARY(name, _rn) PORTER_BINARY(name, _sat)
#define PORTER_FUNCTION(name) PORTER_UNARY(h##name, h2##name)
#define PORTER_COMPARISON(name)                                      \
    PORTER_ANYWHERE bool __h##name(PORTER_ONE, PORTER_ONE);          \
    PORTER_ANYWHERE bool __hb##name##2(PORTER_TWO, PORTER_TWO);      \
    PORTER_ANYWHERE PORTER_TWO __h##name##2(PORTER_TWO, PORTER_TWO); \
    PORTER_ANYWHERE unsigned __h##name##2_mask(PORTER_TWO, PORTER_TWO);

PORTER_ARITHMETIC(__hadd)
PORTER_ARITHMETIC(__hsub)
PORTER_ARITHMETIC(__hmul)
PORTER_BINARY(__hmax, )
PORTER_BINARY(__hmin, )
PORTER_BINARY(__hmax, _nan)
PORTER_BINARY(__hmin, _nan)
PORTER_FUSED()
PORTER_FUSED(_sat)
PORTER_FUSED(_relu)
PORTER_UNARY(__habs, __habs2)
PORTER_UNARY(__hneg, __hneg2)
PORTER_FUNCTION(ceil)
PORTER_FUNCTION(cos)
PORTER_FUNCTION(exp)
PORTER_FUNCTION(exp10)
PORTER_FUNCTION(exp2)
PORTER_FUNCTION(floor)
PORTER_FUNCTION(log)
PORTER_FUNCTION(log10)
PORTER_FUNCTION(log2)
PORTER_FUNCTION(rcp)
PORTER_FUNCTION(rint)
PORTER_FUNCTION(rsqrt)
PORTER_FUNCTION(sin)
PORTER_FUNCTION(sqrt)
PORTER_FUNCTION(tanh)
PORTER_FUNCTION(tanh_approx)
PORTER_FUNCTION(trunc)
PORTER_COMPARISON(eq)
PORTER_COMPARISON(ne)
PORTER_COMPARISON(lt)
PORTER_COMPARISON(le)
PORTER_COMPARISON(gt)
PORTER_COMPARISON(ge)
PORTER_COMPARISON(equ)
PORTER_COMPARISON(neu)
PORTER_COMPARISON(ltu)
PORTER_COMPARISON(leu)
PORTER_COMPARISON(gtu)
PORTER_COMPARISON(geu)
PORTER_ANYWHERE PORTER_ONE __hdiv(PORTER_ONE, PORTER_ONE);
PORTER_ANYWHERE PORTER_TWO __h2div(PORTER_TWO, PORTER_TWO);
__device__ PORTER_TWO __hcmadd(PORTER_TWO, PORTER_TWO, PORTER_TWO);
PORTER_ANYWHERE int __hisinf(PORTER_ONE);
PORTER_ANYWHERE bool __hisnan(PORTER_ONE);
PORTER_ANYWHERE PORTER_TWO __hisnan2(PORTER_TWO);
__device__ PORTER_ONE atomicAdd(PORTER_ONE*, PORTER_ONE);
__device__ PORTER_TWO atomicAdd(PORTER_TWO*, PORTER_TWO);

#define PORTER_SHUFFLE(name, Operand)                                                                     \
    __device__ inline PORTER_ONE name(unsigned mask, PORTER_ONE value, Operand operand, int width = 32) { \
        return PORTER_NAMED(__ushort_as_, )(name(mask, (unsigned)value.bits, operand, width));            \
    }                                                                                                     \
    __device__ inline PORTER_TWO name(unsigned mask, PORTER_TWO pair, Operand operand, int width = 32) {  \
        unsigned word = name(mask, (unsigned)pair.y.bits << 16 | pair.x.bits, operand, width);            \
        return {PORTER_NAMED(__ushort_as_, )(word), PORTER_NAMED(__ushort_as_, )(word >> 16)};            \
    }
PORTER_SHUFFLE(__shfl_sync, int)
PORTER_SHUFFLE(__shfl_up_sync, unsigned)
PORTER_SHUFFLE(__shfl_down_sync, unsigned)
PORTER_SHUFFLE(__shfl_xor_sync, int)

#define PORTER_OPERATOR(T, sign, function)                                                    \
    PORTER_ANYWHERE inline T operator sign(const T& a, const T& b) { return function(a, b); } \
    PORTER_ANYWHERE inline T& operator sign##=(T& a, const T& b) { return a = function(a, b); }
#define PORTER_STEP(T, sign, function, one)                                        \
    PORTER_ANYWHERE inline T& operator sign(T& a) { return a = function(a, one); } \
    PORTER_ANYWHERE inline T operator sign(T& a, int) {                            \
        T before = a;                                                              \
        a = function(a, one);                                                      \
        return before;                                                             \
    }
#define PORTER_OPERATORS(T, count, divide, one)                  \
    PORTER_OPERATOR(T, +, __hadd##count)                         \
    PORTER_OPERATOR(T, -, __hsub##count)                         \
    PORTER_OPERATOR(T, *, __hmul##count)                         \
    PORTER_OPERATOR(T, /, divide)                                \
    PORTER_STEP(T, ++, __hadd##count, one)                       \
    PORTER_STEP(T, --, __hsub##count, one)                       \
    PORTER_ANYWHERE inline T operator+(const T& a) { return a; } \
    PORTER_ANYWHERE inline T operator-(const T& a) { return __hneg##count(a); }
#define PORTER_RELATION(T, sign, function) \
    PORTER_ANYWHERE inline bool operator sign(const T& a, const T& b) { return function(a, b); }
#define PORTER_RELATIONS(T, prefix, count)     \
    PORTER_RELATION(T, ==, prefix##eq##count)  \
    PORTER_RELATION(T, !=, prefix##neu##count) \
    PORTER_RELATION(T, <, prefix##lt##count)   \
    PORTER_RELATION(T, <=, prefix##le##count)  \
    PORTER_RELATION(T, >, prefix##gt##count)   \
    PORTER_RELATION(T, >=, prefix##ge##count)

// A program that turns the operators off may have its own.
#if !PORTER_IS_OFF(_OPERATORS__)
PORTER_OPERATORS(PORTER_ONE, , __hdiv, PORTER_NAMED(__float2, )(1.0f))
PORTER_RELATIONS(PORTER_ONE, __h, )
#endif
#if !PORTER_IS_OFF(2_OPERATORS__)
PORTER_OPERATORS(PORTER_TWO, 2, __h2div, PORTER_NAMED(__float2, 2_rn)(1.0f))
PORTER_RELATIONS(PORTER_TWO, __hb, 2)
#endif

#undef PORTER_ONE
#undef PORTER_TWO
#undef PORTER_NAMED
#undef PORTER_RAW
#undef PORTER_IS_OFF
