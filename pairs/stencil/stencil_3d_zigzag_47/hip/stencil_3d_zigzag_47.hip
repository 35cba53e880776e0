#include <hip/hip_runtime.h>

__device__ inline int preprocess_47(int x, int zero_point, int numerator, int period) {
  x -= zero_point;
  x = x * numerator / 16;
  return (x % period + period) % period;
}

// Applies a seven-point stencil to a volume, with zeros outside it. Each thread marches along z,
// and keeps three planes in registers.
// Fused on the input: shift, rescale, wrap.
// Fused on the result: blend, zigzag, skip connection.
// Launch a grid of ceil_div(width, 16) x ceil_div(height, 8), and blocks of 16 x 8.
__global__ void stencil_3d_zigzag_47(
    int depth, int height, int width, int zero_point, int numerator, int period,
    int unit, const int* field, const int* previous, int* dst) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) {
    const int plane = height * width;
    int cell = y * width + x;
    int behind = 0, current = preprocess_47(field[cell], zero_point, numerator, period);
    for (int z = 0; z < depth; ++z, cell += plane) {
      const int ahead = z + 1 < depth ? preprocess_47(field[cell + plane], zero_point, numerator, period) : 0;
      int value = behind + ahead - 6 * current;
      if (x > 0) value += preprocess_47(field[cell - 1], zero_point, numerator, period);
      if (x + 1 < width) value += preprocess_47(field[cell + 1], zero_point, numerator, period);
      if (y > 0) value += preprocess_47(field[cell - width], zero_point, numerator, period);
      if (y + 1 < height) value += preprocess_47(field[cell + width], zero_point, numerator, period);
      value /= unit;
      const int skip = value;
      value = (3 * value + previous[(z * height + y) * width + x]) / 4;
      value = value < 0 ? -2 * value - 1 : 2 * value;
      value += skip;
      dst[(z * height + y) * width + x] = value;
      behind = current;
      current = ahead;
    }
  }
}
