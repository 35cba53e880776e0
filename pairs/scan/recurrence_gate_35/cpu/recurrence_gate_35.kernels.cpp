// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "recurrence_gate_35.kernels.h"
#include "recurrence_gate_35.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace recurrence_gate_35_kernels {

static inline float bent_35(float x) {
    return x + 0.5f * x * x / (std::sqrt(x * x + 1.0f) + 1.0f);
}

// Runs a recurrence forwards in time, a thread a channel.
// Fused on the input: softsign, plus arctan of `side`, bent.
// Fused on the result: gain, plus tanh of `extra`, scale, gate.
// Launch a grid of ceil_div(batch * channels, 96), and blocks of 96.
static inline void recurrence_gate_35_block(porter::Block block, const float* input, const float* side,
                                            const float* forgets, const float* gain, const float* extra,
                                            const float* gate, float* result, int batch, int steps,
                                            int channels, float scale) {
    for (const porter::Row row : block) {
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.index.x * block.size.x), batch * channels)) {
            for (int x = inside.begin; x < inside.end; x++) {
                const int flat = block.index.x * block.size.x + x;
                const int channel = flat % channels;
                const int sample = flat / channels;
                float state = 0.0f;
                for (int step = 0; step < steps; ++step) {
                    float value = input[(sample * steps + step) * channels + channel];
                    value = value / (1.0f + std::fabs(value));
                    float side_value = side[sample];
                    side_value = 0.63661977f * std::atan(side_value);
                    value += side_value;
                    value = bent_35(value);
                    const float forget = forgets[(sample * steps + step) * channels + channel];
                    state = forget * state + (1.0f - forget) * value;
                    value = state;
                    value *= gain[sample];
                    float extra_value = extra[step * channels + channel];
                    extra_value = porter_tanh(extra_value);
                    value += extra_value;
                    value *= scale;
                    value = value / (1.0f + porter_exp(-gate[step]));
                    result[(sample * steps + step) * channels + channel] = value;
                }
            }
        }
    }
}

void recurrence_gate_35(const porter::Launch& launch, const float* input, const float* side,
                        const float* forgets, const float* gain, const float* extra, const float* gate,
                        float* result, int batch, int steps, int channels, float scale) {
    porter::run_grid<recurrence_gate_35_block>(launch, input, side, forgets, gain, extra, gate, result, batch,
                                               steps, channels, scale);
}

}  // namespace recurrence_gate_35_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"recurrence_gate_35", porter::by_addresses<::recurrence_gate_35_kernels::recurrence_gate_35>},
    {nullptr, nullptr},
};
