#include "recorder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>
#include <vector>

#include <engine/guards.h>
#include <engine/settings.cpp>
#include <engine/trace.cpp>

namespace porter_tracing {
namespace {

using porter_engine::event;
using porter_engine::Guard;
using porter_engine::Record;
using porter_engine::settings;
using porter_engine::take_turn;
using Bytes = std::vector<char>;

struct Buffer {
    uint64_t id;
    char* base;
    size_t bytes;
    bool is_pinned, has_guards;
    uint64_t launches_before;  // its making
    bool given_to_kernel = false;

    bool is_the_hosts_own() const { return is_pinned && !given_to_kernel; }
};

struct State {
    PorterGpu gpu = {};
    std::map<const char*, Buffer> live;
    std::set<const void*> launched;
    std::set<std::string> hazards;
    uint64_t made = 0, launches = 0;
    bool has_effect = false, is_finished = false;
};

// Never destroyed, because programs call the runtime from their own static destructors.
State& state() {
    static State& only = *new State;
    return only;
}

// `reach` is how far past its last byte an address still belongs to a buffer.
Buffer* buffer_at(const void* address, size_t reach = 0) {
    auto after = state().live.upper_bound(static_cast<const char*>(address));
    if (after == state().live.begin()) return nullptr;
    Buffer& buffer = std::prev(after)->second;
    return address < buffer.base + buffer.bytes + reach ? &buffer : nullptr;
}

std::vector<Buffer*> all_buffers() {
    std::vector<Buffer*> buffers;
    for (auto& entry : state().live) buffers.push_back(&entry.second);
    std::sort(buffers.begin(), buffers.end(), [](Buffer* one, Buffer* other) { return one->id < other->id; });
    return buffers;
}

// A fault leaves the device unusable, so the run ends with it.
void wait_for_device(const std::string& where = "") {
    const char* error = state().gpu.wait();
    if (!error) return;
    write(event("fault").add("what", error).add("where", where));
    porter_engine::flush_trace();
    fflush(stdout);
    fprintf(stderr, "%s %s\n", error, where.c_str());
    _Exit(70);
}

Bytes fetch(const void* start, size_t count) {
    Bytes bytes(count);
    if (count) state().gpu.copy(bytes.data(), start, count);
    wait_for_device();
    return bytes;
}

uint64_t hash_of(const Bytes& bytes) { return porter_engine::hash_bytes(bytes.data(), bytes.size()); }

void record_contents(const Buffer& buffer, const char* when, size_t offset, size_t count) {
    Bytes bytes = fetch(buffer.base + offset, count);
    Record record = event("contents").add("id", buffer.id).add("when", when).add("offset", offset);
    write_snapshot(record, bytes.data(), count, hash_of(bytes));
}

// What the guard at `start` should hold: zeros, or the emulator's pattern.
Bytes guard_for(uint64_t id, const char* start) {
    const Guard guard = {const_cast<char*>(start), porter_guard_bytes, porter_engine::guard_pattern(id)};
    Bytes bytes(porter_guard_bytes);
    for (size_t at = 0; settings().poison_guards && at < bytes.size(); ++at) bytes[at] = guard.expected(at);
    return bytes;
}

void check_guard(const Buffer& buffer, const char* start, const char* hazard) {
    if (fetch(start, porter_guard_bytes) == guard_for(buffer.id, start)) return;
    if (!state().hazards.insert(hazard).second) return;
    Record record = event("hazard").add("kind", "overrun").add("what", hazard);
    write(record.add("where", "buffer " + std::to_string(buffer.id + 1)));
}

void record_last_contents(const Buffer& buffer, const char* when) {
    if (state().is_finished || buffer.is_the_hosts_own() || buffer.launches_before == state().launches)
        return;
    wait_for_device();
    record_contents(buffer, when, 0, buffer.bytes);
    if (!buffer.has_guards) return;
    check_guard(buffer, buffer.base + buffer.bytes, porter_engine::writes_past_end);
    if (!settings().poison_guards) return;  // the emulator has no guard in front then
    check_guard(buffer, buffer.base - porter_guard_bytes, porter_engine::writes_before_start);
}

void enter(char* base, size_t bytes, const char* kind, bool has_guards, const char* name,
           const char* layout) {
    uint64_t id = state().made++;
    state().live[base] = {id, base, bytes, !strcmp(kind, "pinned"), has_guards, state().launches};
    Record record = event("allocate").add("id", id).add("kind", kind).add("bytes", bytes);
    record.add("address", uint64_t(base));
    if (name) record.add("name", name);
    if (layout && *layout) record.add("layout", layout);
    write(record);
}

std::string as_json(const unsigned (&shape)[3]) {
    return '[' + std::to_string(shape[0]) + ',' + std::to_string(shape[1]) + ',' + std::to_string(shape[2]) +
           ']';
}

// Finds the buffers that the arguments lead to, inside structs too, and returns the trace's list of them.
std::string find_given(const PorterLaunch& launch, std::vector<Buffer*>& given) {
    std::istringstream types(launch.types);
    std::string list, type;
    for (size_t index = 0; types >> type; ++index) {
        const bool is_pointer = type[0] == '*';
        const size_t words = is_pointer ? 1 : std::stoull(type) / sizeof(char*);
        for (size_t word = 0; word < words; ++word) {
            char* address;
            memcpy(&address, static_cast<char*>(launch.arguments[index]) + word * sizeof address,
                   sizeof address);
            Buffer* buffer = buffer_at(address, 1);
            if (!buffer) continue;
            buffer->given_to_kernel = true;
            if (std::find(given.begin(), given.end(), buffer) == given.end()) given.push_back(buffer);
            Record entry = Record().add("argument", index).add("id", buffer->id);
            if (is_pointer) entry.add("offset", uint64_t(address - buffer->base));
            if (is_pointer && type.size() > 1) entry.add("layout", type.substr(1));
            list += (list.empty() ? "" : ",") + entry.json();
        }
    }
    return '[' + list + ']';
}

std::vector<uint64_t> hash_memory() {
    std::vector<uint64_t> hashes;
    for (Buffer* buffer : all_buffers()) {
        if (!buffer->is_the_hosts_own()) hashes.push_back(hash_of(fetch(buffer->base, buffer->bytes)));
    }
    return hashes;
}

uint64_t nanoseconds(double milliseconds) { return uint64_t(std::max(milliseconds, 0.0) * 1e6); }

// The best of a few copies within the device, of more than its caches hold, as bytes read and written.
void measure_peak() {
    const PorterGpu& gpu = state().gpu;
    const size_t bytes = std::min(size_t(512) << 20, gpu.free_bytes() / 8);
    char* block = static_cast<char*>(gpu.allocate(2 * bytes));
    if (!block) return;
    uint64_t best = UINT64_MAX;
    for (int attempt = 0; attempt < 5; ++attempt) {
        gpu.start_timer(nullptr);
        gpu.copy(block + bytes, block, bytes);
        best = std::min(best, nanoseconds(gpu.stop_timer(nullptr)));
    }
    gpu.release(block);
    const char* name = getenv("PORTER_DEVICE_NAME");
    if (!best || !name) return;
    write(event("device").add("name", name).add("peak_bytes_per_second", uint64_t(2e9 * bytes / best)));
}

[[noreturn]] void stop_early() {
    write(event("stop"));
    porter_finish();
    fflush(nullptr);
    _Exit(0);
}

}  // namespace
}  // namespace porter_tracing

using namespace porter_tracing;

void porter_attach(const PorterGpu* gpu) {
    state().gpu = *gpu;
    porter_engine::open_trace();
}

void* porter_allocated(void* block, size_t bytes, const char* kind) {
    auto turn = take_turn();
    char* base = static_cast<char*>(block) + porter_guard_bytes;
    wait_for_device();  // a stream may have yet to make the allocation
    // Fresh memory holds what the emulator's does, so that bytes which nothing writes compare equal.
    if (!strcmp(kind, "pinned")) {
        memset(base, 0, bytes);
    } else {
        state().gpu.fill(base, settings().poison_fresh ? porter_engine::poison_byte : 0, bytes);
    }
    for (char* guard : {base - porter_guard_bytes, base + bytes}) {
        state().gpu.copy(guard, guard_for(state().made, guard).data(), porter_guard_bytes);
    }
    wait_for_device();
    enter(base, bytes, kind, true, nullptr, nullptr);
    return base;
}

void porter_adopted(void* base, size_t bytes, const char* kind, const char* name, const char* layout) {
    auto turn = take_turn();
    if (buffer_at(base)) return;
    enter(static_cast<char*>(base), bytes, kind, false, name, layout);
    if (name) buffer_at(base, 1)->launches_before = 0;  // a variable may be found late, but was always there
}

void* porter_releasing(void* base) {
    auto turn = take_turn();
    auto found = state().live.find(static_cast<char*>(base));
    if (found == state().live.end()) return base;
    const Buffer buffer = found->second;
    record_last_contents(buffer, "release");
    write(event("release").add("id", buffer.id));
    state().live.erase(found);
    return buffer.base - (buffer.has_guards ? porter_guard_bytes : 0);
}

void porter_releasing_all() {
    auto turn = take_turn();
    for (Buffer* buffer : all_buffers()) porter_releasing(buffer->base);
}

int porter_copy(const PorterCopy* copy, int (*perform)(void*), void* context) {
    auto turn = take_turn();
    const Buffer *to = buffer_at(copy->to), *from = buffer_at(copy->from);
    const bool to_device = to && !to->is_pinned, from_device = from && !from->is_pinned;
    const size_t bytes = copy->width * copy->rows * copy->slices;
    if (state().is_finished || to_device == from_device || !bytes) return perform(context);
    wait_for_device();
    state().gpu.start_timer(copy->stream);
    if (int status = perform(context)) return status;
    const uint64_t time = nanoseconds(state().gpu.stop_timer(copy->stream));
    if (to_device) {
        const size_t offset = static_cast<const char*>(copy->to) - to->base;
        write(event("upload").add("id", to->id).add("offset", offset).add("bytes", bytes));
    }
    for (size_t slice = 0; from_device && slice < copy->slices; ++slice) {
        const size_t offset = static_cast<const char*>(copy->from) - from->base + slice * copy->slice_pitch;
        const size_t span = (copy->rows - 1) * copy->pitch + copy->width;
        if (offset < from->bytes)
            record_contents(*from, "readback", offset, std::min(span, from->bytes - offset));
    }
    Record transfer = event("transfer").add("direction", to_device ? "to_device" : "to_host");
    write(transfer.add("bytes", bytes).add("nanoseconds", time));
    return 0;
}

int porter_launch(const PorterLaunch* launch, int (*perform)(void*), void* context) {
    auto turn = take_turn();
    State& now = state();
    if (now.is_finished) return perform(context);
    if (settings().max_launches && now.launches == settings().max_launches) stop_early();
    std::vector<Buffer*> given;
    const std::string buffers = find_given(*launch, given);
    const bool is_first = !now.launched.count(launch->identity);
    // Looking for an effect copies all memory twice, so it is done ever more rarely until one is seen.
    const bool seeks_effect = !now.has_effect && (is_first || !(now.launches & (now.launches - 1)));
    wait_for_device();
    const std::vector<uint64_t> before = seeks_effect ? hash_memory() : std::vector<uint64_t>();

    now.gpu.start_timer(launch->stream);
    if (int status = perform(context)) return status;
    const uint64_t time = nanoseconds(now.gpu.stop_timer(launch->stream));

    ++now.launches;
    now.launched.insert(launch->identity);
    Record record = event("launch").add("kernel", launch->kernel).add("shared_bytes", launch->shared_bytes);
    record.add_json("grid", as_json(launch->grid)).add_json("block", as_json(launch->block));
    if (is_first) record.add("parameters", launch->parameters);
    write(record.add_json("buffers", buffers));
    wait_for_device(std::string("in kernel ") + launch->kernel);
    write(event("timing").add("nanoseconds", time).add("how", "events"));
    if (is_first || settings().watch_every_launch) {
        for (Buffer* buffer : given) record_contents(*buffer, "launch", 0, buffer->bytes);
    }
    if (seeks_effect && hash_memory() != before) {
        now.has_effect = true;
        write(event("effect").add("on", "memory"));
    }
    return 0;
}

void porter_untraced(const char* reason) {
    write(event("untraced").add("what", reason));
    porter_engine::flush_trace();
}

void porter_finish() {
    auto turn = take_turn();
    if (state().is_finished) return;
    for (Buffer* buffer : all_buffers()) {
        const bool may_be_freed = buffer->is_pinned && !buffer->has_guards;
        if (!may_be_freed) record_last_contents(*buffer, "exit");
    }
    if (state().launches) measure_peak();
    state().is_finished = true;
    write(event("end"));
    porter_engine::flush_trace();
}
