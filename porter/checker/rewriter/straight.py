"""Finds the kernels whose threads can run as a plain loop, with their indices in registers.

Such a kernel never waits, and nothing that it calls reads `threadIdx`. The test goes by names, and whatever
it doesn't know counts against the kernel, which then merely runs more slowly.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from porter.checker.rewriter.bodies import Body, lambdas
from porter.checker.rewriter.declarations import KEYWORDS, Declaration, walk
from porter.checker.rewriter.tokens import Token, end_of_angles, texts

INDEX_PARAMETERS = ("::uint3 threadIdx", "::uint3 blockIdx", "::dim3 blockDim", "::dim3 gridDim")

_INDICES = frozenset(parameter.split()[1] for parameter in INDEX_PARAMETERS)
_MOST_TOKENS = 800  # the body is compiled twice, and a long one has little to gain
_NOT_CALLS = KEYWORDS | frozenset(
    "if else for while do switch case return sizeof alignof decltype static_assert "
    "static_cast reinterpret_cast const_cast".split()
)
_PURE_FUNCTIONS = re.compile(
    r"(__)?(a?(sin|cos|tan)h?|atan2|sincos|(sin|cos)pi|exp(2|10|m1)?|log(2|10|1p)?|pow|r?sqrt|cbrt|hypot"
    r"|erfc?|[lt]gamma|floor|ceil|trunc|l?l?round|l?l?rint|fmod|fma|fm(in|ax)|fabs|copysign|ldexp|fdivide"
    r"|saturate)f?|u?(min|max)|l?l?abs|is(nan|inf|finite)|make_[a-z]+[1-4]|(size|u?int\d+)_t"
    r"|__(ldg|popc|clz|ffs|brev|u?mul(24|hi|64hi)|byte_perm)(ll)?|__[fd](add|sub|mul|div|maf?|sqrt|rcp)_r[nzud]"
    r"|__[a-z]+_as_[a-z]+|__(floats?|half2?|low|high)2[a-z]+2?(_r[nzud])?|__h(add|sub|mul|div|fma|neg|abs)2?"
)


def straight_kernels(
    declarations: Sequence[Declaration], bodies: Sequence[Body], is_relocatable: bool
) -> list[Declaration]:
    """Call it once the bodies have been lowered and tracked, since any call of the engine rules one out."""
    everything = list(walk(declarations))
    if is_relocatable or any("threadIdx" in texts(one.head) for one in everything):
        return []
    classes = {word for one in everything if one.is_class for word in texts(one.head)}
    on_device = {id(body.tokens) for body in bodies}
    overloads: dict[str, list[Declaration]] = {}
    for one in everything:
        if one.kind == "function" and (id(one.body) in on_device or one.says("constexpr")):
            overloads.setdefault(one.name, []).append(one)
    plain: set[str] = set()
    while found := {
        name
        for name, functions in overloads.items()
        if name not in plain
        and not name.startswith(("__", "atomic"))  # these may overload the device library's
        and all(_is_plain(one, plain) and "threadIdx" not in texts(one.body) for one in functions)
    }:
        plain |= found
    for name, functions in overloads.items():
        is_implicit = name.lstrip("~") in classes or any("operator" in texts(one.head) for one in functions)
        if is_implicit and name not in plain:
            return []  # it can be called without being named
    unsafe = set(overloads) - plain
    return [
        one
        for one in everything
        if one.kind == "function"
        and one.says("__global__")
        and _can_take_indices(one)
        and _is_plain(one, plain)
        and unsafe.isdisjoint(texts(one.body))
    ]


def _can_take_indices(kernel: Declaration) -> bool:
    words = texts(kernel.body)
    return (
        len(words) <= _MOST_TOKENS
        and {"struct", "class", "union", "static"}.isdisjoint(words)
        and _INDICES.isdisjoint(texts(kernel.head))
        and all(
            words[at + 1] == "." and words[at - 1] != "::"
            for at in range(len(words))
            if words[at] in _INDICES
        )
    )


def _is_plain(function: Declaration, plain: set[str]) -> bool:
    head = texts(function.head)
    types = {head[at + 1] for at, word in enumerate(head[:-1]) if word in ("typename", "class")}
    tokens = [*function.head[function.parameters_at :], *function.body]
    if any("porter_" in token.output for token in tokens) or any(lambdas(function.body)):
        return False
    return all(
        name in plain or name in types or name in _NOT_CALLS or _PURE_FUNCTIONS.fullmatch(name)
        for name in _callees(tokens)
    )


def _callees(tokens: Sequence[Token]) -> list[str]:
    """With an empty name for a call of anything but a name."""
    found = []
    for index, token in enumerate(tokens[:-1]):
        following = tokens[index + 1].text
        if following == "(" and token.text in ("]", ")"):
            found += [""] * (token.text == "]" or not _closes_cast(tokens, index))
        elif token.is_name and following == "<":
            end = end_of_angles(tokens, index + 1)
            found += [token.text] * bool(end and tokens[end + 1].text in ("(", "{", "::"))
        elif token.is_name and following in ("(", "::") and token.text != "std":
            found.append(token.text)
    return found


def _closes_cast(tokens: Sequence[Token], index: int) -> bool:
    last = tokens[index - 1].text
    return last == "*" or last in KEYWORDS or last.endswith("_t")
