// What this program needs beyond HIP to keep the meaning it had in CUDA. Written by porter.
#pragma once
#include <hip/hip_runtime.h>
#include <stdint.h>
#include <type_traits>

namespace porter {

template <bool Condition, class T> using only_if = typename std::enable_if<Condition, T>::type;

// The type in which CUDA's overloads of min and max compare two numbers.
template <class Left, class Right>
using compared_as =
    only_if<std::is_arithmetic<Left>::value && std::is_arithmetic<Right>::value,
            decltype(Left() + Right())>;

}  // namespace porter

// Lets a function or operator win over an equally good one of HIP's.
#ifdef __clang__
#define PORTER_PREFERRED __attribute__((enable_if(true, "")))
#else
#define PORTER_PREFERRED
#endif

// Without this overload, older HIP works in int on the host, and on the device mixes types in double.
#ifdef __HIPCC__
template <class Left, class Right>
PORTER_PREFERRED __host__ __device__ inline porter::compared_as<Left, Right> (max)(Left a, Right b) {
    const porter::compared_as<Left, Right> x = a, y = b;
    return x < y || x != x ? y : x;
}
#endif
