#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

inline float gelu_tanh_41(float x) {
    return 0.5f * x * (1.0f + sycl::tanh(0.7978846f * (x + 0.044715f * x * x * x)));
}

// Reduces the features of each node's neighbours, in a graph in CSR form. A node with none gets
// zeros.
// Fused on the input: times isru of `side`, normalise, skip connection.
// Fused on the result: silu, times swiglu of `extra`, plus gelu_tanh of `aux`, sigmoid.
// Launch a grid of ceil_div(nodes * features, 64), and blocks of 64.
void aggregate_sigmoid_41_kernel(sycl::nd_item<3> item,
        float* out, const int* edge_starts, const int* neighbours,
        const float* input, const float* side, const float* variance,
        const float* extra, const float* up, const float* aux, int nodes,
        int features) {
    const int flat = item.get_global_id(2);
    if (flat < nodes * features) {
        const int feature = flat % features;
        const int node = flat / features;
        const int first = edge_starts[node], degree = edge_starts[node + 1] - first;
        float pooled_sum = 0.0f;
        for (int edge = first; edge < first + degree; ++edge) {
            const int neighbour = neighbours[edge];
            float message = input[neighbour * features + feature];
            const float skip = message;
            float side_value = side[feature];
            side_value *= sycl::rsqrt(1.0f + side_value * side_value);
            message *= side_value;
            message *= sycl::rsqrt(variance[neighbour * features + feature] + 1e-5f);
            message += skip;
            pooled_sum += message;
        }
        pooled_sum /= sycl::max(degree, 1);
        pooled_sum = pooled_sum / (1.0f + sycl::exp(-pooled_sum));
        float extra_value = extra[feature];
        const float up_value = up[feature];
        extra_value = extra_value * up_value / (1.0f + sycl::exp(-up_value));
        pooled_sum *= extra_value;
        float aux_value = aux[node * features + feature];
        aux_value = gelu_tanh_41(aux_value);
        pooled_sum += aux_value;
        pooled_sum = 1.0f / (1.0f + sycl::exp(-pooled_sum));
        out[node * features + feature] = pooled_sum;
    }
}

void aggregate_sigmoid_41(porter::Launch launch,
        float* out, const int* edge_starts, const int* neighbours,
        const float* input, const float* side, const float* variance,
        const float* extra, const float* up, const float* aux, int nodes,
        int features) {
    launch.submit(porter::kernel(__func__, out, edge_starts, neighbours, input, side, variance, extra, up, aux,
            nodes, features), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            aggregate_sigmoid_41_kernel(item, out, edge_starts, neighbours, input, side, variance, extra, up,
                    aux, nodes, features);
        });
    });
}
