// Writes the emulator's trace for a run on a GPU. It knows no vendor: the interposed runtimes and the runners
// in Python tell it what happens, and lend it a few operations. Plain C, so that ctypes can call it.
#pragma once
#include <stddef.h>

extern "C" {

struct PorterGpu {
    const char* (*wait)();  // for all of the device's work; gives the error, or null
    void (*copy)(void* to, const void* from, size_t bytes);  // between any two kinds of memory
    void (*fill)(void* start, int byte, size_t bytes);
    void (*start_timer)(void* stream);
    double (*stop_timer)(void* stream);  // waits, and gives milliseconds
    size_t (*free_bytes)();
    void* (*allocate)(size_t bytes);  // null if there is no room
    void (*release)(void* block);
};

struct PorterLaunch {
    const void* identity;    // differs between the instances of a template
    const char* kernel;      // its name
    const char* parameters;  // their names, with commas between
    const char* types;       // a word for each: its size, or for a pointer `*` and the layout of its elements
    void** arguments;
    unsigned grid[3], block[3];
    size_t shared_bytes;
    void* stream;
};

// A buffer lies this far into its block of memory, which goes on for as much after it.
constexpr size_t porter_guard_bytes = 1024;

size_t porter_padding();  // that, or none under a simulator

void porter_attach(const PorterGpu* gpu);

// `kind` is "device", "managed" or "pinned". Returns the buffer.
void* porter_allocated(void* block, size_t bytes, const char* kind);

// Memory with no guards: a "symbol" or "managed" variable, or "pinned" memory of the program's own.
void porter_adopted(void* base, size_t bytes, const char* kind, const char* name, const char* layout);

// Returns the block to free.
void* porter_releasing(void* base);
void porter_releasing_all();

// The copy is `slices` times `rows` rows of `width` bytes. The pitches are those of the source.
struct PorterCopy {
    const void *to, *from;
    size_t width, rows, pitch, slices, slice_pitch;
    void* stream;
};

// Each calls `perform(context)`, and returns its status, which is 0 for success.
int porter_copy(const PorterCopy* copy, int (*perform)(void*), void* context);
int porter_launch(const PorterLaunch* launch, int (*perform)(void*), void* context);

void porter_report(const char* event, const char* what);
void porter_untraced(const char* reason);
void porter_finish();
}
