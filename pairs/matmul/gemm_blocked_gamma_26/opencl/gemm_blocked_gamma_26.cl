// OpenCL C 1.2. gemm_blocked_gamma_26.kernels.json describes each kernel's arguments.

static float transform_26(float x, float lambda, float cap) {
    x = copysign(fmax(fabs(x) - lambda, 0.0f), x);
    return cap * tanh(x / cap);
}

// Multiplies a by b. Each thread keeps a patch of the product in registers, and adds outer products
// to it.
// Fused on the input: shrink, soft_cap.
// Fused on the result: gaussian, gamma.
// Launch a grid of ceil_div(patch_cols, 32) x ceil_div(patch_rows, 4), and blocks of 32 x 4.
kernel void gemm_blocked_gamma_26(global float* restrict dst, global const float* restrict a,
                                  global const float* restrict b, float lambda, float cap, float alpha,
                                  float exponent, int rows, int cols, int inner, int patch_rows,
                                  int patch_cols) {
    const int PATCH_Y = 4;
    const int PATCH_X = 2;
    const int px = get_global_id(0);
    const int py = get_global_id(1);
    if (px < patch_cols && py < patch_rows) {
        float sums[4][2] = {0};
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
                sum = exp(-0.25f * sum * sum);
                sum = pow(sum + 0.125f, exponent);
                dst[row * cols + col] = sum;
            }
        }
    }
}
