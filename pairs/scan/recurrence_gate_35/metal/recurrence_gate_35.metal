// Metal 3.1, to be compiled with fast math off. recurrence_gate_35.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

static float bent_35(float x) {
    return x + 0.5f * x * x / (precise::sqrt(x * x + 1.0f) + 1.0f);
}

// Runs a recurrence forwards in time, a thread a channel.
// Fused on the input: softsign, plus arctan of `side`, bent.
// Fused on the result: gain, plus tanh of `extra`, scale, gate.
// Launch a grid of ceil_div(batch * channels, 96), and blocks of 96.
[[max_total_threads_per_threadgroup(96)]]
kernel void recurrence_gate_35(
        device const float* input [[buffer(0)]],
        device const float* side [[buffer(1)]],
        device const float* forgets [[buffer(2)]],
        device const float* gain [[buffer(3)]],
        device const float* extra [[buffer(4)]],
        device const float* gate [[buffer(5)]],
        device float* result [[buffer(6)]],
        constant int& batch [[buffer(7)]],
        constant int& steps [[buffer(8)]],
        constant int& channels [[buffer(9)]],
        constant float& scale [[buffer(10)]],
        uint3 global_id [[thread_position_in_grid]]) {
    const int flat = global_id.x;
    if (flat < batch * channels) {
        const int channel = flat % channels;
        const int sample = flat / channels;
        float state = 0.0f;
        for (int step = 0; step < steps; ++step) {
            float value = input[(sample * steps + step) * channels + channel];
            value = value / (1.0f + fabs(value));
            float side_value = side[sample];
            side_value = 0.63661977f * precise::atan(side_value);
            value += side_value;
            value = bent_35(value);
            const float forget = forgets[(sample * steps + step) * channels + channel];
            state = forget * state + (1.0f - forget) * value;
            value = state;
            value *= gain[sample];
            float extra_value = extra[step * channels + channel];
            extra_value = precise::tanh(extra_value);
            value += extra_value;
            value *= scale;
            value = value / (1.0f + precise::exp(-gate[step]));
            result[(sample * steps + step) * channels + channel] = value;
        }
    }
}
