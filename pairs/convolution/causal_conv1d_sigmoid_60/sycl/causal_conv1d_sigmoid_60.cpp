#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Convolves each channel of a sequence with its own dilated filter, which looks only back in time.
// Fused on the input: times scale of `side`, gain, divide.
// Fused on the result: silu, gate, swiglu, sigmoid, accumulate.
// Launch a grid of ceil_div(steps, 16) x ceil_div(channels, 8), and blocks of 16 x 8.
void causal_conv1d_sigmoid_60_kernel(sycl::nd_item<3> item,
    int channels, int steps, int dilation, double scale, double beta,
    const double* signal, const double* taps, const double* side,
    const double* gain, const double* divisor, const double* gate,
    const double* up, double* out) {
  constexpr int TAPS = 3;
  const int step = item.get_global_id(2);
  const int channel = item.get_global_id(1);
  if (step < steps && channel < channels) {
    double sum = 0.0;
    for (int k = 0; k < TAPS; ++k) {
      const int past = step - k * dilation;
      if (past >= 0) {
        double value = signal[channel * steps + past];
        double side_value = side[channel * steps + past];
        side_value *= scale;
        value *= side_value;
        value *= gain[past];
        value /= divisor[channel * steps + past];
        sum += taps[channel * TAPS + k] * value;
      }
    }
    sum = sum / (1.0 + sycl::exp(-sum));
    sum = sum / (1.0 + sycl::exp(-gate[channel * steps + step]));
    const double up_value = up[channel * steps + step];
    sum = sum * up_value / (1.0 + sycl::exp(-up_value));
    sum = 1.0 / (1.0 + sycl::exp(-sum));
    out[channel * steps + step] = sum + beta * out[channel * steps + step];
  }
}

void causal_conv1d_sigmoid_60(porter::Launch launch,
    int channels, int steps, int dilation, double scale, double beta,
    const double* signal, const double* taps, const double* side,
    const double* gain, const double* divisor, const double* gate,
    const double* up, double* out) {
  launch.submit(porter::kernel(__func__, channels, steps, dilation, scale, beta, signal, taps, side, gain,
      divisor, gate, up, out).at_most(128), [&](sycl::handler& handler) {
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
      causal_conv1d_sigmoid_60_kernel(item, channels, steps, dilation, scale, beta, signal, taps, side,
          gain, divisor, gate, up, out);
    });
  });
}
