// Functions on bits and on packed integers.

// The position of the lowest set bit, from 1, or 0 if there is none.
static int porter_ffs_TYPE(TYPE x) {
    return x == 0 ? 0 : 8 * (int)sizeof(TYPE) - (int)clz(x & ~(TYPE)((ulong)x - 1));
}

static uint porter_reverse_bits(uint x) {
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
    return as_uint(as_uchar4(x).wzyx);
}

static ulong porter_reverse_long_bits(ulong x) {
    return upsample(porter_reverse_bits((uint)x), porter_reverse_bits((uint)(x >> 32)));
}

// Counts set bits upward from `base`, or downward if `count` is negative, and gives the position of the last.
static uint porter_nth_set_bit(uint mask, uint base, int count) {
    int step = count < 0 ? -1 : 1;
    for (uint at = base & 31; at < 32; at += step) {
        if (mask >> at & 1) {
            if (count == 0 || count == step) return at;
            count -= step;
        } else if (count == 0) {
            break;
        }
    }
    return UINT_MAX;
}

// Each of the selector's four lowest nibbles picks one of the eight bytes.
static uint porter_permute_bytes(uint low, uint high, uint selector) {
    ulong bytes = upsample(high, low);
    uint picked = 0;
    for (int i = 0; i < 4; ++i) picked |= (uint)(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return picked;
}

// Multiplies the low 24 bits. OpenCL's mul24 is undefined for wider operands.
static TYPE porter_mul24_TYPE(TYPE a, TYPE b) {
    return (uint)((TYPE)((uint)a << 8) >> 8) * (uint)((TYPE)((uint)b << 8) >> 8);
}

static uint porter_distance_TYPE(TYPE a, TYPE b) { return (uint)max(a, b) - (uint)min(a, b); }

static uint porter_sum_2(uint2 parts) { return parts.x + parts.y; }

static uint porter_sum_4(uint4 parts) { return parts.x + parts.y + parts.z + parts.w; }

// Rounds away from zero.
static TYPE porter_average_TYPE(TYPE a, TYPE b) { return select(rhadd(a, b), hadd(a, b), hadd(a, b)); }

static int porter_dot_char4(char4 a, char4 b, int sum) {
    return (uint)sum + (a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w);
}

static uint porter_dot_uchar4(uchar4 a, uchar4 b, uint sum) {
    return sum + (a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w);
}

static int porter_dot_short2(short2 a, char2 b, int sum) { return (uint)sum + (a.x * b.x + a.y * b.y); }

static uint porter_dot_ushort2(ushort2 a, uchar2 b, uint sum) { return sum + (a.x * b.x + a.y * b.y); }

static TYPE porter_choose_EXTREME_TYPE_SPACE(TYPE a, TYPE b, SPACE bool *is_first) {
    *is_first = EXTREME(a, b) == a;
    return EXTREME(a, b);
}

static TYPE porter_choose_EXTREME_TYPE_SPACE_OTHER(TYPE a, TYPE b, SPACE bool *high, OTHER bool *low) {
    TYPE chosen = EXTREME(a, b);
    *high = chosen.y == a.y;
    *low = chosen.x == a.x;
    return chosen;
}
