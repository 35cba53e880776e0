// The address range that device memory comes from. Equal sequences of calls get equal addresses, so
// pointers that a program stores or prints are the same on both sides of a check.
#pragma once
#include <stddef.h>
#include <stdint.h>

namespace porter_engine {

// At least this many unused bytes follow each block. They hold zeros unless something overruns it.
constexpr size_t slack_bytes = 1024;

// Zeroed memory, or null.
char* take_from_arena(size_t bytes);

// For a replay, which puts blocks where they were. False if the place is outside the arena.
bool claim_in_arena(char* block, size_t bytes);
bool is_in_arena(uint64_t address);

void return_to_arena(char* block, size_t bytes);

}  // namespace porter_engine
