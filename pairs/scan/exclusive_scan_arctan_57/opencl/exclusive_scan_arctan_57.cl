// OpenCL C 1.2. exclusive_scan_arctan_57.kernels.json describes each kernel's arguments.

// Computes exclusive prefix sums of each block's part of an array, by an up-sweep and a down-sweep.
// Fused on the input: product, gaussian.
// Fused on the result: softsign, mish, arctan, skip connection, accumulate.
// Launch a grid of ceil_div(n, 2 * 32), and blocks of 32.
kernel void exclusive_scan_arctan_57(global const float* restrict input,
                                     global const float* restrict multiplier, global float* dst, float alpha,
                                     int n) {
    const int BLOCK = 32;
    local float tree[64];
    const int tid = get_local_id(0);
    const int first = get_group_id(0) * 2 * BLOCK;

    for (int slot = tid; slot < 2 * BLOCK; slot += BLOCK) {
        const int i = first + slot;
        float value = 0.0f;
        if (i < n) {
            value = input[i];
            value *= multiplier[i];
            value = exp(-0.25f * value * value);
        }
        tree[slot] = value;
    }

    for (int reach = 1; reach <= BLOCK; reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        const int right = 2 * reach * (tid + 1) - 1;
        if (right < 2 * BLOCK) tree[right] += tree[right - reach];
    }
    if (tid == 0) tree[2 * BLOCK - 1] = 0.0f;
    for (int reach = BLOCK; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        const int right = 2 * reach * (tid + 1) - 1;
        if (right < 2 * BLOCK) {
            const float left_sum = tree[right - reach];
            tree[right - reach] = tree[right];
            tree[right] += left_sum;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (int i = first + tid; i < min(first + 2 * BLOCK, n); i += BLOCK) {
        float prefix = tree[i - first];
        prefix *= alpha;
        const float skip = prefix;
        prefix = prefix / (1.0f + fabs(prefix));
        prefix *= tanh(log1p(exp(prefix)));
        prefix = 0.63661977f * atan(prefix);
        prefix += skip;
        dst[i] += prefix;
    }
}
