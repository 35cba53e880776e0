// What the runtime's source files share. Programs never include this.
//
// State lives in function-local objects that are never destroyed, since programs call the API from static
// constructors and destructors. One lock guards it all, and is held while work runs.
#pragma once
#include <functional>
#include <map>

#include "../engine/device.h"
#include "../engine/host.h"
#include "execution.h"
#include "graphs.h"
#include "memory.h"
#include "overloads.h"
#include "properties.h"

namespace porter_runtime {

using porter_engine::Memory;
using porter_engine::unsupported;

constexpr bool is_hip = PORTER_PICK(false, true);

constexpr Error success = PORTER_API(Success);
constexpr Error invalid_value = PORTER_API(ErrorInvalidValue);
constexpr Error invalid_device = PORTER_API(ErrorInvalidDevice);
constexpr Error invalid_handle = PORTER_API(ErrorInvalidResourceHandle);
constexpr Error out_of_memory = PORTER_API(ErrorMemoryAllocation);

// The 32-lane run of a HIP program stands for ROCm 7, and the 64-lane run for ROCm 6.
inline bool is_rocm6() { return is_hip && porter_engine::settings().wave_size == 64; }

struct Lock {
    Lock();
    ~Lock();
};

// Runs the body of an API function.
template <class Body> Error call(Body body) {
    Lock lock;
    return report(body());
}

// Gives a result through an output parameter.
template <class T, class Value> Error give(T* output, Value value) {
    if (!output) return invalid_value;
    *output = value;
    return success;
}

// The one instance of `T`, made on first use.
template <class T> T& the() {
    static T& instance = *new T();
    return instance;
}

// The objects behind one kind of handle. A handle is never reused, so a stale one is always noticed.
template <class Handle, class Object> class Handles {
public:
    Handle add(Object object) {
        Handle handle = reinterpret_cast<Handle>(next += 16);
        objects.emplace(handle, std::move(object));
        return handle;
    }
    Object* find(Handle handle) {
        auto found = objects.find(handle);
        return found == objects.end() ? nullptr : &found->second;
    }
    bool remove(Handle handle) { return objects.erase(handle); }

    std::map<Handle, Object> objects;

private:
    uintptr_t next = 0x1000;
};

// Something that a stream or a graph runs, already validated.
struct Work {
    PORTER_API(GraphNodeType) type;
    std::function<void()> run;
};

// Runs the work, or adds it to the graph that the stream is capturing.
Error enqueue(Stream stream, Work work);
bool is_valid(Stream stream);

// Each of these validates its request and fills in `work`.
Error plan_copy(Work& work, const PORTER_API(Memcpy3DParms)& copy);
Error plan_copy(Work& work, void* to, const void* from, size_t bytes, CopyKind kind);
Error plan_set(Work& work, const PORTER_API(MemsetParams)& set);
Error plan_launch(Work& work, const PORTER_API(KernelNodeParams)& launch);
Error plan_record(Work& work, Event event);

// Finds `bytes` at `offset` in a device variable.
Error locate_symbol(void*& address, const void* symbol, size_t offset, size_t bytes);

// Stream capture, as streams and events see it.
bool is_capturing(Stream stream);
Error capture(Stream stream, Work work);
Error refuse_during_capture(Stream stream);  // fails if the stream is capturing, or waits on one that is
Error refuse_during_any_capture();
void capture_record(Event event, Stream stream);
void forget_captured(Event event);
bool is_captured(Event event);
Error capture_wait(Stream stream, Event event);
bool is_blocking(Stream stream);

const PORTER_PICK(cudaDeviceProp, hipDeviceProp_t)& properties();

// The parts of a device reset.
void reset_memory();
void reset_streams();
void reset_kernels();

}  // namespace porter_runtime
