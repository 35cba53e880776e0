// A launch with all the memory that it can reach, as a file. docs/captures.md has the format.
#pragma once
#include <stdint.h>

#include <string>
#include <vector>

#include "host.h"
#include "kernel.h"

namespace porter_engine {

constexpr int saved_launch_version = 1;

// Saved in place of a pointer to code or to the host's memory, which another process doesn't have. Nothing is
// mapped near it, so a replay that follows one stops.
constexpr uint64_t foreign_pointer = 0x1f0000000000, foreign_reach = uint64_t(1) << 36;

// The kernels of one name, in the order in which they registered.
std::vector<const Instance*> instances_named(const std::string& name);

// Saves the launch if PORTER_CAPTURE asks for it. Returns whether PORTER_STOP_WHEN_CAPTURED now ends the run.
bool capture_if_wanted(const Launch& launch);

}  // namespace porter_engine
