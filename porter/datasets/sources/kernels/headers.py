"""Which system headers an extracted kernel includes.

They are chosen by the names that it uses, as a program often gets those through headers for its host alone.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

_GLOBAL_NAMES = {
    "assert.h": r"assert",
    "float.h": r"(FLT|DBL)_[A-Z_0-9]+",
    "limits.h": r"(U?(INT|L?LONG|SHRT|CHAR)|SCHAR)_(MAX|MIN|BIT)",
    "math.h": r"M_(PI\w*|E|[12]_\w*PI|SQRT\w+|LN\d+|LOG\w+E)|INFINITY|NAN|HUGE_VALF?",
    "stddef.h": r"ptrdiff_t|offsetof",
    "stdint.h": r"u?int(_fast|_least)?(\d+|ptr|max)_t|U?INT\d+_(MAX|MIN|C)|SIZE_MAX",
    "stdio.h": r"printf",
    "stdlib.h": r"malloc|free|RAND_MAX",
    "string.h": r"mem(cpy|set)",
    "sys/types.h": r"ssize_t|u_?(int|long|short)|u_char|u_int\d+_t",
    "cooperative_groups.h": r"cooperative_groups",
    "cuComplex.h": r"(make_)?cu(Float|Double)?Complex",
    "cuda.h": r"CU(tex|surf)Object|CUdeviceptr|CUtensorMap|CUDA_VERSION",
    "cuda_bf16.h": r"\w*bfloat16\w*",
    "cuda_fp16.h": r"(__)?half2?(_raw)?|__\w*2half\w*|__half2\w+",
    "cuda_fp8.h": r"__nv_\w*fp8\w*",
    "cuda_pipeline.h": r"__pipeline_\w+",
    "cufft.h": r"cufft(Double)?(Complex|Real)",
    "curand_kernel.h": r"curand(State\w*|_\w+)?",
    "math_constants.h": r"CUDART_(?!VERSION)[A-Z0-9_]+",
    "mma.h": r"wmma",
}
_STD_NAMES = {
    "algorithm": r"min|max|clamp",
    "array": r"array",
    "cmath": r"f?abs|f?(sqrt|exp|log|pow|floor|ceil|round|sin|cos|tan|tanh|erf|fma)f?|is(nan|inf|finite)",
    "complex": r"complex",
    "cstddef": r"size_t|ptrdiff_t|byte|nullptr_t",
    "cstdint": r"u?int(\d+|ptr)_t",
    "limits": r"numeric_limits",
    "type_traits": r"is_\w+|(enable_if|conditional|decay|common_type|(remove|make)_(?!pair|tuple)\w+)(_t)?"
    r"|(true|false)_type|integral_constant",
    "utility": r"move|forward|swap|pair|make_pair|declval",
}
_NAMESPACE_NAMES = {
    "cooperative_groups": r"this_(thread_block|grid)|tiled_partition|coalesced_threads|thread_block\w*",
    "nvcuda": r"wmma",
    "nvcuda::wmma": r"fragment",
}
_ALSO_GLOBAL = ("algorithm", "cmath", "cstddef", "cstdint")  # device code has these names without std::
# The names that keep a library's headers, if they are not that of its folder.
_LIBRARY_NAMES = {"cuda": r"cuda", "ATen": r"at|c10", "torch": r"torch|at|c10", "c10": r"c10"}


def needs_namespace(namespace: str, names: Collection[str], included: Sequence[str]) -> bool:
    """Whether a kernel that uses these names may take one from a `using namespace`."""
    if namespace == "std":
        return bool(_from_std(names))
    if namespace in _NAMESPACE_NAMES:
        return _any_matches(_NAMESPACE_NAMES[namespace], names)
    return any(header.startswith(f"{namespace.partition(':')[0]}/") for header in included)


def _from_std(names: Collection[str]) -> list[str]:
    """The headers whose names the kernel may take from `using namespace std`."""
    return [
        header
        for header, pattern in _STD_NAMES.items()
        if header not in _ALSO_GLOBAL and _any_matches(pattern, names)
    ]


def needed(names: Collection[str], included: Sequence[str], *, uses_std: bool) -> list[str]:
    """`names` come from outside the program, and have `std::` where it was written."""
    qualified = {name.removeprefix("std::") for name in names if name.startswith("std::")}
    found = [header for header, pattern in _STD_NAMES.items() if _any_matches(pattern, qualified)]
    if any(not re.fullmatch("|".join(_STD_NAMES.values()), name) for name in qualified):
        found += [header for header in included if header.isidentifier()]
    found += _from_std(names) * uses_std
    found += [header for header, pattern in _GLOBAL_NAMES.items() if _any_matches(pattern, names)]
    for header in included:
        library, is_in_folder, _ = header.partition("/")
        pattern = _LIBRARY_NAMES.get(library, rf"{re.escape(library)}(_\w+)?")
        if is_in_folder and library not in ("sys", ".", "..", "") and _any_matches(pattern, names):
            found.append(header)
    return [*dict.fromkeys(["cuda_runtime.h", *found])]


def _any_matches(pattern: str, names: Collection[str]) -> bool:
    return any(map(re.compile(pattern).fullmatch, names))
