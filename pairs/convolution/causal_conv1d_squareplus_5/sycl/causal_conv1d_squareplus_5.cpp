#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

inline float bent_5(float x) {
    return x + 0.5f * x * x / (sycl::sqrt(x * x + 1.0f) + 1.0f);
}

// Convolves each channel of a sequence with its own dilated filter, which looks only back in time.
// Fused on the input: swiglu, dropout, centre, skip connection.
// Fused on the result: scale, tanh, bent, squareplus, accumulate.
// Launch a grid of ceil_div(channels * steps, 256), and blocks of 256.
void causal_conv1d_squareplus_5_kernel(sycl::nd_item<3> item,
        const float* signal, const float* taps, const float* up,
        const unsigned char* keep, const float* centre, float* saved, float* result,
        int dilation, float scale, int channels, int steps) {
    const int TAPS = 2;
    const int flat = item.get_global_id(2);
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
                value = value * up_value / (1.0f + sycl::exp(-up_value));
                value = keep[channel * steps + past] ? value * 1.25f : 0.0f;
                value -= centre[channel];
                value += skip;
                sum += taps[channel * TAPS + k] * value;
            }
        }
        sum *= scale;
        sum = sycl::tanh(sum);
        sum = bent_5(sum);
        saved[channel * steps + step] = sum;  // for a later pass
        sum = 0.5f * (sum + sycl::sqrt(sum * sum + 4.0f));
        result[channel * steps + step] += sum;
    }
}

void causal_conv1d_squareplus_5(porter::Launch launch,
        const float* signal, const float* taps, const float* up,
        const unsigned char* keep, const float* centre, float* saved, float* result,
        int dilation, float scale, int channels, int steps) {
    launch.submit(porter::kernel(__func__, signal, taps, up, keep, centre, saved, result, dilation, scale,
            channels, steps).at_most(256), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            causal_conv1d_squareplus_5_kernel(item, signal, taps, up, keep, centre, saved, result, dilation,
                    scale, channels, steps);
        });
    });
}
