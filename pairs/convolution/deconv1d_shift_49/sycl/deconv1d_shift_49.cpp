#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Upsamples a sequence by a transposed convolution. Each output gathers the inputs that reach it.
// Fused on the input: divide, collatz, plus average of `side`, skip connection.
// Fused on the result: rescale, shift, plus blend of `extra`.
// Launch a grid of 2 x 2, and blocks of 16 x 4.
void deconv1d_shift_49_kernel(sycl::nd_item<3> item,
    int* __restrict__ out, const int* __restrict__ signal,
    const int* __restrict__ taps, const int* __restrict__ divisor,
    const int* __restrict__ side, const int* __restrict__ partner,
    const int* __restrict__ extra, const int* __restrict__ previous, int unit,
    int numerator, int zero_point, int channels, int filters, int steps,
    int length) {
  const int TAPS = 5;
  const int STRIDE = 3;
  for (int filter = item.get_global_id(1); filter < filters; filter += unsigned(item.get_global_range(1))) {
    for (int position = item.get_global_id(2); position < length; position += unsigned(item.get_global_range(2))) {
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
          side_value = porter::hadd(side_value, partner[step]);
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

void deconv1d_shift_49(porter::Launch launch,
    int* __restrict__ out, const int* __restrict__ signal,
    const int* __restrict__ taps, const int* __restrict__ divisor,
    const int* __restrict__ side, const int* __restrict__ partner,
    const int* __restrict__ extra, const int* __restrict__ previous, int unit,
    int numerator, int zero_point, int channels, int filters, int steps,
    int length) {
  launch.submit(porter::kernel(__func__, out, signal, taps, divisor, side, partner, extra, previous, unit,
      numerator, zero_point, channels, filters, steps, length), [&](sycl::handler& handler) {
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
      deconv1d_shift_49_kernel(item, out, signal, taps, divisor, side, partner, extra, previous, unit,
          numerator, zero_point, channels, filters, steps, length);
    });
  });
}
