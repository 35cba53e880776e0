#include "shared_memory.h"

#include <string.h>

#include "guards.h"
#include "internal.h"
#include "kernel.h"

namespace porter_engine {

constexpr size_t most_shared_bytes = 256 << 10, shared_guard_bytes = 1024, wide_shared_guard_bytes = 16 << 10;
alignas(1024) char dynamic_shared[most_shared_bytes + wide_shared_guard_bytes];

namespace {

struct SharedVariable {
    char* base;
    size_t bytes;
    bool in_use;  // by the running launch, as far as its first blocks have shown
};

std::vector<SharedVariable>& shared_variables() {
    static auto& all = *new std::vector<SharedVariable>;
    return all;
}

size_t dynamic_shared_bytes;
uint64_t blocks_poisoned;

Guard shared_guard() {
    char* start = dynamic_shared + dynamic_shared_bytes;
    if (!settings().poison_guards) return {start, shared_guard_bytes, 0};
    return {start, wide_shared_guard_bytes, guard_pattern(UINT64_MAX)};
}

}  // namespace

bool register_shared(const volatile void* address, size_t bytes) {
    char* base = static_cast<char*>(const_cast<void*>(address));
    shared_variables().push_back({base, bytes, true});
    if (settings().poison_shared) memset(base, poison_byte, bytes);
    return true;
}

void open_shared_memory(size_t dynamic_bytes) {
    if (dynamic_bytes > most_shared_bytes) unsupported("more than 256 KB of shared memory");
    dynamic_shared_bytes = dynamic_bytes;
    blocks_poisoned = 0;
    shared_guard().fill();
}

void close_shared_memory(const char* kernel) {
    if (shared_guard().is_intact()) return;
    record_hazard("a kernel writes more dynamic shared memory than its launch asks for", "overrun",
                  std::string("kernel ") + kernel);
}

void poison_shared_memory() {
    // A program may have megabytes of shared variables, nearly all of them in other kernels.
    constexpr uint64_t blocks_that_show_use = 8;
    memset(dynamic_shared, poison_byte, dynamic_shared_bytes);
    for (SharedVariable& variable : shared_variables()) {
        if (!variable.in_use && blocks_poisoned <= blocks_that_show_use) {
            variable.in_use = !Guard{variable.base, variable.bytes, UINT64_MAX}.is_intact();
        }
        if (variable.in_use) memset(variable.base, poison_byte, variable.bytes);
        if (!blocks_poisoned) variable.in_use = false;
    }
    ++blocks_poisoned;
}

const char* shared_variable_holding(const char* address) {
    auto is_within = [address](const char* base, size_t bytes) {
        return uint64_t(address) - uint64_t(base) < bytes;
    };
    if (is_within(dynamic_shared, dynamic_shared_bytes)) return dynamic_shared;
    for (const SharedVariable& variable : shared_variables()) {
        if (is_within(variable.base, variable.bytes)) return variable.base;
    }
    return nullptr;
}

std::vector<char> save_shared_memory() {
    std::vector<char> saved(dynamic_shared, dynamic_shared + dynamic_shared_bytes);
    for (const SharedVariable& one : shared_variables())
        saved.insert(saved.end(), one.base, one.base + one.bytes);
    return saved;
}

void restore_shared_memory(const std::vector<char>& saved) {
    size_t done = dynamic_shared_bytes;
    if (done) memcpy(dynamic_shared, saved.data(), done);
    for (const SharedVariable& variable : shared_variables()) {
        if (done == saved.size()) break;  // the rest were first reached since
        memcpy(variable.base, saved.data() + done, variable.bytes);
        done += variable.bytes;
    }
}

}  // namespace porter_engine
