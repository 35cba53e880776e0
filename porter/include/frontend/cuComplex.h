// Complex numbers, which are pairs of floats or of doubles.
#pragma once
#include "porter_cuda.h"

typedef float2 cuFloatComplex;
typedef float2 cuComplex;
typedef double2 cuDoubleComplex;

// Division and magnitude scale their operands, so that squares neither overflow nor vanish.
#define PORTER_COMPLEX(Complex, T, f)                                                                 \
    PORTER_ANYWHERE inline Complex make_##Complex(T real, T imaginary) { return {real, imaginary}; }  \
    PORTER_ANYWHERE inline T cuCreal##f(Complex z) { return z.x; }                                    \
    PORTER_ANYWHERE inline T cuCimag##f(Complex z) { return z.y; }                                    \
    PORTER_ANYWHERE inline Complex cuConj##f(Complex z) { return {z.x, -z.y}; }                       \
    PORTER_ANYWHERE inline Complex cuCadd##f(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; } \
    PORTER_ANYWHERE inline Complex cuCsub##f(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; } \
    PORTER_ANYWHERE inline Complex cuCmul##f(Complex a, Complex b) {                                  \
        return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                                        \
    }                                                                                                 \
    PORTER_ANYWHERE inline Complex cuCfma##f(Complex a, Complex b, Complex c) {                       \
        return {a.x * b.x + c.x - a.y * b.y, a.y * b.x + (a.x * b.y + c.y)};                          \
    }                                                                                                 \
    PORTER_ANYWHERE inline Complex cuCdiv##f(Complex a, Complex b) {                                  \
        T scale = 1 / (fabs(b.x) + fabs(b.y));                                                        \
        Complex top = {a.x * scale, a.y * scale};                                                     \
        Complex bottom = {b.x * scale, b.y * scale};                                                  \
        T factor = 1 / (bottom.x * bottom.x + bottom.y * bottom.y);                                   \
        return {(top.x * bottom.x + top.y * bottom.y) * factor,                                       \
                (top.y * bottom.x - top.x * bottom.y) * factor};                                      \
    }                                                                                                 \
    PORTER_ANYWHERE inline T cuCabs##f(Complex z) { return hypot(z.x, z.y); }

PORTER_COMPLEX(cuFloatComplex, float, f)
PORTER_COMPLEX(cuDoubleComplex, double, )

PORTER_ANYWHERE inline cuComplex make_cuComplex(float real, float imaginary) { return {real, imaginary}; }
PORTER_ANYWHERE inline cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return {z.x, z.y}; }
PORTER_ANYWHERE inline cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
    return {(float)z.x, (float)z.y};
}
