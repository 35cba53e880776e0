#include <hip/hip_runtime.h>

// Looks up a row of a table for each token.
// Fused on the result: plus prelu of `side`, normalise, plus softsign of `extra`, accumulate.
// Launch a grid of ceil_div(tokens * features, 64), and blocks of 64.
__global__ void embed_normalise_11(
    int tokens, int features, float beta, const int* ids, const float* embeddings,
    const float* side, const float* slopes, const float* variance,
    const float* extra, float* dst) {
  const int flat = threadIdx.x + blockDim.x * blockIdx.x;
  if (flat < tokens * features) {
    const int feature = flat % features;
    const int token = flat / features;
    const int id = ids[token];
    float value = embeddings[id * features + feature];
    float side_value = side[token * features + feature];
    side_value = fmaxf(side_value, 0.0f) + slopes[token * features + feature] * fminf(side_value, 0.0f);
    value += side_value;
    value *= rsqrtf(variance[token] + 1e-5f);
    float extra_value = extra[token * features + feature];
    extra_value = extra_value / (1.0f + fabsf(extra_value));
    value += extra_value;
    dst[token * features + feature] = value + beta * dst[token * features + feature];
  }
}
