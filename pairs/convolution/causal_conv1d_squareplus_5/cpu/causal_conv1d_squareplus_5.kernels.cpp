// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "causal_conv1d_squareplus_5.kernels.h"
#include "causal_conv1d_squareplus_5.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace causal_conv1d_squareplus_5_kernels {

static inline float bent_5(float x) {
    return x + 0.5f * x * x / (std::sqrt(x * x + 1.0f) + 1.0f);
}

// Convolves each channel of a sequence with its own dilated filter, which looks only back in time.
// Fused on the input: swiglu, dropout, centre, skip connection.
// Fused on the result: scale, tanh, bent, squareplus, accumulate.
// Launch a grid of ceil_div(channels * steps, 256), and blocks of 256.
static inline void causal_conv1d_squareplus_5_block(porter::Block block, const float* signal,
                                                    const float* taps, const float* up, const uint8_t* keep,
                                                    const float* centre, float* saved, float* result,
                                                    int dilation, float scale, int channels, int steps) {
    const int TAPS = 2;
    for (const porter::Row row : block) {
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.index.x * block.size.x), channels * steps)) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int flat = block.index.x * block.size.x + x;
                const int step = flat % steps;
                const int channel = flat / steps;
                float sum = 0.0f;
                PORTER_UNROLL
                for (int k = 0; k < TAPS; ++k) {
                    const int past = step - k * dilation;
                    if (past >= 0) {
                        float value = signal[channel * steps + past];
                        const float skip = value;
                        const float up_value = up[channel * steps + past];
                        value = value * up_value / (1.0f + porter_exp(-up_value));
                        value = keep[channel * steps + past] ? value * 1.25f : 0.0f;
                        value -= centre[channel];
                        value += skip;
                        sum += taps[channel * TAPS + k] * value;
                    }
                }
                sum *= scale;
                sum = porter_tanh(sum);
                sum = bent_5(sum);
                saved[channel * steps + step] = sum;  // for a later pass
                sum = 0.5f * (sum + std::sqrt(sum * sum + 4.0f));
                result[channel * steps + step] += sum;
            }
        }
    }
}

void causal_conv1d_squareplus_5(const porter::Launch& launch, const float* signal, const float* taps,
                                const float* up, const uint8_t* keep, const float* centre, float* saved,
                                float* result, int dilation, float scale, int channels, int steps) {
    porter::run_grid<causal_conv1d_squareplus_5_block>(launch, signal, taps, up, keep, centre, saved, result,
                                                       dilation, scale, channels, steps);
}

}  // namespace causal_conv1d_squareplus_5_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"causal_conv1d_squareplus_5", porter::by_addresses<::causal_conv1d_squareplus_5_kernels::causal_conv1d_squareplus_5>},
    {nullptr, nullptr},
};
