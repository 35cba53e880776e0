// OpenCL C 1.2. causal_conv1d_sigmoid_60.kernels.json describes each kernel's arguments.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Convolves each channel of a sequence with its own dilated filter, which looks only back in time.
// Fused on the input: times scale of `side`, gain, divide.
// Fused on the result: silu, gate, swiglu, sigmoid, accumulate.
// Launch a grid of ceil_div(steps, 16) x ceil_div(channels, 8), and blocks of 16 x 8.
kernel void causal_conv1d_sigmoid_60(int channels, int steps, int dilation, double scale, double beta,
                                     global const double* signal, global const double* taps,
                                     global const double* side, global const double* gain,
                                     global const double* divisor, global const double* gate,
                                     global const double* up, global double* out) {
    const int TAPS = 3;
    const int step_ = get_global_id(0);
    const int channel = get_global_id(1);
    if (step_ < steps && channel < channels) {
        double sum = 0.0;
        for (int k = 0; k < TAPS; ++k) {
            const int past = step_ - k * dilation;
            if (past >= 0) {
                double value = signal[channel * steps + past];
                double side_value = side[channel * steps + past];
                side_value *= scale;
                value *= side_value;
                value *= gain[past];
                value /= divisor[channel * steps + past];
                sum += taps[channel * TAPS + k] * value;
            }
        }
        sum = sum / (1.0 + exp(-sum));
        sum = sum / (1.0 + exp(-gate[channel * steps + step_]));
        const double up_value = up[channel * steps + step_];
        sum = sum * up_value / (1.0 + exp(-up_value));
        sum = 1.0 / (1.0 + exp(-sum));
        out[channel * steps + step_] = sum + beta * out[channel * steps + step_];
    }
}
