// OpenCL C 1.2. odd_even_sort_flip_29.kernels.json describes each kernel's arguments.

typedef struct __attribute__((may_alias)) {
    ushort bits;
} porter_half;

static float porter_from_half(porter_half x) { return vload_half(0, (const half *)&x); }

// Sorts each row by odd-even transposition, in dynamic shared memory.
// Fused on the input: divide, hard_swish, gain.
// Fused on the result: gate, flip.
// Launch a grid of rows, and blocks of 32, with 4 * (cols) bytes of shared memory.
kernel void odd_even_sort_flip_29(int cols, global const porter_half* restrict input,
                                  global const porter_half* restrict divisor,
                                  global const porter_half* restrict gain,
                                  global const porter_half* restrict gate,
                                  global const uchar* restrict negate, global float* dst,
                                  local float* keys_29) {
    const int row = get_group_id(0);

    for (int col = get_local_id(0); col < cols; col += get_local_size(0)) {
        float key = porter_from_half(input[row * cols + col]);
        key /= porter_from_half(divisor[row * cols + col]);
        key = key * fmin(fmax(key + 3.0f, 0.0f), 6.0f) / 6.0f;
        key *= porter_from_half(gain[row * cols + col]);
        keys_29[col] = key;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (int phase = 0; phase < cols; ++phase) {
        for (int left = 2 * get_local_id(0) + phase % 2; left + 1 < cols; left += 2 * get_local_size(0)) {
            const float one = keys_29[left];
            const float other = keys_29[left + 1];
            if (one < other) {
                keys_29[left] = other;
                keys_29[left + 1] = one;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }

    for (int col = get_local_id(0); col < cols; col += get_local_size(0)) {
        float key = keys_29[col];
        key = key / (1.0f + exp(-porter_from_half(gate[row * cols + col])));
        key = negate[row * cols + col] ? -key : key;
        dst[row * cols + col] = key;
    }
}
