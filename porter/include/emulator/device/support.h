// Small tools that the rest of the device library shares.
#pragma once
#include <stdint.h>

#include <type_traits>

#include "../engine/device.h"

// A template loses a tie to a plain function. A function declared this way therefore yields to one that the
// C library has, or that the program defines for the host or for older GPUs.
#define PORTER_FALLBACK template <int = 0> inline

namespace porter_device {

#ifdef PORTER_DIALECT_HIP
constexpr bool is_hip = true;
#else
constexpr bool is_hip = false;
#endif

template <bool condition> using When = std::enable_if_t<condition, int>;

// Keeps a parameter out of template deduction.
template <class T> using Exactly = std::enable_if_t<true, T>;

template <class To, class From> inline To bits_as(const From& from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
    return to;
}

constexpr uint64_t low_bits(unsigned count) { return count >= 64 ? ~0ull : (1ull << count) - 1; }

template <class T> constexpr T highest = T(low_bits(8 * sizeof(T) - std::is_signed<T>::value));
template <class T> constexpr T lowest = T(~highest<T>);

template <class T> constexpr T saturate(long long value) {
    static_assert(sizeof(T) < sizeof value);
    return value < lowest<T> ? lowest<T> : value > highest<T> ? highest<T> : T(value);
}

// Between numbers these agree with IEEE minNum and maxNum, with -0 below +0. They skip a NaN.
template <class T> constexpr T lesser(T a, T b) {
    if constexpr (std::is_floating_point<T>::value) {
        if (a == b) return __builtin_signbit(a) ? a : b;
        if (a != a) return b;
    }
    return b < a ? b : a;
}
template <class T> constexpr T greater(T a, T b) {
    if constexpr (std::is_floating_point<T>::value) {
        if (a == b) return __builtin_signbit(a) ? b : a;
        if (a != a) return b;
    }
    return a < b ? b : a;
}

// Marks an operation that a spinning thread might repeat. Only a thread that keeps at it gives way, so code
// that doesn't spin pays for no switch.
inline void poll() {
    static unsigned poller, repeats;
    if (poller != porter_engine::thread_rank()) {
        poller = porter_engine::thread_rank();
        repeats = 0;
    }
    if (++repeats % 64 == 0) porter_engine::pause();
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

}  // namespace porter_device
