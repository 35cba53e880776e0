#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

inline float gelu_15(float x) {
    return 0.5f * x * (1.0f + sycl::erf(x * 0.70710678f));
}

// Multiplies activations by weights of 8 bits, which are packed into words and have a scale for
// each column.
// Fused on the input: silu, square, blend.
// Fused on the result: plus gelu of `side`, flip, gain.
// Launch a grid of 2 x 2, and blocks of 16 x 4.
void gemm_int8_gain_15_kernel(sycl::nd_item<3> item,
        const unsigned* packed, const float* activations,
        const float* column_scales, const float* previous, const float* side,
        const unsigned char* negate, const float* gain, float* dst, int rows,
        int cols, int words, int inner, float alpha) {
    constexpr int PER_WORD = 4;
    for (int row = item.get_global_id(1); row < rows; row += unsigned(item.get_global_range(1))) {
        for (int col = item.get_global_id(2); col < cols; col += unsigned(item.get_global_range(2))) {
            float sum = 0.0f;
            for (int word = 0; word < words; ++word) {
                const unsigned codes = packed[word * cols + col];
                for (int j = 0; j < PER_WORD; ++j) {
                    const int k = word * PER_WORD + j;
                    const int weight = (int)((codes >> (8 * j)) & 255u) - 128;
                    float left = activations[row * inner + k];
                    left = left / (1.0f + sycl::exp(-left));
                    left = 0.5f * left * left;
                    const float previous_value = previous[row * inner + k];
                    left = previous_value + 0.625f * (left - previous_value);
                    sum += left * weight;
                }
            }
            sum *= column_scales[col];
            sum *= alpha;
            float side_value = side[row * cols + col];
            side_value = gelu_15(side_value);
            sum += side_value;
            sum = negate[row * cols + col] ? -sum : sum;
            sum *= gain[row * cols + col];
            dst[row * cols + col] = sum;
        }
    }
}

void gemm_int8_gain_15(porter::Launch launch,
        const unsigned* packed, const float* activations,
        const float* column_scales, const float* previous, const float* side,
        const unsigned char* negate, const float* gain, float* dst, int rows,
        int cols, int words, int inner, float alpha) {
    launch.submit(porter::kernel(__func__, packed, activations, column_scales, previous, side, negate, gain, dst,
            rows, cols, words, inner, alpha), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            gemm_int8_gain_15_kernel(item, packed, activations, column_scales, previous, side, negate, gain, dst,
                    rows, cols, words, inner, alpha);
        });
    });
}
