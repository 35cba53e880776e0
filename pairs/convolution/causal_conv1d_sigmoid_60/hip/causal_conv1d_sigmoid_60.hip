#include <hip/hip_runtime.h>

// Convolves each channel of a sequence with its own dilated filter, which looks only back in time.
// Fused on the input: times scale of `side`, gain, divide.
// Fused on the result: silu, gate, swiglu, sigmoid, accumulate.
// Launch a grid of ceil_div(steps, 16) x ceil_div(channels, 8), and blocks of 16 x 8.
__global__ void __launch_bounds__(128) causal_conv1d_sigmoid_60(
    int channels, int steps, int dilation, double scale, double beta,
    const double* signal, const double* taps, const double* side,
    const double* gain, const double* divisor, const double* gate,
    const double* up, double* out) {
  constexpr int TAPS = 3;
  const int step = blockIdx.x * blockDim.x + threadIdx.x;
  const int channel = blockIdx.y * blockDim.y + threadIdx.y;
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
    sum = sum / (1.0 + exp(-sum));
    sum = sum / (1.0 + exp(-gate[channel * steps + step]));
    const double up_value = up[channel * steps + step];
    sum = sum * up_value / (1.0 + exp(-up_value));
    sum = 1.0 / (1.0 + exp(-sum));
    out[channel * steps + step] = sum + beta * out[channel * steps + step];
  }
}
