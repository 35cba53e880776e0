// PTX's instructions on values, as the PTX ISA defines them. Each has the name of its opcode.
#pragma once
#include <math.h>

#include "integer_intrinsics.h"
#include "ptx_values.h"
#include "simd_intrinsics.h"

namespace porter_ptx {

#define PORTER_INSTRUCTION template <class T, class With> inline Register

// Each thread has a carry flag, which outlives the statement that sets it.
inline bool& carry() {
    static bool flags[1024];
    return flags[porter_engine::thread_rank()];
}

template <Operation operation, class T, class With> inline Register float_arithmetic(Register a, Register b,
                                                                                     Register c = 0) {
    auto compute = [](auto x, auto y, auto z) {
        if constexpr (is_narrow<T> && operation == Operation::fused) return fused_for_narrowing(x, y, z);
        else return rounded<operation, rounding<With>>(x, y, z);
    };
    return on_floats<T, With>(compute, a, b, c);
}

template <class T, class With> inline Register signed_sum(Register a, int sign, Register b, bool carried) {
    if constexpr (With::has(Mod::sat)) return bits(saturate<s32>(s64(s32(a)) + sign * s64(s32(b))));
    using Unsigned = std::make_unsigned_t<T>;
    __int128_t exact = __int128_t(Unsigned(a)) + sign * (__int128_t(Unsigned(b)) + carried);
    if (With::has(Mod::cc)) carry() = exact != Unsigned(exact);
    return bits(T(exact));
}

PORTER_INSTRUCTION add(Register a, Register b) {
    if constexpr (is_integer<T>) return signed_sum<T, With>(a, 1, b, false);
    else return float_arithmetic<Operation::add, T, With>(a, b);
}
PORTER_INSTRUCTION sub(Register a, Register b) {
    if constexpr (is_integer<T>) return signed_sum<T, With>(a, -1, b, false);
    else return float_arithmetic<Operation::subtract, T, With>(a, b);
}
PORTER_INSTRUCTION addc(Register a, Register b) { return signed_sum<T, With>(a, 1, b, carry()); }
PORTER_INSTRUCTION subc(Register a, Register b) { return signed_sum<T, With>(a, -1, b, carry()); }

PORTER_INSTRUCTION mul(Register a, Register b) {
    if constexpr (is_integer<T>) {
        __uint128_t product = __uint128_t(T(a)) * __uint128_t(T(b));
        return With::has(Mod::wide) ? Register(product)
                                    : bits(T(product >> (With::has(Mod::hi) ? width_of<T> : 0)));
    } else {
        return float_arithmetic<Operation::multiply, T, With>(a, b);
    }
}
PORTER_INSTRUCTION fma(Register a, Register b, Register c) {
    return float_arithmetic<Operation::fused, T, With>(a, b, c);
}
PORTER_INSTRUCTION mad(Register a, Register b, Register c) {
    if constexpr (!is_integer<T>) return fma<T, With>(a, b, c);
    else if constexpr (With::has(Mod::wide)) return mul<T, With>(a, b) + c;
    else return add<T, With>(mul<T, With>(a, b), c);
}
PORTER_INSTRUCTION madc(Register a, Register b, Register c) { return addc<T, With>(mul<T, With>(a, b), c); }
PORTER_INSTRUCTION mul24(Register a, Register b) {
    return bits(T(s64(T(a << 8) >> 8) * s64(T(b << 8) >> 8) >> (With::has(Mod::hi) ? 16 : 0)));
}
PORTER_INSTRUCTION mad24(Register a, Register b, Register c) { return add<T, With>(mul24<T, With>(a, b), c); }
PORTER_INSTRUCTION sad(Register a, Register b, Register c) {
    return bits(T(c + (T(a) < T(b) ? b - a : a - b)));
}

PORTER_INSTRUCTION div(Register a, Register b) {
    if constexpr (!is_integer<T>) return float_arithmetic<Operation::divide, T, With>(a, b);
    else if (T(b) == 0) porter_engine::unsupported("integer division by zero, whose result PTX leaves open");
    else return bits(T(__int128_t(T(a)) / T(b)));
}
PORTER_INSTRUCTION rem(Register a, Register b) { return bits(T(a - div<T, With>(a, b) * b)); }

PORTER_INSTRUCTION neg(Register a) {
    if constexpr (is_integer<T>) return bits(T(-a));
    else return on_floats<T, With>([](auto x) { return -x; }, a);
}
PORTER_INSTRUCTION abs(Register a) {
    if constexpr (is_integer<T>) return bits(T(T(a) < 0 ? -a : a));
    else return on_floats<T, With>([](auto x) { return ::fabs(x); }, a);
}

#define PORTER_EXTREME(name, pick)                                                 \
    PORTER_INSTRUCTION name(Register a, Register b) {                              \
        auto choose = [](auto x, auto y) {                                         \
            return With::has(Mod::NaN) && (x != x || y != y) ? x + y : pick(x, y); \
        };                                                                         \
        if constexpr (is_integer<T>) return bits(pick(T(a), T(b)));                \
        else return on_floats<T, With>(choose, a, b);                              \
    }
PORTER_EXTREME(min, lesser)
PORTER_EXTREME(max, greater)
#undef PORTER_EXTREME

PORTER_INSTRUCTION rcp(Register a) { return float_arithmetic<Operation::divide, T, With>(bits(T(1)), a); }
PORTER_INSTRUCTION sqrt(Register a) { return float_arithmetic<Operation::square_root, T, With>(a, 0); }
PORTER_INSTRUCTION copysign(Register sign, Register size) {
    return bits(T(::copysign(as<T>(size), as<T>(sign))));
}

#define PORTER_APPROXIMATION(name, value)                             \
    PORTER_INSTRUCTION name(Register a) {                             \
        return on_floats<T, With>([](double x) { return value; }, a); \
    }
PORTER_APPROXIMATION(rsqrt, 1 / ::sqrt(x))
PORTER_APPROXIMATION(sin, ::sin(x))
PORTER_APPROXIMATION(cos, ::cos(x))
PORTER_APPROXIMATION(lg2, ::log2(x))
PORTER_APPROXIMATION(ex2, ::exp2(x))
PORTER_APPROXIMATION(tanh, ::tanh(x))
#undef PORTER_APPROXIMATION

// Bits.

PORTER_INSTRUCTION mov(Register a) { return bits(as<T>(a)); }
PORTER_INSTRUCTION and_(Register a, Register b) { return T(a) & T(b); }
PORTER_INSTRUCTION or_(Register a, Register b) { return T(a) | T(b); }
PORTER_INSTRUCTION xor_(Register a, Register b) { return T(a) ^ T(b); }
PORTER_INSTRUCTION not_(Register a) { return std::is_same<T, pred>::value ? !a : T(~a); }
PORTER_INSTRUCTION cnot(Register a) { return T(a) == 0; }
PORTER_INSTRUCTION popc(Register a) { return __popcll(T(a)); }
PORTER_INSTRUCTION clz(Register a) { return __clzll(T(a)) - (64 - width_of<T>); }
PORTER_INSTRUCTION brev(Register a) { return reverse_bits(a) >> (64 - width_of<T>); }
PORTER_INSTRUCTION fns(Register mask, Register base, Register offset) {
    return __fns(u32(mask), u32(base), s32(offset));
}
PORTER_INSTRUCTION shl(Register a, Register count) {
    return u32(count) < width_of<T> ? T(a << u32(count)) : 0;
}
PORTER_INSTRUCTION shr(Register a, Register count) {
    return bits(T(__int128_t(T(a)) >> lesser(u32(count), 64u)));
}

PORTER_INSTRUCTION shf(Register low, Register high, Register count) {
    u32 shift = With::has(Mod::clamp) ? u32(count) : count & 31;
    return (With::has(Mod::l) ? __funnelshift_lc : __funnelshift_rc)(u32(low), u32(high), shift);
}

PORTER_INSTRUCTION bfind(Register a) {
    Register magnitude = T(T(a) < T(0) ? ~a : a);
    if (magnitude == 0) return 0xffffffff;
    unsigned position = 63 - __clzll(magnitude);
    return With::has(Mod::shiftamt) ? width_of<T> - 1 - position : position;
}

PORTER_INSTRUCTION bfe(Register a, Register start, Register length) {
    Register field = shr<T, With>(a, u8(start)), mask = low_bits(u8(length));
    bool negative = std::is_signed<T>::value && (field & mask & ~(mask >> 1));
    return bits(T(negative ? field | ~mask : field & mask));
}

PORTER_INSTRUCTION bfi(Register field, Register into, Register start, Register length) {
    Register mask = shl<T, With>(low_bits(u8(length)), u8(start));
    return T((into & ~mask) | (shl<T, With>(field, u8(start)) & mask));
}

PORTER_INSTRUCTION bmsk(Register start, Register length) {
    u32 kept = With::has(Mod::wrap) ? 31 : ~0u;
    return shl<T, With>(low_bits(length & kept), start & kept);
}

PORTER_INSTRUCTION szext(Register a, Register length) {
    return bfe<T, With>(a, 0, With::has(Mod::wrap) ? length & 31 : lesser(u32(length), 32u));
}

PORTER_INSTRUCTION lop3(Register a, Register b, Register c, Register table) {
    Register result = 0;
    for (int row = 0; row < 8; ++row) {
        if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    }
    return T(result);
}

PORTER_INSTRUCTION prmt(Register a, Register b, Register selector) {
    // A mode stands for four selectors, of which the operand picks one.
    auto preset = [&](Mod mode, Register selectors) {
        if (With::has(mode)) selector = unpacked(selectors, selector & 3, 16);
    };
    preset(Mod::f4e, 0x6543'5432'4321'3210);
    preset(Mod::b4e, 0x0123'7012'6701'5670);
    preset(Mod::rc8, 0x3333'2222'1111'0000);
    preset(Mod::ecl, 0x3333'3222'3211'3210);
    preset(Mod::ecr, 0x3210'2210'1110'0000);
    preset(Mod::rc16, 0x3232'1010'3232'1010);
    Register picked = __byte_perm(u32(a), u32(b), u32(selector)), result = 0;
    for (unsigned i = 0; i < 4; ++i) {
        bool spread_sign = selector >> 4 * i & 8;
        result |= packed(s8(picked >> 8 * i) >> (spread_sign ? 7 : 0), i, 8);
    }
    return result;
}

template <class T, class Part> using SignedAs =
    std::conditional_t<std::is_signed<T>::value, Part, std::make_unsigned_t<Part>>;

template <class Left, class Right, class With> inline Register dp4a(Register a, Register b, Register c) {
    return dot_parts<SignedAs<Left, s8>, SignedAs<Right, s8>>(u32(a), u32(b), u32(c), 0);
}
template <class Left, class Right, class With> inline Register dp2a(Register a, Register b, Register c) {
    return dot_parts<SignedAs<Left, s16>, SignedAs<Right, s8>>(u32(a), u32(b), u32(c),
                                                               With::has(Mod::hi) ? 2 : 0);
}

// Comparison and selection.

template <class T, class With> inline auto number(Register a) {
    if constexpr (is_narrow<T>) return T::Format::widen(u16(a));
    else if constexpr (std::is_same<T, f32>::value) return flushed<With>(as<T>(a));
    else return as<T>(a);
}

template <class T, class With> inline Flagged setp(Register a, Register b, Register other = 0) {
    using M = Mod;
    auto x = number<T, With>(a), y = number<T, With>(b);
    bool holds = x == y  ? With::has(M::eq, M::le, M::ge, M::ls, M::hs, M::equ, M::leu, M::geu, M::num)
                 : x < y ? With::has(M::ne, M::lt, M::le, M::lo, M::ls, M::neu, M::ltu, M::leu, M::num)
                 : x > y ? With::has(M::ne, M::gt, M::ge, M::hi, M::hs, M::neu, M::gtu, M::geu, M::num)
                         : With::has(M::equ, M::neu, M::ltu, M::leu, M::gtu, M::geu, M::nan);
    auto combined = [c = other != 0](bool p) {
        return With::has(M::and_) ? p && c : With::has(M::or_) ? p || c : With::has(M::xor_) ? p != c : p;
    };
    return {combined(holds), combined(!holds)};
}

template <class Result, class T, class With> inline Register set(Register a, Register b, Register other = 0) {
    return setp<T, With>(a, b, other) ? bits(Result(is_integer<Result> ? -1 : 1)) : 0;
}
PORTER_INSTRUCTION selp(Register a, Register b, Register condition) { return condition ? a : b; }
template <class Result, class T, class With> inline Register slct(Register a, Register b, Register c) {
    return number<T, With>(c) >= 0 ? a : b;
}

// Conversion.

template <class To, class From, class With> inline Register cvt(Register a) {
    constexpr Round mode = rounding<With>;
    auto value = number<From, With>(a);
    if constexpr (is_integer<To> && is_integer<From>) {
        if (!With::has(Mod::sat)) return bits(To(value));
        return bits(To(lesser<__int128_t>(greater<__int128_t>(value, lowest<To>), highest<To>)));
    } else if constexpr (is_integer<To>) {
        return bits(to_integer<To, mode>(value));
    } else {
        if constexpr (With::has(Mod::rni, Mod::rzi, Mod::rmi, Mod::rpi) && !is_integer<From>)
            value = to_whole<mode>(value);
        if constexpr (is_narrow<To>) return narrow<typename To::Format, mode>(limited<With>(value));
        else return bits(limited<With>(flushed<With>(to_real<To, mode>(value))));
    }
}
template <class To, class From, class With> inline Register cvt(Register high, Register low) {
    return cvt<To, From, With>(high) << 16 | cvt<To, From, With>(low);
}

#undef PORTER_INSTRUCTION

}  // namespace porter_ptx
