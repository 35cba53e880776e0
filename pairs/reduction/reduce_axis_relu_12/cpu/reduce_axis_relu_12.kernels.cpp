// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "reduce_axis_relu_12.kernels.h"
#include "reduce_axis_relu_12.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace reduce_axis_relu_12_kernels {

// Reduces one axis of a tensor with three, a thread an output.
// Fused on the input: prelu, squareplus, plus gate of `side`, skip connection.
// Fused on the result: plus snake of `extra`, blend, relu, skip connection.
// Launch a grid of planes, and blocks of 32.
static inline void reduce_axis_relu_12_block(porter::Block block, int rows, int cols, float alpha,
                                             const float* input, const float* slopes, const float* side,
                                             const float* gate, const float* extra, const float* previous,
                                             float* result) {
    const int plane = block.index.x;
    for (const porter::Row thread_row : block) {
        porter::Span inside = {0, thread_row.size};
        for (int first_row = 0; inside.keep_below(first_row, rows); first_row += block.size.x) {
            float running_sum[THREAD_SLOTS];
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                running_sum[x] = 0.0f;
            }
            for (int col = 0; col < cols; ++col) {
                PORTER_SIMD
                for (int x = inside.begin; x < inside.end; x++) {
                    int row = first_row + x;
                    float value = input[(plane * rows + row) * cols + col];
                    value = porter_fmax(value, 0.0f) + slopes[col] * porter_fmin(value, 0.0f);
                    const float skip = value;
                    value = 0.5f * (value + std::sqrt(value * value + 4.0f));
                    float side_value = side[row * cols + col];
                    side_value = side_value / (1.0f + porter_exp(-gate[row]));
                    value += side_value;
                    value += skip;
                    running_sum[x] += value;
                }
            }
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                int row = first_row + x;
                running_sum[x] *= alpha;
                const float bypass = running_sum[x];
                float extra_value = extra[plane * rows + row];
                extra_value = extra_value + std::sin(extra_value) * std::sin(extra_value);
                running_sum[x] += extra_value;
                const float previous_value = previous[plane * rows + row];
                running_sum[x] = previous_value + 0.625f * (running_sum[x] - previous_value);
                running_sum[x] = porter_fmax(running_sum[x], 0.0f);
                running_sum[x] += bypass;
                result[plane * rows + row] = running_sum[x];
            }
        }
    }
}

void reduce_axis_relu_12(const porter::Launch& launch, int rows, int cols, float alpha, const float* input,
                         const float* slopes, const float* side, const float* gate, const float* extra,
                         const float* previous, float* result) {
    porter::run_grid<reduce_axis_relu_12_block>(launch, rows, cols, alpha, input, slopes, side, gate, extra,
                                                previous, result);
}

}  // namespace reduce_axis_relu_12_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"reduce_axis_relu_12", porter::by_addresses<::reduce_axis_relu_12_kernels::reduce_axis_relu_12>},
    {nullptr, nullptr},
};
