#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

inline float gelu_tanh_14(float x) {
    return 0.5f * x * (1.0f + sycl::tanh(0.7978846f * (x + 0.044715f * x * x * x)));
}

float softplus_14(float x) {
    return sycl::fmax(x, 0.0f) + sycl::log1p(sycl::exp(-sycl::fabs(x)));
}

// Takes the Laplacian of a field. The edges are periodic.
// Fused on the result: gelu_tanh, softplus, mish.
// Launch a grid of ceil_div(height * width, 96), and blocks of 96.
void laplacian_mish_14_kernel(sycl::nd_item<3> item,
        const float* field, float* dst, int height, int width, float alpha) {
    const int flat = item.get_global_id(2);
    if (flat >= height * width) return;

    const int x = flat % width;
    const int y = flat / width;
    const int up = (y - 1 + height) % height, down = (y + 1 + height) % height;
    const int back = (x - 1 + width) % width, ahead = (x + 1 + width) % width;
    const float north = field[up * width + x], south = field[down * width + x];
    const float west = field[y * width + back], east = field[y * width + ahead];
    float value = north + south + west + east - 4.0f * field[y * width + x];
    value *= alpha;
    value = gelu_tanh_14(value);
    value = softplus_14(value);
    value *= sycl::tanh(sycl::log1p(sycl::exp(value)));
    dst[y * width + x] = value;
}

void laplacian_mish_14(porter::Launch launch,
        const float* field, float* dst, int height, int width, float alpha) {
    launch.submit(porter::kernel(__func__, field, dst, height, width, alpha), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            laplacian_mish_14_kernel(item, field, dst, height, width, alpha);
        });
    });
}
