// Metal 3.1, to be compiled with fast math off. gemm_blocked_gamma_26.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

static float transform_26(float x, float lambda, float cap) {
    x = copysign(fmax(fabs(x) - lambda, 0.0f), x);
    return cap * precise::tanh(x / cap);
}

// Multiplies a by b. Each thread keeps a patch of the product in registers, and adds outer products
// to it.
// Fused on the input: shrink, soft_cap.
// Fused on the result: gaussian, gamma.
// Launch a grid of ceil_div(patch_cols, 32) x ceil_div(patch_rows, 4), and blocks of 32 x 4.
kernel void gemm_blocked_gamma_26(
        device float* dst [[buffer(0)]],
        device const float* a [[buffer(1)]],
        device const float* b [[buffer(2)]],
        constant float& lambda [[buffer(3)]],
        constant float& cap [[buffer(4)]],
        constant float& alpha [[buffer(5)]],
        constant float& exponent [[buffer(6)]],
        constant int& rows [[buffer(7)]],
        constant int& cols [[buffer(8)]],
        constant int& inner [[buffer(9)]],
        constant int& patch_rows [[buffer(10)]],
        constant int& patch_cols [[buffer(11)]],
        uint3 global_id [[thread_position_in_grid]]) {
    const int PATCH_Y = 4;
    const int PATCH_X = 2;
    const int px = global_id.x;
    const int py = global_id.y;
    if (px < patch_cols && py < patch_rows) {
        float sums[4][2] = {};
        for (int k = 0; k < inner; ++k) {
            float right[2];
            for (int x = 0; x < PATCH_X; ++x) {
                right[x] = b[k * cols + min(px * PATCH_X + x, cols - 1)];
            }
            for (int y = 0; y < PATCH_Y; ++y) {
                const int row = min(py * PATCH_Y + y, rows - 1);
                const float left = transform_26(a[row * inner + k], lambda, cap);
                for (int x = 0; x < PATCH_X; ++x) {
                    sums[y][x] += left * right[x];
                }
            }
        }
        for (int y = 0; y < PATCH_Y; ++y) {
            for (int x = 0; x < PATCH_X; ++x) {
                const int row = py * PATCH_Y + y;
                const int col = px * PATCH_X + x;
                if (row >= rows || col >= cols) continue;
                float sum = sums[y][x];
                sum *= alpha;
                sum = precise::exp(-0.25f * sum * sum);
                sum = precise::pow(sum + 0.125f, exponent);
                dst[row * cols + col] = sum;
            }
        }
    }
}
