"""Finds a GPU and a way to build for it, and tries them together before a check relies on them."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple, get_args

from porter import process
from porter.checker import compiler
from porter.checker.building import Dialect
from porter.checker.compiler import BuildError, Cxx
from porter.checker.gpu import devices, programs, vendors
from porter.checker.gpu.devices import Unusable
from porter.checker.gpu.executor import GpuExecutor, find_cupy, suits_cupy
from porter.program import Program, Unit
from porter.runners import hipcc

_PROBE = Path(__file__).with_name("probe.cu")


class Finding(NamedTuple):
    name: str
    available: bool
    detail: str
    remedy: str | None = None


def find(cxx: Cxx, dialect: Dialect, program: Program | None = None) -> GpuExecutor:
    """Raises Unusable."""
    gpu = devices.find(dialect)
    cupy = find_cupy() if dialect == "cuda" and program and suits_cupy(program) else None
    try:
        toolkit = vendors.find(dialect, gpu)
        _try_out(cxx, gpu, toolkit)
    except Unusable:
        if cupy is None:
            raise
        return GpuExecutor(cxx, dialect, gpu, None, cupy)
    return GpuExecutor(cxx, dialect, gpu, toolkit, cupy)


def survey() -> list[Finding]:
    """For `doctor`."""
    return [_survey(dialect) for dialect in get_args(Dialect)]


def _survey(dialect: Dialect) -> Finding:
    name = f"run_on_{devices.VENDORS[dialect].lower()}"
    try:
        gpu = devices.find(dialect)
    except Unusable as lack:
        return Finding(name, False, f"{lack.args[0]}, so {dialect.upper()} is emulated")
    if (cxx := compiler.find()) is None:
        return Finding(name, False, f"{gpu.name} needs a C++ compiler", "install g++")
    cupy = find_cupy() if dialect == "cuda" else None
    bare = f"; bare kernels through {cupy.version}" if cupy else ""
    try:
        executor = find(cxx, dialect)
    except Unusable as lack:
        return Finding(name, False, f"{gpu.name} can't run programs: {lack.args[0]}{bare}", lack.args[1])
    return Finding(name, True, f"{executor.device}, through {executor.compiler}{bare}")


def _try_out(cxx: Cxx, gpu: devices.Gpu, toolkit: vendors.Toolkit) -> None:
    """A GPU may be too old for its compiler, or a driver for its toolkit. Only success is remembered."""

    def attempt(folder: Path) -> None:
        probe = Program("probe", _PROBE.parent, (Unit(_PROBE, toolkit.dialect),))
        finished = process.run(programs.build(cxx, toolkit, probe).command or (), cwd=folder)
        if not finished.ok:
            raise BuildError(hipcc.first_error(finished.stderr.decode(errors="replace") or "it crashes"))

    try:
        cxx.cached(("works", gpu, toolkit), attempt)
    except BuildError as error:
        cause = f"a small program from {toolkit.compiler.version} fails on {gpu.name}: {error.cause}"
        raise Unusable(cause, "install a toolkit that suits the GPU and its driver") from error
