// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "causal_conv1d_sigmoid_60.kernels.h"
#include "causal_conv1d_sigmoid_60.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace causal_conv1d_sigmoid_60_kernels {

// Convolves each channel of a sequence with its own dilated filter, which looks only back in time.
// Fused on the input: times scale of `side`, gain, divide.
// Fused on the result: silu, gate, swiglu, sigmoid, accumulate.
// Launch a grid of ceil_div(steps, 16) x ceil_div(channels, 8), and blocks of 16 x 8.
static inline void causal_conv1d_sigmoid_60_block(porter::Block block, int channels, int steps, int dilation,
                                                  double scale, double beta, const double* signal,
                                                  const double* taps, const double* side, const double* gain,
                                                  const double* divisor, const double* gate, const double* up,
                                                  double* out) {
    const int TAPS = 3;
    for (const porter::Row row : block) {
        const int channel = block.index.y * block.size.y + row.y;
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.index.x * block.size.x), steps) && channel < channels) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                const int step = (int)(block.index.x * block.size.x) + x;
                double sum = 0.0;
                PORTER_UNROLL
                for (int k = 0; k < TAPS; ++k) {
                    const int past = step - k * dilation;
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
                sum = sum / (1.0 + std::exp(-sum));
                sum = sum / (1.0 + std::exp(-gate[channel * steps + step]));
                const double up_value = up[channel * steps + step];
                sum = sum * up_value / (1.0 + std::exp(-up_value));
                sum = 1.0 / (1.0 + std::exp(-sum));
                out[channel * steps + step] = sum + beta * out[channel * steps + step];
            }
        }
    }
}

void causal_conv1d_sigmoid_60(const porter::Launch& launch, int channels, int steps, int dilation,
                              double scale, double beta, const double* signal, const double* taps,
                              const double* side, const double* gain, const double* divisor,
                              const double* gate, const double* up, double* out) {
    porter::run_grid<causal_conv1d_sigmoid_60_block>(launch, channels, steps, dilation, scale, beta, signal,
                                                     taps, side, gain, divisor, gate, up, out);
}

}  // namespace causal_conv1d_sigmoid_60_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"causal_conv1d_sigmoid_60", porter::by_addresses<::causal_conv1d_sigmoid_60_kernels::causal_conv1d_sigmoid_60>},
    {nullptr, nullptr},
};
