"""Seeded kernels. Each folder of templates/ is a family, and each file in it an algorithm."""

from __future__ import annotations

import difflib
import itertools
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random

import jinja2

from porter.datasets.synth import writing
from porter.datasets.synth.draft import Draft
from porter.datasets.synth.graphs import Graphs
from porter.datasets.synth.table import Kernel
from porter.errors import PorterError

LICENCE = "Apache-2.0"  # porter's own, as the templates are
FAMILIES = tuple(
    "elementwise reduction scan stencil matmul convolution histogram sort sparse attention warp".split()
)

_TEMPLATES = Path(__file__).with_name("templates")
_PARTS = "parts.jinja"


def numbers(count: int, families: Sequence[str] = ()) -> Sequence[int]:
    """The first `count` whose kernels are in one of `families`, or in any."""
    for name in families:
        if name not in FAMILIES:
            close = difflib.get_close_matches(name, FAMILIES, 1)
            hint = f"did you mean `{close[0]}`?" if close else f"known: {', '.join(FAMILIES)}"
            raise PorterError(f"there is no family `{name}`; {hint}")
    if not families:
        return range(count)
    return list(itertools.islice((one for one in itertools.count() if family_of(one) in families), count))


def suffix(seed: int, number: int) -> str:
    """Ends each top-level name, so that any kernels can share a file."""
    return f"{seed}_{number}" if seed else str(number)


def family_of(number: int) -> str:
    return FAMILIES[number % len(FAMILIES)]


@cache
def variants(family: str) -> list[str]:
    return sorted(path.stem for path in (_TEMPLATES / family).glob("*.jinja"))


def kernel(seed: int, number: int) -> Kernel:
    """Families take turns, as do the variants of each, so that any run of numbers covers them evenly."""
    family = family_of(number)
    variant = variants(family)[number // len(FAMILIES) % len(variants(family))]
    file = f"{family}/{variant}.jinja"
    draft = Draft(Random(f"{seed}:{number}"), suffix(seed, number), {*_names_in(file), *_names_in(_PARTS)})
    graphs = Graphs(draft)
    calls = {name: getattr(one, name) for one in (draft, graphs) for name in dir(type(one)) if name[0] != "_"}
    parts = _environment().get_template(_PARTS).make_module(calls)
    body = _environment().get_template(file).render(calls, parts=parts)
    name, source, spec = writing.finish(draft, graphs, body)
    return Kernel(name, family, variant, source, spec, LICENCE)


@cache
def _names_in(file: str) -> frozenset[str]:
    text = (_TEMPLATES / file).read_text(encoding="utf-8")
    return frozenset(re.findall(r"\w+", re.sub(r"//.*|\{#.*|\bbegin\(.*", "", text)))


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        variable_start_string="${",
        variable_end_string="}",
        line_statement_prefix="%",
        extensions=["jinja2.ext.do"],
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
    )
