// Metal 3.1, to be compiled with fast math off. deconv1d_shift_49.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// Upsamples a sequence by a transposed convolution. Each output gathers the inputs that reach it.
// Fused on the input: divide, collatz, plus average of `side`, skip connection.
// Fused on the result: rescale, shift, plus blend of `extra`.
// Launch a grid of 2 x 2, and blocks of 16 x 4.
kernel void deconv1d_shift_49(
        device int* out [[buffer(0)]],
        device const int* signal [[buffer(1)]],
        device const int* taps [[buffer(2)]],
        device const int* divisor [[buffer(3)]],
        device const int* side [[buffer(4)]],
        device const int* partner [[buffer(5)]],
        device const int* extra [[buffer(6)]],
        device const int* previous [[buffer(7)]],
        constant int& unit [[buffer(8)]],
        constant int& numerator [[buffer(9)]],
        constant int& zero_point [[buffer(10)]],
        constant int& channels [[buffer(11)]],
        constant int& filters [[buffer(12)]],
        constant int& steps [[buffer(13)]],
        constant int& length [[buffer(14)]],
        uint3 global_id [[thread_position_in_grid]],
        uint3 global_size [[threads_per_grid]]) {
    const int TAPS = 5;
    const int STRIDE = 3;
    for (int filter = global_id.y; filter < filters; filter += global_size.y) {
        for (int position = global_id.x; position < length; position += global_size.x) {
            int sum = 0;
            for (int k = position % STRIDE; k < TAPS && k <= position; k += STRIDE) {
                const int step = (position - k) / STRIDE;
                if (step >= steps) continue;
                for (int channel = 0; channel < channels; ++channel) {
                    int value = signal[channel * steps + step];
                    const int skip = value;
                    value /= divisor[channel * steps + step];
                    value = value % 2 == 0 ? value / 2 : 3 * value + 1;
                    int side_value = side[step];
                    side_value = hadd(side_value, partner[step]);
                    value += side_value;
                    value += skip;
                    sum += value * taps[(channel * filters + filter) * TAPS + k];
                }
            }
            sum /= unit;
            sum = sum * numerator / 16;
            sum -= zero_point;
            int extra_value = extra[filter * length + position];
            extra_value = (3 * extra_value + previous[filter * length + position]) / 4;
            sum += extra_value;
            out[filter * length + position] = sum;
        }
    }
}
