"""Builds a port's host with the system's C++ compiler, and with the tracer linked in."""

from __future__ import annotations

import hashlib
import shutil
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from porter.checker import descriptions
from porter.checker.building import Built, standard_flag, without_places
from porter.checker.compiler import BuildError, Cxx
from porter.checker.tracer import TRACING, hide_symbols
from porter.libraries import kept_libraries
from porter.program import Program, Unit
from porter.runners import hipcc, toolchains

_DEVICE_LANGUAGES = ("opencl", "metal")
_SHIPPED = TRACING.parent


class Kit(NamedTuple):
    """What a host needs beyond its own units."""

    compile_flags: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()
    objects: tuple[Path, ...] = ()  # from the cache
    replaced_libraries: tuple[str, ...] = ()  # of those that the program names
    overlay: Path | None = None  # a folder whose files are embedded in place of the program's own


class Executable(NamedTuple):
    path: Path
    has_hook: bool


def as_built(executable: Executable | None) -> Built:
    if executable is None:
        return Built(None, (), ())
    environment = {} if executable.has_hook else {"PORTER_HAS_NO_HOOK": "1"}
    return Built((str(executable.path),), (), (), environment=environment)


def has_hook(objects: Sequence[Path]) -> bool:
    return any(b"porter_trace" in one.read_bytes() for one in objects)


def build(cxx: Cxx, program: Program, kit: Kit, tracer: Path | None) -> Executable | None:
    """None if it has no `main`. Raises BuildError.

    It has the emulator's flags, so that host code computes the same on both sides.
    """
    flags = [*cxx.flags, *["-fopenmp"] * (program.openmp and cxx.accepts("-fopenmp"))]
    compiling = [*flags, *kit.compile_flags, *["-DPORTER_TRACE"] * bool(tracer)]
    folders = [*(unit.path.parent for unit in program.units if _is_device_code(unit)), program.root]
    objects = [
        _compile_shipped(cxx, unit, compiling)
        if unit.path.is_relative_to(_SHIPPED)
        else compile_unit(cxx, unit, compiling, folders, kit.overlay)
        for unit in program.units
        if not _is_device_code(unit)
    ]
    libraries = [f"-l{name}" for name in kept_libraries(program) if name not in kit.replaced_libraries]
    inputs, linking = [*objects, *kit.objects], [*flags, *libraries, *kit.link_flags]
    try:
        key = "host", inputs, tracer, linking
        folder = cxx.cached(key, lambda folder: _link(cxx, inputs, tracer, linking, folder))
    except BuildError as error:
        if hipcc.NO_MAIN.search(error.log):
            return None
        raise
    return Executable(folder / "program", has_hook(objects))


def compile_unit(
    cxx: Cxx, unit: Unit, flags: Sequence[str], folders: Sequence[Path] = (), overlay: Path | None = None
) -> Path:
    """To an object in the cache. `folders` are searched after the unit's own."""
    is_c = unit.language == "c"
    searched = list(dict.fromkeys((unit.path.parent, *unit.include_dirs, *folders)))
    common = ["-O2", *flags, *([] if is_c else [standard_flag(unit)])]
    command = ["-E", "-x", "c" if is_c else "c++", *common, "-U_FORTIFY_SOURCE"]
    command += [f"-fmacro-prefix-map={unit.path.parent}/=", *(f"-I{folder}" for folder in searched)]
    command += ["-idirafter", str(TRACING), *(f"-D{define}" for define in unit.defines)]
    command += [word for header in unit.forced_includes for word in ("-include", str(header))]
    text = cxx.run([*command, unit.path], unit.path.parent)
    name = "unit.i" if is_c else "unit.ii"
    common += ["-x", "cpp-output"] * is_c  # which g++ would otherwise take for C++

    def compile_in(folder: Path, *step: str) -> None:
        (folder / name).write_bytes(text)
        cxx.run([*common, name, *step], folder)
        (folder / name).unlink()

    def cached(step: str, output: str) -> Path:
        key = without_places(text.decode(errors="surrogateescape")), common, name, step
        return cxx.cached(key, lambda folder: compile_in(folder, step, "-o", output)) / output

    if b".incbin" not in text:
        return cached("-c", "unit.o")
    # Only the assembler reads an embedded file, so that step is never taken from the cache.
    assembling = [word for one in (overlay, *searched) if one for word in ("-Xassembler", f"-I{one}")]
    assembling += ["-c", "-o", "unit.o"]
    with tempfile.TemporaryDirectory(prefix="porter-host-") as scratch:
        if cxx.is_clang:  # whose assembler is no separate step
            compile_in(Path(scratch), *assembling)
        else:
            cxx.run([*assembling, cached("-S", "unit.s")], Path(scratch))
        made = Path(scratch, "unit.o")
        key = "object", hashlib.sha256(made.read_bytes()).digest()
        return cxx.cached(key, lambda folder: shutil.move(made, folder / made.name)) / made.name


def _compile_shipped(cxx: Cxx, unit: Unit, flags: Sequence[str]) -> Path:
    """A harness's own unit sees nothing of the port, so it needn't be preprocessed again for each."""
    key = "shipped", unit, flags, _shipped_digest()
    return cxx.cached(key, lambda folder: shutil.copy(compile_unit(cxx, unit, flags), folder)) / "unit.o"


@cache
def _shipped_digest() -> bytes:
    files = sorted(path for path in _SHIPPED.rglob("*") if path.is_file())
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).digest()


def read_at_run_time(program: Program, headers: Sequence[str]) -> dict[Path, Path]:
    """A host that is written by hand usually opens its kernels' files, and they include their neighbours."""

    def with_headers(unit: Unit) -> list[Path]:
        return [unit.path, *(path for pattern in headers for path in unit.path.parent.glob(pattern))]

    own = [
        one for one in program.units if _is_device_code(one) and not descriptions.place_of(one.path).exists()
    ]
    home = next(unit.path.parent for unit in program.units)
    files = [path for unit in own for path in with_headers(unit) if path.is_file()]
    return {path.relative_to(home) if path.is_relative_to(home) else Path(path.name): path for path in files}


def _is_device_code(unit: Unit) -> bool:
    return unit.language in _DEVICE_LANGUAGES


def _link(cxx: Cxx, objects: Sequence[Path], tracer: Path | None, flags: Sequence[str], folder: Path) -> None:
    # The tracer is first, since Mach-O orders constructors by their priorities only within one object.
    tracing: list[str | Path] = [tracer, *cxx.link_flags] if tracer else []
    if tracer and not toolchains.is_mac():
        # It defines some of a runtime's functions, which may be all that a small host calls.
        tracing.append(f"{hide_symbols(tracer, folder)},--no-as-needed")
    cxx.run([*tracing, *objects, *flags, "-o", "program"], folder)
