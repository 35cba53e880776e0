// OpenCL C 1.2. segmented_scan_crc_46.kernels.json describes each kernel's arguments.

// Each of the selector's four lowest nibbles picks one of the eight bytes.
static uint porter_permute_bytes(uint low, uint high, uint selector) {
    ulong bytes = upsample(high, low);
    uint picked = 0;
    for (int i = 0; i < 4; ++i) picked |= (uint)(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return picked;
}

// Scans each run of equal keys within a block's part of an array. The keys are sorted.
// Fused on the input: xorshift, odd_multiple.
// Fused on the result: rotate, fibonacci, byte_swap, crc.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
kernel void segmented_scan_crc_46(global uint* dst, global const int* restrict keys,
                                  global const uint* restrict input, global const uint* restrict multiplier,
                                  uint turn, int n) {
    const int BLOCK = 64;
    local uint values[64];
    local int segments[64];
    const int tid = get_local_id(0);
    const int i = get_group_id(0) * BLOCK + tid;

    uint running_min = UINT_MAX;
    segments[tid] = i < n ? keys[i] : -1;
    if (i < n) {
        running_min = input[i];
        running_min = running_min ^ (running_min << 13) ^ (running_min >> 17);
        running_min = running_min * (multiplier[i] | 1u);
    }
    for (int reach = 1; reach < BLOCK; reach <<= 1) {
        values[tid] = running_min;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (tid >= reach && segments[tid - reach] == segments[tid]) {
            running_min = min(running_min, values[tid - reach]);
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
    if (i < n) {
        running_min = (running_min << turn) | (running_min >> (32u - turn));
        running_min *= 2654435761u;
        running_min = porter_permute_bytes(running_min, 0u, 0x0123u);
        running_min = (running_min >> 1) ^ (running_min & 1u ? 0xedb88320u : 0u);
        dst[i] = running_min;
    }
}
