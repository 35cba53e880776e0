// OpenCL C 1.2. merge_selu_18.kernels.json describes each kernel's arguments.

// Merges two sorted arrays. Each thread finds its element by a binary search along a diagonal.
// Fused on the result: normalise, silu, flip, selu, accumulate.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
kernel void merge_selu_18(global int* restrict sources, global float* restrict saved,
                          global float* restrict result, global const float* restrict a,
                          global const float* restrict b, global const float* restrict variance,
                          global const uchar* restrict negate, int a_count, int b_count, int n) {
    const int i = get_global_id(0);
    if (i >= n) return;

    int low = max(0, i - b_count);
    int high = min(i, a_count);
    while (low < high) {
        const int middle = low + ((high - low) >> 1);
        if (a[middle] <= b[i - middle - 1]) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const bool from_a = low < a_count && (i - low >= b_count || a[low] <= b[i - low]);
    float value = from_a ? a[low] : b[i - low];
    sources[i] = from_a ? low : a_count + i - low;
    value *= rsqrt(variance[i] + 1e-5f);
    saved[i] = value;  // for a later pass
    value = value / (1.0f + exp(-value));
    value = negate[i] ? -value : value;
    value = 1.0507f * (value > 0.0f ? value : 1.6733f * (exp(value) - 1.0f));
    result[i] += value;
}
