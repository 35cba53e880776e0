#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Looks up a row of a table for each token.
// Fused on the result: plus prelu of `side`, normalise, plus softsign of `extra`, accumulate.
// Launch a grid of ceil_div(tokens * features, 64), and blocks of 64.
void embed_normalise_11_kernel(sycl::nd_item<3> item,
    int tokens, int features, float beta, const int* ids, const float* embeddings,
    const float* side, const float* slopes, const float* variance,
    const float* extra, float* dst) {
  const int flat = item.get_global_id(2);
  if (flat < tokens * features) {
    const int feature = flat % features;
    const int token = flat / features;
    const int id = ids[token];
    float value = embeddings[id * features + feature];
    float side_value = side[token * features + feature];
    side_value = sycl::fmax(side_value, 0.0f) + slopes[token * features + feature] * sycl::fmin(side_value, 0.0f);
    value += side_value;
    value *= sycl::rsqrt(variance[token] + 1e-5f);
    float extra_value = extra[token * features + feature];
    extra_value = extra_value / (1.0f + sycl::fabs(extra_value));
    value += extra_value;
    dst[token * features + feature] = value + beta * dst[token * features + feature];
  }
}

void embed_normalise_11(porter::Launch launch,
    int tokens, int features, float beta, const int* ids, const float* embeddings,
    const float* side, const float* slopes, const float* variance,
    const float* extra, float* dst) {
  launch.submit(porter::kernel(__func__, tokens, features, beta, ids, embeddings, side, slopes, variance,
      extra, dst), [&](sycl::handler& handler) {
    handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
      embed_normalise_11_kernel(item, tokens, features, beta, ids, embeddings, side, slopes, variance,
          extra, dst);
    });
  });
}
