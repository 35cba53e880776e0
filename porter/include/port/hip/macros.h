// Macros that the translation writes into a port. The part for PORTER_SOME_NAME is called some_name.
#pragma once
#include "memory.h"

// The NVIDIA architecture whose branches the device code takes.
#if defined(__HIP_DEVICE_COMPILE__) && !defined(PORTER_CUDA_ARCH)
#define PORTER_CUDA_ARCH 800
#endif

// The CUDA release whose branches the program takes.
#ifndef PORTER_CUDA_VERSION
#define PORTER_CUDA_VERSION 12040
#define PORTER_CUDA_VERSION_MAJOR 12
#define PORTER_CUDA_VERSION_MINOR 4
#endif

// Stands before what has no translation, so that the port can't build until someone has dealt with it.
#ifndef PORTER_REFUSED
#define PORTER_REFUSED(code) PORTER_ERROR(not translated: see porter explain code)
#define PORTER_ERROR(message) PORTER_PRAGMA(GCC error #message)
#define PORTER_PRAGMA(text) _Pragma(#text)
#endif

// The program overloads a CUDA function as `own`. Calls that its overloads don't take go on to `target`.
#ifndef PORTER_FALL_BACK
#define PORTER_FALL_BACK(own, target)                                                        \
    template <class... Arguments>                                                            \
    __host__ __device__ auto own(Arguments... arguments) -> decltype(target(arguments...)) { \
        return target(arguments...);                                                         \
    }
#define PORTER_FALL_BACK_ATOMIC(own, target)                                                 \
    template <class Value>                                                                   \
    __device__ inline Value own(Value* address, porter::same_as<Value> value) {              \
        return target(address, value);                                                       \
    }                                                                                        \
    template <class Value>                                                                   \
    __device__ inline Value own(Value* address, porter::same_as<Value> expected,             \
                                porter::same_as<Value> value) {                              \
        return target(address, expected, value);                                             \
    }
#endif
