// OpenCL C 1.2. softmax_decay_42.kernels.json describes each kernel's arguments.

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

static float prepare_42(float x) {
    return x / (1.0f + exp(-x));
}

static float warp_sum_42(float x, local uint* scratch) {
    #pragma unroll
    for (int delta = 1; delta < 32; delta <<= 1) {
        x += porter_shuffle_xor_float(x, delta, 32, scratch);
    }
    return x;
}

// Takes the softmax of each row of scores, a block a row.
// Fused on the input: silu.
// Fused on the result: scale, root, decay, skip connection.
// Launch a grid of queries, and blocks of 64.
PORTER_WARPS
kernel void softmax_decay_42(global const float* scores, global float* dst, int keys, float scale,
                             float epsilon, local uint* scratch) {
    const int BLOCK = 64;
    const int query = get_group_id(0);
    const int tid = get_local_id(0);
    float peak = -INFINITY;
    for (int key = tid; key < keys; key += BLOCK) {
        peak = fmax(peak, prepare_42(scores[query * keys + key]));
    }
    local float peak_parts[64];
    peak_parts[tid] = peak;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int reach = 1; reach < BLOCK; reach *= 2) {
        const int left = 2 * reach * tid;
        if (left < BLOCK) peak_parts[left] = fmax(peak_parts[left], peak_parts[left + reach]);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
    peak = peak_parts[0];

    float mass = 0.0f;
    for (int key = tid; key < keys; key += BLOCK) {
        mass += exp(prepare_42(scores[query * keys + key]) - peak);
    }
    local float mass_parts[2];
    mass = warp_sum_42(mass, scratch);
    if (tid % 32 == 0) mass_parts[tid / 32] = mass;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    mass = mass_parts[0];
    for (int part = 1; part < BLOCK / 32; ++part) {
        mass += mass_parts[part];
    }

    for (int key = tid; key < keys; key += BLOCK) {
        float weight = exp(prepare_42(scores[query * keys + key]) - peak) / mass;
        const float skip = weight;
        weight *= scale;
        weight = sqrt(weight + epsilon);
        weight = exp2(-weight);
        weight += skip;
        dst[query * keys + key] = weight;
    }
}
