#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Multiplies a by b, through shared tiles.
// Fused on the input: plus silu of `side`, snake, times arctan of `extra`.
// Fused on the result: square, product, soft_cap, skip connection.
// Launch a grid of ceil_div(cols, 16) x ceil_div(rows, 16), and blocks of 16 x 16.
void gemm_tiled_soft_cap_37_kernel(sycl::nd_item<3> item, porter::Local a_tile_memory, porter::Local b_tile_memory,
        float* dst, const float* a, const float* b, const float* side,
        const float* extra, const float* multiplier, float alpha, float cap, int rows,
        int cols, int inner) {
    constexpr int TILE = 16;
    auto& a_tile = porter::local_as<float[TILE][TILE]>(a_tile_memory);
    auto& b_tile = porter::local_as<float[TILE][TILE]>(b_tile_memory);
    const int tx = item.get_local_id(2), ty = item.get_local_id(1);
    const int row = item.get_group(1) * TILE + ty, col = item.get_group(2) * TILE + tx;

    float sum = 0.0f;
    for (int first = 0; first < inner; first += TILE) {
        const int k = first + tx;
        float left = 0.0f;
        if (row < rows && k < inner) {
            left = a[row * inner + k];
            float side_value = side[row * inner + k];
            side_value = side_value / (1.0f + sycl::exp(-side_value));
            left += side_value;
            left = left + sycl::sin(left) * sycl::sin(left);
            float extra_value = extra[row];
            extra_value = 0.63661977f * sycl::atan(extra_value);
            left *= extra_value;
        }
        a_tile[ty][tx] = left;
        b_tile[ty][tx] = first + ty < inner && col < cols ? b[(first + ty) * cols + col] : 0.0f;
        sycl::group_barrier(item.get_group());
        #pragma unroll
        for (int j = 0; j < TILE; ++j) sum += a_tile[ty][j] * b_tile[j][tx];
        sycl::group_barrier(item.get_group());
    }

    if (row < rows && col < cols) {
        sum *= alpha;
        sum = 0.5f * sum * sum;
        const float skip = sum;
        sum *= multiplier[col];
        sum = cap * sycl::tanh(sum / cap);
        sum += skip;
        dst[row * cols + col] = sum;
    }
}

void gemm_tiled_soft_cap_37(porter::Launch launch,
        float* dst, const float* a, const float* b, const float* side,
        const float* extra, const float* multiplier, float alpha, float cap, int rows,
        int cols, int inner) {
    launch.submit(porter::kernel(__func__, dst, a, b, side, extra, multiplier, alpha, cap, rows, cols,
            inner), [&](sycl::handler& handler) {
        constexpr int TILE = 16;
        auto a_tile_memory = porter::local_bytes(handler, sizeof(float[TILE][TILE]));
        auto b_tile_memory = porter::local_bytes(handler, sizeof(float[TILE][TILE]));
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            gemm_tiled_soft_cap_37_kernel(item, a_tile_memory, b_tile_memory, dst, a, b, side, extra, multiplier,
                    alpha, cap, rows, cols, inner);
        });
    });
}
