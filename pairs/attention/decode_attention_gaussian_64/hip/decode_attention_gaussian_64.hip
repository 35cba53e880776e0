#include <hip/hip_runtime.h>
#include "porter_hip.h"
#include <hip/hip_fp16.h>

// One query for each head attends to a cache of keys and values, a warp a head and a lane a
// feature.
// Fused on the input: squareplus, lorentz, skip connection.
// Fused on the result: bent, dropout, gaussian.
// Launch a grid of ceil_div(heads, 2), and blocks of 64.
__global__ void decode_attention_gaussian_64(
    const __half* __restrict__ q, const __half* __restrict__ k_cache,
    const __half* __restrict__ v_cache, const __half* __restrict__ alibi,
    const unsigned char* __restrict__ keep, __half* __restrict__ output,
    int heads, int tokens) {
  const int lane = threadIdx.x & 31;
  const int head = (blockIdx.x * blockDim.x + threadIdx.x) >> 5;
  if (head >= heads) return;  // the whole warp leaves together

  float query = __half2float(q[head * 32 + lane]);
  const float skip = query;
  query = 0.5f * (query + sqrtf(query * query + 4.0f));
  query = 1.0f / (1.0f + query * query);
  query += skip;
  float peak = -INFINITY, mass = 0.0f, value = 0.0f;
  for (int token = 0; token < tokens; ++token) {
    const int cached = (token * heads + head) * 32 + lane;
    float score = query * __half2float(k_cache[cached]) * 0.17677669f;
    for (int delta = 16; delta > 0; delta /= 2) {
      score += porter::shfl_down_sync(0xffffffffu, score, delta);
    }
    score = porter::shfl_sync(0xffffffffu, score, 0);
    score -= __half2float(alibi[head]) * (tokens - 1 - token);
    const float new_peak = fmaxf(peak, score);
    const float correction = expf(peak - new_peak), weight = expf(score - new_peak);
    mass = mass * correction + weight;
    value = value * correction + weight * __half2float(v_cache[cached]);
    peak = new_peak;
  }
  value /= mass;
  value = value + 0.5f * value * value / (sqrtf(value * value + 1.0f) + 1.0f);
  value = keep[head * 32 + lane] ? value * 1.25f : 0.0f;
  value = expf(-0.25f * value * value);
  output[head * 32 + lane] = __float2half(value);
}
