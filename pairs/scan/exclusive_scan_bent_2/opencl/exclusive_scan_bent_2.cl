// OpenCL C 1.2. exclusive_scan_bent_2.kernels.json describes each kernel's arguments.

static float bent_2(float x) {
    return x + 0.5f * x * x / (sqrt(x * x + 1.0f) + 1.0f);
}

// Computes exclusive prefix sums of each block's part of an array, by an up-sweep and a down-sweep.
// Fused on the input: distance, scale, root, skip connection.
// Fused on the result: square, bent.
// Launch a grid of ceil_div(n, 2 * 32), and blocks of 32, with 256 bytes of shared memory.
kernel void exclusive_scan_bent_2(global const float* input, global const float* target, global float* dst,
                                  float scale, float epsilon, float alpha, int n, local float* tree_2) {
    const int BLOCK = 32;
    const int tid = get_local_id(0);
    const int first = get_group_id(0) * 2 * BLOCK;

    for (int slot = tid; slot < 2 * BLOCK; slot += BLOCK) {
        const int i = first + slot;
        float value = 0.0f;
        if (i < n) {
            value = input[i];
            value = fabs(value - target[i]);
            const float skip = value;
            value *= scale;
            value = sqrt(value + epsilon);
            value += skip;
        }
        tree_2[slot] = value;
    }

    for (int reach = 1; reach <= BLOCK; reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        const int right = 2 * reach * (tid + 1) - 1;
        if (right < 2 * BLOCK) tree_2[right] += tree_2[right - reach];
    }
    if (tid == 0) tree_2[2 * BLOCK - 1] = 0.0f;
    for (int reach = BLOCK; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        const int right = 2 * reach * (tid + 1) - 1;
        if (right < 2 * BLOCK) {
            const float left_sum = tree_2[right - reach];
            tree_2[right - reach] = tree_2[right];
            tree_2[right] += left_sum;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (int i = first + tid; i < min(first + 2 * BLOCK, n); i += BLOCK) {
        float prefix = tree_2[i - first];
        prefix *= alpha;
        prefix = 0.5f * prefix * prefix;
        prefix = bent_2(prefix);
        dst[i] = prefix;
    }
}
