// OpenCL C 1.2. attention_residual_20.kernels.json describes each kernel's arguments.

// Each query attends to a window of keys, a thread a query. The softmax is computed online, in one
// pass.
// Fused on the input: softsign, magnitude.
// Fused on the result: plus sigmoid of `side`, residual, accumulate.
// Launch a grid of ceil_div(heads * tokens, 256), and blocks of 256.
kernel void attention_residual_20(global const float* q, global const float* k, global const float* v,
                                  global const float* side, global const float* residual, global float* dst,
                                  int heads, int tokens, int window, float beta) {
    const int DIM = 8;
    const int flat = get_global_id(0);
    if (flat >= heads * tokens) return;

    const int query = flat % tokens;
    const int head = flat / tokens;
    float sums[8] = {0};
    float peak = -INFINITY;
    float mass = 0.0f;
    for (int key = max(query - window, 0); key <= query; ++key) {
        float score = 0.0f;
        for (int d = 0; d < DIM; ++d) {
            score += q[(head * tokens + query) * DIM + d] * k[(head * tokens + key) * DIM + d];
        }
        score *= rsqrt((float)DIM);
        score = score / (1.0f + fabs(score));
        score = fabs(score);
        const float new_peak = fmax(peak, score);
        const float correction = exp(peak - new_peak);
        const float weight = exp(score - new_peak);
        mass = mass * correction + weight;
        for (int d = 0; d < DIM; ++d) {
            sums[d] = sums[d] * correction + weight * v[(head * tokens + key) * DIM + d];
        }
        peak = new_peak;
    }
    for (int d = 0; d < DIM; ++d) {
        float value = sums[d] / mass;
        float side_value = side[query];
        side_value = 1.0f / (1.0f + exp(-side_value));
        value += side_value;
        value += residual[(head * tokens + query) * DIM + d];
        dst[(head * tokens + query) * DIM + d] = value + beta * dst[(head * tokens + query) * DIM + d];
    }
}
