// OpenCL C 1.2. gemv_48.kernels.json describes each kernel's arguments.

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

// A barrier that returns the number of work-items for which the predicate holds.
static int porter_barrier_count(bool predicate, local uint *scratch) {
    scratch[porter_thread_rank()] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    atomic_add(scratch, predicate);
    barrier(CLK_LOCAL_MEM_FENCE);
    int count = *scratch;
    barrier(CLK_LOCAL_MEM_FENCE);
    return count;
}

static int porter_barrier_any(bool predicate, local uint *scratch) {
    return porter_barrier_count(predicate, scratch) != 0;
}

// Whether the predicate holds for any of the work-items that must reach a warp function together.
static bool porter_any_in_step(bool predicate, local uint *scratch) {
#ifdef PORTER_SUBGROUPS
    return sub_group_any(predicate);
#else
    return porter_barrier_any(predicate, scratch);
#endif
}

// PoCL can lose work-items that come by different paths to the end of a loop or branch with a barrier in it.
static void porter_rejoin(void) {
#if defined(POCL_DEVICE_ADDRESS_BITS) && !defined(PORTER_SUBGROUPS)
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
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

static float porter_from_lane_float(float value, uint source, local uint *scratch) {
    return as_float(porter_from_lane_uint(as_uint(value), source, scratch));
}

static uint porter_lane(void) { return porter_thread_rank() % 32; }

// A lane can read from its own segment of `width` lanes and from earlier ones; else it keeps its value.
static float porter_shuffle_xor_float(float value, uint bits, uint width, local uint *scratch) {
    uint lane = porter_lane(), source = lane ^ bits % 32;
    return porter_from_lane_float(value, source <= (lane | (width - 1)) ? source : lane, scratch);
}

// Multiplies a matrix by a vector, a warp a row.
// Fused on the input: elu, times softplus of `side`.
// Fused on the result: times huber of `extra`, plus snake of `aux`, plus isru of `side2`.
// Launch a grid of 2, and blocks of 128.
PORTER_WARPS
kernel void gemv_48(global const float* restrict matrix, global const float* restrict vector,
                    global const float* restrict side, global const float* restrict extra,
                    global const float* restrict aux, global const float* restrict side2, global float* saved,
                    global float* output, int rows, int cols, float alpha, local uint* scratch) {
    const int lane = get_local_id(0) & 31;
    const int block_warps = get_local_size(0) / 32;
    bool looping = true;
    for (int row = get_group_id(0) * block_warps + get_local_id(0) / 32;
         porter_any_in_step(looping = looping && row < rows, scratch);
         row += get_num_groups(0) * block_warps) {
        float sum = 0.0f;
        if (looping) {
            for (int col = lane; col < cols; col += 32) {
                float value = vector[col];
                value = value > 0.0f ? value : expm1(value);
                float side_value = side[col];
                side_value = fmax(side_value, 0.0f) + log1p(exp(-fabs(side_value)));
                value *= side_value;
                sum += matrix[row * cols + col] * value;
            }
        }
        #pragma unroll
        for (int delta = 16; delta > 0; delta >>= 1) {
            sum += porter_shuffle_xor_float(looping ? sum : 0.0f, delta, 32, scratch);
        }
        if (looping && lane == 0) {
            sum *= alpha;
            float extra_value = extra[row];
            extra_value = fabs(extra_value) < 1.0f ? 0.5f * extra_value * extra_value
                          : fabs(extra_value) - 0.5f;
            sum *= extra_value;
            saved[row] = sum;  // for a later pass
            float aux_value = aux[row];
            aux_value = aux_value + sin(aux_value) * sin(aux_value);
            sum += aux_value;
            float side2_value = side2[row];
            side2_value *= rsqrt(1.0f + side2_value * side2_value);
            sum += side2_value;
            output[row] = sum;
        }
        porter_rejoin();
    }
}
