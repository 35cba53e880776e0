// CUDA's intrinsics on bytes and halfwords packed in one word. HIP has none of them.
#pragma once
#include "support.h"
#include "vector_types.h"

namespace porter_device {

template <class Part> constexpr long long part_of(unsigned word, unsigned index) {
    return Part(word >> 8 * sizeof(Part) * index);
}

template <class Part, class Function>
inline unsigned each_part(unsigned x, unsigned y, unsigned z, Function function) {
    unsigned result = 0;
    for (unsigned i = 0; i < 4 / sizeof(Part); ++i) {
        auto value = function(part_of<Part>(x, i), part_of<Part>(y, i), part_of<Part>(z, i));
        result |= unsigned(std::make_unsigned_t<Part>(value)) << 8 * sizeof(Part) * i;
    }
    return result;
}

template <class Part> inline unsigned sum_of_distances(unsigned x, unsigned y) {
    long long sum = 0;
    for (unsigned i = 0; i < 4 / sizeof(Part); ++i)
        sum += __builtin_llabs(part_of<Part>(x, i) - part_of<Part>(y, i));
    return unsigned(sum);
}

// Multiplies the parts of x by as many parts of y, from part `first` on.
template <class Left, class Right> inline unsigned dot_parts(unsigned x, unsigned y, unsigned sum,
                                                             unsigned first) {
    for (unsigned i = 0; i < 4 / sizeof(Left); ++i) sum += part_of<Left>(x, i) * part_of<Right>(y, first + i);
    return sum;
}

}  // namespace porter_device

#ifndef PORTER_DIALECT_HIP

// `value` computes one part from a, b and c, the matching parts of the arguments.
#define PORTER_PARTS(Word, name, Type, parameters, y, z, value)                                       \
    template <class Part = Type> inline Word name parameters {                                        \
        using namespace porter_device;                                                                \
        return each_part<Part>(                                                                       \
            x, y, z, [](auto a, [[maybe_unused]] auto b, [[maybe_unused]] auto c) { return value; }); \
    }
#define PORTER_UNARY(name, sign, value)                                    \
    PORTER_PARTS(unsigned, name##2, sign short, (unsigned x), 0, 0, value) \
    PORTER_PARTS(unsigned, name##4, sign char, (unsigned x), 0, 0, value)
#define PORTER_BINARY(name, sign, value)                                               \
    PORTER_PARTS(unsigned, name##2, sign short, (unsigned x, unsigned y), y, 0, value) \
    PORTER_PARTS(unsigned, name##4, sign char, (unsigned x, unsigned y), y, 0, value)
#define PORTER_EITHER_SIGN(name, value) \
    PORTER_BINARY(name##s, signed, value) PORTER_BINARY(name##u, unsigned, value)

PORTER_UNARY(__vabs, signed, a < 0 ? -a : a)
PORTER_UNARY(__vabsss, signed, saturate<Part>(a < 0 ? -a : a))
PORTER_UNARY(__vneg, signed, -a)
PORTER_UNARY(__vnegss, signed, saturate<Part>(-a))
PORTER_BINARY(__vadd, unsigned, a + b)
PORTER_BINARY(__vaddss, signed, saturate<Part>(a + b))
PORTER_BINARY(__vaddus, unsigned, saturate<Part>(a + b))
PORTER_BINARY(__vsub, unsigned, a - b)
PORTER_BINARY(__vsubss, signed, saturate<Part>(a - b))
PORTER_BINARY(__vsubus, unsigned, saturate<Part>(a - b))
PORTER_BINARY(__vhaddu, unsigned, (a + b) >> 1)
PORTER_BINARY(__vcmpeq, unsigned, -(a == b))
PORTER_BINARY(__vcmpne, unsigned, -(a != b))
PORTER_BINARY(__vseteq, unsigned, a == b)
PORTER_BINARY(__vsetne, unsigned, a != b)
PORTER_EITHER_SIGN(__vabsdiff, a > b ? a - b : b - a)
PORTER_EITHER_SIGN(__vavg, (a + b + (a + b >= 0)) >> 1)
PORTER_EITHER_SIGN(__vmax, greater(a, b))
PORTER_EITHER_SIGN(__vmin, lesser(a, b))
PORTER_EITHER_SIGN(__vcmpge, -(a >= b))
PORTER_EITHER_SIGN(__vcmpgt, -(a > b))
PORTER_EITHER_SIGN(__vcmple, -(a <= b))
PORTER_EITHER_SIGN(__vcmplt, -(a < b))
PORTER_EITHER_SIGN(__vsetge, a >= b)
PORTER_EITHER_SIGN(__vsetgt, a > b)
PORTER_EITHER_SIGN(__vsetle, a <= b)
PORTER_EITHER_SIGN(__vsetlt, a < b)

inline unsigned __vsads2(unsigned x, unsigned y) { return porter_device::sum_of_distances<int16_t>(x, y); }
inline unsigned __vsadu2(unsigned x, unsigned y) { return porter_device::sum_of_distances<uint16_t>(x, y); }
inline unsigned __vsads4(unsigned x, unsigned y) { return porter_device::sum_of_distances<int8_t>(x, y); }
inline unsigned __vsadu4(unsigned x, unsigned y) { return porter_device::sum_of_distances<uint8_t>(x, y); }

// The dynamic-programming (DPX) functions.
#define PORTER_TERNARY(Word, name, Type, value) \
    PORTER_PARTS(Word, name, Type, (Word x, Word y, Word z), y, z, value)
#define PORTER_DPX(extreme, pick, suffix, Word, Type)                          \
    PORTER_TERNARY(Word, __vi##extreme##3_##suffix, Type, pick(pick(a, b), c)) \
    PORTER_TERNARY(Word, __viadd##extreme##_##suffix, Type, pick<long long>(Part(a + b), c))
#define PORTER_DPX_RELU(extreme, pick, suffix, Word, Type)                                          \
    PORTER_PARTS(Word, __vi##extreme##_##suffix##_relu, Type, (Word x, Word y), y, 0,               \
                 greater(pick(a, b), 0ll))                                                          \
    PORTER_TERNARY(Word, __vi##extreme##3_##suffix##_relu, Type, greater(pick(pick(a, b), c), 0ll)) \
    PORTER_TERNARY(Word, __viadd##extreme##_##suffix##_relu, Type,                                  \
                   greater(pick<long long>(Part(a + b), c), 0ll))
#define PORTER_DPX_CHOICE(extreme, pick, sign, Word, Half)                                         \
    inline Word __vib##extreme##_##sign##32(Word x, Word y, bool* chose_x) {                       \
        *chose_x = porter_device::pick(x, y) == x;                                                 \
        return porter_device::pick(x, y);                                                          \
    }                                                                                              \
    inline unsigned __vib##extreme##_##sign##16x2(unsigned x, unsigned y, bool* high, bool* low) { \
        return unsigned(__vib##extreme##_##sign##32(Half(x >> 16), Half(y >> 16), high)) << 16 |   \
               uint16_t(__vib##extreme##_##sign##32(Half(x), Half(y), low));                       \
    }
#define PORTER_DPX_FAMILY(extreme, pick)                     \
    PORTER_DPX(extreme, pick, s32, int, int32_t)             \
    PORTER_DPX(extreme, pick, u32, unsigned, uint32_t)       \
    PORTER_DPX(extreme, pick, s16x2, unsigned, int16_t)      \
    PORTER_DPX(extreme, pick, u16x2, unsigned, uint16_t)     \
    PORTER_DPX_RELU(extreme, pick, s32, int, int32_t)        \
    PORTER_DPX_RELU(extreme, pick, s16x2, unsigned, int16_t) \
    PORTER_DPX_CHOICE(extreme, pick, s, int, int16_t)        \
    PORTER_DPX_CHOICE(extreme, pick, u, unsigned, uint16_t)
PORTER_DPX_FAMILY(max, greater)
PORTER_DPX_FAMILY(min, lesser)

#define PORTER_DOT(name, Word, Left, Right, LeftVector, RightVector, first)                 \
    PORTER_FALLBACK Word name(Word x, Word y, Word sum) {                                   \
        return porter_device::dot_parts<Left, Right>(x, y, sum, first);                     \
    }                                                                                       \
    PORTER_FALLBACK Word name(LeftVector x, RightVector y, Word sum) {                      \
        return name(porter_device::bits_as<Word>(x), porter_device::bits_as<Word>(y), sum); \
    }
PORTER_DOT(__dp4a, int, int8_t, int8_t, char4, char4, 0)
PORTER_DOT(__dp4a, unsigned, uint8_t, uint8_t, uchar4, uchar4, 0)
PORTER_DOT(__dp2a_lo, int, int16_t, int8_t, short2, char4, 0)
PORTER_DOT(__dp2a_lo, unsigned, uint16_t, uint8_t, ushort2, uchar4, 0)
PORTER_DOT(__dp2a_hi, int, int16_t, int8_t, short2, char4, 2)
PORTER_DOT(__dp2a_hi, unsigned, uint16_t, uint8_t, ushort2, uchar4, 2)

#undef PORTER_DOT
#undef PORTER_DPX_FAMILY
#undef PORTER_DPX_CHOICE
#undef PORTER_DPX_RELU
#undef PORTER_DPX
#undef PORTER_TERNARY
#undef PORTER_EITHER_SIGN
#undef PORTER_BINARY
#undef PORTER_UNARY
#undef PORTER_PARTS
#endif
