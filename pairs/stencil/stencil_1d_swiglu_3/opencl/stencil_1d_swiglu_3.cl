// OpenCL C 1.2. stencil_1d_swiglu_3.kernels.json describes each kernel's arguments.

static float preprocess_3(float x) {
    return x / (1.0f + exp(-1.702f * x));
}

static float hard_swish_3(float x) {
    return x * fmin(fmax(x + 3.0f, 0.0f), 6.0f) / 6.0f;
}

// Applies a symmetric stencil along an array, from a shared tile with a halo. The edges are
// periodic.
// Fused on the input: quick_gelu.
// Fused on the result: normalise, swiglu, plus hard_swish of `side`.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
kernel void stencil_1d_swiglu_3(global float* out, global const float* input, global const float* taps,
                                global const float* variance, global const float* up,
                                global const float* side, int n) {
    const int BLOCK = 64;
    const int RADIUS = 3;
    local float tile[70];
    const int first = get_group_id(0) * BLOCK;
    const int i = first + get_local_id(0);

    for (int slot = get_local_id(0); slot < BLOCK + 2 * RADIUS; slot += BLOCK) {
        const int wanted = first + slot - RADIUS;
        if (wanted >= n + RADIUS) break;
        const int source = (wanted + n) % n;
        tile[slot] = preprocess_3(input[source]);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (i >= n) return;

    local const float* middle = tile + get_local_id(0) + RADIUS;
    float sum = taps[0] * middle[0];
    #pragma unroll
    for (int d = 1; d <= RADIUS; ++d) {
        sum += taps[d] * (middle[-d] + middle[d]);
    }
    sum *= rsqrt(variance[i] + 1e-5f);
    const float up_value = up[i];
    sum = sum * up_value / (1.0f + exp(-up_value));
    float side_value = side[i];
    side_value = hard_swish_3(side_value);
    sum += side_value;
    out[i] = sum;
}
