// Computes exclusive prefix sums of each block's part of an array, by an up-sweep and a down-sweep.
// Fused on the input: product, gaussian.
// Fused on the result: softsign, mish, arctan, skip connection, accumulate.
// Launch a grid of ceil_div(n, 2 * 32), and blocks of 32.
__global__ void __launch_bounds__(32) exclusive_scan_arctan_57(
        const float* __restrict__ input, const float* __restrict__ multiplier,
        float* __restrict__ dst, float alpha, int n) {
    constexpr int BLOCK = 32;
    __shared__ float tree[2 * BLOCK];
    const int tid = threadIdx.x, first = blockIdx.x * 2 * BLOCK;

    for (int slot = tid; slot < 2 * BLOCK; slot += BLOCK) {
        const int i = first + slot;
        float value = 0.0f;
        if (i < n) {
            value = input[i];
            value *= multiplier[i];
            value = expf(-0.25f * value * value);
        }
        tree[slot] = value;
    }

    for (int reach = 1; reach <= BLOCK; reach *= 2) {
        __syncthreads();
        const int right = 2 * reach * (tid + 1) - 1;
        if (right < 2 * BLOCK) tree[right] += tree[right - reach];
    }
    if (tid == 0) tree[2 * BLOCK - 1] = 0.0f;
    for (int reach = BLOCK; reach > 0; reach /= 2) {
        __syncthreads();
        const int right = 2 * reach * (tid + 1) - 1;
        if (right < 2 * BLOCK) {
            const float left_sum = tree[right - reach];
            tree[right - reach] = tree[right];
            tree[right] += left_sum;
        }
    }
    __syncthreads();

    for (int i = first + tid; i < min(first + 2 * BLOCK, n); i += BLOCK) {
        float prefix = tree[i - first];
        prefix *= alpha;
        const float skip = prefix;
        prefix = prefix / (1.0f + fabsf(prefix));
        prefix *= tanhf(log1pf(expf(prefix)));
        prefix = 0.63661977f * atanf(prefix);
        prefix += skip;
        dst[i] += prefix;
    }
}
