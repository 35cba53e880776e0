// Sorts each block's part of an array in descending order, with a bitonic network.
// Fused on the input: plus gaussian of `side`, plus sigmoid of `extra`.
// Fused on the result: soft_cap, divide, gain.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
template <int BLOCK>
__global__ void bitonic_sort_gain_7(
        float* __restrict__ output, const float* __restrict__ input,
        const float* __restrict__ side, const float* __restrict__ extra,
        const float* __restrict__ divisor, const float* __restrict__ gain, float cap,
        int n) {
    __shared__ float keys[BLOCK];
    const int tid = threadIdx.x, i = blockIdx.x * BLOCK + tid;

    float key = -INFINITY;  // padding ends up last
    if (i < n) {
        key = input[i];
        float side_value = side[i];
        side_value = expf(-0.25f * side_value * side_value);
        key += side_value;
        float extra_value = extra[i];
        extra_value = 1.0f / (1.0f + expf(-extra_value));
        key += extra_value;
    }
    keys[tid] = key;
    __syncthreads();

    for (int run = 2; run <= BLOCK; run <<= 1) {
        for (int gap = run >> 1; gap > 0; gap >>= 1) {
            const int mate = tid ^ gap;
            if (mate > tid) {
                const float mine = keys[tid], theirs = keys[mate];
                if ((mine < theirs) == ((tid & run) == 0)) {
                    keys[tid] = theirs;
                    keys[mate] = mine;
                }
            }
            __syncthreads();
        }
    }

    if (i < n) {
        key = keys[tid];
        key = cap * tanhf(key / cap);
        key /= divisor[i];
        key *= gain[i];
        output[i] = key;
    }
}

template __global__ void bitonic_sort_gain_7<64>(
        float* __restrict__, const float* __restrict__, const float* __restrict__,
        const float* __restrict__, const float* __restrict__,
        const float* __restrict__, float, int);
