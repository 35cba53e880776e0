// OpenCL C 1.2. diffuse_blend_25.kernels.json describes each kernel's arguments.

// Takes several steps of diffusion in shared memory. Tiles overlap, since each step spoils a cell
// at each end.
// Fused on the input: magnitude, gamma, lorentz.
// Fused on the result: plus compress of `side`, squared_error, gain, blend, accumulate.
// Launch a grid of ceil_div(n, 64 - 2 * 3), and blocks of 64.
kernel void diffuse_blend_25(global const float* restrict input, global const float* restrict side,
                             global const float* restrict expected, global const float* restrict gain,
                             global const float* restrict previous, global float* saved, global float* dst,
                             float exponent, float beta, int n) {
    const int BLOCK = 64;
    const int STEPS = 3;
    local float cells[64];
    const int tid = get_local_id(0);
    const int i = (int)get_group_id(0) * (BLOCK - 2 * STEPS) + tid - STEPS;
    const bool is_inside = i >= 0 && i < n;

    float heat = 0.0f;
    if (is_inside) {
        heat = input[i];
        heat = fabs(heat);
        heat = pow(heat + 0.125f, exponent);
        heat = 1.0f / (1.0f + heat * heat);
    }
    for (int step_ = 0; step_ < STEPS; ++step_) {
        cells[tid] = heat;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (is_inside && tid > 0 && tid < BLOCK - 1) {
            heat += (cells[tid - 1] - 2.0f * heat + cells[tid + 1]) / 5.0f;
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
    if (is_inside && tid >= STEPS && tid < BLOCK - STEPS) {
        float side_value = side[i];
        side_value = copysign(log1p(fabs(side_value)), side_value);
        heat += side_value;
        const float expected_value = expected[i];
        heat = 0.25f * (heat - expected_value) * (heat - expected_value);
        heat *= gain[i];
        saved[i] = heat;  // for a later pass
        const float previous_value = previous[i];
        heat = previous_value + 0.625f * (heat - previous_value);
        dst[i] = heat + beta * dst[i];
    }
}
