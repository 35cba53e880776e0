"""Compile and link a CUDA program with NVIDIA's compiler. Nothing is run."""

from __future__ import annotations

import re
import tempfile
from pathlib import Path

from porter import process
from porter.libraries import linked_by_nvcc
from porter.program import Program, Unit
from porter.runners import toolchains
from porter.runners.hipcc import NO_MAIN, Compiled, first_error
from porter.runners.plain_names import PlainNames

ARCHITECTURE = "sm_80"  # the one that the emulator stands for
# hipcc allows both without being asked.
EXTRAS = ("--extended-lambda", "--expt-relaxed-constexpr")

_LIMITS = process.Limits(seconds=900, output_bytes=256 << 20)
_LOG_CHARACTERS = 20_000
_LIBRARY = r"(?:cublas|cudnn|cufft|curand|cusolver|cusparse|nccl|nvrtc|nvToolsExt|nvtx3/)"
_LACKS_LIBRARY = re.compile(rf"error: {_LIBRARY}\S*: No such file|cannot find -l(?:{_LIBRARY}|cuda\b)")


def compile_program(program: Program) -> Compiled | None:
    """None if nvcc is not installed, or one of NVIDIA's libraries that the program needs.

    Units need only compile if they have no `main`, or if only the link lacks such a library.
    """
    compiler = toolchains.find_nvcc()
    if compiler is None:
        return None
    with tempfile.TemporaryDirectory(prefix="porter-nvcc-") as scratch:
        names = PlainNames(Path(scratch))
        objects = [f"unit{index}.o" for index in range(len(program.units))]
        steps = [
            [*_unit_flags(program, unit), *names.arguments(unit, _suffix(unit)), "-c", "-o", name]
            for unit, name in zip(program.units, objects, strict=True)
        ]
        link = [*objects, "-o", "program", *_link_flags(program, compiler)]
        environment = {**toolchains.environment(), "TMPDIR": scratch}
        log = ""
        for step in (*steps, link):
            command = [*compiler.command, f"-arch={ARCHITECTURE}", *step]
            finished = process.run_compiler(command, cwd=scratch, env=environment, limits=_LIMITS)
            said = names.with_real_paths((finished.stderr + finished.stdout).decode(errors="replace"))
            if finished.ok:
                log += said
            elif _LACKS_LIBRARY.search(said):
                if step is not link:
                    return None
            elif step is not link or not NO_MAIN.search(said):
                cause = f"nvcc was stopped at its {finished.stopped} limit" if finished.stopped else None
                log = said[:_LOG_CHARACTERS]
                return Compiled(False, compiler.version, log, cause or first_error(said))
    return Compiled(True, compiler.version, log[:_LOG_CHARACTERS], None)


def _suffix(unit: Unit) -> str:
    return ".cpp" if unit.language == "c++" else ".cu"


def program_flags(program: Program) -> list[str]:
    """What the program's own settings add for a CUDA unit."""
    return ["-Xcompiler=-fopenmp"] * program.openmp + ["-rdc=true"] * program.relocatable_device_code


def _unit_flags(program: Program, unit: Unit) -> list[str]:
    if unit.language in ("c", "c++"):
        return ["-Xcompiler=-fopenmp"] * program.openmp
    return [*EXTRAS, *program_flags(program)]


def _link_flags(program: Program, compiler: toolchains.Compiler) -> list[str]:
    flags = ["-rdc=true" if program.relocatable_device_code else "--no-device-link"]
    wheels = (
        Path(compiler.command[0]).resolve().parent.parent / "lib"
    )  # a toolkit has lib64, which nvcc knows
    flags += [f"-L{wheels}"] * (wheels / "libcudart_static.a").is_file()
    flags += [f"-l{name}" for name in linked_by_nvcc(program)]
    return flags + ["-Xcompiler=-fopenmp"] * program.openmp
