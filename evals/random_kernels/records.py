"""Random structs, with padding, arrays, CUDA's vectors and other structs in them."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from values import BYTE, DOUBLE, FLOAT, INT, NUMBERS, SHORT, Number

_MOST_LEAVES = 32  # in a larger struct the checker can't tell the padding from the fields
_VECTORS = (
    *(("float3", FLOAT, "xyz"), ("float4", FLOAT, "xyzw"), ("int2", INT, "xy"), ("int3", INT, "xyz")),
    *(("uchar4", BYTE, "xyzw"), ("uchar3", BYTE, "xyz"), ("short2", SHORT, "xy"), ("double2", DOUBLE, "xy")),
)


class Record(NamedTuple):
    name: str
    text: str
    leaves: tuple[tuple[str, Number], ...]  # each number in it, by a path such as `.m1[2]`


def make_record(chance: random.Random, name: str, earlier: Sequence[Record]) -> Record:
    base = chance.choice(earlier) if earlier and chance.random() < 0.25 else None
    lines, leaves = [], list(base.leaves if base else ())
    for count in range(chance.randint(2, 4)):
        member, form = f"m{len(leaves)}_{count}", chance.random()
        if form < 0.2 and earlier:
            inner = chance.choice(earlier)
            spelling, parts = inner.name, list(inner.leaves)
        elif form < 0.45:
            spelling, type_, components = chance.choice(_VECTORS)
            parts = [(f".{component}", type_) for component in components]
        else:
            type_ = chance.choice(NUMBERS)
            spelling, parts = type_.name, [("", type_)]
        length = chance.choice((0, 0, 2, 3)) if len(parts) == 1 else 0
        if len(leaves) + len(parts) * max(length, 1) > _MOST_LEAVES:
            continue
        lines.append(f"    {spelling} {member}{f'[{length}]' if length else ''};")
        for element in [f"[{at}]" for at in range(length)] or [""]:
            leaves += [(f".{member}{element}{path}", type_) for path, type_ in parts]
    alignment = "__align__(16) " if chance.random() < 0.15 else ""
    fill = " ".join(f"r{path} = seed * {7 + 2 * at} % 101;" for at, (path, _) in enumerate(leaves))
    total = " ".join(f"mix(h, (*this){path});" for path, _ in leaves)
    text = "\n".join(
        [
            f"struct {alignment}{name}{f' : {base.name}' if base else ''} {{",
            *lines,
            f"    static __host__ __device__ {name} from(unsigned seed) {{ {name} r; {fill} return r; }}",
            "    __host__ __device__ Digest digest() const {",
            f"        Digest h = sizeof(*this); {total} return h;",
            "    }",
            "};",
        ]
    )
    return Record(name, text, tuple(leaves))
