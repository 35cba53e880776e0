"""The system's C++ compiler as the emulator uses it, with a cache keyed by content."""

from __future__ import annotations

import hashlib
import os
import platform
import re
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache as memoised
from pathlib import Path

from porter import cache, process
from porter.runners import toolchains

EMULATOR = Path(__file__).parent.parent / "include" / "emulator"

_LIMITS = process.Limits(seconds=900, output_bytes=512 << 20)
_CACHE = "emulator-1"
_CACHE_BYTES = 2 << 30
_TRIM_SECONDS = 120  # measuring the cache takes longer than checking a kernel
_LIBRARY = re.compile(r"^(libraries|cuda/cuda)/|thrust/|^cuda/cu(b|rand)|^hip/hip(cub|blas|rand)")
_ERROR = re.compile(
    r"\berror: (.*)|(undefined reference to .*|multiple definition of [^;]*|cannot find -l\S*)"
    r"""|^ *(".*"), referenced from""",  # as Apple's linker says it
    re.M,
)

# Device code relies on these in practice, and the emulator must not add faults of its own.
_SEMANTICS = ("-fno-strict-aliasing", "-fwrapv", "-fsigned-char", "-ffp-contract=off", "-fno-math-errno")
_IF_SUPPORTED = ("-ftrivial-auto-var-init=zero", "-fno-aggressive-loop-optimizations", "-fno-strict-return")
_FOR_GCC = ("-frounding-math",)  # g++ 12 otherwise folds `0.0f - (float)n` into a negation, which can give -0
_FOR_SPEED = ("-fpeel-loops",)  # unrolls the short loops of tiled kernels, as device compilers do
# The replaced clocks are weak, and dyld would let a library's definition win over one that is exported.
_KEPT_FROM_DYLD = ("__ZNSt3__16chrono*3nowEv", "__ZNSt3__113random_deviceclEv", "_omp_get_wtime")


class BuildError(Exception):
    def __init__(self, cause: str, log: str = "", *, where: str = "", may_be_sound: bool = False) -> None:
        """`where` names what refused it, if not the executor's compiler. With `may_be_sound`, that may be
        what falls short."""
        super().__init__(cause)
        self.where = where
        self.may_be_sound = may_be_sound
        self.cause = cause
        self.log = log


class Cxx:
    def __init__(self, compiler: toolchains.Compiler) -> None:
        self.version = compiler.version
        self.is_clang = compiler.is_clang
        self._command = compiler.command
        installed = Path(shutil.which(compiler.command[0]) or compiler.command[0]).stat()
        self._identity = repr((compiler, installed.st_mtime_ns, installed.st_size, platform.machine()))
        wanted = (*_IF_SUPPORTED, *(() if self.is_clang else _FOR_GCC), *_FOR_SPEED, *_processor_flags())
        self.flags = (*_SEMANTICS, "-w", "-pthread", *(flag for flag in wanted if self.accepts(flag)))
        hidden = _KEPT_FROM_DYLD if toolchains.is_mac() else ()
        self.link_flags = tuple(f"-Wl,-unexported_symbol,{name}" for name in hidden)

    def run(self, arguments: Sequence[str | Path], cwd: Path) -> bytes:
        environment = {**toolchains.environment(), "SOURCE_DATE_EPOCH": "1700000000"}
        command = [*self._command, *arguments]
        finished = process.run_compiler(command, cwd=cwd, env=environment, limits=_LIMITS)
        if finished.ok:
            return finished.stdout
        log = finished.stderr.decode(errors="replace")
        if finished.stopped:
            raise BuildError(f"the compiler was stopped at its {finished.stopped} limit", log)
        found = _ERROR.search(log)
        cause = found and (found[1] or found[2] or f"undefined reference to {found[3]}").strip()
        raise BuildError(cause or "the compiler failed", log)

    def accepts(self, flag: str, *, links: bool = True) -> bool:
        def ask(folder: Path) -> None:
            (folder / "empty.cpp").write_text("int main() {}\n")
            with suppress(BuildError):
                self.run(["-Werror", flag, *["-c"] * (not links), "empty.cpp", "-o", "accepted"], folder)

        return (self.cached(("accepts", flag, links), ask) / "accepted").exists()

    def cached(self, key: Sequence[object], make: Callable[[Path], object]) -> Path:
        """A folder that `make` has filled, now or in an earlier run. Only one process makes it."""
        digest = hashlib.sha256(self._identity.encode())
        for part in key:
            digest.update(hashlib.sha256(str(part).encode(errors="surrogateescape")).digest())
        folder = cache.directory(_CACHE) / digest.hexdigest()[:32]
        complete = folder / "complete"
        with _locked(folder):
            if not complete.exists():
                try:
                    make(folder)
                except BaseException:
                    for leftover in folder.iterdir():
                        leftover.unlink()
                    raise
            complete.touch()
        return folder


def find() -> Cxx | None:
    compiler = toolchains.find_cxx()
    return compiler and Cxx(compiler)


@memoised
def emulator_digest(*, of_libraries: bool = False) -> str:
    """Nothing else includes the libraries' headers, so they have a digest of their own."""
    digest = hashlib.sha256()
    for path in sorted(EMULATOR.rglob("*")):
        if path.is_file() and of_libraries == bool(_LIBRARY.search(path.relative_to(EMULATOR).as_posix())):
            digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def trim_cache() -> None:
    """Drops what was used longest ago, but nothing that another check may be using now."""
    _trim(cache.directory(_CACHE), int(time.monotonic() // _TRIM_SECONDS))


@memoised
def _trim(root: Path, _period: int) -> None:
    entries: list[tuple[float, int, Path]] = []
    for folder in root.iterdir():
        with suppress(OSError):
            stats = [entry.stat() for entry in os.scandir(folder)]
            used = max((stat.st_mtime for stat in stats), default=folder.stat().st_mtime)
            entries.append((used, sum(stat.st_size for stat in stats), folder))
    excess = sum(size for _, size, _ in entries) - _CACHE_BYTES
    for used, size, folder in sorted(entries):
        if excess <= 0 or used > time.time() - 3600:
            break
        shutil.rmtree(folder, ignore_errors=True)
        excess -= size


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    import fcntl  # Windows lacks it, and never gets this far

    folder.mkdir(exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems can't lock a folder
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _processor_flags() -> tuple[str, ...]:
    """Fused multiply-add and half conversions are many times slower in software."""
    with suppress(OSError):
        features = Path("/proc/cpuinfo").read_text().partition("\n\n")[0].split()
        return tuple(f"-m{name}" for name in ("fma", "f16c", "popcnt") if name in features)
    return ()
