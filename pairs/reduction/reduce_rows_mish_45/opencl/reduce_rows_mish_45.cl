// OpenCL C 1.2. reduce_rows_mish_45.kernels.json describes each kernel's arguments.

typedef struct __attribute__((may_alias)) {
    ushort bits;
} porter_half;

static float porter_from_half(porter_half x) { return vload_half(0, (const half *)&x); }

static porter_half porter_to_half(float x) {
    ushort nearest;
    vstore_half_rte(x, 0, (half *)&nearest);
    return (porter_half){isnan(x) ? 0x7fff : nearest};
}

// Reduces each row of a matrix, a block a row.
// Fused on the input: square, plus distance of `side`, gate.
// Fused on the result: sigmoid, squareplus, mish.
// Launch a grid of rows, and blocks of 32.
kernel void reduce_rows_mish_45(global const porter_half* restrict input,
                                global const porter_half* restrict side,
                                global const porter_half* restrict target,
                                global const porter_half* restrict gate, global porter_half* out, float alpha,
                                int cols) {
    const int BLOCK = 32;
    const int row = get_group_id(0);
    const int tid = get_local_id(0);

    float row_sum = 0.0f;
    for (int col = tid; col < cols; col += BLOCK) {
        float value = porter_from_half(input[row * cols + col]);
        value = 0.5f * value * value;
        float side_value = porter_from_half(side[col]);
        side_value = fabs(side_value - porter_from_half(target[col]));
        value += side_value;
        value = value / (1.0f + exp(-porter_from_half(gate[col])));
        row_sum += value;
    }

    local float row_sum_parts[32];
    row_sum_parts[tid] = row_sum;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int reach = BLOCK / 2; reach > 0; reach >>= 1) {
        if (tid < reach) row_sum_parts[tid] += row_sum_parts[tid + reach];
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
    row_sum = row_sum_parts[0];

    if (tid == 0) {
        row_sum *= alpha;
        row_sum = 1.0f / (1.0f + exp(-row_sum));
        row_sum = 0.5f * (row_sum + sqrt(row_sum * row_sum + 4.0f));
        row_sum *= tanh(log1p(exp(row_sum)));
        out[row] = porter_to_half(row_sum);
    }
}
