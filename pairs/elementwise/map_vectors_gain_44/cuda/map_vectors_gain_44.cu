__device__ inline float shrink_44(float x, float y) {
    return copysignf(fmaxf(fabsf(x) - y, 0.0f), x);
}

// Transforms an array that is read as vectors, a vector a thread.
// Fused on the result: shrink, squared_error, times affine of `side`, gain.
// Launch a grid of ceil_div(vectors, 128), and blocks of 128.
__global__ void map_vectors_gain_44(
        const float* __restrict__ input, const float* __restrict__ expected,
        const float* __restrict__ side, const float* __restrict__ gain,
        float* __restrict__ output, int vectors, float lambda, float shift) {
    const int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v < vectors) {
        const float2 loaded = reinterpret_cast<const float2*>(input)[v];
        const float values[2] = {loaded.x, loaded.y};
        #pragma unroll
        for (int k = 0; k < 2; ++k) {
            const int i = 2 * v + k;
            float value = values[k];
            value = shrink_44(value, lambda);
            const float expected_value = expected[i];
            value = 0.25f * (value - expected_value) * (value - expected_value);
            float side_value = side[i];
            side_value = fmaf(side_value, 0.75f, shift);
            value *= side_value;
            value *= gain[i];
            output[i] = value;
        }
    }
}
