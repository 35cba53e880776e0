// What the engine's own files share.
#pragma once
#include <stdint.h>
#include <string.h>

#include <mutex>
#include <string>

#include "host.h"

namespace porter_engine {

inline size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

inline uint64_t word_at(const void* address) {
    uint64_t word;
    memcpy(&word, address, sizeof word);
    return word;
}

// Makes a count look random.
inline uint64_t scramble(uint64_t count) {
    uint64_t mixed = count * 0x9e3779b97f4a7c15u;
    return (mixed ^ (mixed >> 31)) * 0xd1342543de82ef95u;
}

// Host threads take turns in the engine.
std::unique_lock<std::recursive_mutex> take_turn();

// A number that the checker set in the environment.
long long setting(const char* name, long long otherwise);

void run_grid(const BoundKernel& kernel, const Configuration& configuration);

// If set, it is called just before each launch runs, and with null after.
extern void (*launch_observer)(const Launch*);

// Names the running kernel and thread, or is empty in host code.
std::string describe_place();

// `kind` is "overrun" or "host_pointer". An empty `where` stands for the running thread.
void record_hazard(const char* what, const char* kind, const std::string& where);

void report_crashes();

}  // namespace porter_engine
