// Metal 3.1, to be compiled with fast math off. laplacian_mish_14.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

// The second term makes up for the rounding of the sum.
static float porter_log1p(float x) {
    float sum = 1 + x;
    if (sum == 1) return x;
    return sum > 0 && sum < 0x1p24f ? precise::log(sum) + (x - (sum - 1)) / sum : precise::log(sum);
}

static float gelu_tanh_14(float x) {
    return 0.5f * x * (1.0f + precise::tanh(0.7978846f * (x + 0.044715f * x * x * x)));
}

static float softplus_14(float x) {
    return fmax(x, 0.0f) + porter_log1p(precise::exp(-fabs(x)));
}

// Takes the Laplacian of a field. The edges are periodic.
// Fused on the result: gelu_tanh, softplus, mish.
// Launch a grid of ceil_div(height * width, 96), and blocks of 96.
kernel void laplacian_mish_14(
        device const float* field [[buffer(0)]],
        device float* dst [[buffer(1)]],
        constant int& height [[buffer(2)]],
        constant int& width [[buffer(3)]],
        constant float& alpha [[buffer(4)]],
        uint3 global_id [[thread_position_in_grid]]) {
    const int flat = global_id.x;
    if (flat >= height * width) return;

    const int x = flat % width;
    const int y = flat / width;
    const int up = (y - 1 + height) % height;
    const int down = (y + 1 + height) % height;
    const int back = (x - 1 + width) % width;
    const int ahead = (x + 1 + width) % width;
    const float north = field[up * width + x];
    const float south = field[down * width + x];
    const float west = field[y * width + back];
    const float east = field[y * width + ahead];
    float value = north + south + west + east - 4.0f * field[y * width + x];
    value *= alpha;
    value = gelu_tanh_14(value);
    value = softplus_14(value);
    value *= precise::tanh(porter_log1p(precise::exp(value)));
    dst[y * width + x] = value;
}
