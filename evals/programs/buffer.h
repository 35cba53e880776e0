// Device buffers for the benchmark's programs. None of them tests itself or prints its results,
// so a planted fault is found by the checker or not at all.
#pragma once
#include <cuda_runtime.h>

#include <cstdlib>
#include <vector>

template <class T> struct Buffer {
    T* data;
    std::vector<T> host;

    explicit Buffer(size_t count) : host(count) { cudaMalloc(&data, count * sizeof(T)); }

    template <class Make> Buffer(size_t count, Make make) : Buffer(count) {
        for (size_t i = 0; i < count; ++i) host[i] = T(make(int(i)));
        cudaMemcpy(data, host.data(), count * sizeof(T), cudaMemcpyHostToDevice);
    }

    ~Buffer() { cudaFree(data); }

    void fetch() { cudaMemcpy(host.data(), data, host.size() * sizeof(T), cudaMemcpyDeviceToHost); }
};

inline float any_real(int) { return rand() / float(RAND_MAX) * 4 - 2; }
inline int any_byte(int) { return rand() % 256; }
inline int zero(int) { return 0; }
