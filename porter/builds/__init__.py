"""Work out which programs a file or folder holds, and with what flags each is built.

The readers of Makefiles, CMake files and compilation databases load on demand, as one file needs neither.
"""

from __future__ import annotations

import os
import re
import stat
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from porter.builds import sources
from porter.builds.build import Build, Dialect, SourceDialect, is_generated
from porter.errors import PorterError
from porter.output import manifest
from porter.program import Program, Unit

_DATABASE = "compile_commands.json"
_CMAKE_LISTS = "CMakeLists.txt"
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_DEFINE = re.compile(r"[A-Za-z_]\w*(\([\w,. ]*\))?(=.*)?")
# Toolchains and the emulator supply these themselves.
_TOOLKIT_HEADERS = ("cuda_runtime.h", "../cuda_runtime.h", "hip/hip_runtime.h")
_TOOLKIT_MACROS = ("__HIP_PLATFORM_", "__HIP_ROCclr__", "__CUDACC__", "__CUDA_ARCH__")


def find_programs(
    path: Path,
    include_dirs: Sequence[Path] = (),
    defines: Sequence[str] = (),
    build_dir: Path | None = None,
    *,
    dialect: Dialect = "cuda",
) -> Build:
    """Describe `path`, adding the user's own include folders and macros to every unit."""
    is_folder = _is_folder(path)
    require_flags(include_dirs, defines)
    place = path.resolve() if is_folder else path.parent.resolve() / path.name
    if dialect in ("opencl", "metal", "cpu"):
        from porter.builds import kernel_files

        find_hosts = _from_folder if is_folder else _from_file
        build = kernel_files.read(place, dialect, lambda: find_hosts(place, "cuda"))
    elif dialect == "sycl":
        from porter.builds import sycl

        build = sycl.read(place, lambda: (_from_folder if is_folder else _from_file)(place, "cuda"))
    elif build_dir is not None:
        build = _from_database(build_dir if build_dir.is_file() else build_dir / _DATABASE, place, dialect)
    elif is_folder:
        build = _from_folder(place, dialect)
    else:
        build = _from_file(place, dialect)
    if not build.programs:
        raise PorterError(f"{path}: no {dialect.upper()} or C++ source files in this folder")
    folders = tuple(folder.resolve() for folder in include_dirs)

    def completed(unit: Unit) -> Unit:
        is_own = build.origin == "manifest" and is_generated(unit)
        return unit if is_own else _completed(unit, folders, defines)

    programs = [program._replace(units=tuple(map(completed, program.units))) for program in build.programs]
    return build._replace(programs=_with_distinct_names(programs))


def require_flags(include_dirs: Sequence[Path], defines: Sequence[str]) -> None:
    for folder in include_dirs:
        if not os.path.isdir(folder):
            raise PorterError(f"{folder}: no such include folder")
    for define in defines:
        if not _DEFINE.fullmatch(define):
            raise PorterError(f"-D {define!r}: a macro is given as NAME or NAME=VALUE")


def _is_folder(path: Path) -> bool:
    try:
        mode = path.stat().st_mode
    except OSError as error:
        raise PorterError(f"{path}: {error.strerror}") from error
    if not (stat.S_ISDIR(mode) or stat.S_ISREG(mode)):
        raise PorterError(f"{path}: not a regular file or a folder")
    if not os.access(path, os.R_OK):
        raise PorterError(f"{path}: Permission denied")
    return stat.S_ISDIR(mode)


def _from_file(path: Path, dialect: SourceDialect) -> Build:
    if _is_port(path.parent, dialect):
        for program in manifest.read(path.parent).programs_in(path.parent):
            if [unit.path for unit in program.units] == [path]:
                return Build((program,), "manifest")
    unit = Unit(path, sources.guess_language(path, dialect))
    return Build((Program(sources.stem(path), path.parent, (unit,)),), "sources", _unused_makefile(path))


def _is_port(folder: Path, dialect: SourceDialect) -> bool:
    """Beside CUDA, a manifest may be that of a port to something else."""
    if not (folder / manifest.NAME).is_file():
        return False
    with suppress(PorterError):
        return dialect == "hip" or manifest.read(folder).target == "cuda"
    return False


def _unused_makefile(path: Path) -> tuple[str, ...]:
    for makefile in (path.with_name(name) for name in _MAKEFILES):
        with suppress(OSError):
            if makefile.is_file() and os.fsencode(path.name) in makefile.read_bytes().split():
                return (
                    f"{makefile} mentions {path.name}; name the folder to use its flags and other sources",
                )
    return ()


def _from_folder(folder: Path, dialect: SourceDialect) -> Build:
    if _is_port(folder, dialect):
        return Build(manifest.read(folder).programs_in(folder), "manifest")
    notes: list[str] = []
    described: list[Build] = []

    def is_described(candidate: Path) -> bool:
        build = _from_build_files(candidate, dialect, notes)
        described.extend([build] if build else [])
        return build is not None

    if is_described(folder):
        return described[0]._replace(notes=(*notes, *described[0].notes))
    files = list(sources.walk(folder, skip=is_described))
    programs = [program for build in described for program in build.programs]
    built = {unit.path for program in programs for unit in program.units}
    programs += sources.guess_programs(folder, [path for path in files if path not in built], dialect)
    return Build(tuple(programs), "sources", (*notes, *(note for build in described for note in build.notes)))


def _from_build_files(folder: Path, dialect: SourceDialect, notes: list[str]) -> Build | None:
    """A build file that the user didn't name may be stale, so one that fails costs only a note."""
    databases = [name for name in (_DATABASE, f"build/{_DATABASE}") if os.path.isfile(f"{folder}/{name}")]
    makefiles = [name for name in _MAKEFILES if os.path.isfile(f"{folder}/{name}")]
    lists = [_CMAKE_LISTS] if os.path.isfile(f"{folder}/{_CMAKE_LISTS}") else []
    for path in (folder / name for name in databases + makefiles[:1] + lists):
        try:
            if path.name == _DATABASE:
                return _from_database(path, folder, dialect)
            if path.name == _CMAKE_LISTS:
                from porter.builds import cmake

                return cmake.read(path, dialect)
            from porter.builds import makefile

            return makefile.read(path, dialect)
        except PorterError as error:
            notes.append(f"{error}; this file is ignored, so pass any flags that matter with -I and -D")
    return None


def _from_database(database: Path, place: Path, dialect: SourceDialect) -> Build:
    from porter.builds import compile_commands

    return compile_commands.read(database, place, dialect)


def _completed(unit: Unit, include_dirs: Sequence[Path], defines: Sequence[str]) -> Unit:
    folders = dict.fromkeys((*unit.include_dirs, *include_dirs))
    latest = {sources.macro_name(define): define for define in (*unit.defines, *defines)}
    return unit._replace(
        include_dirs=tuple(folder for folder in folders if _is_users_folder(folder)),
        defines=tuple(define for define in latest.values() if not define.startswith(_TOOLKIT_MACROS)),
    )


def _is_users_folder(folder: Path) -> bool:
    return os.path.isdir(folder) and not any(os.path.exists(folder / name) for name in _TOOLKIT_HEADERS)


def _with_distinct_names(programs: Sequence[Program]) -> tuple[Program, ...]:
    """Trees of programs often call every executable `main`; their folders then tell them apart."""
    names = Counter(program.name for program in programs)
    distinct: dict[str, Program] = {}
    for program in programs:
        base = program.name if names[program.name] == 1 else f"{program.root.name}-{program.name}"
        name, number = base, 1
        while name in distinct:
            number += 1
            name = f"{base}-{number}"
        distinct[name] = program._replace(name=name)
    return tuple(distinct.values())
