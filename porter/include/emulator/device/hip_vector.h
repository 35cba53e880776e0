// HIP's vector template. Its operators take the same arguments as ROCm's, so they out-rank a program's own
// wherever ROCm's do. A tie goes to the program's, as ports arrange with an attribute that only clang has.
#pragma once
#include "support.h"

namespace porter_device {
template <class From, class To> using WhenConverts = When<std::is_convertible<From, To>::value>;
template <class T> using WhenIntegral = When<std::is_integral<T>::value>;
}  // namespace porter_device

template <class T, unsigned rank> struct HIP_vector_base;

template <class T> struct HIP_vector_base<T, 1> {
    T x;
    HIP_vector_base() = default;
    constexpr explicit HIP_vector_base(T all) : x(all) {}
};

template <class T> struct alignas(2 * sizeof(T)) HIP_vector_base<T, 2> {
    T x, y;
    HIP_vector_base() = default;
    constexpr explicit HIP_vector_base(T all) : x(all), y(all) {}
    constexpr HIP_vector_base(T a, T b) : x(a), y(b) {}
};

template <class T> struct HIP_vector_base<T, 3> {
    T x, y, z;
    HIP_vector_base() = default;
    constexpr explicit HIP_vector_base(T all) : x(all), y(all), z(all) {}
    constexpr HIP_vector_base(T a, T b, T c) : x(a), y(b), z(c) {}
};

template <class T> struct alignas(4 * sizeof(T)) HIP_vector_base<T, 4> {
    T x, y, z, w;
    HIP_vector_base() = default;
    constexpr explicit HIP_vector_base(T all) : x(all), y(all), z(all), w(all) {}
    constexpr HIP_vector_base(T a, T b, T c, T d) : x(a), y(b), z(c), w(d) {}
};

#define PORTER_EACH_COMPONENT(op)               \
    this->x op other.x;                         \
    if constexpr (rank > 1) this->y op other.y; \
    if constexpr (rank > 2) this->z op other.z; \
    if constexpr (rank > 3) this->w op other.w; \
    return *this;
#define PORTER_ARITHMETIC_ASSIGNMENT(op)                                                   \
    PORTER_FALLBACK constexpr HIP_vector_type& operator op(const HIP_vector_type& other) { \
        PORTER_EACH_COMPONENT(op)                                                          \
    }                                                                                      \
    template <class U, porter_device::WhenConverts<U, T> = 0>                              \
    constexpr HIP_vector_type& operator op(U scalar) {                                     \
        return operator op(HIP_vector_type(scalar));                                       \
    }
#define PORTER_INTEGER_ASSIGNMENT(op)                                      \
    template <class U = T, porter_device::WhenIntegral<U> = 0>             \
    constexpr HIP_vector_type& operator op(const HIP_vector_type& other) { \
        PORTER_EACH_COMPONENT(op)                                          \
    }

template <class T, unsigned rank> struct HIP_vector_type : HIP_vector_base<T, rank> {
    HIP_vector_type() = default;

    // One value fills every component, where CUDA's float4{1} fills the first.
    template <class U, porter_device::WhenConverts<U, T> = 0>
    constexpr explicit HIP_vector_type(U all) : HIP_vector_base<T, rank>(static_cast<T>(all)) {}

    template <class... Us, porter_device::When<(rank > 1 && sizeof...(Us) == rank)> = 0>
    constexpr HIP_vector_type(Us... values) : HIP_vector_base<T, rank>(static_cast<T>(values)...) {}

    PORTER_ARITHMETIC_ASSIGNMENT(+=)
    PORTER_ARITHMETIC_ASSIGNMENT(-=)
    PORTER_ARITHMETIC_ASSIGNMENT(*=)
    PORTER_ARITHMETIC_ASSIGNMENT(/=)
    PORTER_INTEGER_ASSIGNMENT(%=)
    PORTER_INTEGER_ASSIGNMENT(^=)
    PORTER_INTEGER_ASSIGNMENT(|=)
    PORTER_INTEGER_ASSIGNMENT(&=)
    PORTER_INTEGER_ASSIGNMENT(<<=)
    PORTER_INTEGER_ASSIGNMENT(>>=)

    PORTER_FALLBACK HIP_vector_type& operator++() { return operator+=(1); }
    PORTER_FALLBACK HIP_vector_type& operator--() { return operator-=(1); }
    PORTER_FALLBACK HIP_vector_type operator++(int) {
        HIP_vector_type before = *this;
        operator++();
        return before;
    }
    PORTER_FALLBACK HIP_vector_type operator--(int) {
        HIP_vector_type before = *this;
        operator--();
        return before;
    }

    template <class U = T, porter_device::When<std::is_signed<U>::value> = 0>
    HIP_vector_type operator-() const {
        return HIP_vector_type(-1).operator*=(*this);
    }
    template <class U = T, porter_device::WhenIntegral<U> = 0> HIP_vector_type operator~() const {
        return HIP_vector_type(-1).operator^=(*this);
    }
};
#undef PORTER_EACH_COMPONENT
#undef PORTER_ARITHMETIC_ASSIGNMENT
#undef PORTER_INTEGER_ASSIGNMENT

#define PORTER_WITH_SCALAR(op)                                                              \
    template <class T, unsigned n, class U>                                                 \
    constexpr HIP_vector_type<T, n> operator op(const HIP_vector_type<T, n>& a, U scalar) { \
        return HIP_vector_type<T, n>(a) op## = HIP_vector_type<T, n>{scalar};               \
    }                                                                                       \
    template <class T, unsigned n, class U>                                                 \
    constexpr HIP_vector_type<T, n> operator op(U scalar, const HIP_vector_type<T, n>& b) { \
        return HIP_vector_type<T, n>{scalar} op## = b;                                      \
    }
#define PORTER_WITH_VECTOR(op)                                                    \
    template <class T, unsigned n>                                                \
    constexpr HIP_vector_type<T, n> operator op(const HIP_vector_type<T, n>& a,   \
                                                const HIP_vector_type<T, n>& b) { \
        return HIP_vector_type<T, n>(a) op## = b;                                 \
    }
#define PORTER_WITH_EITHER(op) PORTER_WITH_SCALAR(op) PORTER_WITH_VECTOR(op)
PORTER_WITH_EITHER(+)
PORTER_WITH_EITHER(-)
PORTER_WITH_EITHER(*)
PORTER_WITH_EITHER(/)
PORTER_WITH_EITHER(%)
PORTER_WITH_EITHER(^)
PORTER_WITH_EITHER(|)
PORTER_WITH_EITHER(&)
PORTER_WITH_EITHER(>>)
PORTER_WITH_VECTOR(<<)
#undef PORTER_WITH_EITHER
#undef PORTER_WITH_VECTOR
#undef PORTER_WITH_SCALAR

// There is no form with the scalar first, which would capture `stream << vector`.
template <class T, unsigned n, class U>
constexpr HIP_vector_type<T, n> operator<<(const HIP_vector_type<T, n>& a, U scalar) {
    return HIP_vector_type<T, n>(a) <<= HIP_vector_type<T, n>{scalar};
}

template <class T, unsigned n>
constexpr bool operator==(const HIP_vector_type<T, n>& a, const HIP_vector_type<T, n>& b) {
    bool equal = a.x == b.x;
    if constexpr (n > 1) equal = equal && a.y == b.y;
    if constexpr (n > 2) equal = equal && a.z == b.z;
    if constexpr (n > 3) equal = equal && a.w == b.w;
    return equal;
}
template <class T, unsigned n, class U> constexpr bool operator==(const HIP_vector_type<T, n>& a, U scalar) {
    return a == HIP_vector_type<T, n>{scalar};
}
template <class T, unsigned n, class U> constexpr bool operator==(U scalar, const HIP_vector_type<T, n>& b) {
    return HIP_vector_type<T, n>{scalar} == b;
}
template <class T, unsigned n>
constexpr bool operator!=(const HIP_vector_type<T, n>& a, const HIP_vector_type<T, n>& b) {
    return !(a == b);
}
template <class T, unsigned n, class U> constexpr bool operator!=(const HIP_vector_type<T, n>& a, U scalar) {
    return !(a == scalar);
}
template <class T, unsigned n, class U> constexpr bool operator!=(U scalar, const HIP_vector_type<T, n>& b) {
    return !(scalar == b);
}

template <class T, unsigned rank> struct porter_engine::Packed<HIP_vector_type<T, rank>> {
    using Element = T;
    static constexpr unsigned count = rank;
};
