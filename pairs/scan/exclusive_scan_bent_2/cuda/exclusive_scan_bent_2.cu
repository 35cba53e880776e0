__device__ __forceinline__ float bent_2(float x) {
    return x + 0.5f * x * x / (sqrtf(x * x + 1.0f) + 1.0f);
}

// Computes exclusive prefix sums of each block's part of an array, by an up-sweep and a down-sweep.
// Fused on the input: distance, scale, root, skip connection.
// Fused on the result: square, bent.
// Launch a grid of ceil_div(n, 2 * 32), and blocks of 32, with 256 bytes of shared memory.
__global__ void exclusive_scan_bent_2(
        const float* input, const float* target, float* dst, float scale, float epsilon,
        float alpha, int n) {
    const int BLOCK = 32;
    extern __shared__ float tree_2[];
    const int tid = threadIdx.x, first = blockIdx.x * 2 * BLOCK;

    for (int slot = tid; slot < 2 * BLOCK; slot += BLOCK) {
        const int i = first + slot;
        float value = 0.0f;
        if (i < n) {
            value = input[i];
            value = fabsf(value - target[i]);
            const float skip = value;
            value *= scale;
            value = sqrtf(value + epsilon);
            value += skip;
        }
        tree_2[slot] = value;
    }

    for (int reach = 1; reach <= BLOCK; reach *= 2) {
        __syncthreads();
        const int right = 2 * reach * (tid + 1) - 1;
        if (right < 2 * BLOCK) tree_2[right] += tree_2[right - reach];
    }
    if (tid == 0) tree_2[2 * BLOCK - 1] = 0.0f;
    for (int reach = BLOCK; reach > 0; reach /= 2) {
        __syncthreads();
        const int right = 2 * reach * (tid + 1) - 1;
        if (right < 2 * BLOCK) {
            const float left_sum = tree_2[right - reach];
            tree_2[right - reach] = tree_2[right];
            tree_2[right] += left_sum;
        }
    }
    __syncthreads();

    for (int i = first + tid; i < min(first + 2 * BLOCK, n); i += BLOCK) {
        float prefix = tree_2[i - first];
        prefix *= alpha;
        prefix = 0.5f * prefix * prefix;
        prefix = bent_2(prefix);
        dst[i] = prefix;
    }
}
