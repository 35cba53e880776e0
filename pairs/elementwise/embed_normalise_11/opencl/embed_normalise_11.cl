// OpenCL C 1.2. embed_normalise_11.kernels.json describes each kernel's arguments.

// Looks up a row of a table for each token.
// Fused on the result: plus prelu of `side`, normalise, plus softsign of `extra`, accumulate.
// Launch a grid of ceil_div(tokens * features, 64), and blocks of 64.
kernel void embed_normalise_11(int tokens, int features, float beta, global const int* ids,
                               global const float* embeddings, global const float* side,
                               global const float* slopes, global const float* variance,
                               global const float* extra, global float* dst) {
    const int flat = get_global_id(0);
    if (flat < tokens * features) {
        const int feature = flat % features;
        const int token = flat / features;
        const int id = ids[token];
        float value = embeddings[id * features + feature];
        float side_value = side[token * features + feature];
        side_value = fmax(side_value, 0.0f) + slopes[token * features + feature] * fmin(side_value, 0.0f);
        value += side_value;
        value *= rsqrt(variance[token] + 1e-5f);
        float extra_value = extra[token * features + feature];
        extra_value = extra_value / (1.0f + fabs(extra_value));
        value += extra_value;
        dst[token * features + feature] = value + beta * dst[token * features + feature];
    }
}
