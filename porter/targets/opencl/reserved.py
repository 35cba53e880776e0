"""The names that OpenCL C has taken, in any version that a device may compile a port as."""

from __future__ import annotations

from porter.printing.declarations import MAY_ALIAS

_NUMBERS = "char uchar short ushort int uint long ulong float double half".split()
_WIDTHS = ("", "2", "3", "4", "8", "16")
_ROUNDINGS = ("", "_rte", "_rtz", "_rtp", "_rtn")

_KEYWORDS = """
    auto break case const continue default do else enum extern for goto if inline register restrict return
    signed sizeof static struct switch typedef typeof asm union unsigned void volatile while true false
    kernel global local constant private generic read_only write_only read_write uniform pipe vec_step
    complex imaginary kernel_exec defined main
"""
_TYPES = """
    size_t ptrdiff_t intptr_t uintptr_t sampler_t event_t queue_t ndrange_t clk_event_t reserve_id_t
    clk_profiling_info kernel_enqueue_flags_t image1d_t image1d_array_t image1d_buffer_t image2d_t
    image2d_array_t image2d_depth_t image2d_array_depth_t image2d_msaa_t image2d_array_msaa_t
    image2d_msaa_depth_t image2d_array_msaa_depth_t image3d_t memory_order memory_scope atomic_int atomic_uint
    atomic_long atomic_ulong atomic_float atomic_double atomic_half atomic_flag atomic_size_t atomic_intptr_t
    atomic_uintptr_t atomic_ptrdiff_t dev_image_t dev_sampler_t
"""
_MACROS = """
    NULL NAN INFINITY MAXFLOAT HUGE_VAL HUGE_VALF CHAR_BIT CHAR_MAX CHAR_MIN SCHAR_MAX SCHAR_MIN UCHAR_MAX
    SHRT_MAX SHRT_MIN USHRT_MAX INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX FP_ILOGB0 FP_ILOGBNAN
    FP_FAST_FMA FP_FAST_FMAF FP_FAST_FMA_HALF ATOMIC_VAR_INIT ATOMIC_FLAG_INIT MAX_WORK_DIM
    IMG_RO_AQ IMG_WO_AQ IMG_RW_AQ CLANG_MAJOR
"""
_LIMITS = "DIG MANT_DIG MAX_10_EXP MAX_EXP MIN_10_EXP MIN_EXP RADIX MAX MIN EPSILON"
_MATH_CONSTANTS = "E LOG2E LOG10E LN2 LN10 PI PI_2 PI_4 1_PI 2_PI 2_SQRTPI SQRT2 SQRT1_2"
_FUNCTIONS = """
    get_work_dim get_global_size get_global_id get_local_size get_local_id get_num_groups get_group_id
    get_global_offset get_enqueued_local_size get_global_linear_id get_local_linear_id get_sub_group_size
    get_max_sub_group_size get_num_sub_groups get_enqueued_num_sub_groups get_sub_group_id
    get_sub_group_local_id get_fence to_global to_local to_private
    acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign cos cosh cospi erfc
    erf exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot ilogb ldexp lgamma lgamma_r
    log log2 log10 log1p logb mad maxmag minmag modf nan nextafter pow pown powr remainder remquo rint rootn
    round rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi tgamma trunc
    abs abs_diff add_sat hadd rhadd clamp clz ctz mad_hi mad_sat max min mul_hi rotate sub_sat upsample
    popcount mad24 mul24 degrees mix radians step smoothstep sign cross dot distance length normalize
    fast_distance fast_length fast_normalize isequal isnotequal isgreater isgreaterequal isless islessequal
    islessgreater isfinite isinf isnan isnormal isordered isunordered signbit any all bitselect select
    bit_reverse bitfield_insert bitfield_extract_signed bitfield_extract_unsigned dot_acc_sat
    barrier mem_fence read_mem_fence write_mem_fence async_work_group_copy async_work_group_strided_copy
    wait_group_events prefetch shuffle shuffle2 printf read_imagef read_imagei read_imageui read_imageh
    write_imagef write_imagei write_imageui write_imageh get_image_width get_image_height get_image_depth
    get_image_dim get_image_array_size get_image_channel_data_type get_image_channel_order
    read_pipe write_pipe enqueue_kernel enqueue_marker get_default_queue
    as_size_t as_ptrdiff_t as_intptr_t as_uintptr_t
"""
_APPROXIMATE = "cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan"
_ATOMICS = "add sub xchg inc dec cmpxchg min max and or xor"
_LATER_ATOMICS = """
    init load store exchange compare_exchange_strong compare_exchange_weak fetch_add fetch_sub fetch_or
    fetch_xor fetch_and fetch_min fetch_max flag_test_and_set flag_clear work_item_fence
"""
_COLLECTIVES = """
    barrier all any broadcast reduce_add reduce_min reduce_max scan_inclusive_add scan_inclusive_min
    scan_inclusive_max scan_exclusive_add scan_exclusive_min scan_exclusive_max ballot elect shuffle
    shuffle_up shuffle_down shuffle_xor
"""

_VECTORS = [name + width for name in _NUMBERS for width in _WIDTHS]

PREFIXES = (
    "porter_",
    "PORTER_",
    "cl_",
    "CL_",
    "CLK_",
    "POCL_",
    "_cl_",
    "__",
    "memory_order_",
    "memory_scope_",
)
WORDS = frozenset(
    (
        *f"{_KEYWORDS} {_TYPES} {_MACROS}".split(),
        *_VECTORS,
        *(name + width for name in ("bool", "quad") for width in _WIDTHS),
        *(MAY_ALIAS + name for name in (*_NUMBERS, "bool")),
        *(f"{type_}_{limit}" for type_ in ("FLT", "DBL", "HALF") for limit in _LIMITS.split()),
        *(f"M_{name}{suffix}" for name in _MATH_CONSTANTS.split() for suffix in ("", "_F", "_H")),
    )
)
FUNCTIONS = frozenset(
    (
        *_FUNCTIONS.split(),
        *(f"{kind}_{name}" for kind in ("half", "native") for name in _APPROXIMATE.split()),
        *(f"{kind}_{name}" for kind in ("atom", "atomic") for name in _ATOMICS.split()),
        *(f"atomic_{name}{form}" for name in _LATER_ATOMICS.split() for form in ("", "_explicit")),
        *(f"{kind}_group_{name}" for kind in ("work", "sub", "intel_sub") for name in _COLLECTIVES.split()),
        *(f"as_{name}" for name in _VECTORS),
        *(f"convert_{name}{sat}{mode}" for name in _VECTORS for sat in ("", "_sat") for mode in _ROUNDINGS),
        *(
            f"{access}{kind}{width}{mode}"
            for access in ("vload", "vstore")
            for kind in ("", "_half", "a_half")
            for width in _WIDTHS
            for mode in _ROUNDINGS
        ),
    )
)
