// OpenCL C 1.2. laplacian_mish_14.kernels.json describes each kernel's arguments.

static float gelu_tanh_14(float x) {
    return 0.5f * x * (1.0f + tanh(0.7978846f * (x + 0.044715f * x * x * x)));
}

static float softplus_14(float x) {
    return fmax(x, 0.0f) + log1p(exp(-fabs(x)));
}

// Takes the Laplacian of a field. The edges are periodic.
// Fused on the result: gelu_tanh, softplus, mish.
// Launch a grid of ceil_div(height * width, 96), and blocks of 96.
kernel void laplacian_mish_14(global const float* field, global float* dst, int height, int width,
                              float alpha) {
    const int flat = get_global_id(0);
    if (flat >= height * width) return;

    const int x = flat % width;
    const int y = flat / width;
    const int up = (y - 1 + height) % height;
    const int down = (y + 1 + height) % height;
    const int back = (x - 1 + width) % width;
    const int ahead = (x + 1 + width) % width;
    const float north = field[up * width + x];
    const float south = field[down * width + x];
    const float west = field[y * width + back];
    const float east = field[y * width + ahead];
    float value = north + south + west + east - 4.0f * field[y * width + x];
    value *= alpha;
    value = gelu_tanh_14(value);
    value = softplus_14(value);
    value *= tanh(log1p(exp(value)));
    dst[y * width + x] = value;
}
