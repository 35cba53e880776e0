// Metal 3.1, to be compiled with fast math off. causal_conv1d_squareplus_5.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

static float bent_5(float x) {
    return x + 0.5f * x * x / (precise::sqrt(x * x + 1.0f) + 1.0f);
}

// Convolves each channel of a sequence with its own dilated filter, which looks only back in time.
// Fused on the input: swiglu, dropout, centre, skip connection.
// Fused on the result: scale, tanh, bent, squareplus, accumulate.
// Launch a grid of ceil_div(channels * steps, 256), and blocks of 256.
[[max_total_threads_per_threadgroup(256)]]
kernel void causal_conv1d_squareplus_5(
        device const float* signal [[buffer(0)]],
        device const float* taps [[buffer(1)]],
        device const float* up [[buffer(2)]],
        device const uchar* keep [[buffer(3)]],
        device const float* centre [[buffer(4)]],
        device float* saved [[buffer(5)]],
        device float* result [[buffer(6)]],
        constant int& dilation [[buffer(7)]],
        constant float& scale [[buffer(8)]],
        constant int& channels [[buffer(9)]],
        constant int& steps [[buffer(10)]],
        uint3 global_id [[thread_position_in_grid]]) {
    const int TAPS = 2;
    const int flat = global_id.x;
    if (flat < channels * steps) {
        const int step = flat % steps;
        const int channel = flat / steps;
        float sum = 0.0f;
        for (int k = 0; k < TAPS; ++k) {
            const int past = step - k * dilation;
            if (past >= 0) {
                float value = signal[channel * steps + past];
                const float skip = value;
                const float up_value = up[channel * steps + past];
                value = value * up_value / (1.0f + fast::exp(-up_value));
                value = keep[channel * steps + past] ? value * 1.25f : 0.0f;
                value -= centre[channel];
                value += skip;
                sum += taps[channel * TAPS + k] * value;
            }
        }
        sum *= scale;
        sum = precise::tanh(sum);
        sum = bent_5(sum);
        saved[channel * steps + step] = sum;  // for a later pass
        sum = 0.5f * (sum + precise::sqrt(sum * sum + 4.0f));
        result[channel * steps + step] += sum;
    }
}
