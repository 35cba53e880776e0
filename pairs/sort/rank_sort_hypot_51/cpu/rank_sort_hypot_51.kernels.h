// The kernels of rank_sort_hypot_51.kernels.cpp, and their types.
#pragma once

#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>

#ifndef PORTER_CPU_LAUNCH
#define PORTER_CPU_LAUNCH

// What a host needs in order to start the kernels of a CPU port.

#include <atomic>
#include <cstddef>

namespace porter {

struct Extent {
    unsigned x = 1, y = 1, z = 1;
};

// The configuration of a launch. A block has at most 1024 threads.
struct Launch {
    Extent grid, block;
    std::size_t shared_bytes = 0;
};

// `run` takes the address of each of the kernel's arguments, and returns when the whole grid has run.
struct KernelEntry {
    const char* name;
    void (*run)(const Launch& launch, void* const* arguments);
};

// The program's kernels. The last entry has no name.
extern const KernelEntry kernel_entries[];

// Ends a block in which an assertion failed or a trap was reached.
struct Stopped {};

enum class Failure { none, assertion, trap };

// Why a kernel has stopped early. It stays set until the caller clears it.
inline std::atomic<Failure> kernel_failure{Failure::none};

// Takes what a kernel's printf writes, from any thread. If it is null, the text goes to stdout at once.
inline void (*kernel_output)(const char* text) = nullptr;

}  // namespace porter

#endif  // PORTER_CPU_LAUNCH

namespace rank_sort_hypot_51_kernels {

constexpr int THREAD_SLOTS = 1040;

void rank_sort_hypot_51(const porter::Launch& launch, const float* keys, const float* values,
                        const float* side, const float* up, const float* imaginary, float* out, int rows,
                        int cols);

}  // namespace rank_sort_hypot_51_kernels
