#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

float huber_31(float x) {
    return sycl::fabs(x) < 1.0f ? 0.5f * x * x : sycl::fabs(x) - 0.5f;
}

inline float transform_31(float x) {
    return huber_31(x);
}

// Rotates pairs of features by an angle that grows with the position. A pair is two neighbours.
// Fused on the input: huber.
// Fused on the result: snake, residual, skip connection.
// Launch a grid of ceil_div(dim, 4) x ceil_div(heads, 4) x ceil_div(tokens, 4), and blocks of 4 x 4
// x 4.
void rotary_residual_31_kernel(sycl::nd_item<3> item,
        const float* __restrict__ input, const float* __restrict__ frequencies,
        const float* __restrict__ residual, float* __restrict__ out, int tokens,
        int heads, int dim) {
    const int d = item.get_global_id(2);
    const int head = item.get_global_id(1);
    const int token = item.get_global_id(0);
    if (d < dim && head < heads && token < tokens) {
        const int pair = d / 2, mate = d ^ 1;
        const float angle = token * frequencies[pair];
        const int first = (token * heads + head) * dim;
        const float mine = transform_31(input[first + d]), theirs = transform_31(input[first + mate]);
        float value = mine * sycl::cos(angle) + (d < mate ? -theirs : theirs) * sycl::sin(angle);
        const float skip = value;
        value = value + sycl::sin(value) * sycl::sin(value);
        value += residual[(token * heads + head) * dim + d];
        value += skip;
        out[(token * heads + head) * dim + d] = value;
    }
}

void rotary_residual_31(porter::Launch launch,
        const float* __restrict__ input, const float* __restrict__ frequencies,
        const float* __restrict__ residual, float* __restrict__ out, int tokens,
        int heads, int dim) {
    launch.submit(porter::kernel(__func__, input, frequencies, residual, out, tokens, heads,
            dim), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            rotary_residual_31_kernel(item, input, frequencies, residual, out, tokens, heads, dim);
        });
    });
}
