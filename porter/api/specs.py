"""Where the launch spec of a kernel without a program is kept, and writing a first one."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from porter import process
from porter.api import inputs
from porter.api.inputs import StrPath
from porter.builds.build import Build
from porter.checker import kernels
from porter.errors import PorterError
from porter.files import write_atomically
from porter.program import Program


def usual_place(program: Program) -> Path:
    """NAME.toml beside NAME.cu."""
    unit = next((unit for unit in program.units if unit.language == "cuda"), program.units[0])
    return unit.path.with_suffix(".toml")


def given(spec: StrPath | kernels.Spec | None, build: Build) -> Path | kernels.Spec | None:
    if spec is not None and len(build.programs) > 1:
        raise PorterError(
            "--spec is for one file of kernels; with several, put NAME.toml beside each NAME.cu"
        )
    return spec if spec is None or isinstance(spec, kernels.Spec) else inputs.as_path(spec)


def choose(program: Program, spec: Path | kernels.Spec | None) -> tuple[bool, Path | kernels.Spec | None]:
    """Whether its kernels are checked alone, and with what spec."""
    if spec is not None or kernels.has_main(program):
        return spec is not None, spec
    return True, usual_place(program) if os.path.isfile(usual_place(program)) else None


def initial(
    path: StrPath, include_dirs: Sequence[StrPath], defines: Sequence[str], build_dir: StrPath | None
) -> tuple[str, Path]:
    """A commented spec to edit, and its usual place."""
    with process.interruptible():
        programs = inputs.given(path, include_dirs, defines, build_dir).find_programs().programs
        if len(programs) > 1:
            raise PorterError(f"{path}: holds several programs; name the one file to write a spec for")
        if kernels.has_main(programs[0]):
            raise PorterError(f"{path}: has a `main`, which launches its kernels, so it needs no spec")
        return kernels.initial_spec(programs[0]), Path(os.path.relpath(usual_place(programs[0])))


def write(path: Path, text: str, *, force: bool = False) -> None:
    if os.path.lexists(path) and not force:
        raise PorterError(f"{path}: exists already; pass --force to replace it, or name another with --spec")
    try:
        write_atomically(path, text.encode())
    except OSError as error:
        raise PorterError(f"{path}: can't be written ({error.strerror})") from error
