// OpenCL C 1.2. rms_norm_squared_error_34.kernels.json describes each kernel's arguments.

// PORTER_SUBGROUPS makes each warp a sub-group. It needs cl_intel_subgroups, and work-groups that are
// one-dimensional or a multiple of 32 wide. Without it, warps exchange values through local memory.
#ifdef PORTER_SUBGROUPS
#define PORTER_WARPS __attribute__((intel_reqd_sub_group_size(32)))
#else
#define PORTER_WARPS
#endif

static uint porter_thread_count(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

static uint porter_thread_rank(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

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

static float porter_from_lane_float(float value, uint source, local uint *scratch) {
    return as_float(porter_from_lane_uint(as_uint(value), source, scratch));
}

static uint porter_lane(void) { return porter_thread_rank() % 32; }

// A lane can read from its own segment of `width` lanes and from earlier ones; else it keeps its value.
static float porter_shuffle_xor_float(float value, uint bits, uint width, local uint *scratch) {
    uint lane = porter_lane(), source = lane ^ bits % 32;
    return porter_from_lane_float(value, source <= (lane | (width - 1)) ? source : lane, scratch);
}

static float prepare_34(float x, float shift) {
    x = 0.5f * (x + sqrt(x * x + 4.0f));
    return fma(x, 0.75f, shift);
}

// Normalises each row to a root mean square of 1, a block a row.
// Fused on the input: squareplus, affine.
// Fused on the result: plus softsign of `side`, squared_error.
// Launch a grid of rows, and blocks of 128.
PORTER_WARPS
kernel void rms_norm_squared_error_34(int cols, float shift, global const float* restrict input,
                                      global const float* restrict side,
                                      global const float* restrict expected, global float* dst,
                                      local uint* scratch) {
    const int BLOCK = 128;
    const int row = get_group_id(0);
    const int tid = get_local_id(0);

    float level = 0.0f;
    for (int col = tid; col < cols; col += BLOCK) {
        const float value = prepare_34(input[row * cols + col], shift);
        level += value * value;
    }
    local float level_parts[4];
    for (int delta = 16; delta > 0; delta >>= 1) {
        level += porter_shuffle_xor_float(level, delta, 32, scratch);
    }
    if (tid % 32 == 0) level_parts[tid / 32] = level;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    level = level_parts[0];
    for (int part = 1; part < BLOCK / 32; ++part) {
        level += level_parts[part];
    }
    const float inverse = rsqrt(level / cols + 1e-5f);

    for (int col = tid; col < cols; col += BLOCK) {
        float value = prepare_34(input[row * cols + col], shift) * inverse;
        float side_value = side[row];
        side_value = side_value / (1.0f + fabs(side_value));
        value += side_value;
        const float expected_value = expected[row * cols + col];
        value = 0.25f * (value - expected_value) * (value - expected_value);
        dst[row * cols + col] = value;
    }
}
