// The table of live allocations, as launches see it.
#pragma once
#include <stdint.h>

#include <string>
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
    size_t guard_bytes = 0;    // on each side, for PORTER_POISON_GUARDS
    const char* layout = nullptr;
    const char* variable = nullptr;  // its name, if it is a device variable
    uint64_t initial_hash = 0;       // of a device variable, while launches are captured
};

extern uint64_t launch_count;

// The allocation that an address or a texture handle leads to. The address may be just past the end.
Allocation* allocation_behind(uint64_t word);

// In the order of their making.
std::vector<Allocation*> all_allocations();

// Adds the allocations that pointers in these ones lead to, however indirectly.
void add_reachable(std::vector<Allocation*>& found);

// Reports a write to the guards, and repairs them. `where` names the buffer, and the kernel if it is known.
void check_guards(const Allocation& allocation, const std::string& where);

// For a replay. False if the place can't be had.
bool allocate_at(char* base, size_t bytes, Memory kind, const char* layout);

// Tells the checker when a second host thread uses the device, since the order of events then varies.
void note_host_thread();

const char* name_of(Memory kind);

// Records what all memory holds, closes the trace, and exits without running the rest of the program.
[[noreturn]] void end_run();

// `when` is "launch", "release" or "exit".
void record_contents(Allocation& allocation, const char* when, uint64_t hash);

}  // namespace porter_engine
