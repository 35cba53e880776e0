#include "memory.h"

#include <stdlib.h>

#include <algorithm>
#include <map>

#include "arena.h"
#include "internal.h"
#include "kernel.h"
#include "trace.h"

namespace porter_engine {

uint64_t launch_count;

namespace {

void finish_trace();

struct Table {
    std::map<const char*, Allocation> live;
    std::map<uint64_t, const void*> handles;
    uint64_t made = 0;
    size_t device_bytes = 0;

    Table() {
        open_trace();
        report_crashes();
        atexit(finish_trace);
    }
};

Table& table() {
    static Table& only = *new Table;
    return only;
}

[[maybe_unused]] const Table& ready_before_main = table();

const char* name_of(Memory kind) {
    const char* names[] = {"device", "managed", "pinned", "symbol"};
    return names[int(kind)];
}

Allocation* last_starting_by(const void* address) {
    auto after = table().live.upper_bound(static_cast<const char*>(address));
    return after == table().live.begin() ? nullptr : &std::prev(after)->second;
}

Allocation* holding(const void* address) {
    Allocation* found = last_starting_by(address);
    return found && address < found->base + std::max<size_t>(found->bytes, 1) ? found : nullptr;
}

void enter(char* base, size_t bytes, Memory kind, bool in_arena, const char* layout, const char* name) {
    uint64_t id = table().made++;
    table().live[base] = {id, base, bytes, kind, in_arena, false, launch_count};
    Record record = event("allocate").add("id", id).add("kind", name_of(kind)).add("bytes", bytes);
    record.add("address", uint64_t(base));
    if (layout) record.add("layout", layout);
    if (name) record.add("name", name);
    write(record);
}

void record_last_contents(Allocation& allocation, const char* when) {
    // Pinned memory that no kernel was given is the host's own.
    if (allocation.kind == Memory::pinned && !allocation.given_to_kernel) return;
    if (allocation.launches_before == launch_count) return;
    record_contents(allocation, when, hash_bytes(allocation.base, allocation.bytes));
    const char* end = allocation.base + allocation.bytes;
    if (allocation.in_arena && std::any_of(end, end + slack_bytes, [](char byte) { return byte != 0; })) {
        record_hazard("something writes past the end of a device buffer");
    }
}

void finish_trace() {
    auto turn = take_turn();
    for (Allocation* allocation : all_allocations()) {
        bool may_be_freed = allocation->kind == Memory::pinned && !allocation->in_arena;
        if (!may_be_freed) record_last_contents(*allocation, "exit");
    }
    write(event("end"));
    flush_trace();
}

}  // namespace

void* allocate(size_t bytes, Memory kind, const char* layout) {
    auto turn = take_turn();
    if (bytes > device_capacity - table().device_bytes) return nullptr;
    char* base = take_from_arena(bytes);
    if (!base) return nullptr;
    if (kind != Memory::pinned) table().device_bytes += bytes;
    enter(base, bytes, kind, true, layout, nullptr);
    return base;
}

void adopt(void* base, size_t bytes) {
    auto turn = take_turn();
    enter(static_cast<char*>(base), bytes, Memory::pinned, false, nullptr, nullptr);
}

void register_variable(const char* name, const volatile void* address, size_t bytes, Memory kind, const char* layout) {
    auto turn = take_turn();
    char* base = static_cast<char*>(const_cast<void*>(address));
    if (!table().live.count(base)) enter(base, bytes, kind, false, layout, name);
}

void release(void* base) {
    auto turn = take_turn();
    auto found = table().live.find(static_cast<char*>(base));
    if (found == table().live.end()) return;
    Allocation& allocation = found->second;
    record_last_contents(allocation, "release");
    write(event("release").add("id", allocation.id));
    if (allocation.in_arena) {
        if (allocation.kind != Memory::pinned) table().device_bytes -= allocation.bytes;
        return_to_arena(allocation.base, allocation.bytes);
    }
    table().live.erase(found);
}

Extent find(const void* address) {
    auto turn = take_turn();
    Allocation* found = holding(address);
    return found ? Extent{found->base, found->bytes, found->kind} : Extent{nullptr, 0, Memory::device};
}

size_t bytes_in_use() {
    auto turn = take_turn();
    return table().device_bytes;
}

void record_readback(const void* source, size_t row_bytes, size_t rows, size_t pitch) {
    auto turn = take_turn();
    Allocation* from = holding(source);
    if (!from || !row_bytes || !rows) return;
    const char* start = static_cast<const char*>(source);
    size_t offset = start - from->base, bytes = std::min((rows - 1) * pitch + row_bytes, from->bytes - offset);
    Record record = event("contents").add("id", from->id).add("when", "readback").add("offset", offset);
    write_snapshot(record, start, bytes, hash_bytes(start, bytes));
}

void record_upload(const void* destination, size_t bytes) {
    auto turn = take_turn();
    Allocation* to = holding(destination);
    if (!to) return;
    size_t offset = static_cast<const char*>(destination) - to->base;
    write(event("upload").add("id", to->id).add("offset", offset).add("bytes", bytes));
}

void record_handle(unsigned long long handle, const void* address) {
    auto turn = take_turn();
    table().handles[handle] = address;
}

Allocation* allocation_behind(uint64_t word) {
    auto handle = table().handles.find(word);
    const void* address = handle == table().handles.end() ? reinterpret_cast<const void*>(word) : handle->second;
    Allocation* found = last_starting_by(address);
    return found && address <= found->base + found->bytes ? found : nullptr;
}

std::vector<Allocation*> all_allocations() {
    std::vector<Allocation*> found;
    for (auto& [base, allocation] : table().live) found.push_back(&allocation);
    std::sort(found.begin(), found.end(), [](auto one, auto other) { return one->id < other->id; });
    return found;
}

void record_contents(Allocation& allocation, const char* when, uint64_t hash) {
    Record record = event("contents").add("id", allocation.id).add("when", when).add("offset", uint64_t(0));
    write_snapshot(record, allocation.base, allocation.bytes, hash);
}

}  // namespace porter_engine
