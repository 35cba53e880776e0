#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

float bent_33(float x) {
    return x + 0.5f * x * x / (sycl::sqrt(x * x + 1.0f) + 1.0f);
}

// Transposes a matrix through a shared tile, so that reads and writes are both coalesced.
// Fused on the input: relu6, squareplus, square.
// Fused on the result: compress, bent.
// Launch a grid of ceil_div(cols, 32) x ceil_div(rows, 32), and blocks of 32 x 8.
void transpose_bent_33_kernel(sycl::nd_item<3> item, porter::Local tile_memory,
        float* __restrict__ dst, const float* __restrict__ input, int rows,
        int cols) {
    const int TILE = 32;
    const int STEP = 8;
    auto& tile = porter::local_as<float[TILE][TILE + 1]>(tile_memory);  // the extra column avoids bank conflicts

    for (int y = item.get_local_id(1); y < TILE; y += STEP) {
        const int row = item.get_group(1) * TILE + y, col = item.get_group(2) * TILE + item.get_local_id(2);
        if (row < rows && col < cols) {
            float value = input[row * cols + col];
            value = sycl::fmin(sycl::fmax(value, 0.0f), 6.0f);
            value = 0.5f * (value + sycl::sqrt(value * value + 4.0f));
            value = 0.5f * value * value;
            tile[y][item.get_local_id(2)] = value;
        }
    }
    sycl::group_barrier(item.get_group());

    for (int y = item.get_local_id(1); y < TILE; y += STEP) {
        const int col = item.get_group(2) * TILE + y, row = item.get_group(1) * TILE + item.get_local_id(2);
        if (row < rows && col < cols) {
            float value = tile[item.get_local_id(2)][y];
            value = sycl::copysign(sycl::log1p(sycl::fabs(value)), value);
            value = bent_33(value);
            dst[col * rows + row] = value;
        }
    }
}

void transpose_bent_33(porter::Launch launch,
        float* __restrict__ dst, const float* __restrict__ input, int rows,
        int cols) {
    launch.submit(porter::kernel(__func__, dst, input, rows, cols).at_most(256), [&](sycl::handler& handler) {
        const int TILE = 32;
        auto tile_memory = porter::local_bytes(handler, sizeof(float[TILE][TILE + 1]));
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            transpose_bent_33_kernel(item, tile_memory, dst, input, rows, cols);
        });
    });
}
