#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

inline float shrink_44(float x, float y) {
    return sycl::copysign(sycl::fmax(sycl::fabs(x) - y, 0.0f), x);
}

// Transforms an array that is read as vectors, a vector a thread.
// Fused on the result: shrink, squared_error, times affine of `side`, gain.
// Launch a grid of ceil_div(vectors, 128), and blocks of 128.
void map_vectors_gain_44_kernel(sycl::nd_item<3> item,
        const float* __restrict__ input, const float* __restrict__ expected,
        const float* __restrict__ side, const float* __restrict__ gain,
        float* __restrict__ output, int vectors, float lambda, float shift) {
    const int v = item.get_global_id(2);
    if (v < vectors) {
        const float2 loaded = reinterpret_cast<const float2*>(input)[v];
        const float values[2] = {loaded.x, loaded.y};
        #pragma unroll
        for (int k = 0; k < 2; ++k) {
            const int i = 2 * v + k;
            float value = values[k];
            value = shrink_44(value, lambda);
            const float expected_value = expected[i];
            value = 0.25f * (value - expected_value) * (value - expected_value);
            float side_value = side[i];
            side_value = sycl::fma(side_value, 0.75f, shift);
            value *= side_value;
            value *= gain[i];
            output[i] = value;
        }
    }
}

void map_vectors_gain_44(porter::Launch launch,
        const float* __restrict__ input, const float* __restrict__ expected,
        const float* __restrict__ side, const float* __restrict__ gain,
        float* __restrict__ output, int vectors, float lambda, float shift) {
    launch.submit(porter::kernel(__func__, input, expected, side, gain, output, vectors, lambda,
            shift), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            map_vectors_gain_44_kernel(item, input, expected, side, gain, output, vectors, lambda, shift);
        });
    });
}
