// Shows that the compiler, the tracer and the driver work together.
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define API(name) hip##name
#else
#define API(name) cuda##name
#endif
#include <stdio.h>

__global__ void porter_probe(int* answer) { *answer = 42; }

int main() {
    int answer = 0, *on_device = nullptr;
    auto error = API(Malloc)(&on_device, sizeof answer);
    if (!error) porter_probe<<<1, 1>>>(on_device);
    if (!error) error = API(GetLastError)();
    if (!error) error = API(Memcpy)(&answer, on_device, sizeof answer, API(MemcpyDeviceToHost));
    if (answer != 42) fprintf(stderr, "%s\n", error ? API(GetErrorString)(error) : "a kernel has no effect");
    return answer != 42;
}
