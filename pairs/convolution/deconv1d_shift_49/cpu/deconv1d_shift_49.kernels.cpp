// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "deconv1d_shift_49.kernels.h"
#include "deconv1d_shift_49.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace deconv1d_shift_49_kernels {

// Upsamples a sequence by a transposed convolution. Each output gathers the inputs that reach it.
// Fused on the input: divide, collatz, plus average of `side`, skip connection.
// Fused on the result: rescale, shift, plus blend of `extra`.
// Launch a grid of 2 x 2, and blocks of 16 x 4.
static inline void deconv1d_shift_49_block(porter::Block block, int* out, const int* signal, const int* taps,
                                           const int* divisor, const int* side, const int* partner,
                                           const int* extra, const int* previous, int unit, int numerator,
                                           int zero_point, int channels, int filters, int steps, int length) {
    const int TAPS = 5;
    const int STRIDE = 3;
    for (const porter::Row row : block) {
        for (int filter = block.index.y * block.size.y + row.y; filter < filters;
             filter += block.grid.y * block.size.y) {
            porter::Span inside = {0, row.size};
            for (int first_position = block.index.x * block.size.x; inside.keep_below(first_position, length);
                 first_position += block.grid.x * block.size.x) {
                for (int x = inside.begin; x < inside.end; x++) {
                    int position = first_position + x;
                    int sum = 0;
                    for (int k = position % STRIDE; k < TAPS && k <= position; k += STRIDE) {
                        const int step = (position - k) / STRIDE;
                        if (step < steps) {
                            for (int channel = 0; channel < channels; ++channel) {
                                int value = signal[channel * steps + step];
                                const int skip = value;
                                value /= divisor[channel * steps + step];
                                value = value % 2 == 0 ? value / 2 : (int)(3u * value + 1);
                                int side_value = side[step];
                                side_value = (int)(((std::int64_t)side_value + partner[step]) >> 1);
                                value += side_value;
                                value += skip;
                                sum += value * taps[(channel * filters + filter) * TAPS + k];
                            }
                        }
                    }
                    sum /= unit;
                    sum = (int)((unsigned)sum * numerator) / 16;
                    sum -= zero_point;
                    int extra_value = extra[filter * length + position];
                    extra_value = (int)(3u * extra_value + previous[filter * length + position]) / 4;
                    sum += extra_value;
                    out[filter * length + position] = sum;
                }
            }
        }
    }
}

void deconv1d_shift_49(const porter::Launch& launch, int* out, const int* signal, const int* taps,
                       const int* divisor, const int* side, const int* partner, const int* extra,
                       const int* previous, int unit, int numerator, int zero_point, int channels,
                       int filters, int steps, int length) {
    porter::run_grid<deconv1d_shift_49_block>(launch, out, signal, taps, divisor, side, partner, extra,
                                              previous, unit, numerator, zero_point, channels, filters, steps,
                                              length);
}

}  // namespace deconv1d_shift_49_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"deconv1d_shift_49", porter::by_addresses<::deconv1d_shift_49_kernels::deconv1d_shift_49>},
    {nullptr, nullptr},
};
