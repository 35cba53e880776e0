// OpenCL C 1.2. map_isru_0.kernels.json describes each kernel's arguments.

typedef struct __attribute__((may_alias)) {
    ushort bits;
} porter_half;

static float porter_from_half(porter_half x) { return vload_half(0, (const half *)&x); }

static porter_half porter_to_half(float x) {
    ushort nearest;
    vstore_half_rte(x, 0, (half *)&nearest);
    return (porter_half){isnan(x) ? 0x7fff : nearest};
}

// Transforms each element of a tensor, with operands that are broadcast over it.
// Fused on the result: silu, plus scale of `side`, bent, isru, skip connection.
// Launch a grid of 2, and blocks of 64.
kernel void map_isru_0(global const porter_half* input, global const porter_half* side,
                       global porter_half* output, int batch, int channels, int height, int width,
                       float scale) {
    const int grid_threads = get_global_size(0);
    for (int flat = get_global_id(0); flat < batch * channels * height * width; flat += grid_threads) {
        const int x = flat % width;
        const int y = flat / width % height;
        const int channel = flat / (height * width) % channels;
        const int sample = flat / (channels * height * width);
        float value = porter_from_half(input[((sample * channels + channel) * height + y) * width + x]);
        value = value / (1.0f + exp(-value));
        const float skip = value;
        float side_value = porter_from_half(side[((sample * channels + channel) * height + y) * width + x]);
        side_value *= scale;
        value += side_value;
        value = value + 0.5f * value * value / (sqrt(value * value + 1.0f) + 1.0f);
        value *= rsqrt(1.0f + value * value);
        value += skip;
        output[((sample * channels + channel) * height + y) * width + x] = porter_to_half(value);
    }
}
