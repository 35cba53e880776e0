// Metal 3.1, to be compiled with fast math off. segmented_scan_crc_46.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

static ulong porter_upsample(uint high, uint low) { return (ulong)high << 32 | low; }

// Each of the selector's four lowest nibbles picks one of the eight bytes.
static uint porter_permute_bytes(uint low, uint high, uint selector) {
    ulong bytes = porter_upsample(high, low);
    uint picked = 0;
    for (int i = 0; i < 4; ++i) picked |= (uint)(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return picked;
}

// Scans each run of equal keys within a block's part of an array. The keys are sorted.
// Fused on the input: xorshift, odd_multiple.
// Fused on the result: rotate, fibonacci, byte_swap, crc.
// Launch a grid of ceil_div(n, 64), and blocks of 64.
kernel void segmented_scan_crc_46(
        device uint* dst [[buffer(0)]],
        device const int* keys [[buffer(1)]],
        device const uint* input [[buffer(2)]],
        device const uint* multiplier [[buffer(3)]],
        constant uint& turn [[buffer(4)]],
        constant int& n [[buffer(5)]],
        uint3 local_id [[thread_position_in_threadgroup]],
        uint3 group_id [[threadgroup_position_in_grid]]) {
    const int BLOCK = 64;
    threadgroup uint values[64];
    threadgroup int segments[64];
    const int tid = local_id.x;
    const int i = group_id.x * BLOCK + tid;

    uint running_min = UINT_MAX;
    segments[tid] = i < n ? keys[i] : -1;
    if (i < n) {
        running_min = input[i];
        running_min = running_min ^ (running_min << 13) ^ (running_min >> 17);
        running_min = running_min * (multiplier[i] | 1u);
    }
    for (int reach = 1; reach < BLOCK; reach <<= 1) {
        values[tid] = running_min;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        if (tid >= reach && segments[tid - reach] == segments[tid]) {
            running_min = min(running_min, values[tid - reach]);
        }
        threadgroup_barrier(mem_flags::mem_threadgroup);
    }
    if (i < n) {
        running_min = (running_min << turn) | (running_min >> (32u - turn));
        running_min *= 2654435761u;
        running_min = porter_permute_bytes(running_min, 0u, 0x0123u);
        running_min = (running_min >> 1) ^ (running_min & 1u ? 0xedb88320u : 0u);
        dst[i] = running_min;
    }
}
