// Upsamples a sequence by a transposed convolution. Each output gathers the inputs that reach it.
// Fused on the input: divide, collatz, plus average of `side`, skip connection.
// Fused on the result: rescale, shift, plus blend of `extra`.
// Launch a grid of 2 x 2, and blocks of 16 x 4.
__global__ void deconv1d_shift_49(
    int* __restrict__ out, const int* __restrict__ signal,
    const int* __restrict__ taps, const int* __restrict__ divisor,
    const int* __restrict__ side, const int* __restrict__ partner,
    const int* __restrict__ extra, const int* __restrict__ previous, int unit,
    int numerator, int zero_point, int channels, int filters, int steps,
    int length) {
  const int TAPS = 5;
  const int STRIDE = 3;
  for (int filter = blockIdx.y * blockDim.y + threadIdx.y; filter < filters; filter += gridDim.y * blockDim.y) {
    for (int position = blockIdx.x * blockDim.x + threadIdx.x; position < length; position += gridDim.x * blockDim.x) {
      int sum = 0;
      for (int k = position % STRIDE; k < TAPS && k <= position; k += STRIDE) {
        const int step = (position - k) / STRIDE;
        if (step >= steps) continue;
        for (int channel = 0; channel < channels; ++channel) {
          int value = signal[channel * steps + step];
          const int skip = value;
          value /= divisor[channel * steps + step];
          value = value % 2 == 0 ? value / 2 : 3 * value + 1;
          int side_value = side[step];
          side_value = __hadd(side_value, partner[step]);
          value += side_value;
          value += skip;
          sum += value * taps[(channel * filters + filter) * TAPS + k];
        }
      }
      sum /= unit;
      sum = sum * numerator / 16;
      sum -= zero_point;
      int extra_value = extra[filter * length + position];
      extra_value = (3 * extra_value + previous[filter * length + position]) / 4;
      sum += extra_value;
      out[filter * length + position] = sum;
    }
  }
}
