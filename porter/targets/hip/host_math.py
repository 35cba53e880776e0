"""Mathematics on the host, for which nvcc includes <math.h> unasked and adds functions of its own."""

from __future__ import annotations

import re

from porter.frontends.code import Word
from porter.frontends.tree import File, reach
from porter.frontends.types import side_at, type_before
from porter.targets.hip import codes
from porter.targets.hip.context import Rewrite

# Parts of porter_hip.h that only host code needs.
HOST_HELPERS = frozenset(f"::{name}f" for name in "rsqrt sinpi cospi sincospi rcbrt normcdf".split())
_DEVICE_ONLY = tuple(name + f for name in ("erfinv", "erfcinv", "erfcx", "normcdfinv") for f in ("", "f"))
_CLASSIFIERS = frozenset("isnan isinf isfinite isnormal signbit fpclassify".split())
_OVERLOADED = _CLASSIFIERS | frozenset(
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs fdim "
    "floor fma fmax fmin fmod frexp hypot ldexp lgamma log log10 log1p log2 modf nextafter pow remainder "
    "rint round sin sinh sqrt tan tanh tgamma trunc".split()
)


def find_math_users(rewrites: dict[File, Rewrite]) -> set[File]:
    """The files whose host code needs the overloads of <math.h>. Without them, `sqrt(2.0f)` is a double."""
    if all(map(_includes_math, (file for file in rewrites if file.language == "cuda"))):
        return set()
    names = _OVERLOADED if "float" in next(iter(rewrites.values())).group.words else _CLASSIFIERS
    return {
        file
        for file in rewrites
        if (present := names & file.code.words)
        and not re.search(r"using\s+namespace\s+std\b", file.code.text)
        and any(_may_be_host_call(file, word) for word in file.code.occurrences(*present))
    }


def needs_math_header(unit: File, users: set[File]) -> bool:
    if not users or unit.language != "cuda":
        return False
    return not users.isdisjoint(reach([unit], File.included)) and not _includes_math(unit)


def refuse_device_only_calls(rewrite: Rewrite) -> None:
    code = rewrite.code
    for word in code.occurrences(*_DEVICE_ONLY):
        if _may_be_host_call(rewrite.file, word) and side_at(code, word.start) == "host":
            codes_of_group = (file.code for file in rewrite.group.files)
            if not any(type_before(c, start) for c in codes_of_group for start in c.find(word.text)[:3]):
                advice = "compute it in a kernel, or take it from a host library such as Boost.Math"
                rewrite.refuse(codes.NO_COUNTERPART, word, f"HIP has {word.text} on the device only", advice)


def _includes_math(unit: File) -> bool:
    files = reach([unit], File.included)
    return any(include.name == "math.h" for file in files for include in file.includes)


def _may_be_host_call(file: File, word: Word) -> bool:
    code = file.code
    return (
        code.after(word.end).text == "("
        and code.before(word.start).text not in (".", "->")
        and not code.text.endswith("std::", 0, word.start)
        and side_at(code, word.start) != "device"
    )
