// Finds accesses by different threads that nothing orders, which fibers alone can't show: a lost update never
// happens when threads switch only where they wait.
#pragma once
#include <stddef.h>

namespace porter_races {

// True only during a launch that is being watched.
extern bool is_watching;

void examine(const void* address, size_t bytes, bool writes);

inline void note_access(const void* address, size_t bytes, bool writes) {
    if (is_watching) examine(address, bytes, writes);
}

}  // namespace porter_races
