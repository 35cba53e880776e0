// The atomic functions that OpenCL 1.2 lacks. Each retries a compare-and-swap until no other thread has
// come between. Bits are compared, as a NaN never equals itself. The first try guesses zero, so that
// every access is atomic.

static float porter_atomic_add_float_SPACE(volatile SPACE float *address, float value) {
    volatile SPACE uint *word = (volatile SPACE uint *)address;
    uint seen = 0, expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(word, expected, as_uint(as_float(expected) + value));
    } while (seen != expected);
    return as_float(seen);
}

static double porter_atomic_add_double_SPACE(volatile SPACE double *address, double value) {
    volatile SPACE ulong *word = (volatile SPACE ulong *)address;
    ulong seen = 0, expected;
    do {
        expected = seen;
        seen = atom_cmpxchg(word, expected, as_ulong(as_double(expected) + value));
    } while (seen != expected);
    return as_double(seen);
}

// As in CUDA, each element is atomic on its own.
static float2 porter_atomic_add_float2_SPACE(volatile SPACE float2 *address, float2 value) {
    volatile SPACE float *elements = (volatile SPACE float *)address;
    return (float2)(porter_atomic_add_float_SPACE(elements, value.x),
                    porter_atomic_add_float_SPACE(elements + 1, value.y));
}

static float4 porter_atomic_add_float4_SPACE(volatile SPACE float4 *address, float4 value) {
    volatile SPACE float2 *pairs = (volatile SPACE float2 *)address;
    return (float4)(porter_atomic_add_float2_SPACE(pairs, value.lo),
                    porter_atomic_add_float2_SPACE(pairs + 1, value.hi));
}

// Counts up to `limit`, and then starts again at zero.
static uint porter_atomic_inc_SPACE(volatile SPACE uint *address, uint limit) {
    uint seen = 0, expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(address, expected, expected >= limit ? 0 : expected + 1);
    } while (seen != expected);
    return seen;
}

// Counts down to zero, and then starts again at `limit`.
static uint porter_atomic_dec_SPACE(volatile SPACE uint *address, uint limit) {
    uint seen = 0, expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(address, expected, expected == 0 || expected > limit ? limit : expected - 1);
    } while (seen != expected);
    return seen;
}

// Swaps the whole word that holds the 16 bits.
static ushort porter_atomic_cmpxchg_ushort_SPACE(volatile SPACE ushort *address, ushort wanted, ushort next) {
    uint is_high = (size_t)address / 2 % 2, shift = 16 * is_high;
    volatile SPACE uint *word = (volatile SPACE uint *)(address - is_high);
    uint seen = (uint)wanted << shift, expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(word, expected, expected ^ (uint)(wanted ^ next) << shift);
    } while (seen != expected && (ushort)(seen >> shift) == wanted);
    return seen >> shift;
}

static porter_FORMAT porter_atomic_add_FORMAT_SPACE(volatile SPACE porter_FORMAT *address,
                                                    porter_FORMAT value) {
    porter_FORMAT seen = {0}, expected;
    do {
        expected = seen;
        ushort sum = porter_add_FORMAT(expected, value).bits;
        seen.bits = porter_atomic_cmpxchg_ushort_SPACE(&address->bits, expected.bits, sum);
    } while (seen.bits != expected.bits);
    return seen;
}

static porter_FORMAT2 porter_atomic_add_FORMAT2_SPACE(volatile SPACE porter_FORMAT2 *address,
                                                      porter_FORMAT2 value) {
    return porter_pair_FORMAT(porter_atomic_add_FORMAT_SPACE(&address->x, value.x),
                              porter_atomic_add_FORMAT_SPACE(&address->y, value.y));
}

static void porter_device_fence(void) {
    const cl_mem_fence_flags spaces = CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE;
#if __OPENCL_C_VERSION__ == 200 || \
    __OPENCL_C_VERSION__ > 200 && __opencl_c_atomic_scope_device && __opencl_c_atomic_order_seq_cst
    atomic_work_item_fence(spaces, memory_order_seq_cst, memory_scope_device);
#else
    mem_fence(spaces);
#endif
}
