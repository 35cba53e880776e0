"""The PTX that the emulator runs. device/ptx.h has a function for each opcode here."""

from dataclasses import dataclass


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BITS = "b16 b32 b64"
INTEGERS = "s16 s32 s64 u16 u32 u64"
FLOATS = "f32 f64"
HALVES = "f16 f16x2 bf16 bf16x2"
NUMBERS = f"{INTEGERS} {FLOATS} {HALVES}"
STORED = f"{BITS} {NUMBERS} b8 s8 u8"
TYPES = words(f"{STORED} pred")

ROUNDING = "rn rz rm rp"
ARITHMETIC = f"{ROUNDING} ftz sat"
COMPARISONS = "eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan and or xor ftz"
ACCESS = "shared volatile relaxed acquire cg cv"
UPDATES = f"{ACCESS} add inc dec cas exch min max and or xor"

# These say how exact, how ordered or how cached an operation is, which changes nothing on one CPU thread.
HINTS = words(
    "approx full noftz global local const weak release acq_rel cta gpu sys nc ca cs lu wb wt"
    " L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate"
    " L2::64B L2::128B L2::256B"
)


@dataclass(frozen=True)
class Form:
    """What an opcode accepts."""

    types: str
    sources: tuple[int, ...]  # the numbers of operands that it may read
    modifiers: str = ""
    type_count: int = 1
    has_result: bool = True


def each(opcodes: str, form: Form) -> dict[str, Form]:
    return dict.fromkeys(opcodes.split(), form)


FORMS = {
    **each("add sub", Form(NUMBERS, (2,), f"{ARITHMETIC} cc")),
    **each("addc subc", Form(INTEGERS, (2,), "cc")),
    "mul": Form(NUMBERS, (2,), f"{ARITHMETIC} lo hi wide"),
    "mad": Form(NUMBERS, (3,), f"{ARITHMETIC} lo hi wide cc"),
    "madc": Form(INTEGERS, (3,), "lo hi cc"),
    "mul24": Form("s32 u32", (2,), "lo hi"),
    "mad24": Form("s32 u32", (3,), "lo hi sat"),
    "fma": Form(f"{FLOATS} {HALVES}", (3,), f"{ARITHMETIC} relu"),
    "sad": Form(INTEGERS, (3,)),
    "div": Form(f"{INTEGERS} {FLOATS}", (2,), ARITHMETIC),
    "rem": Form(INTEGERS, (2,)),
    **each("abs neg", Form(NUMBERS, (1,), "ftz")),
    **each("min max", Form(NUMBERS, (2,), "ftz NaN")),
    **each("rcp sqrt", Form(FLOATS, (1,), ARITHMETIC)),
    **each("rsqrt sin cos lg2 ex2 tanh", Form(f"{FLOATS} {HALVES}", (1,), "ftz")),
    "copysign": Form(FLOATS, (2,)),
    "mov": Form(f"{STORED} pred", (1,)),
    **each("and or xor", Form(f"{BITS} pred", (2,))),
    "not": Form(f"{BITS} pred", (1,)),
    **each("cnot popc clz brev", Form(BITS, (1,))),
    "fns": Form("b32", (3,)),
    "shl": Form(BITS, (2,)),
    "shr": Form(f"{BITS} {INTEGERS}", (2,)),
    "shf": Form("b32", (3,), "l r clamp wrap"),
    "bfind": Form(INTEGERS, (1,), "shiftamt"),
    "bfe": Form(INTEGERS, (3,)),
    "bfi": Form(BITS, (4,)),
    "bmsk": Form("b32", (2,), "clamp wrap"),
    "szext": Form("s32 u32", (2,), "clamp wrap"),
    "lop3": Form("b32", (4,)),
    "prmt": Form("b32", (3,), "f4e b4e rc8 ecl ecr rc16"),
    "dp4a": Form("s32 u32", (3,), type_count=2),
    "dp2a": Form("s32 u32", (3,), "lo hi", type_count=2),
    "setp": Form(f"{BITS} {INTEGERS} {FLOATS} f16 bf16", (2, 3), COMPARISONS),
    "set": Form(f"{BITS} {INTEGERS} {FLOATS}", (2, 3), COMPARISONS, type_count=2),
    "selp": Form(f"{BITS} {INTEGERS} {FLOATS}", (3,)),
    "slct": Form(f"{BITS} {INTEGERS} {FLOATS}", (3,), "ftz", type_count=2),
    "cvt": Form(f"{NUMBERS} s8 u8", (1, 2), f"{ARITHMETIC} rni rzi rmi rpi relu", type_count=2),
    "cvta": Form("u64", (1,), "to shared"),
    "ld": Form(STORED, (1,), ACCESS),
    "st": Form(STORED, (2,), ACCESS, has_result=False),
    "atom": Form(f"{BITS} {NUMBERS}", (2, 3), UPDATES),
    "red": Form(f"{BITS} {NUMBERS}", (2,), UPDATES, has_result=False),
    "shfl": Form("b32", (3, 4), "sync up down bfly idx"),
    "vote": Form("b32 pred", (1, 2), "sync all any uni ballot"),
    "activemask": Form("b32", (0,)),
    "nanosleep": Form("u32", (1,), has_result=False),
}

# Instructions with no type: a pattern for the whole mnemonic, the function, and the numbers of operands.
UNTYPED = (
    (r"membar\.(cta|gl|sys)|fence(\.(sc|acq_rel))?\.(cta|gpu|sys)", "__threadfence", (0,)),
    (r"bar(rier)?(\.cta)?\.sync(\.aligned)?", "porter_ptx::bar", (1,)),
    (r"bar\.warp\.sync", "__syncwarp", (1,)),
    (r"trap", "__trap", (0,)),
    (r"cp\.async\.c[ag]\.shared\.global(\.L2::\d+B)?", "porter_ptx::cp_async", (3, 4)),
)
WITHOUT_EFFECT = r"prefetchu?\..*|cp\.async\.(commit_group|wait_group|wait_all)|\.pragma"

SPECIAL_REGISTERS = {
    **{
        f"%{register}.{axis}": f"{variable}.{axis}"
        for register, variable in (
            ("tid", "::threadIdx"),
            ("ntid", "::blockDim"),
            ("ctaid", "::blockIdx"),
            ("nctaid", "::gridDim"),
        )
        for axis in "xyz"
    },
    **{f"%{name}": f"porter_ptx::{name}()" for name in ("laneid", "warpid", "dynamic_smem_size")},
    **{f"%lanemask_{name}": f"porter_ptx::lanemask_{name}()" for name in ("eq", "lt", "le", "ge", "gt")},
    **dict.fromkeys(("%clock", "%clock64", "%globaltimer"), "porter_device::cycles()"),
    "%smid": "0",  # blocks run one after another, as if on one multiprocessor
    "WARP_SZ": "32",
}
