// OpenCL C 1.2. bitonic_sort_gain_7.kernels.json describes each kernel's arguments.

#define BLOCK 64

// Sorts each block's part of an array in descending order, with a bitonic network.
// Fused on the input: plus gaussian of `side`, plus sigmoid of `extra`.
// Fused on the result: soft_cap, divide, gain.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
kernel void bitonic_sort_gain_7_64(global float* output, global const float* restrict input,
                                   global const float* restrict side, global const float* restrict extra,
                                   global const float* restrict divisor, global const float* restrict gain,
                                   float cap, int n) {
    local float keys[BLOCK];
    const int tid = get_local_id(0);
    const int i = get_group_id(0) * 64 + tid;

    float key = -INFINITY;  // padding ends up last
    if (i < n) {
        key = input[i];
        float side_value = side[i];
        side_value = exp(-0.25f * side_value * side_value);
        key += side_value;
        float extra_value = extra[i];
        extra_value = 1.0f / (1.0f + exp(-extra_value));
        key += extra_value;
    }
    keys[tid] = key;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (int run = 2; run <= 64; run <<= 1) {
        for (int gap = run >> 1; gap > 0; gap >>= 1) {
            const int mate = tid ^ gap;
            if (mate > tid) {
                const float mine = keys[tid];
                const float theirs = keys[mate];
                if ((mine < theirs) == ((tid & run) == 0)) {
                    keys[tid] = theirs;
                    keys[mate] = mine;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        }
    }

    if (i < n) {
        key = keys[tid];
        key = cap * tanh(key / cap);
        key /= divisor[i];
        key *= gain[i];
        output[i] = key;
    }
}
