"""Builds a SYCL program with the tracer linked in. A unit is cached by the content of all that it reads."""

from __future__ import annotations

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from porter.checker.compiler import BuildError, Cxx
from porter.checker.hosts import Executable, compile_unit, has_hook
from porter.checker.tracer import TRACING, build_tracing, hide_symbols
from porter.files import write_atomically
from porter.libraries import kept_libraries
from porter.program import MANY_KERNELS, Program, Unit
from porter.runners import hipcc, precompiled, sycl, sycl_libraries
from porter.runners.headers import FLAGS, Manifest, Watch
from porter.runners.plain_names import PlainNames, standard

# As the emulator's, so that host code computes the same on both sides. Kernels are built as a user's are.
_FOR_HOST = ("-ffp-contract=off", "-fno-strict-aliasing", "-fwrapv", "-ftrivial-auto-var-init=zero")
# oneDPL has kernels for each length and device, and a launch compiles all that share an image with its own.
_EACH_KERNEL_ALONE = "-fsycl-device-code-split=per_kernel"
_UNIT_FORMAT = "sycl unit 1"  # a new number drops what earlier versions built


class Builder(NamedTuple):
    cxx: Cxx
    compiler: sycl.Compiler
    is_traced: bool = True
    is_fused: bool = True  # whether kernels may fuse multiply-adds

    def build(self, program: Program) -> Executable | None:
        """None if it has no `main`. Raises BuildError."""
        shared = ["-w", *["-fopenmp"] * program.openmp]
        libraries = self._find_libraries(program)
        for_libraries = [flag for library in libraries for flag in library.compile_flags]
        objects = [self._compile(unit, shared, for_libraries) for unit in program.units]
        flags = [*shared, *self.compiler.link_flags, "-pthread"]
        flags += [f"-l{name}" for name in kept_libraries(program)]
        flags += [flag for library in libraries for flag in library.link_flags]
        has_many = "thrust" in program.libraries or any(MANY_KERNELS in one.defines for one in program.units)
        flags += [_EACH_KERNEL_ALONE] * (has_many and self.compiler.is_dpcpp)
        tracer = build_tracing(self.cxx, "plain.cpp", ["-c"]) if self.is_traced else None
        key = "sycl", self.compiler.identity, objects, tracer, flags
        try:
            folder = self.cxx.cached(key, lambda folder: self._link(objects, tracer, flags, folder))
        except BuildError as error:
            if hipcc.NO_MAIN.search(error.log):
                return None
            raise
        return Executable(folder / "program", has_hook(objects))

    def _find_libraries(self, program: Program) -> list[sycl_libraries.Found]:
        try:
            return sycl_libraries.find_all(program.libraries, Path(self.compiler.command[0]))
        except sycl_libraries.Missing as lack:
            raise BuildError("; ".join(lack.args), "") from lack

    def _compile(self, unit: Unit, shared: Sequence[str], for_libraries: Sequence[str]) -> Path:
        if unit.language == "c":
            return self._compile_c(unit, shared)
        flags = [*shared, *self.compiler.compile_flags(_FOR_HOST), f"-std={standard(unit)}", "-O2"]
        flags += [] if self.is_fused else ["-ffp-contract=off"]
        if self.is_traced:
            unit = unit._replace(defines=(*unit.defines, "PORTER_TRACE"))
        with tempfile.TemporaryDirectory(prefix="porter-sycl-") as scratch:
            return _Unit(self, unit, flags, Path(scratch), for_libraries).compile()

    def _compile_c(self, unit: Unit, shared: Sequence[str]) -> Path:
        """By the system's compiler, as the original's is."""
        return compile_unit(self.cxx, unit, [*self.cxx.flags, *shared, "-fPIC"])

    def _link(self, objects: Sequence[Path], tracer: Path | None, flags: Sequence[str], folder: Path) -> None:
        with tempfile.TemporaryDirectory(prefix="porter-sycl-") as name:
            scratch = Path(name)
            inputs = []
            for number, path in enumerate([*objects, *filter(None, [tracer])]):
                inputs.append(f"unit{number}.o")
                (scratch / inputs[-1]).symlink_to(path)
            hidden = [hide_symbols(tracer, scratch)] if tracer else []
            try:
                self.compiler.run(["-O2", *inputs, *hidden, *flags, "-o", "program"], scratch)
            except sycl.Failed as error:
                raise BuildError(hipcc.first_error(str(error)), str(error)) from error
            shutil.move(scratch / "program", folder / "program")


class _Unit:
    """It is compiled under plain names, so that a program hits the cache wherever it lies."""

    def __init__(
        self, builder: Builder, unit: Unit, flags: Sequence[str], scratch: Path, for_libraries: Sequence[str]
    ) -> None:
        self._cxx, self._compiler = builder.cxx, builder.compiler
        self._unit = unit
        self._flags = flags
        self._scratch = scratch
        self._names = PlainNames(scratch)
        named = self._names.arguments(unit, ".cpp")
        self._source = named[-1]
        folder = self._names.folder(unit.path.parent)
        mapped = [f"-fmacro-prefix-map={start}{folder}/=" for start in ("", "./")]  # __FILE__ as emulated
        searched = ["-idirafter", str(TRACING), *for_libraries]
        self._arguments = [*flags, *mapped, *searched, *named, *FLAGS, "-c", "-o", "unit.o"]

    def compile(self) -> Path:
        header = self._find_header()
        texts = [_digest(path) for path in (self._scratch / self._source, self._unit.path)]
        key = _UNIT_FORMAT, self._compiler.identity, self._arguments, texts, header and header.digest
        listed = self._cxx.cached(key, lambda _: None) / "headers.json"  # what its last compile read
        with suppress(OSError, ValueError, TypeError):
            last = Manifest(**json.loads(listed.read_bytes()))
            if last.holds(self._scratch):
                return self._stored((key, last.digest), first=lambda: self._run(header))
        read = self._run(header)
        if read is None:  # with no list of headers, only the result can be trusted
            return self._stored((key, _digest(self._scratch / "unit.o")))
        with suppress(OSError):
            write_atomically(listed, json.dumps(read._asdict()).encode())
        return self._stored((key, read.digest))

    def _stored(self, key: Sequence[object], first: Callable[[], object] = lambda: None) -> Path:
        def make(folder: Path) -> None:
            first()
            shutil.move(self._scratch / "unit.o", folder / "unit.o")

        return self._cxx.cached(key, make) / "unit.o"

    def _run(self, header: precompiled.Header | None) -> Manifest | None:
        """Gives all that it read beyond `header`, if the compiler tells."""
        if header:
            watch = self._watch()
            with suppress(sycl.Failed):  # the word on a faulty unit is the plain command's
                said = header.compile(self._compiler, self._arguments, self._scratch, watch.variables)
                watch.take_from(said)
                return watch.manifest()
        watch = self._watch()
        try:
            watch.take_from(self._compiler.run(self._arguments, self._scratch, watch.variables))
        except sycl.Failed as error:
            log = self._names.with_real_paths(watch.take_from(str(error).encode()).decode(errors="replace"))
            raise BuildError(hipcc.first_error(log), log) from error
        return watch.manifest()

    def _watch(self) -> Watch:
        return Watch(self._scratch, [self._source], generated=sycl.temporary_folder(self._scratch))

    def _find_header(self) -> precompiled.Header | None:
        opening = self._scratch / self._source, self._unit.include_dirs
        if not precompiled.may_suit(*opening):
            return None
        header = precompiled.find(self._compiler, self._flags, self._cxx.cached)
        return header if header and header.suits(*opening) else None


def _digest(path: Path) -> bytes:
    try:
        return hashlib.sha256(path.read_bytes()).digest()
    except OSError:  # the compiler will report it
        return b""
