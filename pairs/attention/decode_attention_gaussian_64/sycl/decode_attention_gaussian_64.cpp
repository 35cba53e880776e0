#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// One query for each head attends to a cache of keys and values, a warp a head and a lane a
// feature.
// Fused on the input: squareplus, lorentz, skip connection.
// Fused on the result: bent, dropout, gaussian.
// Launch a grid of ceil_div(heads, 2), and blocks of 64.
void decode_attention_gaussian_64_kernel(sycl::nd_item<3> item,
    const porter::Half* __restrict__ q, const porter::Half* __restrict__ k_cache,
    const porter::Half* __restrict__ v_cache, const porter::Half* __restrict__ alibi,
    const unsigned char* __restrict__ keep, porter::Half* __restrict__ output,
    int heads, int tokens) {
  const int lane = unsigned(item.get_local_id(2)) & 31;
  const int head = (unsigned(item.get_global_id(2))) >> 5;
  if (head >= heads) return;  // the whole warp leaves together

  float query = porter::half2float(q[head * 32 + lane]);
  const float skip = query;
  query = 0.5f * (query + sycl::sqrt(query * query + 4.0f));
  query = 1.0f / (1.0f + query * query);
  query += skip;
  float peak = -INFINITY, mass = 0.0f, value = 0.0f;
  for (int token = 0; token < tokens; ++token) {
    const int cached = (token * heads + head) * 32 + lane;
    float score = query * porter::half2float(k_cache[cached]) * 0.17677669f;
    for (int delta = 16; delta > 0; delta /= 2) {
      score += porter::shuffle_down(item.get_sub_group(), score, delta);
    }
    score = porter::shuffle(item.get_sub_group(), score, 0);
    score -= porter::half2float(alibi[head]) * (tokens - 1 - token);
    const float new_peak = sycl::fmax(peak, score);
    const float correction = sycl::exp(peak - new_peak), weight = sycl::exp(score - new_peak);
    mass = mass * correction + weight;
    value = value * correction + weight * porter::half2float(v_cache[cached]);
    peak = new_peak;
  }
  value /= mass;
  value = value + 0.5f * value * value / (sycl::sqrt(value * value + 1.0f) + 1.0f);
  value = keep[head * 32 + lane] ? value * 1.25f : 0.0f;
  value = sycl::exp(-0.25f * value * value);
  output[head * 32 + lane] = porter::float2half(value);
}

void decode_attention_gaussian_64(porter::Launch launch,
    const porter::Half* __restrict__ q, const porter::Half* __restrict__ k_cache,
    const porter::Half* __restrict__ v_cache, const porter::Half* __restrict__ alibi,
    const unsigned char* __restrict__ keep, porter::Half* __restrict__ output,
    int heads, int tokens) {
  launch.submit(porter::kernel(__func__, q, k_cache, v_cache, alibi, keep, output, heads,
      tokens).needing(porter::warps), [&](sycl::handler& handler) {
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) [[sycl::reqd_sub_group_size(32)]] {
      decode_attention_gaussian_64_kernel(item, q, k_cache, v_cache, alibi, keep, output, heads, tokens);
    });
  });
}
