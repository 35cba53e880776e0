// OpenCL C 1.2. recurrence_gate_35.kernels.json describes each kernel's arguments.

static float bent_35(float x) {
    return x + 0.5f * x * x / (sqrt(x * x + 1.0f) + 1.0f);
}

// Runs a recurrence forwards in time, a thread a channel.
// Fused on the input: softsign, plus arctan of `side`, bent.
// Fused on the result: gain, plus tanh of `extra`, scale, gate.
// Launch a grid of ceil_div(batch * channels, 96), and blocks of 96.
kernel void recurrence_gate_35(global const float* restrict input, global const float* restrict side,
                               global const float* restrict forgets, global const float* restrict gain,
                               global const float* restrict extra, global const float* restrict gate,
                               global float* restrict result, int batch, int steps, int channels,
                               float scale) {
    const int flat = get_global_id(0);
    if (flat < batch * channels) {
        const int channel = flat % channels;
        const int sample = flat / channels;
        float state = 0.0f;
        for (int step_ = 0; step_ < steps; ++step_) {
            float value = input[(sample * steps + step_) * channels + channel];
            value = value / (1.0f + fabs(value));
            float side_value = side[sample];
            side_value = 0.63661977f * atan(side_value);
            value += side_value;
            value = bent_35(value);
            const float forget = forgets[(sample * steps + step_) * channels + channel];
            state = forget * state + (1.0f - forget) * value;
            value = state;
            value *= gain[sample];
            float extra_value = extra[step_ * channels + channel];
            extra_value = tanh(extra_value);
            value += extra_value;
            value *= scale;
            value = value / (1.0f + exp(-gate[step_]));
            result[(sample * steps + step_) * channels + channel] = value;
        }
    }
}
