// Reduces one axis of a tensor with three, a thread an output.
// Fused on the input: prelu, squareplus, plus gate of `side`, skip connection.
// Fused on the result: plus snake of `extra`, blend, relu, skip connection.
// Launch a grid of planes, and blocks of 32.
__global__ void reduce_axis_relu_12(
    int rows, int cols, float alpha, const float* __restrict__ input,
    const float* __restrict__ slopes, const float* __restrict__ side,
    const float* __restrict__ gate, const float* __restrict__ extra,
    const float* __restrict__ previous, float* __restrict__ result) {
  const int plane = blockIdx.x;
  for (int row = threadIdx.x; row < rows; row += blockDim.x) {
    float running_sum = 0.0f;
    for (int col = 0; col < cols; ++col) {
      float value = input[(plane * rows + row) * cols + col];
      value = fmaxf(value, 0.0f) + slopes[col] * fminf(value, 0.0f);
      const float skip = value;
      value = 0.5f * (value + sqrtf(value * value + 4.0f));
      float side_value = side[row * cols + col];
      side_value = side_value / (1.0f + expf(-gate[row]));
      value += side_value;
      value += skip;
      running_sum += value;
    }
    running_sum *= alpha;
    const float bypass = running_sum;
    float extra_value = extra[plane * rows + row];
    extra_value = extra_value + sinf(extra_value) * sinf(extra_value);
    running_sum += extra_value;
    const float previous_value = previous[plane * rows + row];
    running_sum = previous_value + 0.625f * (running_sum - previous_value);
    running_sum = fmaxf(running_sum, 0.0f);
    running_sum += bypass;
    result[plane * rows + row] = running_sum;
  }
}
