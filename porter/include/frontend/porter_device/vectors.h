// Vector types, and the variables that tell a thread where it is.
#pragma once

#define PORTER_VECTOR4(name, T, alignment) \
    struct __align__(alignment) name {     \
        T x, y, z, w;                      \
    };                                     \
    PORTER_ANYWHERE inline name make_##name(T x, T y, T z, T w) { return {x, y, z, w}; }

#define PORTER_VECTORS(name, T)                                                        \
    struct name##1 {                                                                   \
        T x;                                                                           \
    };                                                                                 \
    struct __align__(2 * sizeof(T)) name##2 {                                          \
        T x, y;                                                                        \
    };                                                                                 \
    struct name##3 {                                                                   \
        T x, y, z;                                                                     \
    };                                                                                 \
    PORTER_ANYWHERE inline name##1 make_##name##1(T x) { return {x}; }                 \
    PORTER_ANYWHERE inline name##2 make_##name##2(T x, T y) { return {x, y}; }         \
    PORTER_ANYWHERE inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    PORTER_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)

#define PORTER_WIDE_VECTORS(name, T)   \
    PORTER_VECTORS(name, T)            \
    PORTER_VECTOR4(name##4_16a, T, 16) \
    PORTER_VECTOR4(name##4_32a, T, 32)

PORTER_VECTORS(char, signed char)
PORTER_VECTORS(uchar, unsigned char)
PORTER_VECTORS(short, short)
PORTER_VECTORS(ushort, unsigned short)
PORTER_VECTORS(int, int)
PORTER_VECTORS(uint, unsigned)
PORTER_VECTORS(float, float)
PORTER_WIDE_VECTORS(long, long)
PORTER_WIDE_VECTORS(ulong, unsigned long)
PORTER_WIDE_VECTORS(longlong, long long)
PORTER_WIDE_VECTORS(ulonglong, unsigned long long)
PORTER_WIDE_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    PORTER_ANYWHERE constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    PORTER_ANYWHERE constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    PORTER_ANYWHERE constexpr operator uint3() const { return {x, y, z}; }
};

extern const __device__ uint3 threadIdx;
extern const __device__ uint3 blockIdx;
extern const __device__ dim3 blockDim;
extern const __device__ dim3 gridDim;
constexpr int warpSize = 32;
