// Clocks, sleeping, traps and compiler hints.
#pragma once
#include "../engine/host.h"
#include "support.h"

namespace porter_device {

// Advances on each reading, by a step that differs in a probing run so that nothing is seen to rely on it.
inline long long cycles() {
    static long long now;
    poll();
    return now += porter_engine::settings().probing ? 1777 : 1000;
}

}  // namespace porter_device

inline long long clock64() { return porter_device::cycles(); }

#ifdef PORTER_DIALECT_HIP
inline long long __clock64() { return clock64(); }
inline long long __clock() { return clock64(); }
inline long long wall_clock64() { return clock64(); }
#else
inline void __nanosleep(unsigned) { porter_engine::pause(); }
[[noreturn]] inline void __trap() { porter_engine::fault("the kernel executed a trap"); }
inline void __brkpt() { porter_engine::fault("the kernel reached a breakpoint"); }
inline void __prof_trigger(int) {}
#endif

#if !__has_builtin(__builtin_assume)
#define __builtin_assume(condition) void(0)
#endif
