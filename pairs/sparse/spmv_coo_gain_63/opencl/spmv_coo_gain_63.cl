// OpenCL C 1.2. spmv_coo_gain_63.kernels.json describes each kernel's arguments.

// Adds the product of a matrix in coordinate form and a vector to `sums`, a thread an entry.
// Fused on the input: residual, average, plus divide of `side`, skip connection.
// Fused on the result: bias, plus centre of `extra`, gain.
// Launch a grid of ceil_div(entries, 96 * 3), and blocks of 96.
kernel void spmv_coo_gain_63_3(global const int* restrict entry_rows, global const int* restrict entry_cols,
                               global const int* restrict values, global const int* restrict vector,
                               global const int* restrict residual, global const int* restrict partner,
                               global const int* restrict side, global const int* restrict divisor,
                               global const int* restrict bias, global const int* restrict extra,
                               global const int* restrict centre, global const int* restrict gain,
                               global int* sums, int entries) {
    #pragma unroll
    for (int item = 0; item < 3; ++item) {
        const int entry = (get_group_id(0) * 3 + item) * get_local_size(0) + get_local_id(0);
        if (entry >= entries) break;
        const int row = entry_rows[entry];
        const int col = entry_cols[entry];
        int value = vector[col];
        const int skip = value;
        value += residual[col];
        value = hadd(value, partner[col]);
        int side_value = side[col];
        side_value /= divisor[col];
        value += side_value;
        value += skip;
        int term = values[entry] * value;
        term += bias[entry];
        int extra_value = extra[entry];
        extra_value -= centre[entry];
        term += extra_value;
        term *= gain[entry];
        atomic_add(&sums[row], term);
    }
}
