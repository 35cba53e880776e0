#include <hip/hip_runtime.h>

__device__ inline float hard_swish_53(float x) {
    return x * fminf(fmaxf(x + 3.0f, 0.0f), 6.0f) / 6.0f;
}

// A block attends with one query. It keeps the scores in shared memory, and then mixes the values
// by them.
// Fused on the input: sine, soft_cap, times distance of `side`.
// Fused on the result: hard_swish, hypot.
// Launch a grid of queries, and blocks of 64, with 4 * (keys) bytes of shared memory.
__global__ void cross_attention_hypot_53(
        const float* q, const float* k, const float* v, const float* side,
        const float* target, const float* imaginary, float* output, int keys,
        int dim, float omega, float cap) {
    const int BLOCK = 64;
    extern __shared__ float scores_53[];
    const int query = blockIdx.x, tid = threadIdx.x;

    float peak = -INFINITY;
    for (int key = tid; key < keys; key += BLOCK) {
        float score = 0.0f;
        for (int d = 0; d < dim; ++d) score += q[query * dim + d] * k[key * dim + d];
        score /= sqrtf((float)dim);
        score = sinf(omega * score);
        score = cap * tanhf(score / cap);
        float side_value = side[query];
        side_value = fabsf(side_value - target[query]);
        score *= side_value;
        scores_53[key] = score;
        peak = fmaxf(peak, score);
    }
    __shared__ float peak_parts[BLOCK];
    peak_parts[tid] = peak;
    __syncthreads();
    for (int reach = 1; reach < BLOCK; reach *= 2) {
        const int left = 2 * reach * tid;
        if (left < BLOCK) peak_parts[left] = fmaxf(peak_parts[left], peak_parts[left + reach]);
        __syncthreads();
    }
    peak = peak_parts[0];

    for (int d = tid; d < dim; d += BLOCK) {
        float mass = 0.0f, value = 0.0f;
        for (int key = 0; key < keys; ++key) {
            const float weight = expf(scores_53[key] - peak);
            mass += weight;
            value += weight * v[key * dim + d];
        }
        value /= mass;
        value = hard_swish_53(value);
        value = hypotf(value, imaginary[query]);
        output[query * dim + d] = value;
    }
}
