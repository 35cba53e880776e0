// Takes a launch from the call of a kernel to its run, and traces it.
#include <string.h>

#include <algorithm>
#include <vector>

#include "internal.h"
#include "kernel.h"
#include "memory.h"
#include "trace.h"

namespace porter_engine {

constexpr size_t most_shared_bytes = 256 << 10, shared_guard_bytes = 1024;
alignas(1024) char dynamic_shared[most_shared_bytes + shared_guard_bytes];
thread_local bool in_kernel;

namespace {

constexpr unsigned most_nested_launches = 16;
thread_local Configuration pending[most_nested_launches];
thread_local unsigned pending_count;
thread_local void** erased_arguments;

const char* running_name;
bool printed, anything_written;

std::string to_json(const Shape& shape) {
    return "[" + std::to_string(shape.x) + "," + std::to_string(shape.y) + "," + std::to_string(shape.z) + "]";
}

// Lists the buffers that the arguments lead to, inside structs too.
std::string describe_buffers(const BoundKernel& kernel, std::vector<Allocation*>& buffers) {
    std::string list;
    for (size_t index = 0; index < kernel.argument_count; ++index) {
        const Argument& argument = kernel.arguments[index];
        for (size_t at = 0; at + sizeof(uint64_t) <= argument.bytes; at += sizeof(uint64_t)) {
            uint64_t word;
            memcpy(&word, static_cast<const char*>(argument.value) + at, sizeof word);
            Allocation* buffer = allocation_behind(word);
            if (!buffer) continue;
            buffer->given_to_kernel = true;
            if (!std::count(buffers.begin(), buffers.end(), buffer)) buffers.push_back(buffer);
            Record record = Record().add("argument", index).add("id", buffer->id);
            if (argument.is_pointer) record.add("offset", word - uint64_t(buffer->base));
            if (argument.pointee_layout) record.add("layout", argument.pointee_layout);
            list += (list.empty() ? "" : ",") + record.json();
        }
    }
    return "[" + list + "]";
}

void warn_of_host_pointers(const BoundKernel& kernel) {
    for (size_t index = 0; index < kernel.argument_count; ++index) {
        const Argument& argument = kernel.arguments[index];
        uint64_t word = 0;
        if (argument.pointee_layout) memcpy(&word, argument.value, sizeof word);
        if (word && !allocation_behind(word)) record_hazard("a kernel is given a pointer that is not in device memory");
    }
}

void run_guarded(const Launch& launch) {
    if (launch.configuration.shared_bytes > most_shared_bytes) unsupported("more than 256 KB of shared memory");
    char* guard = dynamic_shared + launch.configuration.shared_bytes;
    memset(guard, 0, shared_guard_bytes);
    running_name = launch.name;
    in_kernel = true;
    run_grid(*launch.kernel, launch.configuration);
    in_kernel = false;
    if (std::any_of(guard, guard + shared_guard_bytes, [](char byte) { return byte != 0; })) {
        record_hazard("a kernel writes more dynamic shared memory than its launch asks for");
    }
}

}  // namespace

void push_configuration(const Configuration& configuration) {
    if (in_kernel) unsupported("a launch from device code");
    if (pending_count == most_nested_launches) unsupported("launches nested this deeply");
    pending[pending_count++] = configuration;
}

void launch_by_address(const void* kernel, const Configuration& configuration, void** arguments) {
    // The kernel is called without its arguments and reads none. It may still use the stack they would fill.
    char argument_room[8192];
    static void* none[1];
    push_configuration(configuration);
    erased_arguments = arguments ? arguments : none;
    reinterpret_cast<void (*)()>(const_cast<void*>(kernel))();
    asm volatile("" : : "r"(argument_room) : "memory");
}

void** take_erased_arguments() { return std::exchange(erased_arguments, nullptr); }

void submit_bound(const char* name, const char* parameters, unsigned max_threads, BoundKernel* kernel) {
    if (!pending_count) fault("a kernel is called without a launch configuration");
    kernel->parameters = parameters;
    submit({name, pending[--pending_count], max_threads, kernel});
}

void execute(const Launch& launch) {
    auto turn = take_turn();
    const BoundKernel& kernel = *launch.kernel;
    const Configuration& configuration = launch.configuration;
    const bool first = !std::exchange(*kernel.launched_before, true);
    std::vector<Allocation*> watched;
    Record record = event("launch").add("kernel", launch.name);
    record.add_json("grid", to_json(configuration.grid)).add_json("block", to_json(configuration.block));
    record.add("shared_bytes", configuration.shared_bytes).add_json("buffers", describe_buffers(kernel, watched));
    if (first) record.add("parameters", kernel.parameters);
    write(record);
    warn_of_host_pointers(kernel);
    ++launch_count;

    // Watching costs two passes over memory. So it covers each kernel's first launch, in case a later one
    // overwrites its results, and ever fewer of the others until some kernel has shown an effect.
    const bool seeking_effect = !anything_written && (first || launch_count < 16 || !(launch_count & (launch_count - 1)));
    const size_t given = first ? watched.size() : 0;
    if (!first) watched.clear();
    if (seeking_effect) {
        for (Allocation* other : all_allocations()) {
            bool may_be_freed = other->kind == Memory::pinned && !other->in_arena && !other->given_to_kernel;
            if (!may_be_freed && !std::count(watched.begin(), watched.begin() + given, other)) watched.push_back(other);
        }
    }
    std::vector<uint64_t> before;
    if (seeking_effect) {
        for (Allocation* buffer : watched) before.push_back(hash_bytes(buffer->base, buffer->bytes));
    }

    run_guarded(launch);

    for (size_t index = 0; index < watched.size() && (index < given || !anything_written); ++index) {
        Allocation& buffer = *watched[index];
        uint64_t hash = hash_bytes(buffer.base, buffer.bytes);
        if (index < given) record_contents(buffer, "launch", hash);
        if (seeking_effect && !anything_written && hash != before[index]) {
            anything_written = buffer.given_to_kernel = true;
            write(event("effect").add("on", "memory"));
        }
    }
}

void discard(const Launch& launch) { delete launch.kernel; }

int note_printing() {
    if (in_kernel && !std::exchange(printed, true)) write(event("effect").add("on", "output"));
    return 0;
}

std::string describe_place() {
    if (!in_kernel) return "";
    auto text = [](const uint3& index) { return to_json({index.x, index.y, index.z}); };
    return std::string("in kernel ") + running_name + ", block " + text(blockIdx) + ", thread " + text(threadIdx);
}

}  // namespace porter_engine
