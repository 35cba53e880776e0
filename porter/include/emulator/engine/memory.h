// The table of live allocations, as launches see it.
#pragma once
#include <stdint.h>

#include <vector>

#include "host.h"

namespace porter_engine {

struct Allocation {
    uint64_t id;
    char* base;
    size_t bytes;
    Memory kind;
    bool in_arena;
    bool given_to_kernel;
    uint64_t launches_before;  // its making
};

extern uint64_t launch_count;

// The allocation that an address or a texture handle leads to. The address may be just past the end.
Allocation* allocation_behind(uint64_t word);

// In the order of their making.
std::vector<Allocation*> all_allocations();

// `when` is "launch", "release" or "exit".
void record_contents(Allocation& allocation, const char* when, uint64_t hash);

}  // namespace porter_engine
