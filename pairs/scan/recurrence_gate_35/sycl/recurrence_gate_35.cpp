#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

float bent_35(float x) {
  return x + 0.5f * x * x / (sycl::sqrt(x * x + 1.0f) + 1.0f);
}

// Runs a recurrence forwards in time, a thread a channel.
// Fused on the input: softsign, plus arctan of `side`, bent.
// Fused on the result: gain, plus tanh of `extra`, scale, gate.
// Launch a grid of ceil_div(batch * channels, 96), and blocks of 96.
void recurrence_gate_35_kernel(sycl::nd_item<3> item,
    const float* __restrict__ input, const float* __restrict__ side,
    const float* __restrict__ forgets, const float* __restrict__ gain,
    const float* __restrict__ extra, const float* __restrict__ gate,
    float* __restrict__ result, int batch, int steps, int channels, float scale) {
  const int flat = item.get_global_id(2);
  if (flat < batch * channels) {
    const int channel = flat % channels;
    const int sample = flat / channels;
    float state = 0.0f;
    for (int step = 0; step < steps; ++step) {
      float value = input[(sample * steps + step) * channels + channel];
      value = value / (1.0f + sycl::fabs(value));
      float side_value = side[sample];
      side_value = 0.63661977f * sycl::atan(side_value);
      value += side_value;
      value = bent_35(value);
      const float forget = forgets[(sample * steps + step) * channels + channel];
      state = forget * state + (1.0f - forget) * value;
      value = state;
      value *= gain[sample];
      float extra_value = extra[step * channels + channel];
      extra_value = sycl::tanh(extra_value);
      value += extra_value;
      value *= scale;
      value = value / (1.0f + sycl::exp(-gate[step]));
      result[(sample * steps + step) * channels + channel] = value;
    }
  }
}

void recurrence_gate_35(porter::Launch launch,
    const float* __restrict__ input, const float* __restrict__ side,
    const float* __restrict__ forgets, const float* __restrict__ gain,
    const float* __restrict__ extra, const float* __restrict__ gate,
    float* __restrict__ result, int batch, int steps, int channels, float scale) {
  launch.submit(porter::kernel(__func__, input, side, forgets, gain, extra, gate, result, batch, steps,
      channels, scale).at_most(96), [&](sycl::handler& handler) {
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
      recurrence_gate_35_kernel(item, input, side, forgets, gain, extra, gate, result, batch, steps,
          channels, scale);
    });
  });
}
