// The built-in vector types, their make_ functions and dim3.
#pragma once
#include "../engine/device.h"

#ifdef PORTER_DIALECT_HIP
#include "hip_vector.h"

#define PORTER_VECTOR_TYPES(name, T)       \
    using name##1 = HIP_vector_type<T, 1>; \
    using name##2 = HIP_vector_type<T, 2>; \
    using name##3 = HIP_vector_type<T, 3>; \
    using name##4 = HIP_vector_type<T, 4>;
#else
#define PORTER_VECTOR_TYPE(name, T, length, alignment, ...) \
    struct alignas(alignment) name {                        \
        T __VA_ARGS__;                                      \
    };                                                      \
    template <> struct porter_engine::Packed<name> {        \
        using Element = T;                                  \
        static constexpr unsigned count = length;           \
    };
#define PORTER_VECTOR_TYPES(name, T)                       \
    PORTER_VECTOR_TYPE(name##1, T, 1, sizeof(T), x)        \
    PORTER_VECTOR_TYPE(name##2, T, 2, 2 * sizeof(T), x, y) \
    PORTER_VECTOR_TYPE(name##3, T, 3, sizeof(T), x, y, z)  \
    PORTER_VECTOR_TYPE(name##4, T, 4, sizeof(T) < 4 ? 4 * sizeof(T) : 16, x, y, z, w)
#endif

#define PORTER_VECTOR_FAMILY(name, T)                                             \
    PORTER_VECTOR_TYPES(name, T)                                                  \
    constexpr name##1 make_##name##1(T x) { return name##1 {x}; }                 \
    constexpr name##2 make_##name##2(T x, T y) { return name##2 {x, y}; }         \
    constexpr name##3 make_##name##3(T x, T y, T z) { return name##3 {x, y, z}; } \
    constexpr name##4 make_##name##4(T x, T y, T z, T w) { return name##4 {x, y, z, w}; }

#ifdef PORTER_DIALECT_HIP
PORTER_VECTOR_FAMILY(char, char)
#else
PORTER_VECTOR_FAMILY(char, signed char)
#endif
PORTER_VECTOR_FAMILY(uchar, unsigned char)
PORTER_VECTOR_FAMILY(short, short)
PORTER_VECTOR_FAMILY(ushort, unsigned short)
PORTER_VECTOR_FAMILY(int, int)
PORTER_VECTOR_FAMILY(uint, unsigned)
PORTER_VECTOR_FAMILY(long, long)
PORTER_VECTOR_FAMILY(ulong, unsigned long)
PORTER_VECTOR_FAMILY(longlong, long long)
PORTER_VECTOR_FAMILY(ulonglong, unsigned long long)
PORTER_VECTOR_FAMILY(float, float)
PORTER_VECTOR_FAMILY(double, double)
#undef PORTER_VECTOR_FAMILY
#undef PORTER_VECTOR_TYPES

#ifndef PORTER_DIALECT_HIP
// CUDA 13 names the alignment of its 32-byte vectors.
#define PORTER_ALIGNED_VECTOR(name, T, alignment)         \
    PORTER_VECTOR_TYPE(name, T, 4, alignment, x, y, z, w) \
    constexpr name make_##name(T x, T y, T z, T w) { return {x, y, z, w}; }
PORTER_ALIGNED_VECTOR(long4_16a, long, 16)
PORTER_ALIGNED_VECTOR(long4_32a, long, 32)
PORTER_ALIGNED_VECTOR(ulong4_16a, unsigned long, 16)
PORTER_ALIGNED_VECTOR(ulong4_32a, unsigned long, 32)
PORTER_ALIGNED_VECTOR(longlong4_16a, long long, 16)
PORTER_ALIGNED_VECTOR(longlong4_32a, long long, 32)
PORTER_ALIGNED_VECTOR(ulonglong4_16a, unsigned long long, 16)
PORTER_ALIGNED_VECTOR(ulonglong4_32a, unsigned long long, 32)
PORTER_ALIGNED_VECTOR(double4_16a, double, 16)
PORTER_ALIGNED_VECTOR(double4_32a, double, 32)
#undef PORTER_ALIGNED_VECTOR
#undef PORTER_VECTOR_TYPE
#endif

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
        : x(width), y(height), z(depth) {}
    // HIP needs this too, because its threadIdx and blockIdx convert to dim3.
    constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
#ifndef PORTER_DIALECT_HIP
    constexpr operator uint3() const { return {x, y, z}; }
#endif
};

template <> struct porter_engine::Packed<dim3> {
    using Element = unsigned;
    static constexpr unsigned count = 3;
};
