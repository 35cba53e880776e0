"""Compiles both sides of a row, one listing for each translation unit, architecture and language."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Literal

from porter.api import inputs
from porter.checker import isolation
from porter.checker.kernels import spec as launch_spec
from porter.datasets import texts
from porter.datasets.assembly.options import Options
from porter.datasets.rows import Assembly, Row
from porter.errors import PorterError
from porter.program import Unit
from porter.runners import listings, nvcc
from porter.runners.listings import Rejected, Text

LABEL = "compiled from verified source; not itself run"

_PROBE = Path(inputs.__file__).with_name("probe.cu")
_INSTANCES = "porter_instances.h"
_HAS_KERNEL = re.compile(r"^\s*(?:\.\w+ )*\.entry\b|^\s*\.amdhsa_kernel\b", re.M)


@cache
def why_unable(options: Options, target: str) -> str | None:
    """Each architecture is tried with its flags, so that a mistake stops a job before it starts."""
    for architecture in (*options.nvidia, *(options.amd if target == "hip" else ())):
        try:
            if architecture in options.nvidia:
                _for_nvidia(Unit(_PROBE, "cuda"), architecture, options.nvcc_flags)
            else:
                listings.amdgcn(Unit(_PROBE, "hip"), architecture, options.hipcc_flags)
        except Rejected as error:
            return f"--with-asm: a small program doesn't compile for {architecture}: {error}"
        except PorterError as error:
            return f"--with-asm: {error}"
    return None


def add(row: Row, options: Options) -> Row:
    """Only a verified pair gets listings. Raises PorterError if the machine is at fault."""
    if row.tier != "verified":
        return row
    found = _of_original(_Original(row), options)
    if row.target == "hip":
        with isolation.required() if row.model else nullcontext():
            found += tuple(_of_port(row, options))
    return replace(row, assembly=found)


class _Original:
    """Rows with one original are equal here, so that its targets share one compilation."""

    def __init__(self, row: Row) -> None:
        self.row = row

    def __hash__(self) -> int:
        return hash(self.row.unit_id)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Original) and self.row.unit == other.row.unit


@lru_cache(maxsize=64)
def _of_original(original: _Original, options: Options) -> tuple[Assembly, ...]:
    row = original.row
    found: list[Assembly] = []
    with tempfile.TemporaryDirectory(prefix="porter-asm-") as name:
        root = Path(name).resolve() / "original"
        program = texts.original_in(root, row.unit)
        units = [unit for unit in program.units if unit.language == "cuda"]
        own = [flag for flag in nvcc.program_flags(program) if flag not in options.nvcc_flags]
        flags = (*own, *options.nvcc_flags)
        for architecture in options.nvidia:
            compiled = partial(_for_nvidia, architecture=architecture, flags=flags)
            found += _listed(row, "original", root, units, architecture, compiled)
    return tuple(found)


def _of_port(row: Row, options: Options) -> Iterator[Assembly]:
    with tempfile.TemporaryDirectory(prefix="porter-asm-") as name:
        root = Path(name).resolve() / "port"
        program = texts.port_in(root, texts.PortTexts(row.port_files, row.port_path or ""), row.unit, "hip")
        units = [unit for unit in program.units if unit.language == "hip"]
        for architecture in options.amd:
            compiled = partial(_for_amd, architecture=architecture, flags=options.hipcc_flags)
            yield from _listed(row, "port", root, units, architecture, compiled)


def _for_nvidia(unit: Unit, architecture: str, flags: Sequence[str]) -> dict[str, Text]:
    try:
        ptx = listings.ptx(unit, architecture, flags)
        return {"ptx": ptx, "sass": listings.sass(ptx, architecture, flags)}
    except Rejected as error:
        if "-rdc=true" in flags or not listings.needs_linking(error):
            raise
    return _for_nvidia(unit, architecture, (*flags, "-rdc=true"))


def _for_amd(unit: Unit, architecture: str, flags: Sequence[str]) -> dict[str, Text]:
    return {"amdgcn": listings.amdgcn(unit, architecture, flags)}


def _listed(
    row: Row,
    side: Literal["original", "port"],
    root: Path,
    units: Sequence[Unit],
    architecture: str,
    compiled: Callable[[Unit], dict[str, Text]],
) -> Iterator[Assembly]:
    languages = ("ptx", "sass") if side == "original" else ("amdgcn",)
    for unit in units:
        listing = partial(
            Assembly, side=side, file=unit.path.relative_to(root).as_posix(), architecture=architecture
        )
        try:
            made = compiled(_with_instances(row, unit, root.parent) if row.kind == "kernel" else unit)
            if row.kind == "kernel" and not _HAS_KERNEL.search(made[languages[0]].text):
                raise Rejected("no kernel was compiled; a template needs `template` in its launch spec")
        except Rejected as error:
            yield from (listing(language=language, error=str(error)) for language in languages)
            continue
        for language, (text, compiler, flags) in made.items():
            yield listing(language=language, compiler=compiler, flags=flags, label=LABEL, text=text)


def _with_instances(row: Row, unit: Unit, scratch: Path) -> Unit:
    """A template, or a static kernel, gives no code until something takes its address."""
    if not row.spec:
        return unit
    kernels = launch_spec.parse(row.spec, "the spec").kernels
    names = (
        name if kernel.template is None else f"{name}<{', '.join(kernel.template)}>"
        for name, kernel in kernels.items()
    )
    addresses = ", ".join(f"reinterpret_cast<const void*>(&{name})" for name in names)
    (scratch / _INSTANCES).write_text(f"const void* porter_kernels[] = {{{addresses}}};\n", encoding="utf-8")
    return unit._replace(path=scratch / _INSTANCES, forced_includes=(*unit.forced_includes, unit.path))
