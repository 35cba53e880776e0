// Checks that run in device code, in either dialect.
#pragma once
#include <stdio.h>

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define API(name) hip##name
#define PICK(in_cuda, in_hip) in_hip
#else
#define API(name) cuda##name
#define PICK(in_cuda, in_hip) in_cuda
#endif

#define EXPECT(...) ((__VA_ARGS__) ? 0 : printf("line %d: %s\n", __LINE__, #__VA_ARGS__))
#define NEAR(value, wanted, tolerance) EXPECT(fabs((value) - (wanted)) <= (tolerance) * fabs(wanted))
#define HAS_TYPE(Type, ...) static_assert(std::is_same<Type, decltype(__VA_ARGS__)>::value, #__VA_ARGS__)

inline int finish() {
    EXPECT(API(DeviceSynchronize)() == API(Success) && API(GetLastError)() == API(Success));
    printf("done\n");
    return 0;
}
