// What the engine offers to the runtime API: device memory, launches and the trace of both.
#pragma once
#include <stddef.h>

namespace porter_engine {

enum class Memory { device, managed, pinned, symbol };

// `layout` is layout_of<T>() where the caller knows the element type, and null otherwise.
// The result is aligned to 256 bytes, and null when the device is full.
void* allocate(size_t bytes, Memory kind, const char* layout);
void release(void* base);

// Makes memory that the program owns visible to kernels, until it is released.
void adopt(void* base, size_t bytes);

struct Extent {
    char* base;  // null where no live allocation or device variable holds the address
    size_t bytes;
    Memory kind;
};
Extent find(const void* address);

constexpr size_t device_capacity = size_t(16) << 30;
size_t bytes_in_use();

// The runtime calls this before it copies device memory to the host.
void record_readback(const void* source, size_t row_bytes, size_t rows = 1, size_t pitch = 0);

// The runtime calls this after it copies into device memory, or sets it.
void record_upload(const void* destination, size_t bytes);

// The runtime calls this after a copy between the host and the device.
void record_transfer(bool to_device, size_t bytes, unsigned long long nanoseconds);

// Says that kernels reach `address` through `handle`, a texture or surface object.
void record_handle(unsigned long long handle, const void* address);

// Tells the user of something that may go differently on hardware. Repeats are dropped.
void record_hazard(const char* what);

struct Shape {
    unsigned x, y, z;
};

struct Configuration {
    Shape grid, block;
    size_t shared_bytes;
    void* stream;
};

// Sets the configuration that the next call of a kernel uses. Calls nest.
void push_configuration(const Configuration& configuration);

// Launches a kernel known only by its address, with a pointer to each argument.
void launch_by_address(const void* kernel, const Configuration& configuration, void** arguments);

struct BoundKernel;  // a kernel with copies of its arguments

struct Launch {
    const char* name;
    Configuration configuration;
    unsigned max_threads;  // from __launch_bounds__, or 0
    BoundKernel* kernel;
};

// The runtime defines this. It validates the launch, and then executes it, stores it in a graph or drops it.
void submit(const Launch& launch);

// The runtime defines this too: whether the launch is valid once its kernel has opted in to all that it may.
bool could_launch(const Launch& launch);

// Runs every thread to its end. A launch can be executed any number of times until it is discarded.
void execute(const Launch& launch);
void discard(const Launch& launch);

// What the checker chose for this run.
struct Settings {
    unsigned wave_size;  // 32 or 64
    bool probing;        // vary whatever a program can't rely on: clocks, and descriptive device properties
    unsigned order;      // of threads and blocks; see orders.cpp
    unsigned seed;
    bool poison_fresh, poison_shared, poison_guards, watch_every_launch;
    unsigned long long max_launches;  // or 0
    const char* replay;               // the saved launch that runs in place of `main`, or null
};
const Settings& settings();

// Returns only if no replay is asked for.
void replay_if_asked();

// A clock that advances by a fixed step on each reading, so that printed timings repeat.
double milliseconds();

// The machine's own monotonic clock, which programs never see.
unsigned long long real_nanoseconds();

}  // namespace porter_engine
