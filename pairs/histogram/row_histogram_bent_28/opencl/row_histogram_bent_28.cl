// OpenCL C 1.2. row_histogram_bent_28.kernels.json describes each kernel's arguments.

static float bent_28(float x) {
    return x + 0.5f * x * x / (sqrt(x * x + 1.0f) + 1.0f);
}

// Makes a histogram of each row, with bins between sorted edges, and scales it to a density.
// Fused on the result: decay, plus isru of `side`, mish, scale, bent.
// Launch a grid of rows, and blocks of 96.
kernel void row_histogram_bent_28(global float* dst, global const float* restrict input,
                                  global const float* restrict edges, global const float* restrict side,
                                  float scale, int cols) {
    const int BINS = 8;
    local int counts[8];
    const int row = get_group_id(0);
    if (get_local_id(0) < BINS) counts[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (int col = get_local_id(0); col < cols; col += get_local_size(0)) {
        const float value = input[row * cols + col];
        int low = 0;
        int high = BINS - 1;
        while (low < high) {
            const int middle = (low + high) / 2;
            if (value < edges[middle]) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        atomic_add(&counts[low], 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    const int bin = get_local_id(0);
    if (bin < BINS) {
        float density = (float)(counts[bin] * BINS) / cols;
        density = exp2(-density);
        float side_value = side[row];
        side_value *= rsqrt(1.0f + side_value * side_value);
        density += side_value;
        density *= tanh(log1p(exp(density)));
        density *= scale;
        density = bent_28(density);
        dst[row * BINS + bin] = density;
    }
}
