// Lets the host's compiler build kernels that need no barrier, for the stand-in to run.
// They get the same symbols as on the device, which is how the stand-in finds them.
#pragma once
#include <stddef.h>

#include <functional>
#include <map>
#include <utility>

#define __global__
#define __device__
#define __constant__

struct Index {
    unsigned x, y, z;
};
static Index threadIdx, blockIdx, blockDim, gridDim;
static std::map<const void*, std::function<void(void**)>> callers;

template <class... Parameters, size_t... I>
void call(void (*kernel)(Parameters...), void** arguments, std::index_sequence<I...>) {
    kernel(*static_cast<Parameters*>(arguments[I])...);
}

template <class... Parameters> bool offer(void (*kernel)(Parameters...)) {
    callers[reinterpret_cast<const void*>(kernel)] = [=](void** arguments) {
        call(kernel, arguments, std::index_sequence_for<Parameters...>());
    };
    return true;
}

static Index unflatten(unsigned rank, Index shape) {
    return {rank % shape.x, rank / shape.x % shape.y, rank / shape.x / shape.y};
}

extern "C" void run_grid(const void* kernel, Index grid, Index block, void** arguments) {
    gridDim = grid, blockDim = block;
    for (unsigned outer = 0; outer < grid.x * grid.y * grid.z; ++outer) {
        for (unsigned inner = 0; inner < block.x * block.y * block.z; ++inner) {
            blockIdx = unflatten(outer, grid), threadIdx = unflatten(inner, block);
            callers.at(kernel)(arguments);
        }
    }
}
