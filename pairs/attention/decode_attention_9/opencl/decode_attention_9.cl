// OpenCL C 1.2. decode_attention_9.kernels.json describes each kernel's arguments.

// PORTER_SUBGROUPS makes each warp a sub-group. It needs cl_intel_subgroups, and work-groups that are
// one-dimensional or a multiple of 32 wide. Without it, warps exchange values through local memory.
#ifdef PORTER_SUBGROUPS
#define PORTER_WARPS __attribute__((intel_reqd_sub_group_size(32)))
#else
#define PORTER_WARPS
#endif

// PoCL can lose work-items that come by different paths to the end of a loop or branch with a barrier in it.
static void porter_rejoin(void) {
#if defined(POCL_DEVICE_ADDRESS_BITS) && !defined(PORTER_SUBGROUPS)
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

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

static float huber_9(float x) {
    return fabs(x) < 1.0f ? 0.5f * x * x : fabs(x) - 0.5f;
}

static float gelu_tanh_9(float x) {
    return 0.5f * x * (1.0f + tanh(0.7978846f * (x + 0.044715f * x * x * x)));
}

// One query for each head attends to a cache of keys and values, a warp a head and a lane a
// feature.
// Fused on the input: quick_gelu, arctan.
// Fused on the result: times huber of `side`, times gelu_tanh of `extra`.
// Launch a grid of ceil_div(heads, 3), and blocks of 96.
PORTER_WARPS
kernel void decode_attention_9(global float* dst, global const float* q, global const float* k_cache,
                               global const float* v_cache, global const float* side,
                               global const float* extra, int heads, int tokens, local uint* scratch) {
    const int lane = get_local_id(0) % 32;
    const int head = (uint)get_global_id(0) / 32;
    bool active = head < heads;  // the whole warp leaves together

    float query = active ? q[head * 32 + lane] : 0.0f;
    if (active) {
        query = query / (1.0f + exp(-1.702f * query));
        query = 0.63661977f * atan(query);
    }
    float peak = -INFINITY;
    float mass = 0.0f;
    float value = 0.0f;
    for (int token = 0; token < tokens; ++token) {
        const int cached = (token * heads + head) * 32 + lane;
        float score = active ? query * k_cache[cached] * 0.17677669f : 0.0f;
        #pragma unroll
        for (int delta = 16; delta > 0; delta >>= 1) {
            score += porter_shuffle_xor_float(active ? score : 0.0f, delta, 32, scratch);
        }
        if (active) {
            const float new_peak = fmax(peak, score);
            const float correction = exp(peak - new_peak);
            const float weight = exp(score - new_peak);
            mass = mass * correction + weight;
            value = value * correction + weight * v_cache[cached];
            peak = new_peak;
        }
        porter_rejoin();
    }
    if (active) {
        value /= mass;
        float side_value = side[head * 32 + lane];
        side_value = huber_9(side_value);
        value *= side_value;
        float extra_value = extra[lane];
        extra_value = gelu_tanh_9(extra_value);
        value *= extra_value;
        dst[head * 32 + lane] = value;
    }
}
