// OpenCL C 1.2. map_vectors_gain_44.kernels.json describes each kernel's arguments.

static float shrink_44(float x, float y) {
    return copysign(fmax(fabs(x) - y, 0.0f), x);
}

// Transforms an array that is read as vectors, a vector a thread.
// Fused on the result: shrink, squared_error, times affine of `side`, gain.
// Launch a grid of ceil_div(vectors, 128), and blocks of 128.
kernel void map_vectors_gain_44(global const float* restrict input, global const float* restrict expected,
                                global const float* restrict side, global const float* restrict gain,
                                global float* restrict output, int vectors, float lambda, float shift) {
    const int v = get_global_id(0);
    if (v < vectors) {
        const float2 loaded = ((global const float2*)input)[v];
        const float values[2] = {loaded.x, loaded.y};
        #pragma unroll
        for (int k = 0; k < 2; ++k) {
            const int i = 2 * v + k;
            float value = values[k];
            value = shrink_44(value, lambda);
            const float expected_value = expected[i];
            value = 0.25f * (value - expected_value) * (value - expected_value);
            float side_value = side[i];
            side_value = fma(side_value, 0.75f, shift);
            value *= side_value;
            value *= gain[i];
            output[i] = value;
        }
    }
}
