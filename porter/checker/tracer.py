"""Builds include/tracing, which is linked into a program that runs anywhere but on the emulator."""

from __future__ import annotations

import re
import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from porter import process
from porter.checker.compiler import EMULATOR, BuildError, Cxx, emulator_digest

TRACING = EMULATOR.parent / "tracing"

TIMED_LAUNCHES = 20
POSSIBLE_PROBES = {
    *("repetition", "seed", "poison_fresh", "poison_guards"),
    *("max_launches", "watch_every_launch", "vary_clocks_and_properties"),
}


def build_tracing(cxx: Cxx, source: str, flags: Sequence[str], key: object = None) -> Path:
    """Compiles one of the tracer's sources, as an object or a library according to `flags`."""
    command = ["-std=c++17", "-O2", "-fPIC", "-w", "-pthread", f"-I{EMULATOR}", *flags, str(TRACING / source)]
    sources = [path.read_bytes() for path in sorted(TRACING.iterdir())]
    key = command, key, sources, emulator_digest()
    return cxx.cached(key, lambda folder: cxx.run([*command, "-o", "tracer.o"], folder)) / "tracer.o"


def hide_symbols(tracer: Path, folder: Path) -> str:
    """The option, for an ELF link in `folder`, that keeps the tracer's symbols local. Otherwise its fixed
    clocks would replace the runtime's too, whose waits would hang."""
    (folder / "local.map").write_text(f"{{ local: {''.join(f'{name};' for name in _symbols(tracer))} }};")
    return "-Wl,--version-script=local.map"


@cache  # its path in the cache stands for its content
def _symbols(tracer: Path) -> list[str]:
    nm = shutil.which("nm")
    if nm is None:
        raise BuildError("there is no nm; install binutils")
    listed = process.run([nm, "--portability", "--defined-only", "--extern-only", tracer], cwd="/")
    if not listed.ok:
        raise BuildError("nm fails", listed.stderr.decode(errors="replace"))
    return re.findall(r"^[^@\s]+", listed.stdout.decode(), re.M)
