// What the edited text of a unit needs: marks, checks of the build, and the stand-in for device functions.
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <type_traits>

#define PORTER_PRAGMA(text) _Pragma(#text)
#define PORTER_REFUSED(code) PORTER_PRAGMA(GCC error "porter refused this; porter explain gives the reason")

// The release whose behaviour the port keeps.
#define PORTER_CUDA_VERSION 12040
#define PORTER_CUDA_VERSION_MAJOR 12
#define PORTER_CUDA_VERSION_MINOR 4

// The kernels were written out with this value, so the host must be built with it too.
#define PORTER_TEXT(...) #__VA_ARGS__
#define PORTER_EXPANDED_TEXT(...) PORTER_TEXT(__VA_ARGS__)
#define PORTER_FIXED_OPTION(name, ...)                                                                \
    static_assert(__builtin_strcmp(PORTER_EXPANDED_TEXT(name), PORTER_EXPANDED_TEXT(__VA_ARGS__)) == 0, \
                  "the kernels were translated with " #name "=" #__VA_ARGS__ "; translate again to change it")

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

// The body of a device function that host code names, but may not call.
[[noreturn]] inline void only_on_device() { stop(1, "host code called a function that runs on the device only"); }

struct Capture {
    size_t offset, bytes;
    const void* value;
};

template <size_t offset, size_t bytes, class Value> inline Capture captured(const Value& value) {
    static_assert(sizeof value == bytes, "the kernels capture a value of another type");
    return {offset, bytes, (const void*)__builtin_addressof(value)};
}

// Stands for a lambda whose code is with the kernels. It holds the captures, laid out as they are there.
template <int number, size_t bytes, size_t alignment> struct Closure {
    alignas(alignment) unsigned char storage[bytes] = {};

    template <class... Captures> explicit Closure(Captures... captures) {
        (__builtin_memcpy(storage + captures.offset, captures.value, captures.bytes), ...);
    }
};

// The size of a kernel's parameter, or of what it points to.
template <class Parameter> constexpr size_t data_size = sizeof(std::remove_pointer_t<Parameter>);

}  // namespace porter
