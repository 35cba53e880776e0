// One spelling for both vendors' runtimes, checked against the vendor's own header.
#pragma once
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#define API(name) hip##name
#define BY_VENDOR(cuda, hip) hip
#else
#include <cuda_runtime_api.h>
#define API(name) cuda##name
#define BY_VENDOR(cuda, hip) cuda
#endif

// In two steps, since the headers rename some functions by macros.
#define QUOTED(name) #name
#define SYMBOL_OF(name) QUOTED(name)

// The vendor's definition of a function that the tracer also defines. Arguments must have their exact types.
#define REAL(name)                                                                          \
    [](auto... arguments) {                                                                 \
        static void* const function = porter_tracing::find_in_runtime(SYMBOL_OF(name));     \
        return reinterpret_cast<Error (*)(decltype(arguments)...)>(function)(arguments...); \
    }

namespace porter_tracing {

using Error = API(Error_t);
using Stream = API(Stream_t);
using Event = API(Event_t);
using CopyKind = API(MemcpyKind);

inline void* find_in_runtime(const char* symbol) {
    if (void* found = dlsym(RTLD_NEXT, symbol)) return found;
    fprintf(stderr, "the GPU's runtime library has no %s\n", symbol);
    _Exit(70);
}

}  // namespace porter_tracing
