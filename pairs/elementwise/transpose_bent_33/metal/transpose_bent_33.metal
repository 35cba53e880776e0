// Metal 3.1, to be compiled with fast math off. transpose_bent_33.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// The second term makes up for the rounding of the sum.
static float porter_log1p(float x) {
    float sum = 1 + x;
    if (sum == 1) return x;
    return sum > 0 && sum < 0x1p24f ? precise::log(sum) + (x - (sum - 1)) / sum : precise::log(sum);
}

static float bent_33(float x) {
    return x + 0.5f * x * x / (precise::sqrt(x * x + 1.0f) + 1.0f);
}

// Transposes a matrix through a shared tile, so that reads and writes are both coalesced.
// Fused on the input: relu6, squareplus, square.
// Fused on the result: compress, bent.
// Launch a grid of ceil_div(cols, 32) x ceil_div(rows, 32), and blocks of 32 x 8.
[[max_total_threads_per_threadgroup(256)]]
kernel void transpose_bent_33(
        device float* dst [[buffer(0)]],
        device const float* input [[buffer(1)]],
        constant int& rows [[buffer(2)]],
        constant int& cols [[buffer(3)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int TILE = 32;
    const int STEP = 8;
    threadgroup float tile[32][33];  // the extra column avoids bank conflicts

    for (int y = local_id.y; y < TILE; y += STEP) {
        const int row = group_id.y * TILE + y;
        const int col = group_id.x * TILE + local_id.x;
        if (row < rows && col < cols) {
            float value = input[row * cols + col];
            value = fmin(fmax(value, 0.0f), 6.0f);
            value = 0.5f * (value + precise::sqrt(value * value + 4.0f));
            value = 0.5f * value * value;
            tile[y][local_id.x] = value;
        }
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);

    for (int y = local_id.y; y < TILE; y += STEP) {
        const int col = group_id.x * TILE + y;
        const int row = group_id.y * TILE + local_id.x;
        if (row < rows && col < cols) {
            float value = tile[local_id.x][y];
            value = copysign(porter_log1p(fabs(value)), value);
            value = bent_33(value);
            dst[col * rows + row] = value;
        }
    }
}
