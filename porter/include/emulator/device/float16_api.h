// The types and functions that half and bfloat16 have in common. half.h and bfloat16.h each include this
// once, having defined:
//   PORTER_ONE, PORTER_TWO            the scalar and the pair
//   PORTER_ONE_RAW, PORTER_TWO_RAW    their plain forms
//   PORTER_FORMAT, PORTER_ELEMENT     the format, and its name in traces
//   PORTER_NAME(before, after)        a function's name, around "half" or "bfloat16"
//   PORTER_FEW_CONVERSIONS            optionally, to leave out those that HIP lacks for bfloat16

struct alignas(2) PORTER_ONE_RAW {
    unsigned short x;
};
struct alignas(4) PORTER_TWO_RAW {
    unsigned short x, y;
};

#define PORTER_CONVERTS(Type) \
    PORTER_ONE(Type value) : __x(porter_device::narrow<PORTER_FORMAT>(value)) {}
#define PORTER_CASTS_TO(Type)                                                               \
    operator Type() const {                                                                 \
        return porter_device::to_integer<Type, porter_device::Round::rz>(operator float()); \
    }
#define PORTER_INTEGER(Type) PORTER_CONVERTS(Type) PORTER_CASTS_TO(Type)

struct alignas(2) PORTER_ONE {
    PORTER_ONE() = default;
    constexpr PORTER_ONE(const PORTER_ONE_RAW& raw) : __x(raw.x) {}
    PORTER_CONVERTS(float)
    PORTER_CONVERTS(double)
    PORTER_INTEGER(short)
    PORTER_INTEGER(unsigned short)
    PORTER_INTEGER(int)
    PORTER_INTEGER(unsigned)
    PORTER_INTEGER(long)
    PORTER_INTEGER(unsigned long)
    PORTER_INTEGER(long long)
    PORTER_INTEGER(unsigned long long)
    PORTER_CASTS_TO(char)
    PORTER_CASTS_TO(signed char)
    PORTER_CASTS_TO(unsigned char)

    // From the other 16-bit format.
    template <class Other, class Element = typename porter_engine::Packed<Other>::Element,
              porter_device::When<porter_device::is_other_format<Other, Element, PORTER_ELEMENT>> = 0>
    explicit PORTER_ONE(const Other& other) : PORTER_ONE(other.operator float()) {}

    operator float() const { return PORTER_FORMAT::widen(__x); }
    constexpr operator bool() const { return (__x & 0x7fff) != 0; }
    operator PORTER_ONE_RAW() const { return {__x}; }
    operator PORTER_ONE_RAW() const volatile { return {__x}; }
    PORTER_FALLBACK void operator=(const volatile PORTER_ONE_RAW& raw) volatile { __x = raw.x; }
    PORTER_FALLBACK void operator=(const PORTER_ONE_RAW& raw) volatile { __x = raw.x; }
    PORTER_FALLBACK PORTER_ONE& operator=(const PORTER_ONE_RAW& raw) { return __x = raw.x, *this; }

protected:
    unsigned short __x;
};
#undef PORTER_INTEGER
#undef PORTER_CASTS_TO
#undef PORTER_CONVERTS

struct alignas(4) PORTER_TWO {
    PORTER_ONE x, y;
    PORTER_TWO() = default;
    constexpr PORTER_TWO(const PORTER_ONE& low, const PORTER_ONE& high) : x(low), y(high) {}
    PORTER_TWO(const PORTER_TWO_RAW& raw) : x(PORTER_ONE_RAW{raw.x}), y(PORTER_ONE_RAW{raw.y}) {}
    operator PORTER_TWO_RAW() const { return porter_device::bits_as<PORTER_TWO_RAW>(*this); }
    PORTER_FALLBACK PORTER_TWO& operator=(const PORTER_TWO_RAW& raw) { return *this = PORTER_TWO(raw); }
};

template <> struct porter_engine::Packed<PORTER_ONE> {
    using Element = PORTER_ELEMENT;
    static constexpr unsigned count = 1;
};
template <> struct porter_engine::Packed<PORTER_TWO> {
    using Element = PORTER_ELEMENT;
    static constexpr unsigned count = 2;
};

// Conversions and moves.

#define PORTER_MAKES(Result, before, after, parameters, ...) \
    PORTER_FALLBACK Result PORTER_NAME(before, after) parameters { return __VA_ARGS__; }
PORTER_MAKES(PORTER_ONE, __ushort_as_, , (unsigned short bits), PORTER_ONE_RAW{bits})
PORTER_MAKES(PORTER_ONE, __short_as_, , (short bits), PORTER_ONE_RAW{uint16_t(bits)})
PORTER_MAKES(unsigned short, __, _as_ushort, (PORTER_ONE a), porter_device::bits_as<unsigned short>(a))
PORTER_MAKES(short, __, _as_short, (PORTER_ONE a), porter_device::bits_as<short>(a))
PORTER_MAKES(PORTER_ONE, __float2, , (float a), a)
PORTER_MAKES(PORTER_ONE, __double2, , (double a), a)
PORTER_MAKES(float, __, 2float, (PORTER_ONE a), a)
PORTER_MAKES(PORTER_TWO, __float22, 2_rn, (float2 a), {a.x, a.y})
PORTER_MAKES(float2, __, 22float2, (PORTER_TWO a), make_float2(a.x, a.y))
PORTER_MAKES(PORTER_TWO, __halves2, 2, (PORTER_ONE a, PORTER_ONE b), {a, b})
PORTER_MAKES(PORTER_ONE, __low2, , (PORTER_TWO a), a.x)
PORTER_MAKES(PORTER_ONE, __high2, , (PORTER_TWO a), a.y)
PORTER_MAKES(PORTER_TWO, __low2, 2, (PORTER_TWO a), {a.x, a.x})
PORTER_MAKES(PORTER_TWO, __high2, 2, (PORTER_TWO a), {a.y, a.y})
PORTER_MAKES(PORTER_TWO, __lows2, 2, (PORTER_TWO a, PORTER_TWO b), {a.x, b.x})
PORTER_MAKES(PORTER_TWO, __highs2, 2, (PORTER_TWO a, PORTER_TWO b), {a.y, b.y})
#ifndef PORTER_DIALECT_HIP
PORTER_MAKES(signed char, __, 2char_rz, (PORTER_ONE a), a)
PORTER_MAKES(unsigned char, __, 2uchar_rz, (PORTER_ONE a), a)
#endif
#ifndef PORTER_FEW_CONVERSIONS
PORTER_MAKES(PORTER_TWO, __float2, 2_rn, (float a), {a, a})
PORTER_MAKES(PORTER_TWO, __floats2, 2_rn, (float a, float b), {a, b})
PORTER_MAKES(PORTER_TWO, make_, 2, (PORTER_ONE a, PORTER_ONE b), {a, b})
#endif
PORTER_FALLBACK float __low2float(PORTER_TWO a) { return a.x; }
PORTER_FALLBACK float __high2float(PORTER_TWO a) { return a.y; }
PORTER_FALLBACK PORTER_TWO __lowhigh2highlow(PORTER_TWO a) { return {a.y, a.x}; }
#undef PORTER_MAKES

#define PORTER_ROUNDS_FROM(name, Type, mode)                               \
    template <porter_device::Round r = porter_device::Round::mode>         \
    inline PORTER_ONE PORTER_NAME(__##name##2, _##mode)(Type a) {           \
        return PORTER_ONE_RAW{porter_device::narrow<PORTER_FORMAT, r>(a)}; \
    }
#define PORTER_ROUNDS_BOTH_WAYS(name, Type, mode)                  \
    PORTER_ROUNDS_FROM(name, Type, mode)                           \
    template <porter_device::Round r = porter_device::Round::mode> \
    inline Type PORTER_NAME(__, 2##name##_##mode)(PORTER_ONE a) {   \
        return porter_device::to_integer<Type, r, float>(a);       \
    }
#define PORTER_ROUNDS(mode)                               \
    PORTER_ROUNDS_FROM(float, float, mode)                \
    PORTER_ROUNDS_BOTH_WAYS(short, short, mode)           \
    PORTER_ROUNDS_BOTH_WAYS(ushort, unsigned short, mode) \
    PORTER_ROUNDS_BOTH_WAYS(int, int, mode)               \
    PORTER_ROUNDS_BOTH_WAYS(uint, unsigned, mode)         \
    PORTER_ROUNDS_BOTH_WAYS(ll, long long, mode)          \
    PORTER_ROUNDS_BOTH_WAYS(ull, unsigned long long, mode)
#ifndef PORTER_FEW_CONVERSIONS
PORTER_EACH_ROUNDING(PORTER_ROUNDS)
#endif
#undef PORTER_ROUNDS
#undef PORTER_ROUNDS_BOTH_WAYS
#undef PORTER_ROUNDS_FROM

// Arithmetic. Each `value` is computed from the floats a, b and c. A float has more than twice the bits of
// either format, so a sum, product, quotient or root that is rounded through it is still correctly rounded.

#define PORTER_UNARY(scalar, pair, value)             \
    PORTER_FALLBACK PORTER_ONE scalar(PORTER_ONE x) { \
        float a = x;                                  \
        return value;                                 \
    }                                                 \
    PORTER_FALLBACK PORTER_TWO pair(PORTER_TWO x) { return {scalar(x.x), scalar(x.y)}; }
#define PORTER_BINARY(scalar, pair, value)                          \
    PORTER_FALLBACK PORTER_ONE scalar(PORTER_ONE x, PORTER_ONE y) { \
        float a = x, b = y;                                         \
        return value;                                               \
    }                                                               \
    PORTER_FALLBACK PORTER_TWO pair(PORTER_TWO x, PORTER_TWO y) {   \
        return {scalar(x.x, y.x), scalar(x.y, y.y)};                \
    }
#define PORTER_FUSED(suffix, value)                                                        \
    PORTER_FALLBACK PORTER_ONE __hfma##suffix(PORTER_ONE x, PORTER_ONE y, PORTER_ONE z) {  \
        double a = porter_device::fused_for_narrowing(x, y, z);                            \
        return value;                                                                      \
    }                                                                                      \
    PORTER_FALLBACK PORTER_TWO __hfma2##suffix(PORTER_TWO x, PORTER_TWO y, PORTER_TWO z) { \
        return {__hfma##suffix(x.x, y.x, z.x), __hfma##suffix(x.y, y.y, z.y)};             \
    }
#define PORTER_BASIC(name, op)                   \
    PORTER_BINARY(name, name##2, a op b)         \
    PORTER_BINARY(name##_rn, name##2_rn, a op b) \
    PORTER_BINARY(name##_sat, name##2_sat, porter_device::unit_clamp(a op b))
#define PORTER_MATH(name, value) PORTER_UNARY(h##name, h2##name, value)

PORTER_BASIC(__hadd, +)
PORTER_BASIC(__hsub, -)
PORTER_BASIC(__hmul, *)
PORTER_BINARY(__hdiv, __h2div, a / b)
PORTER_BINARY(__hmax, __hmax2, porter_device::greater(a, b))
PORTER_BINARY(__hmin, __hmin2, porter_device::lesser(a, b))
PORTER_BINARY(__hmax_nan, __hmax2_nan, a != a || b != b ? a + b : porter_device::greater(a, b))
PORTER_BINARY(__hmin_nan, __hmin2_nan, a != a || b != b ? a + b : porter_device::lesser(a, b))
PORTER_FUSED(, a)
PORTER_FUSED(_sat, porter_device::unit_clamp(a))
PORTER_UNARY(__hneg, __hneg2, -a)
PORTER_UNARY(__habs, __habs2, ::fabsf(a))
PORTER_MATH(ceil, ::ceilf(a))
PORTER_MATH(floor, ::floorf(a))
PORTER_MATH(rint, ::rintf(a))
PORTER_MATH(trunc, ::truncf(a))
PORTER_MATH(sqrt, ::sqrtf(a))
PORTER_MATH(rcp, 1 / a)
PORTER_MATH(rsqrt, 1 / ::sqrt(double(a)))
PORTER_MATH(sin, ::sin(double(a)))
PORTER_MATH(cos, ::cos(double(a)))
PORTER_MATH(exp, ::exp(double(a)))
PORTER_MATH(exp2, ::exp2(double(a)))
PORTER_MATH(exp10, ::pow(10.0, double(a)))
PORTER_MATH(log, ::log(double(a)))
PORTER_MATH(log2, ::log2(double(a)))
PORTER_MATH(log10, ::log10(double(a)))
#ifndef PORTER_DIALECT_HIP
PORTER_MATH(tanh, ::tanh(double(a)))
PORTER_MATH(tanh_approx, ::tanh(double(a)))
PORTER_FUSED(_relu, a < 0 ? 0 : a)

// Treats each pair as a complex number.
PORTER_FALLBACK PORTER_TWO __hcmadd(PORTER_TWO a, PORTER_TWO b, PORTER_TWO c) {
    return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}
#endif
#undef PORTER_MATH
#undef PORTER_BASIC
#undef PORTER_FUSED
#undef PORTER_BINARY
#undef PORTER_UNARY

// Comparisons. Those ending in u are true where an operand is NaN.

#ifdef PORTER_DIALECT_HIP
#define PORTER_MASK(name)
#else
#define PORTER_MASK(name)                                                         \
    PORTER_FALLBACK unsigned __h##name##2_mask(PORTER_TWO x, PORTER_TWO y) {      \
        return __h##name(x.x, y.x) * 0xffffu | __h##name(x.y, y.y) * 0xffff0000u; \
    }
#endif
#define PORTER_COMPARISON(name, value)                                    \
    PORTER_FALLBACK bool __h##name(PORTER_ONE x, PORTER_ONE y) {          \
        float a = x, b = y;                                               \
        return value;                                                     \
    }                                                                     \
    PORTER_FALLBACK PORTER_TWO __h##name##2(PORTER_TWO x, PORTER_TWO y) { \
        return {float(__h##name(x.x, y.x)), float(__h##name(x.y, y.y))};  \
    }                                                                     \
    PORTER_FALLBACK bool __hb##name##2(PORTER_TWO x, PORTER_TWO y) {      \
        return __h##name(x.x, y.x) && __h##name(x.y, y.y);                \
    }                                                                     \
    PORTER_MASK(name)
#define PORTER_COMPARISONS(name, op, of_pairs)                                   \
    PORTER_COMPARISON(name, a == a && b == b && a op b)                          \
    PORTER_COMPARISON(name##u, a != a || b != b || a op b)                       \
    PORTER_FALLBACK bool operator op(const PORTER_ONE& a, const PORTER_ONE& b) { \
        return float(a) op float(b);                                             \
    }                                                                            \
    PORTER_FALLBACK bool operator op(const PORTER_TWO& a, const PORTER_TWO& b) { return of_pairs; }
PORTER_COMPARISONS(eq, ==, __hbeq2(a, b))
// In CUDA two pairs are unequal only if both halves are.
PORTER_COMPARISONS(ne, !=, porter_device::is_hip ? !__hbeq2(a, b) : __hbneu2(a, b))
PORTER_COMPARISONS(lt, <, __hblt2(a, b))
PORTER_COMPARISONS(le, <=, __hble2(a, b))
PORTER_COMPARISONS(gt, >, __hbgt2(a, b))
PORTER_COMPARISONS(ge, >=, __hbge2(a, b))
#undef PORTER_COMPARISONS
#undef PORTER_COMPARISON
#undef PORTER_MASK

PORTER_FALLBACK bool __hisnan(PORTER_ONE a) { return __hneu(a, a); }
PORTER_FALLBACK PORTER_TWO __hisnan2(PORTER_TWO a) { return __hneu2(a, a); }
PORTER_FALLBACK int __hisinf(PORTER_ONE x) {
    float a = x;
    return a == HUGE_VALF ? 1 : a != -HUGE_VALF ? 0 : porter_device::is_hip ? 1 : -1;
}

// Operators.

#define PORTER_OPERATOR(Type, op, function)                                                   \
    PORTER_FALLBACK Type operator op(const Type& a, const Type& b) { return function(a, b); } \
    PORTER_FALLBACK Type& operator op## = (Type & a, const Type& b) { return a = function(a, b); }
#define PORTER_STEP(Type, op, function, one)                                    \
    PORTER_FALLBACK Type& operator op(Type& a) { return a = function(a, one); } \
    PORTER_FALLBACK Type operator op(Type& a, int) {                            \
        Type before = a;                                                        \
        op a;                                                                   \
        return before;                                                          \
    }
#define PORTER_OPERATORS(Type, pair, divide, one)               \
    PORTER_OPERATOR(Type, +, __hadd##pair)                      \
    PORTER_OPERATOR(Type, -, __hsub##pair)                      \
    PORTER_OPERATOR(Type, *, __hmul##pair)                      \
    PORTER_OPERATOR(Type, /, divide)                            \
    PORTER_STEP(Type, ++, __hadd##pair, one)                    \
    PORTER_STEP(Type, --, __hsub##pair, one)                    \
    PORTER_FALLBACK Type operator+(const Type& a) { return a; } \
    PORTER_FALLBACK Type operator-(const Type& a) { return __hneg##pair(a); }
PORTER_OPERATORS(PORTER_ONE, , __hdiv, PORTER_ONE(1.0f))
PORTER_OPERATORS(PORTER_TWO, 2, __h2div, PORTER_TWO(1.0f, 1.0f))
#undef PORTER_OPERATORS
#undef PORTER_STEP
#undef PORTER_OPERATOR

// Memory.

#define PORTER_ATOMIC_ADD(name)                                              \
    PORTER_FALLBACK PORTER_ONE name(PORTER_ONE* address, PORTER_ONE value) { \
        return porter_device::replace(address, __hadd(*address, value));     \
    }                                                                        \
    PORTER_FALLBACK PORTER_TWO name(PORTER_TWO* address, PORTER_TWO value) { \
        return porter_device::replace(address, __hadd2(*address, value));    \
    }
#ifdef PORTER_DIALECT_HIP
PORTER_ATOMIC_ADD(unsafeAtomicAdd)
#else
PORTER_ATOMIC_ADD(atomicAdd)
#endif
#undef PORTER_ATOMIC_ADD

#undef PORTER_ONE
#undef PORTER_TWO
#undef PORTER_ONE_RAW
#undef PORTER_TWO_RAW
#undef PORTER_FORMAT
#undef PORTER_ELEMENT
#undef PORTER_NAME
#undef PORTER_FEW_CONVERSIONS
