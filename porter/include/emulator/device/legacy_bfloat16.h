// hip_bfloat16, the storage type of <hip/hip_bfloat16.h> that predates __hip_bfloat16.
#pragma once
#include "float16.h"

struct hip_bfloat16 {
    enum truncate_t { truncate };
    uint16_t data;

    hip_bfloat16() = default;
    explicit hip_bfloat16(float value) : data(porter_device::Brain16::nearest(value)) {}
    explicit hip_bfloat16(float value, truncate_t)
        : data(porter_device::narrow<porter_device::Brain16, porter_device::Round::rz>(value)) {}
    hip_bfloat16& operator=(const float& value) { return *this = hip_bfloat16(value); }
    operator float() const { return porter_device::Brain16::widen(data); }

    static hip_bfloat16 round_to_bfloat16(float value) { return hip_bfloat16(value); }
    static hip_bfloat16 round_to_bfloat16(float value, truncate_t) { return hip_bfloat16(value, truncate); }
};

template <> struct porter_engine::Packed<hip_bfloat16> {
    using Element = Bfloat16Bits;
    static constexpr unsigned count = 1;
};

// Comparisons need no operators: they go through float.
#define PORTER_OPERATOR(op)                                           \
    inline hip_bfloat16 operator op(hip_bfloat16 a, hip_bfloat16 b) { \
        return hip_bfloat16(float(a) op float(b));                    \
    }                                                                 \
    inline hip_bfloat16& operator op## = (hip_bfloat16 & a, hip_bfloat16 b) { return a = a op b; }
PORTER_OPERATOR(+)
PORTER_OPERATOR(-)
PORTER_OPERATOR(*)
PORTER_OPERATOR(/)
#undef PORTER_OPERATOR

inline hip_bfloat16 operator+(hip_bfloat16 a) { return a; }
inline hip_bfloat16 operator-(hip_bfloat16 a) { return a.data ^= 0x8000, a; }
inline hip_bfloat16& operator++(hip_bfloat16& a) { return a += hip_bfloat16(1); }
inline hip_bfloat16& operator--(hip_bfloat16& a) { return a -= hip_bfloat16(1); }
inline hip_bfloat16 operator++(hip_bfloat16& a, int) {
    hip_bfloat16 before = a;
    return ++a, before;
}
inline hip_bfloat16 operator--(hip_bfloat16& a, int) {
    hip_bfloat16 before = a;
    return --a, before;
}
