// Exact arithmetic and conversions in each IEEE rounding mode.
#pragma once
#include <fenv.h>

#include "support.h"

namespace porter_device {

// PTX's names: to nearest even, toward zero, up and down.
enum class Round { rn, rz, ru, rd };

#define PORTER_EACH_ROUNDING(DEFINE) DEFINE(rn) DEFINE(rz) DEFINE(ru) DEFINE(rd)

// How many units to add to the magnitude of a result that was rounded to nearest. `excess` is the sign of
// that result minus the exact one.
template <Round mode> constexpr int correction(bool negative, int excess) {
    if (mode == Round::rn || excess == 0) return 0;
    bool too_large = negative ? excess < 0 : excess > 0;
    bool away_from_zero = mode == (negative ? Round::rd : Round::ru);
    return away_from_zero ? !too_large : -too_large;
}

template <class T> constexpr int order(T a, T b) { return (a > b) - (a < b); }

template <class Real> using BitsOf = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;

template <class Real, class From> inline int excess_of(Real nearest, From exact) {
    using Common = std::conditional_t<std::is_integral<From>::value,
                                      std::conditional_t<sizeof(From) == 8, __int128_t, double>, double>;
    return order(Common(nearest), Common(exact));
}

template <Round mode, class Real> inline Real corrected(Real nearest, int excess) {
    return bits_as<Real>(bits_as<BitsOf<Real>>(nearest) +
                         correction<mode>(__builtin_signbit(nearest), excess));
}

template <class Real, Round mode, class From> inline Real to_real(From value) {
    Real nearest = Real(value);
    if constexpr (mode == Round::rn) return nearest;
    return corrected<mode>(nearest, excess_of(nearest, value));
}

// Truncates, and sets the last bit if anything was lost. A later rounding to fewer bits is then correct.
template <class Real> inline Real made_odd(Real nearest, int excess) {
    return bits_as<Real>(bits_as<BitsOf<Real>>(corrected<Round::rz>(nearest, excess)) | (excess != 0));
}
template <class From> inline float to_odd_float(From value) {
    if constexpr (sizeof(From) < 4 || std::is_same<From, float>::value) return float(value);
    if constexpr (std::is_same<From, double>::value) {  // the usual case, without unpredictable branches
        uint64_t bits = bits_as<uint64_t>(value), lost = low_bits(52 - 23);
        if (__builtin_fabs(value) >= 0x1p-126 && __builtin_fabs(value) < 0x1p127)
            return float(bits_as<double>((bits | ((bits & lost) + lost)) & ~lost));
    }
    return made_odd(float(value), excess_of(float(value), value));
}

template <Round mode, class Real> inline Real to_whole(Real value) {
    if constexpr (mode == Round::rn) return Real(__builtin_rint(value));
    if constexpr (mode == Round::rz) return Real(__builtin_trunc(value));
    if constexpr (mode == Round::ru) return Real(__builtin_ceil(value));
    return Real(__builtin_floor(value));
}

// Saturates. NaN gives zero, except that NVIDIA sets the top bit where either type has 64 bits.
template <class Integer, Round mode, class Real> inline Integer to_integer(Real value) {
    if (value != value) {
        bool top_bit = !is_hip && (sizeof(Integer) == 8 || sizeof(Real) == 8);
        return top_bit ? Integer(1ull << (8 * sizeof(Integer) - 1)) : 0;
    }
    Real whole = mode == Round::rz ? value : to_whole<mode>(value);
    if (whole <= Real(lowest<Integer>)) return lowest<Integer>;
    if (whole >= Real(highest<Integer>)) return highest<Integer>;
    return Integer(whole);
}

enum class Operation { add, subtract, multiply, divide, square_root, fused };

template <Operation operation, class Real> inline Real evaluate(Real a, Real b, Real c) {
    constexpr bool single = sizeof(Real) == 4;
    switch (operation) {
        case Operation::add: return a + b;
        case Operation::subtract: return a - b;
        case Operation::multiply: return a * b;
        case Operation::divide: return a / b;
        case Operation::square_root: return single ? __builtin_sqrtf(a) : __builtin_sqrt(a);
        default: return single ? __builtin_fmaf(a, b, c) : __builtin_fma(a, b, c);
    }
}

template <Operation operation, Round mode, class Real> inline Real rounded(Real a, Real b = 0, Real c = 0) {
    if constexpr (mode == Round::rn) return evaluate<operation>(a, b, c);
    // Volatile keeps the compiler from folding the operation or moving it past a change of mode.
    volatile Real operands[] = {a, b, c};
    int previous = fegetround();
    fesetround(mode == Round::rz ? FE_TOWARDZERO : mode == Round::ru ? FE_UPWARD : FE_DOWNWARD);
    volatile Real result = evaluate<operation, Real>(operands[0], operands[1], operands[2]);
    fesetround(previous);
    return result;
}

// NaN gives zero.
template <class Real> constexpr Real unit_clamp(Real value) { return value > 1 ? 1 : value > 0 ? value : 0; }

}  // namespace porter_device
