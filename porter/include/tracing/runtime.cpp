// Linked into a program that nvcc or hipcc builds, ahead of the vendor's shared runtime. Each function here
// calls the vendor's own, and tells the recorder. None is exported, so the driver keeps the real clocks.
#include <string.h>

#include <tuple>
#include <utility>

#include <engine/clocks.cpp>

#include "description.h"
#include "recorder.cpp"
#include "vendor.h"

namespace porter_tracing {
namespace {

struct Variable {
    const void* symbol;  // of a managed variable, this is where the runtime puts its address
    size_t bytes;
    bool is_managed;
    const Described* described;
};

struct Program {
    Description description;
    std::vector<Variable> variables, unfound;
    std::map<const void*, const Described*> kernels;  // by their handles
    std::map<Event, double> event_times;
    std::map<int, std::pair<Event, Event>> timers;  // by device
    bool is_traced = true;

    Program();
};

Program& program() {
    static Program& only = *new Program;
    return only;
}

std::pair<Event, Event>& timer() {
    int device = 0;
    (void)API(GetDevice)(&device);
    auto& events = program().timers[device];
    if (!events.first) (void)API(EventCreate)(&events.first), (void)API(EventCreate)(&events.second);
    return events;
}

const PorterGpu gpu = {
    []() -> const char* {
        Error error = API(DeviceSynchronize)();
        return error ? API(GetErrorString)(error) : nullptr;
    },
    [](void* to, const void* from, size_t bytes) {
        if (REAL(API(Memcpy))(to, from, bytes, API(MemcpyDefault)))
            porter_untraced("its memory can't be read");
    },
    [](void* start, int byte, size_t bytes) { (void)API(Memset)(start, byte, bytes); },
    [](void* stream) { (void)REAL(API(EventRecord))(timer().first, stream); },
    [](void* stream) -> double {
        auto [start, end] = timer();
        float milliseconds = 0;
        (void)REAL(API(EventRecord))(end, stream);
        (void)API(EventSynchronize)(end);
        (void)REAL(API(EventElapsedTime))(&milliseconds, start, end);
        return milliseconds;
    },
    []() -> size_t {
        size_t free = 0, total = 0;
        return API(MemGetInfo)(&free, &total) ? 0 : free;
    },
    [](size_t bytes) -> void* {
        void* block;
        return REAL(API(Malloc))(&block, bytes) ? nullptr : block;
    },
    [](void* block) { (void)REAL(API(Free))(block); },
};

Program::Program() {
    porter_attach(&gpu);
    atexit(porter_finish);
    if (const Described* obstacle = description.obstacle()) {
        is_traced = false;
        porter_untraced(obstacle->name.c_str());
    }
}

[[maybe_unused]] const Program& ready_before_main = program();

// A variable that the compiler dropped has no address. The program must not see that error.
void* address_of(const void* symbol, bool is_managed) {
    if (is_managed) return *static_cast<void* const*>(symbol);
    void* address = nullptr;
    const bool had_error = API(PeekAtLastError)();
    if (API(GetSymbolAddress)(&address, symbol) && !had_error) (void)API(GetLastError)();
    return address;
}

// Comes before each traced call, since the runtime can't be asked anything while it registers code.
bool ready_to_trace() {
    auto turn = take_turn();
    if (!program().is_traced) return false;
    // The runtime shuts down in an exit handler that its start registers, and later handlers run first.
    [[maybe_unused]] static const int ends_before_runtime = (gpu.wait(), atexit(porter_finish));
    for (const Variable& variable : std::exchange(program().unfound, {})) {
        if (void* address = address_of(variable.symbol, variable.is_managed)) {
            const Described* described = variable.described;
            const char* kind = variable.is_managed ? "managed" : "symbol";
            porter_adopted(address, variable.bytes, kind, described->name.c_str(), described->types.c_str());
        } else if (variable.is_managed) {
            program().unfound.push_back(variable);  // CUDA sets it when the host first uses it
        }
    }
    return true;
}

void note_variable(const void* symbol, const char* name, size_t bytes, bool is_managed) {
    const Described* described = program().description.find(symbol, name, is_managed);
    if (!described) return;  // it is the compiler's own
    program().variables.push_back({symbol, bytes, is_managed, described});
    program().unfound.push_back(program().variables.back());
}

template <class Call> int perform(void* call) { return (*static_cast<Call*>(call))(); }

template <class Call> Error allocating(void** pointer, size_t bytes, const char* kind, Call call) {
    if (!ready_to_trace() || !pointer || !bytes || bytes > SIZE_MAX / 2) return call(bytes);
    const Error error = call(bytes + 2 * porter_guard_bytes);
    if (!error) *pointer = porter_allocated(*pointer, bytes, kind);
    return error;
}

void* releasing(void* pointer) { return ready_to_trace() ? porter_releasing(pointer) : pointer; }

template <class Call> Error copying(const PorterCopy& copy, Call call) {
    return ready_to_trace() ? Error(porter_copy(&copy, perform<Call>, &call)) : call();
}

PorterCopy line(const void* to, const void* from, size_t bytes, Stream stream = nullptr) {
    return {to, from, bytes, 1, bytes, 1, 0, stream};
}

PorterCopy box(const API(Memcpy3DParms) * copy, Stream stream) {
    if (!copy || copy->srcArray || copy->dstArray) return {};
    auto corner = [](const API(PitchedPtr) & start, const API(Pos) & at) {
        return static_cast<char*>(start.ptr) + (at.z * start.ysize + at.y) * start.pitch + at.x;
    };
    const auto& [from, size] = std::tie(copy->srcPtr, copy->extent);
    return {corner(copy->dstPtr, copy->dstPos),
            corner(from, copy->srcPos),
            size.width,
            size.height,
            from.pitch,
            size.depth,
            from.pitch * from.ysize,
            stream};
}

const char* inside(const void* symbol, size_t offset) {
    char* start = ready_to_trace() ? static_cast<char*>(address_of(symbol, false)) : nullptr;
    return start ? start + offset : nullptr;
}

template <class Call>
Error launching(const void* handle, dim3 grid, dim3 block, void** arguments, size_t shared, Stream stream,
                Call call) {
    if (!ready_to_trace()) return call();
    auto turn = take_turn();
    const Described* kernel = program().kernels[handle];
    if (!kernel) {
        const Error error = call();
        if (!error) porter_untraced("it launches a kernel whose parameters are unknown");
        return error;
    }
    const PorterLaunch launch = {
        kernel,    kernel->name.c_str(),     kernel->parameters.c_str(),  kernel->types.c_str(),
        arguments, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared,
        stream};
    return Error(porter_launch(&launch, perform<Call>, &call));
}

}  // namespace
}  // namespace porter_tracing

#include "entry_points.h"
