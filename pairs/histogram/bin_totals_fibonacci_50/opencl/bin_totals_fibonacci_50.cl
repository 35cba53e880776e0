// OpenCL C 1.2. bin_totals_fibonacci_50.kernels.json describes each kernel's arguments.

// PORTER_SUBGROUPS makes each warp a sub-group. It needs cl_intel_subgroups, and work-groups that are
// one-dimensional or a multiple of 32 wide. Without it, warps exchange values through local memory.
#ifdef PORTER_SUBGROUPS
#define PORTER_WARPS __attribute__((intel_reqd_sub_group_size(32)))
#else
#define PORTER_WARPS
#endif

static uint porter_thread_rank(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

static uint porter_lane(void) { return porter_thread_rank() % 32; }

static uint porter_ballot(uint lanes, bool predicate, local uint *scratch) {
    uint own = (uint)predicate << porter_lane();
#ifdef PORTER_SUBGROUPS
    return lanes & sub_group_reduce_add(own);
#else
    local uint *votes = scratch + porter_thread_rank() / 32;
    scratch[porter_thread_rank()] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_or(votes, own);
    barrier(CLK_LOCAL_MEM_FENCE);
    lanes &= *votes;
    barrier(CLK_LOCAL_MEM_FENCE);
    return lanes;
#endif
}

static int porter_any(uint lanes, bool predicate, local uint *scratch) {
    return porter_ballot(lanes, predicate, scratch) != 0;
}

static uint porter_thread_count(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

// The last warp of a work-group may have fewer than 32.
static uint porter_lane_count(void) {
    return min(porter_thread_count() - porter_thread_rank() / 32 * 32, 32u);
}

// The value that lane `source` passes, or 0 if the warp has no such lane.
static uint porter_from_lane_uint(uint value, uint source, local uint *scratch) {
    uint last = porter_lane_count() - 1;
#ifdef PORTER_SUBGROUPS
    value = intel_sub_group_shuffle(value, min(source, last));
#else
    scratch[porter_thread_rank()] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = scratch[porter_thread_rank() / 32 * 32 + min(source, last)];
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    return source <= last ? value : 0;
}

// A lane whose source lies after its segment of `width` lanes keeps its own value.
static uint porter_shuffle_down_uint(uint value, uint distance, uint width, local uint *scratch) {
    uint lane = porter_lane(), source = lane + distance % 32;
    return porter_from_lane_uint(value, (source ^ lane) < width ? source : lane, scratch);
}

// `width` cuts the warp into segments, and `source` counts within the caller's.
static uint porter_shuffle_uint(uint value, uint source, uint width, local uint *scratch) {
    return porter_from_lane_uint(value, (porter_lane() & -width) | (source & (width - 1)), scratch);
}

// Reduces the values that fall in each bin, a warp a bin, so that it needs no atomics.
// Fused on the input: plus nibble_swap of `side`.
// Fused on the result: fold, whiten, gray, fibonacci.
// Launch a grid of ceil_div(bins, 2), and blocks of 64.
PORTER_WARPS
kernel void bin_totals_fibonacci_50(int bins, int n, global const int* bin_of, global const uint* input,
                                    global const uint* side, global const uint* pad, global uint* out,
                                    local uint* scratch) {
    const int lane = get_local_id(0) % 32;
    const int bin = (uint)get_global_id(0) / 32;
    bool active = bin < bins;  // the whole warp leaves together

    uint bin_xor = 0u;
    bool is_used = false;
    if (active) {
        for (int i = lane; i < n; i += 32) {
            if (bin_of[i] != bin) continue;
            uint value = input[i];
            uint side_value = side[i];
            side_value = ((side_value & 0x0f0f0f0fu) << 4) | ((side_value >> 4) & 0x0f0f0f0fu);
            value += side_value;
            bin_xor ^= value;
            is_used = true;
        }
    }
    for (int delta = 16; delta > 0; delta /= 2) {
        bin_xor ^= porter_shuffle_down_uint(active ? bin_xor : 0u, delta, 32, scratch);
    }
    bin_xor = porter_shuffle_uint(active ? bin_xor : 0u, 0, 32, scratch);
    int vote = porter_any(0xffffffffu, active && is_used, scratch);
    if (active) {
        if (!vote) bin_xor = 0u;
        if (lane == 0) {
            bin_xor = mul_hi(bin_xor, 0x9e3779b9u) ^ (bin_xor * 0x9e3779b9u);
            bin_xor ^= pad[bin];
            bin_xor = bin_xor ^ (bin_xor >> 1);
            bin_xor *= 2654435761u;
            out[bin] = bin_xor;
        }
    }
}
