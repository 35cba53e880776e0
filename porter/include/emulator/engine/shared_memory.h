// Shared memory, both static and dynamic. Blocks take turns in one copy of it.
#pragma once
#include <stddef.h>

#include <vector>

namespace porter_engine {

// Around a launch.
void open_shared_memory(size_t dynamic_bytes);
void close_shared_memory(const char* kernel);

// Before a block, for PORTER_POISON_FRESH.
void poison_shared_memory();

// The start of the variable or of dynamic shared memory, or null for any other address.
const char* shared_variable_holding(const char* address);

std::vector<char> save_shared_memory();
void restore_shared_memory(const std::vector<char>& saved);

}  // namespace porter_engine
