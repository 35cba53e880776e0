// Double-precision algorithms for the functions that GPUs have and C libraries lack.
#pragma once
#include <math.h>

namespace porter_device::special {

constexpr double pi = 3.14159265358979323846;
constexpr double half_root_pi = 0.88622692545275801365;
constexpr double root_two = 1.41421356237309504880;

// Reducing before the product with pi keeps whole and half turns exact.
inline double sine_pi(double x) {
    double turn = remainder(x, 2);
    if (fabs(turn) > 0.5) turn = copysign(1.0, turn) - turn;
    if (turn == 0) return copysign(0.0, x);
    return fabs(turn) > 0.25 ? copysign(cos(pi * (0.5 - fabs(turn))), turn) : sin(pi * turn);
}

inline double cosine_pi(double x) {
    double turn = fabs(remainder(x, 2));
    if (turn <= 0.25) return cos(pi * turn);
    return turn < 0.75 ? sin(pi * (0.5 - turn)) : -cos(pi * (1 - turn));
}

inline double scaled_erfc(double x) {
    if (x < -27) return HUGE_VAL;
    if (x < 25) {
        double square = x * x;
        return exp(square) * erfc(x) * (1 + fma(x, x, -square));
    }
    double term = 1, sum = 1;
    for (int k = 1; k < 10; ++k) sum += term *= (0.5 - k) / (x * x);
    return sum / (2 * half_root_pi) / x;
}

// Both inverses refine a three-digit guess with two of Halley's steps.
inline double inverse_erf_near_zero(double p) {
    double x = half_root_pi * p;
    x *= 1 + x * x * (1. / 3 + x * x * (7. / 30 + x * x * (127. / 630)));
    for (int step = 0; step < 2 && x != 0; ++step) {
        double newton = (erf(x) - p) * half_root_pi * exp(x * x);
        x -= newton / (1 + x * newton);
    }
    return x;
}

inline double inverse_erfc_in_tail(double q) {
    if (q == 0) return HUGE_VAL;
    double t = sqrt(2 * (log(2.0) - log(q)));  // Abramowitz and Stegun, 26.2.23
    double x =
        t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
    x /= root_two;
    for (int step = 0; step < 2; ++step) {
        double growth = exp(x * x / 2);  // applied twice, since its square can overflow
        double newton = (q * growth * growth - scaled_erfc(x)) * half_root_pi;
        x -= newton / (1 + x * newton);
    }
    return x;
}

inline double inverse_erf(double p) {
    return fabs(p) <= 0.5 ? inverse_erf_near_zero(p) : copysign(inverse_erfc_in_tail(1 - fabs(p)), p);
}

inline double inverse_erfc(double q) { return q < 0.5 ? inverse_erfc_in_tail(q) : inverse_erf(1 - q); }

inline double normal_cdf(double x) {
    if (!(x < -1 && x > -40)) return erfc(-x / root_two) / 2;
    // In the tail, erfc would magnify the rounding of its argument.
    double square = x * x;
    return scaled_erfc(-x / root_two) / 2 * (1 - fma(x, x, -square) / 2) * exp(-square / 2);
}

// The modified Bessel function of the first kind, of order 0 or 1.
inline double bessel_i(int order, double x) {
    double size = fabs(x), term = 1, sum = 1;
    if (size < 25) {
        for (int k = 1; term > 1e-18 * sum; ++k) sum += term *= x * x / (4 * k * (k + order));
        return order ? sum * x / 2 : sum;
    }
    for (int k = 1; k < 25; ++k) sum += term *= ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * size);
    double value = size > 720 ? HUGE_VAL : exp(size / 2) * sum / sqrt(2 * pi * size) * exp(size / 2);
    return order ? copysign(value, x) : value;
}

template <class Real> inline double length(int count, const Real* coordinates) {
    double result = 0;
    for (int i = 0; i < count; ++i) result = hypot(result, double(coordinates[i]));
    return result;
}

}  // namespace porter_device::special
