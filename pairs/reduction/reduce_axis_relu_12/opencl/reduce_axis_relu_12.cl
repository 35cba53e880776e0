// OpenCL C 1.2. reduce_axis_relu_12.kernels.json describes each kernel's arguments.

// Reduces one axis of a tensor with three, a thread an output.
// Fused on the input: prelu, squareplus, plus gate of `side`, skip connection.
// Fused on the result: plus snake of `extra`, blend, relu, skip connection.
// Launch a grid of planes, and blocks of 32.
kernel void reduce_axis_relu_12(int rows, int cols, float alpha, global const float* restrict input,
                                global const float* restrict slopes, global const float* restrict side,
                                global const float* restrict gate, global const float* restrict extra,
                                global const float* restrict previous, global float* restrict result) {
    const int plane = get_group_id(0);
    for (int row = get_local_id(0); row < rows; row += get_local_size(0)) {
        float running_sum = 0.0f;
        for (int col = 0; col < cols; ++col) {
            float value = input[(plane * rows + row) * cols + col];
            value = fmax(value, 0.0f) + slopes[col] * fmin(value, 0.0f);
            const float skip = value;
            value = 0.5f * (value + sqrt(value * value + 4.0f));
            float side_value = side[row * cols + col];
            side_value = side_value / (1.0f + exp(-gate[row]));
            value += side_value;
            value += skip;
            running_sum += value;
        }
        running_sum *= alpha;
        const float bypass = running_sum;
        float extra_value = extra[plane * rows + row];
        extra_value = extra_value + sin(extra_value) * sin(extra_value);
        running_sum += extra_value;
        const float previous_value = previous[plane * rows + row];
        running_sum = previous_value + 0.625f * (running_sum - previous_value);
        running_sum = fmax(running_sum, 0.0f);
        running_sum += bypass;
        result[plane * rows + row] = running_sum;
    }
}
