// OpenCL C 1.2. decode_attention_gaussian_64.kernels.json describes each kernel's arguments.

// PORTER_SUBGROUPS makes each warp a sub-group. It needs cl_intel_subgroups, and work-groups that are
// one-dimensional or a multiple of 32 wide. Without it, warps exchange values through local memory.
#ifdef PORTER_SUBGROUPS
#define PORTER_WARPS __attribute__((intel_reqd_sub_group_size(32)))
#else
#define PORTER_WARPS
#endif

typedef struct __attribute__((may_alias)) {
    ushort bits;
} porter_half;

static float porter_from_half(porter_half x) { return vload_half(0, (const half *)&x); }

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

// A lane whose source lies after its segment of `width` lanes keeps its own value.
static float porter_shuffle_down_float(float value, uint distance, uint width, local uint *scratch) {
    uint lane = porter_lane(), source = lane + distance % 32;
    return porter_from_lane_float(value, (source ^ lane) < width ? source : lane, scratch);
}

// `width` cuts the warp into segments, and `source` counts within the caller's.
static float porter_shuffle_float(float value, uint source, uint width, local uint *scratch) {
    return porter_from_lane_float(value, (porter_lane() & -width) | (source & (width - 1)), scratch);
}

static porter_half porter_to_half(float x) {
    ushort nearest;
    vstore_half_rte(x, 0, (half *)&nearest);
    return (porter_half){isnan(x) ? 0x7fff : nearest};
}

// One query for each head attends to a cache of keys and values, a warp a head and a lane a
// feature.
// Fused on the input: squareplus, lorentz, skip connection.
// Fused on the result: bent, dropout, gaussian.
// Launch a grid of ceil_div(heads, 2), and blocks of 64.
PORTER_WARPS
kernel void decode_attention_gaussian_64(global const porter_half* restrict q,
                                         global const porter_half* restrict k_cache,
                                         global const porter_half* restrict v_cache,
                                         global const porter_half* restrict alibi,
                                         global const uchar* restrict keep, global porter_half* output,
                                         int heads, int tokens, local uint* scratch) {
    const int lane = get_local_id(0) & 31;
    const int head = (uint)get_global_id(0) >> 5;
    bool active = head < heads;  // the whole warp leaves together

    float query = active ? porter_from_half(q[head * 32 + lane]) : 0.0f;
    if (active) {
        const float skip = query;
        query = 0.5f * (query + sqrt(query * query + 4.0f));
        query = 1.0f / (1.0f + query * query);
        query += skip;
    }
    float peak = -INFINITY;
    float mass = 0.0f;
    float value = 0.0f;
    for (int token = 0; token < tokens; ++token) {
        const int cached = (token * heads + head) * 32 + lane;
        float score = active ? query * porter_from_half(k_cache[cached]) * 0.17677669f : 0.0f;
        for (int delta = 16; delta > 0; delta /= 2) {
            score += porter_shuffle_down_float(active ? score : 0.0f, delta, 32, scratch);
        }
        score = porter_shuffle_float(active ? score : 0.0f, 0, 32, scratch);
        if (active) {
            score -= porter_from_half(alibi[head]) * (tokens - 1 - token);
            const float new_peak = fmax(peak, score);
            const float correction = exp(peak - new_peak);
            const float weight = exp(score - new_peak);
            mass = mass * correction + weight;
            value = value * correction + weight * porter_from_half(v_cache[cached]);
            peak = new_peak;
        }
        porter_rejoin();
    }
    if (active) {
        value /= mass;
        value = value + 0.5f * value * value / (sqrt(value * value + 1.0f) + 1.0f);
        value = keep[head * 32 + lane] ? value * 1.25f : 0.0f;
        value = exp(-0.25f * value * value);
        output[head * 32 + lane] = porter_to_half(value);
    }
}
