__device__ float bent_35(float x) {
  return x + 0.5f * x * x / (sqrtf(x * x + 1.0f) + 1.0f);
}

// Runs a recurrence forwards in time, a thread a channel.
// Fused on the input: softsign, plus arctan of `side`, bent.
// Fused on the result: gain, plus tanh of `extra`, scale, gate.
// Launch a grid of ceil_div(batch * channels, 96), and blocks of 96.
__global__ void __launch_bounds__(96) recurrence_gate_35(
    const float* __restrict__ input, const float* __restrict__ side,
    const float* __restrict__ forgets, const float* __restrict__ gain,
    const float* __restrict__ extra, const float* __restrict__ gate,
    float* __restrict__ result, int batch, int steps, int channels, float scale) {
  const int flat = blockIdx.x * blockDim.x + threadIdx.x;
  if (flat < batch * channels) {
    const int channel = flat % channels;
    const int sample = flat / channels;
    float state = 0.0f;
    for (int step = 0; step < steps; ++step) {
      float value = input[(sample * steps + step) * channels + channel];
      value = value / (1.0f + fabsf(value));
      float side_value = side[sample];
      side_value = 0.63661977f * atanf(side_value);
      value += side_value;
      value = bent_35(value);
      const float forget = forgets[(sample * steps + step) * channels + channel];
      state = forget * state + (1.0f - forget) * value;
      value = state;
      value *= gain[sample];
      float extra_value = extra[step * channels + channel];
      extra_value = tanhf(extra_value);
      value += extra_value;
      value *= scale;
      value = value / (1.0f + expf(-gate[step]));
      result[(sample * steps + step) * channels + channel] = value;
    }
  }
}
