// Lets one self-checking program use either dialect.
#pragma once
#include <stdio.h>
#include <string.h>

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define API(name) hip##name
#define PICK(in_cuda, in_hip) in_hip
#else
#include <cuda.h>
#include <cuda_runtime.h>
#define API(name) cuda##name
#define PICK(in_cuda, in_hip) in_cuda
#endif

static int failures;

#define EXPECT(...) ((__VA_ARGS__) ? 0 : (++failures, printf("line %d: %s\n", __LINE__, #__VA_ARGS__)))
#define OK(...) EXPECT((__VA_ARGS__) == API(Success))
#define FAILS(name, ...) EXPECT((__VA_ARGS__) == API(Error##name) && API(GetLastError)() == API(Error##name))

template <class T> T fetch(const T* on_device) {
    T value{};
    OK(API(Memcpy)(&value, on_device, sizeof value, API(MemcpyDeviceToHost)));
    return value;
}

static int finish() {
    OK(API(GetLastError)());
    printf("%d failures\n", failures);
    return 0;
}
