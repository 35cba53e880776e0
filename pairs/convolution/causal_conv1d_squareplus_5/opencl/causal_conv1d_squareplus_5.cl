// OpenCL C 1.2. causal_conv1d_squareplus_5.kernels.json describes each kernel's arguments.

static float bent_5(float x) {
    return x + 0.5f * x * x / (sqrt(x * x + 1.0f) + 1.0f);
}

// Convolves each channel of a sequence with its own dilated filter, which looks only back in time.
// Fused on the input: swiglu, dropout, centre, skip connection.
// Fused on the result: scale, tanh, bent, squareplus, accumulate.
// Launch a grid of ceil_div(channels * steps, 256), and blocks of 256.
kernel void causal_conv1d_squareplus_5(global const float* signal, global const float* taps,
                                       global const float* up, global const uchar* keep,
                                       global const float* centre, global float* saved, global float* result,
                                       int dilation, float scale, int channels, int steps) {
    const int TAPS = 2;
    const int flat = get_global_id(0);
    if (flat < channels * steps) {
        const int step_ = flat % steps;
        const int channel = flat / steps;
        float sum = 0.0f;
        for (int k = 0; k < TAPS; ++k) {
            const int past = step_ - k * dilation;
            if (past >= 0) {
                float value = signal[channel * steps + past];
                const float skip = value;
                const float up_value = up[channel * steps + past];
                value = value * up_value / (1.0f + exp(-up_value));
                value = keep[channel * steps + past] ? value * 1.25f : 0.0f;
                value -= centre[channel];
                value += skip;
                sum += taps[channel * TAPS + k] * value;
            }
        }
        sum *= scale;
        sum = tanh(sum);
        sum = bent_5(sum);
        saved[channel * steps + step_] = sum;  // for a later pass
        sum = 0.5f * (sum + sqrt(sum * sum + 4.0f));
        result[channel * steps + step_] += sum;
    }
}
