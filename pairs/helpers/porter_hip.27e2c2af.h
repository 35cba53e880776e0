// What this program needs beyond HIP to keep the meaning it had in CUDA. Written by porter.
#pragma once
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <math.h>
#include <stdint.h>
#include <type_traits>

namespace porter {

template <bool Condition, class T> using only_if = typename std::enable_if<Condition, T>::type;

template <class Half, class Result>
using if_half = only_if<std::is_same<Half, __half>::value, Result>;

}  // namespace porter

// Older HIP has the operators of __half on the device only. Where it has its own, they win over these.
#ifdef __HIP__
template <class H> porter::if_half<H, H> operator+(H a, H b) { return float(a) + float(b); }
template <class H> porter::if_half<H, H> operator-(H a, H b) { return float(a) - float(b); }
template <class H> porter::if_half<H, H> operator*(H a, H b) { return float(a) * float(b); }
template <class H> porter::if_half<H, H> operator/(H a, H b) { return float(a) / float(b); }
template <class H, class B> porter::if_half<H, H&> operator+=(H& a, B b) { return a = a + H(b); }
template <class H, class B> porter::if_half<H, H&> operator-=(H& a, B b) { return a = a - H(b); }
template <class H, class B> porter::if_half<H, H&> operator*=(H& a, B b) { return a = a * H(b); }
template <class H, class B> porter::if_half<H, H&> operator/=(H& a, B b) { return a = a / H(b); }
template <class H> porter::if_half<H, bool> operator==(H a, H b) { return float(a) == float(b); }
template <class H> porter::if_half<H, bool> operator!=(H a, H b) { return float(a) != float(b); }
template <class H> porter::if_half<H, bool> operator<(H a, H b) { return float(a) < float(b); }
template <class H> porter::if_half<H, bool> operator<=(H a, H b) { return float(a) <= float(b); }
template <class H> porter::if_half<H, bool> operator>(H a, H b) { return float(a) > float(b); }
template <class H> porter::if_half<H, bool> operator>=(H a, H b) { return float(a) >= float(b); }
template <class H> porter::if_half<H, H> operator-(H a) { return -float(a); }
#endif
