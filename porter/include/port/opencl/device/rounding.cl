// Arithmetic with a chosen rounding. Each function finds the nearest result and the sign of what that lost,
// and steps to a neighbour if the direction asks for it. Operands are scaled to about 1 where the loss
// could underflow. rte is to nearest, rtz toward zero, rtp up and rtn down.

// `lost` has the sign of the exact result minus the nearest.
static TYPE porter_step_rtp_TYPE(TYPE nearest, TYPE lost) {
    return lost > 0 ? nextafter(nearest, (TYPE)INFINITY) : nearest;
}

// `lost` has the sign of the exact result minus the nearest.
static TYPE porter_step_rtn_TYPE(TYPE nearest, TYPE lost) {
    return lost < 0 ? nextafter(nearest, (TYPE)-INFINITY) : nearest;
}

// `lost` has the sign of the exact result minus the nearest.
static TYPE porter_step_rtz_TYPE(TYPE nearest, TYPE lost) {
    return (nearest > 0 ? lost < 0 : nearest < 0 && lost > 0) ? nextafter(nearest, (TYPE)0) : nearest;
}

// What rounding a + b loses, exactly.
static TYPE porter_lost_in_sum_TYPE(TYPE a, TYPE b) {
    return fabs(a) < fabs(b) ? a - ((a + b) - b) : b - ((a + b) - a);
}

// Has the sign of what rounding a * b + c to `nearest` lost.
static TYPE porter_lost_in_fma_TYPE(TYPE a, TYPE b, TYPE c, TYPE nearest) {
#pragma OPENCL FP_CONTRACT OFF
    if (a == 0 || b == 0 || !isfinite(a) || !isfinite(b) || !isfinite(c)) return 0;
    if (isinf(nearest)) return -nearest;
    const int bits = 8 * sizeof(TYPE);
    int of_a, of_b, of_c;
    a = frexp(a, &of_a), b = frexp(b, &of_b), c = frexp(c, &of_c);
    int scale = of_a + of_b;
    if (c != 0 && of_c - scale > bits) return a * b;  // the product is too small to move c
    c = ldexp(c, max(of_c - scale, -2 * bits));       // only the sign of a smaller c matters
    TYPE high = a * b, low = fma(a, b, -high), rest = c + low;
    TYPE difference = (high + rest) - ldexp(nearest, -scale);
    return (difference + porter_lost_in_sum_TYPE(high, rest)) + porter_lost_in_sum_TYPE(c, low);
}

// Has the sign of a / b - quotient, and grows with it.
static TYPE porter_lost_in_quotient_TYPE(TYPE a, TYPE b, TYPE quotient) {
    if (a == 0 || b == 0 || !isfinite(a) || !isfinite(b)) return 0;
    int of_a, of_b;
    a = frexp(a, &of_a), b = frexp(b, &of_b);
    return fma(-ldexp(quotient, of_b - of_a), fabs(b), b < 0 ? -a : a);
}

// Has the sign of x - a * b, where a and b are near the root of x.
static TYPE porter_lost_in_root_TYPE(TYPE x, TYPE a, TYPE b) {
    if (!(x > 0) || isinf(x)) return 0;
    int scale = ilogb(x) / 2;
    return fma(-ldexp(a, -scale), ldexp(b, -scale), ldexp(x, -2 * scale));
}

// In a function of its own, the sum is never fused with a product.
static TYPE porter_add_rte_TYPE(TYPE a, TYPE b) {
#pragma OPENCL FP_CONTRACT OFF
    return a + b;
}

static TYPE porter_add_MODE_TYPE(TYPE a, TYPE b) {
    return porter_step_MODE_TYPE(a + b, porter_lost_in_sum_TYPE(a, b));
}

// Mirrored, so that terms that cancel give -0.
static TYPE porter_add_rtn_TYPE(TYPE a, TYPE b) {
    return a == -b ? copysign(a + b, signbit(a) || signbit(b) ? (TYPE)-1 : 1) : -porter_add_rtp_TYPE(-a, -b);
}

// In a function of its own, the product is never fused with a sum.
static TYPE porter_multiply_rte_TYPE(TYPE a, TYPE b) {
#pragma OPENCL FP_CONTRACT OFF
    return a * b;
}

static TYPE porter_multiply_MODE_TYPE(TYPE a, TYPE b) {
    return porter_step_MODE_TYPE(a * b, porter_lost_in_fma_TYPE(a, b, 0, a * b));
}

static TYPE porter_fma_MODE_TYPE(TYPE a, TYPE b, TYPE c) {
    TYPE nearest = fma(a, b, c);
    return porter_step_MODE_TYPE(nearest, porter_lost_in_fma_TYPE(a, b, c, nearest));
}

// Terms that cancel give -0 when rounding down.
static TYPE porter_fma_rtn_TYPE(TYPE a, TYPE b, TYPE c) {
    TYPE nearest = fma(a, b, c), lost = porter_lost_in_fma_TYPE(a, b, c, nearest);
    if (nearest == 0 && lost == 0 && (signbit(c) || signbit(a) != signbit(b))) return (TYPE)-0.0f;
    return porter_step_rtn_TYPE(nearest, lost);
}

static double porter_divide_rte_double(double a, double b) { return a / b; }

// OpenCL's own division of floats may be a few units off.
static float porter_divide_rte_float(float a, float b) {
    float quotient = a / b;
    // It is usually right: even a little more than its error does not move it.
    bool is_moderate = fabs(a) > 0x1p-80f && fabs(quotient) > 0x1p-80f;
    if (is_moderate && quotient + 1.001f * (fma(-quotient, b, a) / b) == quotient) return quotient;
    if (isinf(quotient) && isfinite(a) && b != 0) quotient = copysign(FLT_MAX, quotient);
#pragma unroll 1
    for (int i = 0; i < 4; ++i) {
        float lost = porter_lost_in_quotient_float(a, b, quotient);
        if (lost == 0) break;
        float next = nextafter(quotient, copysign(INFINITY, lost));
        if (isinf(next)) return next;  // no quotient lies between the largest float and 2^128
        float next_lost = fabs(porter_lost_in_quotient_float(a, b, next));
        if (next_lost > fabs(lost) || (next_lost == fabs(lost) && as_uint(next) % 2)) break;
        quotient = next;
    }
    return quotient;
}

static TYPE porter_divide_MODE_TYPE(TYPE a, TYPE b) {
    TYPE nearest = porter_divide_rte_TYPE(a, b);
    return porter_step_MODE_TYPE(nearest, porter_lost_in_quotient_TYPE(a, b, nearest));
}

static double porter_sqrt_rte_double(double x) { return sqrt(x); }

// OpenCL's own root of a float may be a few units off. The nearest has x between its products with its
// neighbours.
static float porter_sqrt_rte_float(float x) {
    float root = sqrt(x);
    if (!(x > 0) || isinf(x) || root == 0) return root;
    if (x > 0x1p-80f && root + 0.501f * (fma(-root, root, x) / root) == root) return root;  // as is usual
    while (porter_lost_in_root_float(x, root, nextafter(root, FLT_MAX)) > 0) root = nextafter(root, FLT_MAX);
    while (porter_lost_in_root_float(x, root, nextafter(root, 0.0f)) <= 0) root = nextafter(root, 0.0f);
    return root;
}

static TYPE porter_sqrt_MODE_TYPE(TYPE x) {
    TYPE nearest = porter_sqrt_rte_TYPE(x);
    return porter_step_MODE_TYPE(nearest, porter_lost_in_root_TYPE(x, nearest, nearest));
}

// Halley's step, on a residual that is kept to twice a float's precision.
static float porter_rsqrt_nearest(float x) {
#pragma OPENCL FP_CONTRACT OFF
    if (!(x > 0) || isinf(x)) return rsqrt(x);
    int scale = ilogb(x) / 2;
    x = ldexp(x, -2 * scale);
    float y = rsqrt(x), high = x * y, low = fma(x, y, -high);
    float residual = fma(-low, y, fma(-high, y, 1.0f));
    return ldexp(fma(y * residual, fma(residual, 0.375f, 0.5f), y), -scale);
}
