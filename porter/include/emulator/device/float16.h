// The two 16-bit floating-point formats, as bits.
#pragma once
#include "rounding.h"

#if defined(__aarch64__)
#define PORTER_NATIVE_HALF __fp16
#elif defined(__F16C__) && defined(__FLT16_MAX__)
#define PORTER_NATIVE_HALF _Float16
#endif

namespace porter_device {

constexpr uint16_t canonical_nan = 0x7fff;

struct Binary16 {
    static float widen(uint16_t bits) {
#ifdef PORTER_NATIVE_HALF
        return bits_as<PORTER_NATIVE_HALF>(bits);
#else
        uint32_t magnitude = bits & 0x7fff, wide = (magnitude << 13) + (112 << 23);
        if (magnitude >= 0x7c00) wide += 112 << 23;
        if (magnitude < 0x400) wide = bits_as<uint32_t>(float(magnitude) * 0x1p-24f);
        return bits_as<float>(wide | uint32_t(bits & 0x8000) << 16);
#endif
    }

    static uint16_t nearest(float value) {
        if (value != value) return canonical_nan;
#ifdef PORTER_NATIVE_HALF
        return bits_as<uint16_t>(static_cast<PORTER_NATIVE_HALF>(value));
#else
        uint32_t wide = bits_as<uint32_t>(value), sign = wide >> 16 & 0x8000, magnitude = wide & 0x7fffffff;
        if (magnitude >= 0x47800000) return uint16_t(sign | 0x7c00);
        // Adding one half leaves a subnormal's bits, rounded, at the bottom of the float.
        if (magnitude < 0x38800000) return uint16_t(sign | bits_as<uint32_t>(__builtin_fabsf(value) + 0.5f));
        return uint16_t(sign | (magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13);
#endif
    }
};

struct Brain16 {
    static float widen(uint16_t bits) { return bits_as<float>(uint32_t(bits) << 16); }

    static uint16_t nearest(float value) {
        uint32_t wide = bits_as<uint32_t>(value);
        return value != value ? canonical_nan : uint16_t((wide + 0x7fff + (wide >> 16 & 1)) >> 16);
    }
};

template <class Format, Round mode = Round::rn, class From> inline uint16_t narrow(From exact) {
    float value = to_odd_float(exact);
    uint16_t bits = Format::nearest(value);
    if constexpr (mode == Round::rn) return bits;
    return uint16_t(bits + correction<mode>(bits >> 15, order(Format::widen(bits), value)));
}

// a * b + c for 16-bit operands, in a form that rounds to 16 bits as the exact result does.
inline double fused_for_narrowing(float a, float b, float c) {
    double product = double(a) * b, sum = product + c;
    double from_c = sum - product, lost = (product - (sum - from_c)) + (c - from_c);
    return lost == 0 ? sum : made_odd(sum, order(0.0, lost));
}

template <class Other, class Element, class Own>
constexpr bool is_other_format =
    sizeof(Other) == 2 && !std::is_arithmetic<Element>::value && !std::is_same<Element, Own>::value;

}  // namespace porter_device
