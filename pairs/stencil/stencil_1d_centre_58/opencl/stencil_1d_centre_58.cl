// OpenCL C 1.2. stencil_1d_centre_58.kernels.json describes each kernel's arguments.

static float prepare_58(float x, float cap) {
    x = 0.5f * (x + sqrt(x * x + 4.0f));
    return cap * tanh(x / cap);
}

static int mirror_58(int i, int n) {
    return i < 0 ? -1 - i : i >= n ? 2 * n - 1 - i : i;
}

// Applies a symmetric stencil along an array, from a shared tile with a halo. The edges are
// mirrored.
// Fused on the input: squareplus, soft_cap.
// Fused on the result: isru, arctan, centre, skip connection.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
kernel void stencil_1d_centre_58(global const float* input, global const float* taps,
                                 global const float* centre, global float* result, int n, float cap) {
    const int BLOCK = 64;
    const int RADIUS = 1;
    local float tile[66];
    const int first = get_group_id(0) * BLOCK;
    const int i = first + get_local_id(0);

    for (int slot = get_local_id(0); slot < BLOCK + 2 * RADIUS; slot += BLOCK) {
        const int wanted = first + slot - RADIUS;
        if (wanted >= n + RADIUS) break;
        const int source = mirror_58(wanted, n);
        tile[slot] = prepare_58(input[source], cap);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (i >= n) return;

    local const float* middle = tile + get_local_id(0) + RADIUS;
    float sum = taps[0] * middle[0];
    for (int d = 1; d <= RADIUS; ++d) {
        sum += taps[d] * (middle[-d] + middle[d]);
    }
    const float skip = sum;
    sum *= rsqrt(1.0f + sum * sum);
    sum = 0.63661977f * atan(sum);
    sum -= centre[i];
    sum += skip;
    result[i] = sum;
}
