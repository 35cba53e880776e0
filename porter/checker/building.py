"""Builds a CUDA or HIP program for the emulator: preprocess, rewrite, compile, link."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Literal, NamedTuple

from porter.checker import rewriter, transcoding
from porter.checker.compiler import EMULATOR, BuildError, Cxx, emulator_digest
from porter.libraries import kept_libraries, original_of
from porter.program import Program, Unit
from porter.runners import toolchains

Dialect = Literal["cuda", "hip"]

CUDA_ARCH = 800

_COMPILER_MACROS = {
    "cuda": (
        *("__CUDACC__", "__NVCC__", f"__CUDA_ARCH_LIST__={CUDA_ARCH}"),
        *("__CUDACC_VER_MAJOR__=12", "__CUDACC_VER_MINOR__=4", "__CUDACC_VER_BUILD__=131"),
    ),
    "hip": ("__HIP__", "__HIPCC__", "__HIP_PLATFORM_AMD__", "__HIP_PLATFORM_HCC__"),
}
_AMD_GPUS = {64: ("__gfx90a__", "__GFX9__"), 32: ("__gfx1030__", "__GFX10__")}
_AMD_FEATURES = (
    "GLOBAL_INT32_ATOMICS GLOBAL_FLOAT_ATOMIC_EXCH SHARED_INT32_ATOMICS SHARED_FLOAT_ATOMIC_EXCH"
    " FLOAT_ATOMIC_ADD GLOBAL_INT64_ATOMICS SHARED_INT64_ATOMICS DOUBLES WARP_VOTE"
    " WARP_BALLOT WARP_SHUFFLE THREAD_FENCE_SYSTEM 3DGRID"
).split()
_TOOLKIT_HEADERS = ("crt/host_defines.h", "hip/hip_runtime.h", "thrust/version.h", "cub/util_ptx.cuh")
# They report to the engine, so no library of sanitizers is linked.
_REPORTS_UNDEFINED = "-fsanitize=float-cast-overflow,shift-exponent"
_PRELUDE_ENDS = "#pragma porter prelude_ends\n"
_NUDGED = re.compile(r"\b(?:UNARY|BINARY|PAIR)\((\w+)\)")
_LINE_MARKER = re.compile(r'^# \d+ ".*"(?: \d)*$', re.M)


class Built(NamedTuple):
    command: tuple[str, ...] | None  # None if the program has no `main`
    kernels: tuple[str, ...]
    doubts: tuple[str, ...]
    compiler: str | None = None  # these two are set where they are not the executor's usual ones
    executor: str | None = None
    instrumented: Callable[[], Built] | None = None  # builds it again, for finding races
    nudged: Callable[[], Built | None] | None = None  # and with other errors in its math functions
    unfused: Callable[[], Built] | None = None  # and without fused multiply-adds, where a run can't choose
    environment: Mapping[str, str] = MappingProxyType({})
    files: Mapping[Path, Path] = MappingProxyType({})  # of its own that it needs in its working folder
    cache_variables: tuple[str, ...] = ()  # each is given a folder that lasts from run to run
    saved_cache: Path | None = None  # where that folder's files last from check to check


class _Object(NamedTuple):
    path: Path
    source: rewriter.Rewritten | None  # None for C


class Builder:
    """Builds one program, for either wave size."""

    def __init__(self, cxx: Cxx, program: Program, dialect: Dialect, *, finds_races: bool = False) -> None:
        self._cxx = cxx
        self._program = program
        self._dialect = dialect
        self._flags = [*cxx.flags, *["-fopenmp"] * (program.openmp and cxx.accepts("-fopenmp"))]
        self._headers = ["-isystem", str(EMULATOR / dialect), "-isystem", str(EMULATOR)]
        self._headers += ["-DPORTER_DIALECT_HIP"] * (dialect == "hip")
        # The compiler's hooks for ThreadSanitizer report each access, and the emulator's own code takes them.
        self._optimisation = ["-O1", "-fsanitize=thread"] if finds_races else ["-O2"]
        self._optimisation += [_REPORTS_UNDEFINED] * cxx.accepts(_REPORTS_UNDEFINED, links=False)
        self._parts = {"engine": "-O2", "runtime": "-O0", **({"races": "-O2"} if finds_races else {})}
        self._preprocessed: dict[tuple[object, ...], str] = {}

    def build(self, wave_size: int) -> Built:
        objects = [self._compile(unit, wave_size) for unit in self._program.units]
        sources = [one.source for one in objects if one.source]
        kernels = tuple(dict.fromkeys(name for source in sources for name in source.kernels))
        doubts = tuple(dict.fromkeys(doubt for source in sources for doubt in source.doubts))
        try:
            paths = [one.path for one in objects]
            built = Built((str(self._link(paths)),), kernels, doubts)
            return built._replace(
                instrumented=cache(lambda: self._instrumented(wave_size)),
                nudged=cache(lambda: self._nudged(built, paths)),
            )
        except BuildError as error:
            if any(source.has_main for source in sources) or not re.search(r"\b_?main\b", error.log):
                raise
            return Built(None, kernels, doubts)

    def _instrumented(self, wave_size: int) -> Built:
        builder = Builder(self._cxx, self._program, self._dialect, finds_races=True)
        builder._preprocessed = self._preprocessed
        return builder.build(wave_size)

    def scan(self, unit: Unit, *, on_device: bool = True) -> rewriter.Scanned:
        """The tokens of a unit, as the device or the host sees them."""
        if unit.language in ("c", "c++"):
            return rewriter.scan(self._preprocess(unit, ()))
        return self._scan_passes(unit, 32, ())[on_device]

    def _compile(self, unit: Unit, wave_size: int) -> _Object:
        if unit.language == "c":
            text = self._preprocess(unit, ())
            return _Object(self._object(text, "unit.i", ["-x", "cpp-output"]), None)
        source = self._rewrite(unit, wave_size)
        shared, _, own = source.prelude.rpartition(_PRELUDE_ENDS)
        # System headers are taken from the host's pass, which doesn't know the device's wave size.
        text = (own + source.code).replace("PORTER_COMPILED_WAVE_SIZE", str(wave_size))
        # The text holds no macros any more, and must not meet the compiler's own a second time.
        flags = ["-undef", "-nostdinc", standard_flag(unit), "-Wno-narrowing"]
        flags += ["-fpermissive"] * (self._dialect == "cuda" and not self._cxx.is_clang)
        if shared:
            flags += ["-include", str(self._precompile(shared, flags))]
        return _Object(self._object(text, "unit.cpp", flags), source)

    def _rewrite(self, unit: Unit, wave_size: int) -> rewriter.Rewritten:
        try:
            if unit.language == "c++":
                host, device = rewriter.scan(self._preprocess(unit, ())), None
            else:
                host, device = self._scan_passes(unit, wave_size, ())
                if set(host.system_headers) != set(device.system_headers):
                    # The merged unit needs the system headers of both passes.
                    one_sided = [
                        header
                        for header in host.system_headers + device.system_headers
                        if (header in host.system_headers) != (header in device.system_headers)
                    ]
                    host, device = self._scan_passes(unit, wave_size, one_sided)
            return rewriter.rewrite(
                host,
                device,
                is_hip=self._dialect == "hip",
                wave_size=wave_size,
                is_relocatable=self._program.relocatable_device_code,
            )
        except rewriter.MalformedSource as error:
            raise BuildError("the source is not well-formed C++", f"{unit.path.name}: {error}") from error

    def _scan_passes(
        self, unit: Unit, wave_size: int, headers: Sequence[str]
    ) -> tuple[rewriter.Scanned, rewriter.Scanned]:
        common = [f"-D{macro}" for macro in _COMPILER_MACROS[self._dialect]]
        common += ["-D__CUDACC_RDC__"] * (self._program.relocatable_device_code and self._dialect == "cuda")
        for header in ("porter_prelude.h", *map(_as_included, headers)):
            common += ["-include", header]
        passes = [[f"-D{macro}" for macro in macros] for macros in _pass_macros(self._dialect, wave_size)]
        # Unlike nvcc, clang gives -fopenmp to the host's pass alone.
        passes[1] += ["-U_OPENMP"] * (self._program.openmp and self._dialect == "hip")
        host, device = (rewriter.scan(self._preprocess(unit, (*common, *own))) for own in passes)
        return host, device

    def _preprocess(self, unit: Unit, flags: tuple[str, ...]) -> str:
        key = unit, flags
        if key not in self._preprocessed:
            unit = transcoding.as_utf8(unit)
            language = (
                ["-x", "c"]
                if unit.language == "c"
                else ["-x", "c++", standard_flag(unit), "-DPORTER_REWRITING"]
            )
            command = ["-E", *language, *self._flags, "-O2", "-U_FORTIFY_SOURCE", *self._headers, *flags]
            command += [] if self._cxx.is_clang else ["-ftrack-macro-expansion=0"]
            command += ["-D__HIP_PLATFORM_AMD__"] * (self._dialect == "hip")  # for the host's compiler too
            command += [f"-fmacro-prefix-map={unit.path.parent}/="]
            for folder in unit.include_dirs:
                command += ["-idirafter" if _is_toolkit(folder) else "-I", str(folder)]
            command += [f"-D{define}" for define in unit.defines]
            command += [word for header in unit.forced_includes for word in ("-include", str(header))]
            text = self._cxx.run([*command, unit.path], EMULATOR / self._dialect)
            self._preprocessed[key] = text.decode(errors="surrogateescape")
        return self._preprocessed[key]

    def _precompile(self, prelude: str, flags: Sequence[str]) -> Path:
        command = [*self._flags, *self._optimisation, *flags]

        def make(folder: Path) -> None:
            (folder / "prelude.h").write_text(prelude, errors="surrogateescape")
            self._cxx.run([*command, "-x", "c++-header", folder / "prelude.h", "-o", "prelude.h.gch"], folder)

        return self._cxx.cached((without_places(prelude), command), make) / "prelude.h"

    def _object(self, text: str, name: str, flags: Sequence[str]) -> Path:
        command = [*self._flags, *self._optimisation, *flags, "-c", name, "-o", "unit.o"]

        def make(folder: Path) -> None:
            (folder / name).write_text(text, errors="surrogateescape")
            self._cxx.run(command, folder)
            (folder / name).unlink()

        return self._cxx.cached((without_places(text), command), make) / "unit.o"

    def _library(self, part: str, optimisation: str) -> Path:
        """One unit for all of a part's files, since parsing the standard headers takes most of the time."""
        command = [
            *self._cxx.flags,
            "-std=c++17",
            optimisation,
            *self._headers,
            "-c",
            "all.cpp",
            "-o",
            "all.o",
        ]

        def make(folder: Path) -> None:
            names = sorted(path.name for path in (EMULATOR / part).glob("*.cpp"))
            (folder / "all.cpp").write_text("".join(f"#include <{part}/{name}>\n" for name in names))
            self._cxx.run(command, folder)

        digests = emulator_digest(), part.startswith("libraries/") and emulator_digest(of_libraries=True)
        return self._cxx.cached((part, digests, command), make) / "all.o"

    def _nudged(self, built: Built, objects: Sequence[Path]) -> Built | None:
        """None if it calls no such function, as a run would then show nothing."""
        listed = _NUDGED.findall((EMULATOR / "nudging/nudging.cpp").read_text())
        names = [name + suffix for name in listed if name != "name" for suffix in ("", "f")]
        symbols = re.compile(f"(?:{'|'.join(names)}|sincosf?_stret|5nudgeE)\0".encode())
        if not any(symbols.search(path.read_bytes()) for path in objects):
            return None
        wrapped = [] if toolchains.is_mac() else ["-Wl" + "".join(f",--wrap={name}" for name in names)]
        program = self._link([*objects, self._library("nudging", "-O2")], *wrapped)
        return built._replace(command=(str(program),))

    def _link(self, objects: Sequence[Path], *flags: str) -> Path:
        inputs = [*(self._library(*part) for part in self._parts.items()), *objects]
        if any(b"porter_blas_" in path.read_bytes() for path in objects):
            inputs.append(self._library("libraries/blas", "-O2"))
        inputs.append(self._library("startup", "-O0"))  # last, so that it starts after the program's statics
        libraries = [f"-l{name}" for name in kept_libraries(self._program) if not original_of(name)]
        command: list[str | Path] = [*self._flags, *self._cxx.link_flags, *flags, *inputs, *libraries]
        command += ["-o", "program"]
        return self._cxx.cached(command, lambda folder: self._cxx.run(command, folder)) / "program"


def dialect_of(program: Program) -> Dialect:
    return "hip" if any(unit.language == "hip" for unit in program.units) else "cuda"


def _pass_macros(dialect: Dialect, wave_size: int) -> tuple[list[str], list[str]]:
    """For the host's pass and for the device's."""
    if dialect == "cuda":
        return [], [f"__CUDA_ARCH__={CUDA_ARCH}"]
    names = ("__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__")
    device = ["__HIP_DEVICE_COMPILE__=1", "__AMDGCN__", "__AMDGPU__", *_AMD_GPUS[wave_size]]
    device += [f"__HIP_ARCH_HAS_{feature}__=1" for feature in _AMD_FEATURES]
    # AMD's compiler tells the host 64 whatever the device has.
    return [f"{name}=64" for name in names], [*device, *(f"{name}={wave_size}" for name in names)]


def standard_flag(unit: Unit) -> str:
    """The emulator's headers need C++17, so an older standard is raised to it."""
    newer = re.fullmatch(r"(?:c|gnu)\+\+(2\w)", unit.standard or "")
    return f"-std=gnu++{newer[1] if newer else 17}"


def _is_toolkit(folder: Path) -> bool:
    """The vendor's own headers must not hide the emulator's."""
    return any((folder / header).exists() for header in _TOOLKIT_HEADERS)


def _as_included(header: str) -> str:
    """A header that is named by its full path would count as the user's own."""
    path = Path(header)
    for folder in path.parents:
        if folder.parent == EMULATOR or folder.name == "include" or folder.parent.name == "c++":
            return str(path.relative_to(folder))
    return header


def without_places(text: str) -> str:
    """So that a program hits the cache wherever it lies."""
    return _LINE_MARKER.sub("", text)
