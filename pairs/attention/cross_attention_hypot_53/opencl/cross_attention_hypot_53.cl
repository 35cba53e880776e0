// OpenCL C 1.2. cross_attention_hypot_53.kernels.json describes each kernel's arguments.

static float hard_swish_53(float x) {
    return x * fmin(fmax(x + 3.0f, 0.0f), 6.0f) / 6.0f;
}

// A block attends with one query. It keeps the scores in shared memory, and then mixes the values
// by them.
// Fused on the input: sine, soft_cap, times distance of `side`.
// Fused on the result: hard_swish, hypot.
// Launch a grid of queries, and blocks of 64, with 4 * (keys) bytes of shared memory.
kernel void cross_attention_hypot_53(global const float* q, global const float* k, global const float* v,
                                     global const float* side, global const float* target,
                                     global const float* imaginary_, global float* output, int keys, int dim,
                                     float omega, float cap, local float* scores_53) {
    const int BLOCK = 64;
    const int query = get_group_id(0);
    const int tid = get_local_id(0);

    float peak = -INFINITY;
    for (int key = tid; key < keys; key += BLOCK) {
        float score = 0.0f;
        for (int d = 0; d < dim; ++d) {
            score += q[query * dim + d] * k[key * dim + d];
        }
        score /= sqrt((float)dim);
        score = sin(omega * score);
        score = cap * tanh(score / cap);
        float side_value = side[query];
        side_value = fabs(side_value - target[query]);
        score *= side_value;
        scores_53[key] = score;
        peak = fmax(peak, score);
    }
    local float peak_parts[64];
    peak_parts[tid] = peak;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int reach = 1; reach < BLOCK; reach *= 2) {
        const int left = 2 * reach * tid;
        if (left < BLOCK) peak_parts[left] = fmax(peak_parts[left], peak_parts[left + reach]);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
    peak = peak_parts[0];

    for (int d = tid; d < dim; d += BLOCK) {
        float mass = 0.0f;
        float value = 0.0f;
        for (int key = 0; key < keys; ++key) {
            const float weight = exp(scores_53[key] - peak);
            mass += weight;
            value += weight * v[key * dim + d];
        }
        value /= mass;
        value = hard_swish_53(value);
        value = hypot(value, imaginary_[query]);
        output[query * dim + d] = value;
    }
}
