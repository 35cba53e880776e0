// What this program needs beyond SYCL to keep the meaning it had in CUDA. Written by porter.
#pragma once
#include <sycl/sycl.hpp>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

// nvcc includes these unasked.
#ifdef PORTER_CUDA_UNIT
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>
#endif

// What the edited text of a unit needs: marks, checks of the build, and the stand-in for device functions.
#include <stdio.h>
#include <stdlib.h>
#include <type_traits>

namespace porter {

// Ends the program, where going on would give wrong results. The status 77 says that the device lacks something.
template <class... Values> [[noreturn]] inline void stop(int status, const char* format, Values... values) {
    fflush(nullptr);
    fputs("porter: ", stderr);
    if constexpr (sizeof...(values) == 0) fputs(format, stderr);
    else fprintf(stderr, format, values...);
    fputs("\n", stderr);
    _Exit(status);
}

}  // namespace porter

// CUDA's vectors as host code uses them: plain data, with the layouts that the kernels have.

struct uint3 { unsigned x, y, z; };
inline uint3 make_uint3(unsigned x, unsigned y, unsigned z) { return {x, y, z}; }

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) : x(width), y(height), z(depth) {}
    constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};

// Error codes, with the numbers and texts that the program had before, and each thread's last error.

enum porterError {
    porterSuccess = 0,
    porterErrorInvalidValue = 1,
    porterErrorMemoryAllocation = 2,
    porterErrorInitializationError = 3,
    porterErrorCudartUnloading = 4,
    porterErrorInvalidConfiguration = 9,
    porterErrorInvalidPitchValue = 12,
    porterErrorInvalidSymbol = 13,
    porterErrorInvalidHostPointer = 16,
    porterErrorInvalidDevicePointer = 17,
    porterErrorInvalidTexture = 18,
    porterErrorInvalidChannelDescriptor = 20,
    porterErrorInvalidMemcpyDirection = 21,
    porterErrorInvalidFilterSetting = 26,
    porterErrorInvalidNormSetting = 27,
    porterErrorInsufficientDriver = 35,
    porterErrorDevicesUnavailable = 46,
    porterErrorMissingConfiguration = 52,
    porterErrorInvalidDeviceFunction = 98,
    porterErrorNoDevice = 100,
    porterErrorInvalidDevice = 101,
    porterErrorNoKernelImageForDevice = 209,
    porterErrorUnsupportedLimit = 215,
    porterErrorInvalidResourceHandle = 400,
    porterErrorNotReady = 600,
    porterErrorIllegalAddress = 700,
    porterErrorLaunchOutOfResources = 701,
    porterErrorLaunchTimeout = 702,
    porterErrorPeerAccessAlreadyEnabled = 704,
    porterErrorPeerAccessNotEnabled = 705,
    porterErrorAssert = 710,
    porterErrorHostMemoryAlreadyRegistered = 712,
    porterErrorHostMemoryNotRegistered = 713,
    porterErrorMisalignedAddress = 716,
    porterErrorLaunchFailure = 719,
    porterErrorNotPermitted = 800,
    porterErrorNotSupported = 801,
    porterErrorUnknown = 999,
};
using porterError_t = porterError;

inline const char* porterGetErrorString(porterError_t error) {
    switch (error) {
    case porterSuccess: return "no error";
    case porterErrorInvalidValue: return "invalid argument";
    case porterErrorMemoryAllocation: return "out of memory";
    case porterErrorInitializationError: return "initialization error";
    case porterErrorCudartUnloading: return "driver shutting down";
    case porterErrorInvalidConfiguration: return "invalid configuration argument";
    case porterErrorInvalidPitchValue: return "invalid pitch argument";
    case porterErrorInvalidSymbol: return "invalid device symbol";
    case porterErrorInvalidHostPointer: return "invalid host pointer";
    case porterErrorInvalidDevicePointer: return "invalid device pointer";
    case porterErrorInvalidTexture: return "invalid texture reference";
    case porterErrorInvalidChannelDescriptor: return "invalid channel descriptor";
    case porterErrorInvalidMemcpyDirection: return "invalid copy direction for memcpy";
    case porterErrorInvalidFilterSetting: return "linear filtering not supported for non-float type";
    case porterErrorInvalidNormSetting: return "read as normalized float not supported for data type";
    case porterErrorInsufficientDriver: return "CUDA driver version is insufficient for CUDA runtime version";
    case porterErrorDevicesUnavailable: return "CUDA-capable device(s) is/are busy or unavailable";
    case porterErrorMissingConfiguration: return "__global__ function call is not configured";
    case porterErrorInvalidDeviceFunction: return "invalid device function";
    case porterErrorNoDevice: return "no CUDA-capable device is detected";
    case porterErrorInvalidDevice: return "invalid device ordinal";
    case porterErrorNoKernelImageForDevice: return "no kernel image is available for execution on the device";
    case porterErrorUnsupportedLimit: return "limit is not supported on this architecture";
    case porterErrorInvalidResourceHandle: return "invalid resource handle";
    case porterErrorNotReady: return "device not ready";
    case porterErrorIllegalAddress: return "an illegal memory access was encountered";
    case porterErrorLaunchOutOfResources: return "too many resources requested for launch";
    case porterErrorLaunchTimeout: return "the launch timed out and was terminated";
    case porterErrorPeerAccessAlreadyEnabled: return "peer access is already enabled";
    case porterErrorPeerAccessNotEnabled: return "peer access has not been enabled";
    case porterErrorAssert: return "device-side assert triggered";
    case porterErrorHostMemoryAlreadyRegistered: return "part or all of the requested memory range is already mapped";
    case porterErrorHostMemoryNotRegistered: return "pointer does not correspond to a registered memory region";
    case porterErrorMisalignedAddress: return "misaligned address";
    case porterErrorLaunchFailure: return "unspecified launch failure";
    case porterErrorNotPermitted: return "operation not permitted";
    case porterErrorNotSupported: return "operation not supported";
    case porterErrorUnknown: return "unknown error";
    }
    return "unrecognized error code";
}

namespace porter {

inline thread_local porterError_t last_error = porterSuccess;

// An error stays until porterGetLastError reads it, whatever succeeds meanwhile.
inline porterError_t fail(porterError_t error) { return last_error = error; }

template <class Value, class Given> inline porterError_t give(Value* result, Given value) {
    if (!result) return fail(porterErrorInvalidValue);
    *result = static_cast<Value>(value);
    return porterSuccess;
}

}  // namespace porter

inline porterError_t porterGetLastError() {
    const porterError_t error = porter::last_error;
    porter::last_error = porterSuccess;
    return error;
}

// The handles, flags and descriptions that runtime calls take, on any target.
#include <stddef.h>

using porterStream_t = struct porterStream*;

constexpr int porterStreamDefault = 0;
constexpr int porterStreamNonBlocking = 1;

enum porterMemcpyKind {
    porterMemcpyHostToHost, porterMemcpyHostToDevice, porterMemcpyDeviceToHost, porterMemcpyDeviceToDevice,
    porterMemcpyDefault,
};

enum porterFuncAttribute {
    porterFuncAttributeMaxDynamicSharedMemorySize = 8, porterFuncAttributePreferredSharedMemoryCarveout = 9,
};

// What each target's own host code builds on.
#include <string>

// How `porter check` follows a run. In other builds these calls are nothing.
#ifdef PORTER_TRACE
#include <porter_trace.h>
#define PORTER_TRACED(...) __VA_ARGS__
#else
#define PORTER_TRACED(...)
#endif

namespace porter {

constexpr int device_lacks_feature = 77;

enum class Memory { device, managed, pinned, registered };

// What kernels have printed since the host last waited.
inline std::string& printed() {
    static auto* const text = new std::string;
    return *text;
}

// The limits that the program was written for. A device with lower ones stops it.
inline bool is_valid_shape(dim3 grid, dim3 block) {
    const size_t threads = size_t(block.x) * block.y * block.z;
    return grid.x && grid.y && grid.z && grid.x <= 0x7fffffff && grid.y <= 65535 && grid.z <= 65535 &&
           block.x <= 1024 && block.y <= 1024 && block.z <= 64 && threads && threads <= 1024;
}

}  // namespace porter

// What nvcc's language gives a program.

// nvcc only warns of narrowing in braces.
#define PORTER_ALLOWS_NARROWING
#pragma clang diagnostic ignored "-Wc++11-narrowing"

// Local memory whose type a launcher can't spell, or that is declared without a size.

namespace porter {

struct alignas(16) LocalChunk {
    unsigned char bytes[16];
};

struct Local {
    void* start;

    explicit Local(void* address) : start(address) {}
    Local(const sycl::local_accessor<LocalChunk, 1>& memory)
        : start(memory.get_multi_ptr<sycl::access::decorated::no>().get()) {}
};

inline sycl::local_accessor<LocalChunk, 1> local_bytes(sycl::handler& handler, size_t bytes) {
    return {(bytes + sizeof(LocalChunk) - 1) / sizeof(LocalChunk), handler};
}

template <class Type> inline Type& local_as(Local memory) { return *static_cast<Type*>(memory.start); }
template <class Type, size_t bytes> inline Type& local_as(Local memory) {
    static_assert(sizeof(Type) <= bytes, "raise this size, and that of porter::local_bytes in each launcher");
    return local_as<Type>(memory);
}

}  // namespace porter

// The one device and its queues, and how SYCL's exceptions become error codes.
#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <stdint.h>
#include <string>
#include <vector>

struct porterStream {
    sycl::queue queue;  // in order
    unsigned flags;
    int priority;
    std::optional<sycl::event> last{};  // of its latest command
};

namespace porter {

struct Allocation {
    char* start;
    size_t bytes;
    Memory kind;
    void* block;  // as SYCL gave it
};

using Hook = void (*)();

inline bool wants_profiling = false;

inline bool builds_kernels_early = true;

inline std::atomic<porterError_t> device_failure = porterSuccess;
// As in CUDA, once work has failed on the device, each later call fails.
inline porterError_t device_status() { return device_failure ? fail(device_failure) : porterSuccess; }
// The program's own mistakes never get as far as SYCL, so an exception is always worth a message.
inline void note_failure(const sycl::exception& error) {
    const std::error_code code = error.code();
    if (code == sycl::errc::build) stop(1, "the kernels do not build for this device: %s", error.what());
    if (code == sycl::errc::feature_not_supported || code == sycl::errc::kernel_not_supported ||
        code == sycl::errc::nd_range || strstr(error.what(), "OUT_OF_RESOURCES"))
        stop(device_lacks_feature, "this program needs more than the device has: %s", error.what());
    fprintf(stderr, "porter: %s\n", error.what());
    device_failure = porterErrorLaunchFailure;
}
template <class Work> inline void catching(Work work) {
    try {
        work();
    } catch (const sycl::exception& error) {
        note_failure(error);
    }
}

inline sycl::queue new_queue(const sycl::context& context, const sycl::device& device) {
    const auto note_failures = [](sycl::exception_list errors) {
        for (const std::exception_ptr& error : errors) catching([&] { std::rethrow_exception(error); });
    };
    PORTER_TRACED(wants_profiling = true);
    const sycl::property::queue::in_order in_order;
    if (!wants_profiling || !device.has(sycl::aspect::queue_profiling))
        return sycl::queue(context, device, note_failures, in_order);
    return sycl::queue(context, device, note_failures, {in_order, sycl::property::queue::enable_profiling()});
}

struct Runtime {
    const sycl::device device{sycl::default_selector_v};
    const sycl::context context{device};
    sycl::queue own_queue = new_queue(context, device);  // for work that need not wait for the program's
    porterStream default_stream{new_queue(context, device), porterStreamDefault, 0};
    std::atomic<bool> is_exiting{false};
    std::recursive_mutex mutex;  // guards what follows
    std::vector<porterStream_t> streams{&default_stream};
    std::map<uintptr_t, Allocation> allocations;
};

// Never destroyed, since the program's own destructors may still call it.
inline Runtime& runtime() {
    static Runtime* const only = [] {
        Runtime* made = nullptr;
        try {
            made = new Runtime;
        } catch (const sycl::exception& error) {
            stop(device_lacks_feature, "no SYCL device could be opened: %s", error.what());
        }
        try {  // now, so that the program does not time the compiler
            if (builds_kernels_early) (void)sycl::get_kernel_bundle<sycl::bundle_state::executable>(made->context);
        } catch (const sycl::exception&) {  // a kernel that does not build is reported when it is launched
        }
        atexit([] {
            fwrite(printed().data(), 1, printed().size(), stdout);
            runtime().is_exiting = true;
        });
#ifdef PORTER_TRACE
        static constexpr auto finish_all = []() -> const char* {
            for (porterStream_t stream : runtime().streams) catching([&] { stream->queue.wait_and_throw(); });
            return device_failure ? "the device failed" : nullptr;
        };
        const auto copy = [](void* to, const void* from, size_t bytes) {
            finish_all();
            runtime().own_queue.memcpy(to, from, bytes).wait();
        };
        porter_trace::attach(copy, finish_all);
#endif
        return made;
    }();
    return *only;
}

// Holds the runtime's lock. Waits for streams are made without it.
struct Session {
    std::lock_guard<std::recursive_mutex> lock{runtime().mutex};
};

// The default stream and the blocking ones each wait for the other's earlier work.
inline bool are_ordered(porterStream_t first, porterStream_t second) {
    const porterStream_t standard = &runtime().default_stream;
    return (first == standard) != (second == standard) && !((first->flags | second->flags) & porterStreamNonBlocking);
}

// Waits for the stream and what it is ordered after, or for all streams if it is null.
inline porterError_t finish(porterStream_t stream) {
    Runtime& state = runtime();
    std::vector<sycl::queue> queues;
    if (Session session; !state.is_exiting)
        for (porterStream_t other : state.streams)
            if (!stream || other == stream || (stream == &state.default_stream && are_ordered(stream, other)))
                queues.push_back(other->queue);
    for (sycl::queue& queue : queues) catching([&] { queue.wait_and_throw(); });
    return device_status();
}

// For the helpers' own data. It waits.
inline void copy_now(void* to, const void* from, size_t bytes) {
    catching([&] { runtime().own_queue.memcpy(to, from, bytes).wait_and_throw(); });
}

inline void show_printed() {
    Session session;
    fwrite(printed().data(), 1, printed().size(), stdout);
    printed().clear();
}

inline void require_feature(bool is_present, const std::string& feature) {
    if (is_present) return;
    const std::string device = runtime().device.get_info<sycl::info::device::name>();
    stop(device_lacks_feature, "this program needs %s, which %s lacks", feature.c_str(), device.c_str());
}

// As in CUDA, a destructor that runs after the runtime's shutdown can give the device no more work.
inline bool can_work() {
    if (runtime().is_exiting && !device_failure) {
        fputs("porter: a destructor used the device after SYCL had shut down\n", stderr);
        device_failure = porterErrorCudartUnloading;
    }
    return !device_failure;
}

// Null for a handle that is not, or no longer, a stream's.
inline porterStream_t known_stream(porterStream_t handle) {
    Session session;
    for (porterStream_t stream : runtime().streams)
        if (!handle || stream == handle) return stream;
    return nullptr;
}
// For SYCL code of your own. What you submit is ordered within this stream only.
inline sycl::queue& queue_of(porterStream_t stream = nullptr) {
    return (stream ? stream : &runtime().default_stream)->queue;
}

// Calls `work(stream)`, unless the handle is bad or the device has failed.
template <class Work> inline porterError_t in_stream(porterStream_t handle, Work work) {
    const porterStream_t stream = known_stream(handle);
    if (!stream) return fail(porterErrorInvalidResourceHandle);
    const porterError_t error = can_work() ? work(stream) : porterSuccess;
    return error ? error : device_status();
}

// Calls `command(handler)`. It gives no event if SYCL refuses the command.
template <class Command> inline std::optional<sycl::event> enqueue(porterStream_t stream, const Command& command) {
    Session session;
    catching([&] {
        stream->last = stream->queue.submit([&](sycl::handler& handler) {
            for (porterStream_t other : runtime().streams)
                if (other->last && are_ordered(stream, other)) handler.depends_on(*other->last);
            command(handler);
        });
    });
    // The device must be idle before SYCL's libraries are torn down, and thread-local objects go first.
    thread_local struct Finisher {
        ~Finisher() { finish(nullptr); }
    } finisher;
    return device_failure ? std::nullopt : stream->last;
}

#ifdef PORTER_TRACE
inline void trace_time(std::optional<sycl::event> event) {
    if (event) catching([&] { event->wait_and_throw(); });
    if (!event || !runtime().device.has(sycl::aspect::queue_profiling)) return porter_trace::took(0);
    porter_trace::took(event->get_profiling_info<sycl::info::event_profiling::command_end>() -
                       event->get_profiling_info<sycl::info::event_profiling::command_start>());
}
#endif

}  // namespace porter

inline porterError_t porterDeviceSynchronize() {
    const porterError_t error = porter::finish(nullptr);
    porter::show_printed();
    return error;
}

// Allocation, in unified shared memory.

namespace porter {

inline const Allocation* allocation_at(const void* address) {
    Session session;
    auto after = runtime().allocations.upper_bound(uintptr_t(address));
    if (after == runtime().allocations.begin()) return nullptr;
    return uintptr_t(address) - (--after)->first < after->second.bytes ? &after->second : nullptr;
}

inline size_t total_device_bytes() { return runtime().device.get_info<sycl::info::device::global_mem_size>(); }

// Null if there is no room. CUDA promises the alignment, and programs come to rely on the rest: that fresh
// memory holds zeros, and that a kernel may stray a little past the end.
inline char* new_block(size_t bytes, Memory kind) {
    constexpr size_t alignment = 256, spare = 512;
    constexpr size_t most_zeroed = 256 << 20;  // to fill more would claim pages that may never be used
    Runtime& state = runtime();
    if (bytes > total_device_bytes()) return nullptr;
    const bool is_device = kind == Memory::device, is_managed = kind == Memory::managed;
    require_feature(state.device.has(is_device    ? sycl::aspect::usm_device_allocations
                                     : is_managed ? sycl::aspect::usm_shared_allocations
                                                  : sycl::aspect::usm_host_allocations),
                    is_device ? "device USM" : is_managed ? "shared USM" : "host USM");
    using Usm = sycl::usm::alloc;
    const Usm usm = is_device ? Usm::device : is_managed ? Usm::shared : Usm::host;
    const size_t padded = alignment + bytes + spare;
    void* const block = sycl::malloc(padded, state.own_queue, usm);
    if (!block) {
        require_feature(padded <= state.device.get_info<sycl::info::device::max_mem_alloc_size>(),
                        "room for " + std::to_string(bytes) + " bytes in one allocation");
        return nullptr;
    }
    if (is_managed || bytes <= most_zeroed) catching([&] { state.own_queue.memset(block, 0, padded).wait(); });
    char* const start = static_cast<char*>(block) + -uintptr_t(block) % alignment;
    Session session;
    state.allocations[uintptr_t(start)] = {start, bytes, kind, block};
    return start;
}

inline void delete_block(Allocation memory) {
    finish(nullptr);
    Session session;
    runtime().allocations.erase(uintptr_t(memory.start));
    if (memory.block && !runtime().is_exiting) sycl::free(memory.block, runtime().context);
}

inline porterError_t allocate_memory(void** result, size_t bytes, Memory kind) {
    if (!can_work()) return device_status();
    if (!result || !bytes) return give(result, nullptr);
    PORTER_TRACED(Session session; porter_trace::allocating(bytes));
    void* start = new_block(bytes, kind);
    if (!start) return fail(porterErrorMemoryAllocation);
    PORTER_TRACED(porter_trace::allocated(
        start, bytes, kind == Memory::device ? "device" : kind == Memory::managed ? "managed" : "pinned"));
    return give(result, start);
}

// `kind` is that of the call: managed memory is freed as the device's.
inline porterError_t free_memory(void* start, Memory kind) {
    const Allocation* memory = allocation_at(start);
    if (!start) return device_status();
    if (!memory || (memory->kind == Memory::managed ? Memory::device : memory->kind) != kind)
        return fail(kind == Memory::registered ? porterErrorHostMemoryNotRegistered : porterErrorInvalidValue);
    PORTER_TRACED(Session session; porter_trace::releasing(start));
    if (memory->start != start) return fail(porterErrorInvalidValue);
    delete_block(*memory);
    show_printed();
    return device_status();
}

// Set in a program that has device variables.
inline Hook forget_variables = nullptr;

}  // namespace porter

// Copies and fills, in one to three dimensions.

namespace porter {

// Whether the bytes lie in one allocation, or else in the program's own memory where that is allowed.
inline bool bytes_fit(const void* start, size_t bytes, bool needs_allocation) {
    const Allocation* memory = allocation_at(start);
    if (!memory) return start && !needs_allocation;
    return bytes <= size_t(memory->start + memory->bytes - static_cast<const char*>(start)) ||
           (memory->kind == Memory::registered && !needs_allocation);
}

inline bool is_on_device(const void* address) {
    const Allocation* memory = allocation_at(address);
    return memory && memory->kind == Memory::device;
}

// The numbers of bytes reach from the first that is touched to the last.
inline porterError_t check_copy(const void* to, size_t to_bytes, const void* from, size_t from_bytes,
                                porterMemcpyKind kind) {
    if (unsigned(kind) > porterMemcpyDefault) return fail(porterErrorInvalidMemcpyDirection);
    const bool is_within = kind == porterMemcpyDeviceToDevice;
    const bool fits = !to_bytes || (bytes_fit(to, to_bytes, is_within || kind == porterMemcpyHostToDevice) &&
                                    bytes_fit(from, from_bytes, is_within || kind == porterMemcpyDeviceToHost));
    return fits ? porterSuccess : fail(porterErrorInvalidValue);
}

// The program may reuse pageable memory once any call returns. Within the device, even a plain copy does not wait.
inline void end_copy(porterStream_t stream, const void* to, const void* from, bool is_async) {
    if (is_async ? allocation_at(to) && allocation_at(from) : is_on_device(to) && is_on_device(from)) return;
    finish(stream);
    if (!is_async) show_printed();
}

inline porterError_t copy_bytes(void* to, const void* from, size_t bytes, porterMemcpyKind kind, porterStream_t handle,
                                bool is_async) {
    return in_stream(handle, [&](porterStream_t stream) {
        const porterError_t error = check_copy(to, bytes, from, bytes, kind);
        if (error || !bytes) return error;
        PORTER_TRACED(Session session);
        const auto copy = [&](void* target, const void* source) {
            const auto command = [&](sycl::handler& handler) { handler.memcpy(target, source, bytes); };
            [[maybe_unused]] const auto event = enqueue(stream, command);
            PORTER_TRACED(trace_time(event));
        };
        if (uintptr_t(to) < uintptr_t(from) + bytes && uintptr_t(from) < uintptr_t(to) + bytes) {
            std::vector<char> staged(bytes);  // SYCL refuses an overlap
            copy(staged.data(), from), copy(to, staged.data()), finish(stream);
        } else {
            copy(to, from);
        }
        end_copy(stream, to, from, is_async);
        PORTER_TRACED(porter_trace::copied(to, from, bytes));
        return porterSuccess;
    });
}

}  // namespace porter

// Launches: the configuration, its limits, and what a kernel needs of the device.

namespace porter {

struct Features {
    bool has_warps = false, needs_whole_rows = false;
    void (*capture)(bool begins) = nullptr;  // of what it prints

    constexpr Features operator|(Features other) const {
        return {has_warps || other.has_warps, needs_whole_rows || other.needs_whole_rows,
                other.capture ? other.capture : capture};
    }
};

struct Kernel {
    const char* name;
    Features features{};
    size_t most_threads = 1024;
    size_t* most_dynamic_bytes = nullptr;  // which lasts from one launch to the next
    PORTER_TRACED(std::function<void()> trace_arguments{};)

    Kernel& needing(Features needed) { return features = features | needed, *this; }
    Kernel& at_most(size_t threads) { return most_threads = threads, *this; }
};
template <class... Arguments> inline Kernel kernel(const char* name, [[maybe_unused]] const Arguments&... arguments) {
    Kernel described{name};
    PORTER_TRACED(described.trace_arguments = [&] {
        (porter_trace::argument((const void*)std::addressof(arguments), sizeof arguments,
                                std::is_pointer_v<Arguments>), ...);
    });
    return described;
}

// Set in a program that has device variables.
inline Hook prepare_variables = nullptr;

// What stood between <<< and >>>.
struct Launch {
    dim3 grid, block;
    size_t shared_bytes;
    porterStream_t stream;
    Kernel* inspected = nullptr;  // if set, it gets the kernel's description, and nothing runs

    template <class Size = size_t>
    Launch(dim3 blocks, dim3 threads, Size bytes = 0, porterStream_t queue = nullptr)
        : grid(blocks), block(threads), shared_bytes(size_t(bytes)), stream(queue) {}

    size_t threads() const { return size_t(block.x) * block.y * block.z; }

    // SYCL's last dimension is CUDA's first.
    sycl::nd_range<3> range() const { return range_of({block.z, block.y, block.x}); }
    sycl::nd_range<3> flat_range() const { return range_of({1, 1, threads()}); }
    sycl::nd_range<3> range_of(sycl::range<3> local) const {
        return {sycl::range<3>(grid.z, grid.y, grid.x) * local, local};
    }

    sycl::local_accessor<LocalChunk, 1> dynamic_memory(sycl::handler& handler) const {
        return {sycl::range<1>(shared_bytes ? (shared_bytes - 1) / sizeof(LocalChunk) + 1 : 1), handler};
    }

    template <class Command> void submit(Kernel described, const Command& command) const {
        static size_t most_dynamic_bytes = 48 << 10;  // each kernel has a Command of its own
        described.most_dynamic_bytes = &most_dynamic_bytes;
        if (inspected) *inspected = described;
        else run(described, std::cref(command));
    }

private:
    void check_device(const Kernel& described) const {
        const sycl::device& device = runtime().device;
        static const size_t most_threads = device.get_info<sycl::info::device::max_work_group_size>();
        static const size_t most_bytes = device.get_info<sycl::info::device::local_mem_size>();
        const auto lack = [&](const std::string& what) { require_feature(false, what + " for " + described.name); };
        if (threads() > most_threads) lack("work-groups of " + std::to_string(threads()));
        if (shared_bytes > most_bytes) lack(std::to_string(shared_bytes) + " bytes of local memory");
        if (!described.features.has_warps) return;
        static const auto sizes = device.get_info<sycl::info::device::sub_group_sizes>();
        if (std::find(sizes.begin(), sizes.end(), size_t(32)) == sizes.end()) lack("sub-groups of 32");
        if (described.features.needs_whole_rows && block.x % 32 != 0 && block.y * block.z > 1)
            lack("sub-groups that span the rows of a work-group");
    }

    void run(const Kernel& described, const std::function<void(sycl::handler&)>& command) const {
        in_stream(stream, [&](porterStream_t known) {
            if (!is_valid_shape(grid, block)) return fail(porterErrorInvalidConfiguration);
            if (threads() > described.most_threads || shared_bytes > *described.most_dynamic_bytes)
                return fail(porterErrorInvalidValue);
            check_device(described);
            Session session;
            if (prepare_variables) prepare_variables();
            const auto capture = described.features.capture;
            PORTER_TRACED(described.trace_arguments(); if (capture) porter_trace::printing();
                          porter_trace::launching(described.name, described.most_dynamic_bytes,
                                                  {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes));
            if (capture) capture(true);
            [[maybe_unused]] const auto event = enqueue(known, command);
            if (capture) finish(known), capture(false);
            PORTER_TRACED(if (event) trace_time(event), porter_trace::launched(); else porter_trace::refused());
            return porterSuccess;
        });
    }
};

// A stack, since a launch's arguments may call functions that launch.
inline std::vector<Launch>& pending_launches() {
    thread_local auto* const pending = new std::vector<Launch>;
    return *pending;
}

// For a launcher that has the kernel's own signature.
inline Launch next_launch() {
    if (pending_launches().empty()) stop(1, "a kernel was called without porter::configure or porter::launch");
    const Launch next = pending_launches().back();
    pending_launches().pop_back();
    return next;
}

// For the next call of such a launcher: `porter::configure(grid, block), kernel(arguments)`.
inline void configure(dim3 grid, dim3 block, size_t shared_bytes = 0, porterStream_t stream = nullptr) {
    pending_launches().emplace_back(grid, block, shared_bytes, stream);
}

// The same where the kernel needs no deduction: `porter::launch(kernel, grid, block)(arguments)`.
template <class... Parameters>
inline auto launch(void (*launcher)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes = 0,
                   porterStream_t stream = nullptr) {
    configure(grid, block, shared_bytes, stream);
    return launcher;
}

}  // namespace porter

// Calls that take a kernel's address, and what the device tells of itself.

namespace porter {

// CUDA passes a reference as a pointer.
template <class Parameter> inline Parameter argument_at(void* address) {
    using Value = std::remove_reference_t<Parameter>;
    if constexpr (std::is_reference_v<Parameter>) return static_cast<Parameter>(**static_cast<Value**>(address));
    else return *static_cast<Value*>(address);
}

// Calls a launcher with CUDA's array of arguments. Without an array, the arguments are zeros.
using Invoker = std::function<void(void** arguments)>;
template <class... Parameters, size_t... indices>
inline Invoker invoker_for(void (*launcher)(Parameters...), std::index_sequence<indices...>) {
    return [=]([[maybe_unused]] void** arguments) {
        alignas(256) [[maybe_unused]] static char zeros[(sizeof(void*) + ... + sizeof(Parameters))];
        [[maybe_unused]] static void* pointer = zeros;
        launcher(argument_at<Parameters>(arguments                          ? arguments[indices]
                                         : std::is_reference_v<Parameters> ? (void*)&pointer
                                                                           : zeros)...);
    };
}

inline std::map<const void*, Invoker>& untyped_launchers() {
    static auto* const all = new std::map<const void*, Invoker>;
    return *all;
}
inline std::mutex untyped_launchers_mutex;

template <class... Parameters> inline Invoker invoker_of(void (*launcher)(Parameters...)) {
    return invoker_for(launcher, std::index_sequence_for<Parameters...>());
}
inline Invoker invoker_of(const void* launcher) {
    const std::lock_guard<std::mutex> lock(untyped_launchers_mutex);
    const auto found = untyped_launchers().find(launcher);
    if (found == untyped_launchers().end()) stop(1, "a kernel was cast to void* without porter::untyped");
    return found->second;
}

template <class Launcher> inline Kernel description_of(Launcher* launcher) {
    Kernel described{};
    configure(1, 1);
    pending_launches().back().inspected = &described;
    invoker_of(launcher)(nullptr);
    return described;
}

}  // namespace porter

template <class Launcher>
inline porterError_t porterFuncSetAttribute(Launcher* launcher, porterFuncAttribute attribute, int value) {
    if (attribute != porterFuncAttributeMaxDynamicSharedMemorySize) return porterSuccess;
    if (value < 0 || value > 163 << 10) return porter::fail(porterErrorInvalidValue);
    return porter::give(porter::description_of(launcher).most_dynamic_bytes, value);
}

// Device variables. The program's own variable stays on the host, where it gives the first value and stands for
// the device's in calls. Kernels reach the device's as `porter::global<name>()`.

namespace porter {

struct Variable {
    const void* twin;
    size_t bytes;
    Memory kind;
    void (*announce)(void* storage);  // to kernels
    PORTER_TRACED(const char* described;)
    const void* first_value = nullptr;  // null for zeros
    char* storage = nullptr;
};
inline std::vector<Variable*>& variables() {
    static auto* const all = new std::vector<Variable*>;
    return *all;
}

inline char* storage_of(Variable& variable) {
    Session session;
    if (variable.storage) return variable.storage;
    variable.storage = new_block(variable.bytes, variable.kind);
    require_feature(variable.storage, "memory for its variables");
    if (variable.first_value) copy_now(variable.storage, variable.first_value, variable.bytes);
    else catching([&] { runtime().own_queue.memset(variable.storage, 0, variable.bytes).wait(); });
#ifdef PORTER_TRACE
    std::string name = strstr(variable.described, "twin = ") + strlen("twin = ");
    name = name.substr(0, name.find_first_of("<,;]"));
    name = name.substr(name.find_last_of(':') + 1);
    porter_trace::variable(variable.storage, variable.bytes, name.c_str(), variable.kind == Memory::managed);
#endif
    return variable.storage;
}

inline void announce_variables() {
    for (Variable* variable : variables()) catching([&] { variable->announce(storage_of(*variable)); });
    prepare_variables = nullptr;
}

// The first value is copied now, since what the host writes to a twin must not reach the device.
inline Variable& add_variable(Variable description) {
    Variable& added = *variables().emplace_back(new Variable(description));
    const char* const value = static_cast<const char*>(added.twin);
    if (value[0] || memcmp(value, value + 1, added.bytes - 1) != 0)
        added.first_value = memcpy(new char[added.bytes], value, added.bytes);
    prepare_variables = announce_variables;
    forget_variables = [] {
        for (Variable* variable : variables())
            if (variable->kind != Memory::managed) variable->storage = nullptr;
        prepare_variables = announce_variables;
    };
    return added;
}

// A device_global of the variable's own type could have no first value in C++17, and no address on the host.
#ifndef SYCL_EXT_ONEAPI_DEVICE_GLOBAL
#error "This program needs the extension sycl_ext_oneapi_device_global; see porter explain P0630"
#endif
template <uint64_t key> inline sycl::ext::oneapi::experimental::device_global<void*> device_address;
// DPC++ must spell each device_global's name at the end of the unit, which it can't do with just any twin in it.
constexpr uint64_t hash_of(const char* text) {
    uint64_t hash = 14695981039346656037u;
    while (*text) hash = (hash ^ uint8_t(*text++)) * 1099511628211u;
    return hash >> 1;
}
template <auto& twin> struct Identity { static inline char holder; };
template <auto& twin> constexpr const char* id_of() { return __builtin_sycl_unique_stable_id(Identity<twin>::holder); }
template <auto& twin> inline auto& address_of() {
    constexpr uint64_t key = hash_of(id_of<twin>());
    return device_address<key>;
}
template <auto& twin, Memory kind> struct Stored {
    static Variable& variable() {
        const auto announce = [](void* storage) { runtime().own_queue.memcpy(address_of<twin>(), &storage).wait(); };
        static Variable& only = add_variable(
            {(const void*)std::addressof(twin), sizeof twin, kind, announce PORTER_TRACED(, __PRETTY_FUNCTION__)});
        return only;
    }
    static inline const Variable& at_start = variable();
};

// On the host, a `__device__` or `__constant__` variable is its twin.
template <auto& twin, Memory kind = Memory::device> inline auto& global() {
    using Value = std::remove_reference_t<decltype(twin)>;
#ifdef __SYCL_DEVICE_ONLY__
    using namespace sycl::access;
    void* const address = address_of<twin>().get();
    return *(Value*)sycl::address_space_cast<address_space::global_space, decorated::no>(address).get();
#else
    (void)Stored<twin, kind>::at_start;
    if constexpr (kind == Memory::device) {
        return twin;
    } else {
        static char* const storage = storage_of(Stored<twin, kind>::variable());
        return *(Value*)storage;
    }
#endif
}

// Host code and kernels both use this in place of a managed variable.
template <auto& twin> inline auto& managed() { return global<twin, Memory::managed>(); }

// A symbol is a variable itself, or a `const void*` that holds its address.
template <class Symbol> inline const Variable* find_variable(const Symbol& symbol) {
    Session session;
    const void* addresses[2] = {(const void*)std::addressof(symbol), nullptr};
    if constexpr (std::is_same_v<Symbol, const void*>) addresses[1] = symbol;
    for (const void* address : addresses)
        for (Variable* variable : variables())
            if (address && (variable->twin == address ||
                            (variable->kind == Memory::managed && variable->storage == address)))
                return storage_of(*variable), variable;
    fputs("porter: a call was given a symbol that is not a device variable\n", stderr);
    return nullptr;
}

}  // namespace porter

// The calls that allocate and free, on a target's allocate_memory and free_memory.

inline porterError_t porterMalloc(void** result, size_t bytes) {
    return porter::allocate_memory(result, bytes, porter::Memory::device);
}
template <class Element> inline porterError_t porterMalloc(Element** result, size_t bytes) {
    return porterMalloc((void**)result, bytes);
}

inline porterError_t porterFree(void* start) { return porter::free_memory(start, porter::Memory::device); }

// The calls that copy and fill, on a target's copy_bytes, copy_rows, fill_bytes and fill_rows.

inline porterError_t porterMemcpy(void* to, const void* from, size_t bytes, porterMemcpyKind kind) {
    return porter::copy_bytes(to, from, bytes, kind, nullptr, false);
}

// The calls that take a device variable, on a target's find_variable.

namespace porter {

// Calls `copy(address)`, if the bytes lie within the variable.
template <class Symbol, class Copy>
inline porterError_t with_symbol(const Symbol& symbol, size_t offset, size_t bytes, Copy copy) {
    const Variable* variable = find_variable(symbol);
    if (!variable) return fail(porterErrorInvalidSymbol);
    if (offset > variable->bytes || bytes > variable->bytes - offset) return fail(porterErrorInvalidValue);
    return copy(variable->storage + offset);
}

}  // namespace porter

template <class Symbol>
inline porterError_t porterMemcpyToSymbol(const Symbol& symbol, const void* from, size_t bytes, size_t offset = 0,
                                          porterMemcpyKind kind = porterMemcpyHostToDevice) {
    return porter::with_symbol(symbol, offset, bytes, [&](void* to) { return porterMemcpy(to, from, bytes, kind); });
}

template <class Symbol>
inline porterError_t porterMemcpyFromSymbol(void* to, const Symbol& symbol, size_t bytes, size_t offset = 0,
                                            porterMemcpyKind kind = porterMemcpyDeviceToHost) {
    return porter::with_symbol(symbol, offset, bytes, [&](void* from) { return porterMemcpy(to, from, bytes, kind); });
}
