// Metal 3.1, to be compiled with fast math off. aggregate_sigmoid_41.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

static float gelu_tanh_41(float x) {
    return 0.5f * x * (1.0f + precise::tanh(0.7978846f * (x + 0.044715f * x * x * x)));
}

// Reduces the features of each node's neighbours, in a graph in CSR form. A node with none gets
// zeros.
// Fused on the input: times isru of `side`, normalise, skip connection.
// Fused on the result: silu, times swiglu of `extra`, plus gelu_tanh of `aux`, sigmoid.
// Launch a grid of ceil_div(nodes * features, 64), and blocks of 64.
kernel void aggregate_sigmoid_41(
        device float* out [[buffer(0)]],
        device const int* edge_starts [[buffer(1)]],
        device const int* neighbours [[buffer(2)]],
        device const float* input [[buffer(3)]],
        device const float* side [[buffer(4)]],
        device const float* variance [[buffer(5)]],
        device const float* extra [[buffer(6)]],
        device const float* up [[buffer(7)]],
        device const float* aux [[buffer(8)]],
        constant int& nodes [[buffer(9)]],
        constant int& features [[buffer(10)]],
        uint3 global_id [[thread_position_in_grid]]) {
    const int flat = global_id.x;
    if (flat < nodes * features) {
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
            side_value *= precise::rsqrt(1.0f + side_value * side_value);
            message *= side_value;
            message *= precise::rsqrt(variance[neighbour * features + feature] + 1e-5f);
            message += skip;
            pooled_sum += message;
        }
        pooled_sum /= max(degree, 1);
        pooled_sum = pooled_sum / (1.0f + precise::exp(-pooled_sum));
        float extra_value = extra[feature];
        const float up_value = up[feature];
        extra_value = extra_value * up_value / (1.0f + fast::exp(-up_value));
        pooled_sum *= extra_value;
        float aux_value = aux[node * features + feature];
        aux_value = gelu_tanh_41(aux_value);
        pooled_sum += aux_value;
        pooled_sum = 1.0f / (1.0f + precise::exp(-pooled_sum));
        out[node * features + feature] = pooled_sum;
    }
}
