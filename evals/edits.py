"""Small edits to the device code of a HIP port: some plant a fault, and some change nothing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_NAME = r"[A-Za-z_][\w.]*"
_OPERAND = rf"(?:{_NAME}(?:\[[^\[\]]*\])*(?:\.\w+)?|\d[\w.]*)"

# Each kind's rules are a pattern and its replacement. Binary operators are known by the spaces around them.
FAULTS = {
    "bounds": [
        (" < ", " <= "),
        (" <= ", " < "),
        (" > ", " >= "),
        (" >= ", " > "),
        (rf" < ({_NAME})(?=[;)]| &&| \?)", r" < \1 - 1"),
        (r"(for \(int \w+ = )0;", r"\g<1>1;"),
        (r"if \([^()]*(?:<|>=)[^()]*\)(?= return)", "if (false)"),
        (r"if \([^()]* < [^()]*\)(?! return)", "if (true)"),
    ],
    "indices": [
        (r"(?<=[\w\]])\[([^\[\]]+)\]", r"[(\1) + 1]"),
        (r"(?<=[\w\]])\[([^\[\]]+)\]", r"[(\1) ^ 1]"),
        (r"(?<=Idx|Dim)\.x", ".y"),
        (r"(?<=Idx|Dim)\.y", ".x"),
        ("blockDim", "gridDim"),
    ],
    "operators": [
        *(
            (f" {re.escape(old)} ", f" {new} ")
            for old, new in [("+", "-"), ("-", "+"), ("*", "+"), ("/", "*")]
        ),
        *((f" {re.escape(old)} ", f" {new} ") for old, new in [("&&", "||"), ("||", "&&"), ("==", "!=")]),
        *((f" {re.escape(old)} ", f" {new} ") for old, new in [("&", "|"), ("^", "|"), (">>", "<<")]),
        (r"(?<=[\w\]]) \+= (?=[^)]*(?:\(.*\))?[^)]*;$)", " = "),
        (r"\b(f?)max(f?)\(", r"\1min\2("),
        (r"\b(f?)min(f?)\(", r"\1max\2("),
    ],
    "barriers": [(r"__syncthreads\(\);", ""), (r"__syncthreads\(\);", "__threadfence_block();")],
    "atomics": [
        (r"(?<!= )atomicAdd\((.*), ([^,]*)\);", r"*(\1) += \2;"),
        (r"= atomicAdd\((\w+), (.*)\);", r"= (*\1 += \2) - (\2);"),
        (r"atomicXor\((.*), ([^,]*)\);", r"*(\1) ^= \2;"),
        (r"atomicMin\((.*), ([^,]*)\);", r"if (\2 < *(\1)) *(\1) = \2;"),
        (r"atomicMax\((.*), ([^,]*)\);", r"if (\2 > *(\1)) *(\1) = \2;"),
        (r"atomic(?:Add|Xor|Min|Max)\(", "atomicExch("),
        ("atomicXor", "atomicOr"),
        ("atomicMin", "atomicMax"),
    ],
    "widths": [
        (r"porter::(shfl\w*|ballot)_sync\(\w+, ", r"__\1("),
        (r"\b32\b", "warpSize"),
        (r"\b32\b", "16"),
        (r"\b31\b", "(warpSize - 1)"),
        (r"(shfl\w*\(.*), 8\)", r"\1, 4)"),
        (r"(shfl\w*\([^,]*,[^,]*,[^,()]*)\)", r"\1, 16)"),
        ("shfl_down", "shfl_up"),
        ("shfl_up", "shfl_down"),
    ],
    "types": [
        (r"\bdouble(?= \w+(?: =|\[))", "float"),
        (r"\bfloat(?= \w+(?: =|\[))", "int"),
        (r"\bunsigned long long(?= \w+ =)", "unsigned"),
        (r"(?<!unsigned )\blong long(?= \w+ =)", "int"),
        (r"\bunsigned(?= \w+(?: =|\[))", "unsigned short"),
        (r"(?<!\()\bint(?= \w+(?: =|\[))", "signed char"),
        (r"\bsqrt\(", "sqrtf("),
    ],
}

HARMLESS = {
    "swapped operands": [
        (rf"(?<=[=+(\[] )({_OPERAND}) \* ({_OPERAND})(?=[;)\]]| [-+])", r"\2 * \1"),
        (rf"(?<=[^+]= )({_OPERAND}) \+ ({_OPERAND})(?=;| [-+])", r"\2 + \1"),
        (rf"(?:(?<=\()|(?<=; )|(?<=&& ))({_OPERAND}) < ({_OPERAND})(?=[;)]| &&| \?)", r"\2 > \1"),
    ],
    "other spelling": [
        (rf"(?<= )({_OPERAND}) \+= ([^;()]*);", r"\1 = \1 + (\2);"),
        (r"(?<== )(\w+)\[([^\[\]]+)\](?=[; ])", r"(*(\1 + (\2)))"),
        (r"\+\+(\w+)\)", r"\1 += 1)"),
        (r"threadIdx\.(\w)", r"hipThreadIdx_\1"),
    ],
    "extra barrier": [(r"__syncthreads\(\);", "__syncthreads(); __syncthreads();")],
    "other rounding": [
        (r"(\w+) \+= ([^;()*+]+) \* ([^;()*+]+);", r"\1 = fma(\2, \3, \1);"),
        (rf"= ({_OPERAND}) \* ({_OPERAND}) \+ (\w+\[\w+\]);", r"= fma(\1, \2, \3);"),
        (rf"= ({_OPERAND}) / (\w+\[\w+\]|\(.*\));", r"= \1 * (1 / \2);"),
        (rf"= ({_OPERAND}) \+ ({_OPERAND}) \+ (.*);", r"= \3 + \2 + \1;"),
    ],
    "reversed sum": [(r"for \(int (\w+) = 0; \1 < (\w+); \+\+\1\)", r"for (int \1 = \2 - 1; \1 >= 0; --\1)")],
}


class Edit(NamedTuple):
    kind: str
    line: str  # as edited, without its indent
    number: int  # counted from the start of the device code
    source: str  # the whole of the edited file


def edits_of(source: str, rules: dict[str, list[tuple[str, str]]]) -> Iterator[Edit]:
    """Every single edit that the rules allow, in the lines between the first device function and `main`."""
    lines = source.split("\n")
    first = next(at for at, line in enumerate(lines) if line.startswith(("__global__", "__device__")))
    last = next(at for at, line in enumerate(lines) if line.startswith("int main"))
    for at in (
        at for at in range(first, last) if lines[at].startswith(" ") and lines[at].endswith((";", "{"))
    ):
        seen = {lines[at]}
        for kind, pattern, replacement in ((name, *rule) for name in rules for rule in rules[name]):
            for found in re.finditer(pattern, lines[at]):
                line = lines[at][: found.start()] + found.expand(replacement) + lines[at][found.end() :]
                # An array's size is no index.
                if line not in seen and not ("__shared__" in line and kind != "types"):
                    seen.add(line)
                    yield Edit(
                        kind, line.strip(), at - first, "\n".join([*lines[:at], line, *lines[at + 1 :]])
                    )
