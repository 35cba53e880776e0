// Metal 3.1, to be compiled with fast math off. map_vectors_gain_44.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

static float shrink_44(float x, float y) {
    return copysign(fmax(fabs(x) - y, 0.0f), x);
}

// Transforms an array that is read as vectors, a vector a thread.
// Fused on the result: shrink, squared_error, times affine of `side`, gain.
// Launch a grid of ceil_div(vectors, 128), and blocks of 128.
kernel void map_vectors_gain_44(
        device const float* input [[buffer(0)]],
        device const float* expected [[buffer(1)]],
        device const float* side [[buffer(2)]],
        device const float* gain [[buffer(3)]],
        device float* output [[buffer(4)]],
        constant int& vectors [[buffer(5)]],
        constant float& lambda [[buffer(6)]],
        constant float& shift [[buffer(7)]],
        uint3 global_id [[thread_position_in_grid]]) {
    const int v = global_id.x;
    if (v < vectors) {
        const float2 loaded = ((device const float2*)input)[v];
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
