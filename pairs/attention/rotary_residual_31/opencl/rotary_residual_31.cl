// OpenCL C 1.2. rotary_residual_31.kernels.json describes each kernel's arguments.

static float huber_31(float x) {
    return fabs(x) < 1.0f ? 0.5f * x * x : fabs(x) - 0.5f;
}

static float transform_31(float x) {
    return huber_31(x);
}

// Rotates pairs of features by an angle that grows with the position. A pair is two neighbours.
// Fused on the input: huber.
// Fused on the result: snake, residual, skip connection.
// Launch a grid of ceil_div(dim, 4) x ceil_div(heads, 4) x ceil_div(tokens, 4), and blocks of 4 x 4
// x 4.
kernel void rotary_residual_31(global const float* restrict input, global const float* restrict frequencies,
                               global const float* restrict residual, global float* restrict out, int tokens,
                               int heads, int dim) {
    const int d = get_global_id(0);
    const int head = get_global_id(1);
    const int token = get_global_id(2);
    if (d < dim && head < heads && token < tokens) {
        const int pair = d / 2;
        const int mate = d ^ 1;
        const float angle = token * frequencies[pair];
        const int first = (token * heads + head) * dim;
        const float mine = transform_31(input[first + d]);
        const float theirs = transform_31(input[first + mate]);
        float value = mine * cos(angle) + (d < mate ? -theirs : theirs) * sin(angle);
        const float skip = value;
        value = value + sin(value) * sin(value);
        value += residual[(token * heads + head) * dim + d];
        value += skip;
        out[(token * heads + head) * dim + d] = value;
    }
}
