// OpenCL C 1.2. rank_sort_hypot_51.kernels.json describes each kernel's arguments.

// Sorts each row's values by their keys, stably: an element's place is the number that go before
// it.
// Fused on the result: times swiglu of `side`, square, squareplus, hypot, skip connection.
// Launch a grid of ceil_div(cols, 32) x ceil_div(rows, 4), and blocks of 32 x 4.
kernel void rank_sort_hypot_51(global const float* keys, global const float* values, global const float* side,
                               global const float* up, global const float* imaginary_, global float* out,
                               int rows, int cols) {
    const int col = get_global_id(0);
    const int row = get_global_id(1);
    if (col >= cols || row >= rows) return;

    const float key = keys[row * cols + col];
    int rank = 0;
    for (int other = 0; other < cols; ++other) {
        const float rival = keys[row * cols + other];
        if (rival < key || (rival == key && other < col)) ++rank;
    }
    float value = values[row * cols + col];
    float side_value = side[row * cols + rank];
    const float up_value = up[row * cols + rank];
    side_value = side_value * up_value / (1.0f + exp(-up_value));
    value *= side_value;
    const float skip = value;
    value = 0.5f * value * value;
    value = 0.5f * (value + sqrt(value * value + 4.0f));
    value = hypot(value, imaginary_[row * cols + rank]);
    value += skip;
    out[row * cols + rank] = value;
}
