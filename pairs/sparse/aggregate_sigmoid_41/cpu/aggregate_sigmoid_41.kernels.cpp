// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "aggregate_sigmoid_41.kernels.h"
#include "aggregate_sigmoid_41.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace aggregate_sigmoid_41_kernels {

static inline float gelu_tanh_41(float x) {
    return 0.5f * x * (1.0f + porter_tanh(0.7978846f * (x + 0.044715f * x * x * x)));
}

// Reduces the features of each node's neighbours, in a graph in CSR form. A node with none gets
// zeros.
// Fused on the input: times isru of `side`, normalise, skip connection.
// Fused on the result: silu, times swiglu of `extra`, plus gelu_tanh of `aux`, sigmoid.
// Launch a grid of ceil_div(nodes * features, 64), and blocks of 64.
static inline void aggregate_sigmoid_41_block(porter::Block block, float* out, const int* edge_starts,
                                              const int* neighbours, const float* input, const float* side,
                                              const float* variance, const float* extra, const float* up,
                                              const float* aux, int nodes, int features) {
    for (const porter::Row row : block) {
        porter::Span inside = {0, row.size};
        if (inside.keep_below((int)(block.size.x * block.index.x), nodes * features)) {
            for (int x = inside.begin; x < inside.end; x++) {
                const int flat = x + block.size.x * block.index.x;
                const int feature = flat % features;
                const int node = flat / features;
                const int first = edge_starts[node];
                const int degree = edge_starts[node + 1] - first;
                float pooled_sum = 0.0f;
                for (int edge = first; edge < first + degree; ++edge) {
                    const int neighbour = neighbours[edge];
                    float message = input[neighbour * features + feature];
                    const float skip = message;
                    float side_value = side[feature];
                    side_value *= porter_rsqrt(1.0f + side_value * side_value);
                    message *= side_value;
                    message *= porter_rsqrt(variance[neighbour * features + feature] + 1e-5f);
                    message += skip;
                    pooled_sum += message;
                }
                pooled_sum /= porter_max_int(degree, 1);
                pooled_sum = pooled_sum / (1.0f + porter_exp(-pooled_sum));
                float extra_value = extra[feature];
                const float up_value = up[feature];
                extra_value = extra_value * up_value / (1.0f + porter_exp(-up_value));
                pooled_sum *= extra_value;
                float aux_value = aux[node * features + feature];
                aux_value = gelu_tanh_41(aux_value);
                pooled_sum += aux_value;
                pooled_sum = 1.0f / (1.0f + porter_exp(-pooled_sum));
                out[node * features + feature] = pooled_sum;
            }
        }
    }
}

void aggregate_sigmoid_41(const porter::Launch& launch, float* out, const int* edge_starts,
                          const int* neighbours, const float* input, const float* side, const float* variance,
                          const float* extra, const float* up, const float* aux, int nodes, int features) {
    porter::run_grid<aggregate_sigmoid_41_block>(launch, out, edge_starts, neighbours, input, side, variance,
                                                 extra, up, aux, nodes, features);
}

}  // namespace aggregate_sigmoid_41_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"aggregate_sigmoid_41", porter::by_addresses<::aggregate_sigmoid_41_kernels::aggregate_sigmoid_41>},
    {nullptr, nullptr},
};
