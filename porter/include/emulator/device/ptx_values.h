// The registers, types and modifiers of lowered inline PTX. Every register is 64 raw bits, and an
// instruction's type says how to read them.
#pragma once
#include "float16.h"

namespace porter_ptx {

using namespace porter_device;

using Register = uint64_t;

// The result of an instruction that can also set a predicate, as in `d|p`.
struct Flagged {
    Register value;
    bool flag;
    operator Register() const { return value; }
};

// clang-format off
enum class Mod {
    lo, hi, wide, cc, sat, ftz, relu, NaN, shiftamt, l, r, clamp, wrap,
    rn, rz, rm, rp, rni, rzi, rmi, rpi,
    eq, ne, lt, le, gt, ge, ls, hs, equ, neu, ltu, leu, gtu, geu, num, nan, and_, or_, xor_,
    f4e, b4e, rc8, ecl, ecr, rc16,
    sync, up, down, bfly, idx, all, any, uni, ballot,
    add, inc, dec, cas, exch, min, max, to, shared, volatile_, relaxed, acquire, cg, cv,
};
// clang-format on

template <Mod... present> struct Mods {
    template <class... Wanted> static constexpr bool has(Wanted... wanted) {
        return (contains(wanted) || ...);
    }
    static constexpr bool contains([[maybe_unused]] Mod wanted) { return ((present == wanted) || ...); }
};

template <class With>
constexpr Round rounding = With::has(Mod::rz, Mod::rzi)   ? Round::rz
                           : With::has(Mod::rm, Mod::rmi) ? Round::rd
                           : With::has(Mod::rp, Mod::rpi) ? Round::ru
                                                          : Round::rn;

// One or two 16-bit floats.
template <class Encoding, unsigned parts> struct Narrow {
    using Format = Encoding;
    static constexpr unsigned count = parts;
    uint16_t bits[parts];
};

using pred = bool;
using s8 = int8_t;
using s16 = int16_t;
using s32 = int32_t;
using s64 = int64_t;
using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using f32 = float;
using f64 = double;
using f16 = Narrow<Binary16, 1>;
using f16x2 = Narrow<Binary16, 2>;
using bf16 = Narrow<Brain16, 1>;
using bf16x2 = Narrow<Brain16, 2>;

template <class T> constexpr bool is_integer = std::is_integral<T>::value;
template <class T> constexpr bool is_narrow = std::is_class<T>::value;
template <class T> constexpr unsigned width_of = 8 * sizeof(T);

template <class T> inline T as(Register bits) {
    if constexpr (is_integer<T>) return T(bits);
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof value);
    return value;
}

// Signed values are extended, as they are when an instruction writes a register wider than its type.
template <class T> inline Register bits(T value) {
    if constexpr (is_integer<T>) return Register(value);
    Register result = 0;
    __builtin_memcpy(&result, static_cast<const void*>(&value), sizeof value);
    return result;
}

template <class T> inline void write_back(T& variable, Register value) {
    variable = as<std::remove_cv_t<T>>(value);
}

// Vectors in braces, where `width` is the size of each part.
inline Register packed(Register part, unsigned index, unsigned width) {
    return (part & low_bits(width)) << index * width;
}
inline Register unpacked(Register whole, unsigned index, unsigned width) {
    return whole >> index * width & low_bits(width);
}

template <class With, class Real> inline Real flushed(Real value) {
    bool flush = With::has(Mod::ftz) && __builtin_fabs(value) < (sizeof(Real) == 4 ? 0x1p-126 : 0x1p-1022);
    return flush ? Real(__builtin_copysign(0, value)) : value;
}

template <class With, class Real> inline Real limited(Real value) {
    if (With::has(Mod::sat)) return unit_clamp(value);
    return With::has(Mod::relu) && value < 0 ? 0 : value;
}

// Applies a function to floats of any type, with the modifiers that they share.
template <class T, class With, class Function, class... Operands>
inline Register on_floats(Function function, Operands... operands) {
    if constexpr (is_narrow<T>) {
        T result;
        for (unsigned i = 0; i < T::count; ++i) {
            double exact = function(double(T::Format::widen(as<T>(operands).bits[i]))...);
            result.bits[i] = narrow<typename T::Format>(limited<With>(exact));
        }
        return bits(result);
    } else {
        return bits(limited<With>(flushed<With>(T(function(flushed<With>(as<T>(operands))...)))));
    }
}

}  // namespace porter_ptx
