// OpenCL C 1.2. compact_rows_centre_32.kernels.json describes each kernel's arguments.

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

// PoCL can lose work-items that come by different paths to the end of a loop or branch with a barrier in it.
static void porter_rejoin(void) {
#if defined(POCL_DEVICE_ADDRESS_BITS) && !defined(PORTER_SUBGROUPS)
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

// Packs the chosen values of each row to its front, a warp a row. A ballot gives each its place.
// Fused on the input: plus elu of `side`, gate, centre.
// Launch a grid of ceil_div(rows, 3), and blocks of 96.
PORTER_WARPS
kernel void compact_rows_centre_32(global const float* restrict input, global const float* restrict bars,
                                   global const float* restrict side, global const float* restrict gate,
                                   global const float* restrict centre, global float* packed,
                                   global int* lengths, int rows, int cols, local uint* scratch) {
    const int lane = get_local_id(0) & 31;
    const int row = (uint)get_global_id(0) >> 5;
    bool active = row < rows;  // the whole warp leaves together

    int length_ = 0;
    for (int first = 0; first < cols; first += 32) {
        const int col = first + lane;
        const bool is_chosen = active && col < cols && input[row * cols + col] > bars[row];
        const uint votes = porter_ballot(0xffffffffu, active && is_chosen, scratch);
        if (active) {
            if (is_chosen) {
                float value = input[row * cols + col];
                float side_value = side[row * cols + col];
                side_value = side_value > 0.0f ? side_value : expm1(side_value);
                value += side_value;
                value = value / (1.0f + exp(-gate[row * cols + col]));
                value -= centre[col];
                packed[row * cols + length_ + (int)popcount(votes & ((1u << lane) - 1u))] = value;
            }
            length_ += (int)popcount(votes);
        }
        porter_rejoin();
    }
    if (active && lane == 0) lengths[row] = length_;
}
