// OpenCL C 1.2. deconv1d_shift_49.kernels.json describes each kernel's arguments.

// Upsamples a sequence by a transposed convolution. Each output gathers the inputs that reach it.
// Fused on the input: divide, collatz, plus average of `side`, skip connection.
// Fused on the result: rescale, shift, plus blend of `extra`.
// Launch a grid of 2 x 2, and blocks of 16 x 4.
kernel void deconv1d_shift_49(global int* restrict out, global const int* restrict signal,
                              global const int* restrict taps, global const int* restrict divisor,
                              global const int* restrict side, global const int* restrict partner,
                              global const int* restrict extra, global const int* restrict previous, int unit,
                              int numerator, int zero_point, int channels, int filters, int steps,
                              int length_) {
    const int TAPS = 5;
    const int STRIDE = 3;
    for (int filter = get_global_id(1); filter < filters; filter += get_global_size(1)) {
        for (int position = get_global_id(0); position < length_; position += get_global_size(0)) {
            int sum = 0;
            for (int k = position % STRIDE; k < TAPS && k <= position; k += STRIDE) {
                const int step_ = (position - k) / STRIDE;
                if (step_ >= steps) continue;
                for (int channel = 0; channel < channels; ++channel) {
                    int value = signal[channel * steps + step_];
                    const int skip = value;
                    value /= divisor[channel * steps + step_];
                    value = value % 2 == 0 ? value / 2 : 3 * value + 1;
                    int side_value = side[step_];
                    side_value = hadd(side_value, partner[step_]);
                    value += side_value;
                    value += skip;
                    sum += value * taps[(channel * filters + filter) * TAPS + k];
                }
            }
            sum /= unit;
            sum = sum * numerator / 16;
            sum -= zero_point;
            int extra_value = extra[filter * length_ + position];
            extra_value = (3 * extra_value + previous[filter * length_ + position]) / 4;
            sum += extra_value;
            out[filter * length_ + position] = sum;
        }
    }
}
