#include <hip/hip_runtime.h>
#include "porter_hip.h"
#include <hip/hip_fp16.h>

// Transforms each element of a tensor, with operands that are broadcast over it.
// Fused on the result: silu, plus scale of `side`, bent, isru, skip connection.
// Launch a grid of 2, and blocks of 64.
__global__ void map_isru_0(
    const __half* input, const __half* side, __half* output, int batch,
    int channels, int height, int width, float scale) {
  const int grid_threads = gridDim.x * blockDim.x;
  for (int flat = blockIdx.x * blockDim.x + threadIdx.x; flat < batch * channels * height * width; flat += grid_threads) {
    const int x = flat % width;
    const int y = flat / width % height;
    const int channel = flat / (height * width) % channels;
    const int sample = flat / (channels * height * width);
    float value = __half2float(input[((sample * channels + channel) * height + y) * width + x]);
    value = value / (1.0f + expf(-value));
    const float skip = value;
    float side_value = __half2float(side[((sample * channels + channel) * height + y) * width + x]);
    side_value *= scale;
    value += side_value;
    value = value + 0.5f * value * value / (sqrtf(value * value + 1.0f) + 1.0f);
    value *= rsqrtf(1.0f + value * value);
    value += skip;
    output[((sample * channels + channel) * height + y) * width + x] = __float2half(value);
  }
}
