// OpenCL C 1.2. block_scan_divide_13.kernels.json describes each kernel's arguments.

// Computes an inclusive scan of each block's part of an array.
// Fused on the input: flip, distance.
// Fused on the result: plus average of `side`, divide.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
kernel void block_scan_divide_13(int n, int unit, global const int* input, global const uchar* negate,
                                 global const int* target, global const int* side, global const int* partner,
                                 global const int* divisor, global int* result) {
    const int BLOCK = 64;
    const int tid = get_local_id(0);
    const int i = get_group_id(0) * BLOCK + tid;

    int running_min = INT_MAX;
    if (i < n) {
        running_min = input[i];
        running_min = negate[i] ? -running_min : running_min;
        running_min = (int)abs(running_min - target[i]);
    }

    local int prefixes[64];
    for (int reach = 1; reach < BLOCK; reach *= 2) {
        prefixes[tid] = running_min;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (tid >= reach) running_min = min(running_min, prefixes[tid - reach]);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }

    if (i < n) {
        running_min /= unit;
        int side_value = side[i];
        side_value = hadd(side_value, partner[i]);
        running_min += side_value;
        running_min /= divisor[i];
        result[i] = running_min;
    }
}
