"""The command line with which clang reads a unit as nvcc's device pass would, without a toolkit."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
import shutil
import subprocess
from functools import cache
from pathlib import Path

from porter import cache as caches
from porter.errors import PorterError
from porter.files import write_atomically
from porter.frontends.clang import native
from porter.program import Program, Unit
from porter.runners.toolchains import installed_prefix

HEADERS = Path(__file__).resolve().parents[2] / "include" / "frontend"
PRELUDE = HEADERS / "porter_reader.h"

_DEVICE_PASS = (
    *("-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=sm_80", "-nocudainc", "-nocudalib"),
    *("--cuda-path=/nonexistent", "-nostdinc", "-fsigned-char", "-Xclang", "-fcuda-allow-variadic-functions"),
    # Some of clang's warnings, such as that of narrowing, are errors unless they are turned off.
    *("-Wno-everything", "-ferror-limit=0", "-fno-spell-checking", "-fbracket-depth=2048"),
)
_NVCC_MACROS = (
    *("__CUDACC__", "__NVCC__", "__CUDA_ARCH_LIST__=800"),
    *("__CUDACC_VER_MAJOR__=12", "__CUDACC_VER_MINOR__=4", "__CUDACC_VER_BUILD__=131"),
)


def prelude_flags(program: Program, unit: Unit) -> tuple[str, ...]:
    """Those that the prelude depends on. Units that agree in them share a precompiled header."""
    newer = re.fullmatch(r"(?:c|gnu)\+\+(2\w)", unit.standard or "")
    macros = [*_NVCC_MACROS, *filter(_configures_system_headers, unit.defines)]
    macros += ["__CUDACC_RDC__"] * program.relocatable_device_code
    return (
        *_DEVICE_PASS,
        f"-std=gnu++{newer[1] if newer else 17}",
        *(f"-D{macro}" for macro in macros),
        *_system_folders(),
    )


def unit_flags(program: Program, unit: Unit) -> list[str]:
    flags = [f"-D{macro}" for macro in unit.defines if not _configures_system_headers(macro)]
    flags += ["-D_OPENMP=201511"] * program.openmp
    flags += [f"-I{folder}" for folder in unit.include_dirs if not _is_toolkit(folder)]
    return flags + [word for path in unit.forced_includes for word in ("-include", str(path))]


def library_folders(unit: Unit) -> tuple[str, ...]:
    """Where the headers lie that are not the user's, each with a closing separator."""
    folders = (HEADERS, native.builtin_headers(), *_compiler_folders())
    return tuple(f"{folder}{os.sep}" for folder in folders if folder not in unit.path.parents)


def _configures_system_headers(macro: str) -> bool:
    return macro.startswith(("_", "NDEBUG", "CUDA_NO_"))


def _is_toolkit(folder: Path) -> bool:
    return (folder / "cuda_runtime.h").is_file() and (folder / "crt").is_dir()


@cache
def _system_folders() -> tuple[str, ...]:
    """Clang's own headers stand in for the compiler's, which come last for those that only it has."""
    folders = _compiler_folders()
    cxx = [folder for folder in folders if "c++" in folder.parts]
    own = [folder for folder in folders if folder not in cxx and (folder / "stdarg.h").is_file()]
    c = [folder for folder in folders if folder not in cxx + own]
    builtin = native.builtin_headers()
    ordered = [HEADERS, builtin / "cuda_wrappers", *cxx, builtin, *filter(lambda f: not _is_toolkit(f), c)]
    return (*(f"-isystem{folder}" for folder in ordered), *(f"-idirafter{folder}" for folder in own))


@cache
def _compiler_folders() -> list[Path]:
    command = _find_compiler()
    status = os.stat(command[0])
    searched = [os.environ.get(name) for name in ("CPATH", "CPLUS_INCLUDE_PATH", "SDKROOT")]
    identity = repr((command, status.st_mtime_ns, status.st_size, searched))
    record = caches.directory("clang") / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.folders"
    if record.is_file():
        folders = [Path(os.fsdecode(line)) for line in record.read_bytes().splitlines()]
        if folders and all(folder.is_dir() for folder in folders):
            return folders
    folders = _ask_for_folders(command)
    write_atomically(record, b"\n".join(map(os.fsencode, folders)))
    return folders


def _find_compiler() -> list[str]:
    named = os.environ.get("CXX", "").strip()
    usual = [[str(installed_prefix("cxx") / "bin/c++")], ["c++"], ["g++"], ["clang++"]]
    for command in [shlex.split(named)] if named else usual:
        if found := shutil.which(command[0]):
            return [found, *command[1:]]
    raise PorterError("reading CUDA needs the standard headers of a C++ compiler: install g++, or set CXX")


def _ask_for_folders(command: list[str]) -> list[Path]:
    try:
        answer = subprocess.run(
            [*command, "-E", "-v", "-x", "c++", "-"],
            input=b"",
            capture_output=True,
            timeout=60,
            env={**os.environ, "LC_ALL": "C"},
        ).stderr
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PorterError(f"{command[0]}: can't be run ({error})") from error
    listed = answer.partition(b"#include <...> search starts here:")[2].partition(b"End of search list")[0]
    folders = [Path(os.path.normpath(os.fsdecode(line.strip()))) for line in listed.strip().splitlines()]
    if not folders:
        raise PorterError(f"{command[0]}: does not say where its headers are; set CXX to g++ or clang++")
    return [folder for folder in folders if folder.is_dir()]
