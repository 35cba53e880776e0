"""Compile one unit's device code to text: PTX and SASS with NVIDIA's tools, and AMD's assembly with clang.

A listing is the same in any folder, and holds no path of this machine. Nothing is run.
"""

from __future__ import annotations

import errno
import os
import platform
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from porter import process
from porter.errors import PorterError
from porter.program import Unit
from porter.runners import nvcc, toolchains
from porter.runners.hipcc import first_error
from porter.runners.plain_names import PlainNames, standard
from porter.runners.toolchains import Compiler

RDNA3 = "gfx1100"
AMD_TOOLCHAIN = "asm"  # for GPUs that are newer than the installed ROCm
AMD_PACKAGES = ("clang-19", "rocm-device-libs=6.4")

_LIMITS = process.Limits(seconds=900, output_bytes=256 << 20)
_NO_ROOM = tuple(map(os.strerror, (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)))
_NEEDS_LINKING = re.compile(r"Unresolved extern|requires separate compilation|relocatable device code")
# nvcc names what has internal linkage after a hash of the file's absolute path, and of its own process id.
_PLACE_HASH = re.compile(r"(_GLOBAL__N__|_INTERNAL_)[0-9a-f]{8}(_\d+_unit0_cu_)(\w{8}_\d+)?")
_NVIDIA_REMEDY = (
    "run `pip install '.[asm]'` in porter's folder, or install NVIDIA's CUDA Toolkit; neither needs a GPU"
)


class Rejected(Exception):
    """The compiler does not take this source with these flags. Its first error is the message."""


class Text(NamedTuple):
    text: str
    compiler: str  # each tool with its version
    flags: tuple[str, ...]  # all that bear on the code, but the architecture and the program's own macros


def ptx(unit: Unit, architecture: str, flags: Sequence[str]) -> Text:
    compiler = _nvcc()
    used = (f"-std={standard(unit)}", *nvcc.EXTRAS, *flags)
    with _scratch() as scratch:
        *own, name = PlainNames(scratch).arguments(unit, ".cu")
        own = [word for word in own if word.startswith("-I")]
        # `assert` spells its file's name as an array of bytes, which only the preprocessor can change.
        hidden = [f"-Xcompiler=-fmacro-prefix-map={_toolkit(compiler)}=cuda"]
        command = [*compiler.command, f"-arch={architecture}", *used, *own, *hidden, "-ptx", name]
        text = _output([*command, "-o", "out"], scratch)
        text = text.replace(_toolkit(compiler), "cuda")
    return Text(_without_hashes(text), compiler.version, used)


def sass(given: Text, architecture: str, flags: Sequence[str]) -> Text:
    """Of the very PTX that is `given`."""
    compiler, disassembler = _nvcc(), _nvdisasm()
    with _scratch() as scratch:
        (scratch / "unit.ptx").write_text(given.text, encoding="utf-8")
        command = [*compiler.command, f"-arch={architecture}", *flags, "-cubin", "unit.ptx", "-o", "cubin"]
        _run(command, scratch)
        text = _run([*disassembler.command, "--print-code", "cubin"], scratch)
    return Text(text, f"{compiler.version}, {disassembler.version}", given.flags)


def needs_linking(error: Rejected) -> bool:
    """Whether the unit calls device code of another, and so takes `-rdc=true`."""
    return bool(_NEEDS_LINKING.search(str(error)))


def amdgcn(unit: Unit, architecture: str, flags: Sequence[str]) -> Text:
    compiler = amd_compiler(architecture)
    used = (f"-std={standard(unit)}", "-O3", *flags)
    with _scratch() as scratch:
        *own, name = PlainNames(scratch).arguments(unit, ".hip")
        own = [word for word in own if word.startswith("-I")]
        places = {str(scratch): ".", str(_rocm()): "rocm", str(_own_prefix()): "clang"}
        hidden = [f"-ffile-prefix-map={place}={word}" for place, word in places.items() if _is_plain(place)]
        command = [*compiler.command, *_for_device(architecture), *used, *own, *hidden, name]
        text = _output([*command, "-o", "out"], scratch)
    return Text(text, compiler.version, used)


@cache
def amd_compiler(architecture: str) -> Compiler:
    """hipcc if its ROCm knows the GPU, else the clang of `porter setup asm`, with hipcc's headers."""
    hipcc = toolchains.find_hipcc()
    if hipcc is None:
        raise PorterError("AMD's assembly needs hipcc, and none was found; run `porter setup asm`")
    if (fault := _fault(hipcc, architecture)) is None:
        return hipcc
    if (newer := _newer_clang(hipcc)) is None:
        raise PorterError(
            f"{hipcc.version} can't compile for {architecture} ({fault}); "
            "`porter setup asm` installs a newer compiler"
        )
    if fault := _fault(newer, architecture):
        raise PorterError(f"neither {hipcc.version} nor clang can compile for {architecture} ({fault})")
    return newer


def _newer_clang(hipcc: Compiler) -> Compiler | None:
    prefix = _own_prefix()
    clang = toolchains.find_own(prefix / "bin/clang-19")
    libraries = next((prefix / "conda-meta").glob("rocm-device-libs-*.json"), None)
    if clang is None or libraries is None:
        return None
    places = (
        f"--target={platform.machine()}-linux-gnu",  # conda's own target would miss the system's C++ headers
        "--gcc-toolchain=/usr",
        "--sysroot=/",
        f"--rocm-path={_rocm()}",
        f"--rocm-device-lib-path={prefix}/lib/amdgcn/bitcode",
    )
    version = (
        f"clang {clang.version.partition('version ')[2].split()[0]}, "
        f"with the headers of HIP {hipcc.version.split()[1]} "
        f"and ROCm's device libraries {libraries.name.split('-')[3]}"
    )
    return Compiler((*clang.command, *places), version, True)


def _fault(compiler: Compiler, architecture: str) -> str | None:
    with _scratch() as scratch:
        (scratch / "empty.hip").touch()
        try:
            _run([*compiler.command, *_for_device(architecture), "-nogpuinc", "empty.hip"], scratch)
        except Rejected as error:
            return str(error).partition(";")[0]
    return None


def _for_device(architecture: str) -> list[str]:
    """Without `-cuid`, some names would hold a hash of the file's path."""
    return ["-xhip", f"--offload-arch={architecture}", "--cuda-device-only", "-S", "-cuid=porter", "-w"]


def _own_prefix() -> Path:
    return toolchains.installed_prefix(AMD_TOOLCHAIN)


def _rocm() -> Path:
    hipcc = toolchains.find_hipcc()
    assert hipcc
    return Path(hipcc.command[0]).resolve().parent.parent


def _is_plain(path: str) -> bool:
    """hipcc hands its arguments to a shell."""
    return bool(re.fullmatch(r"[\w./+@-]+", path))


def _nvcc() -> Compiler:
    if compiler := toolchains.find_nvcc():
        return compiler
    raise PorterError(f"PTX and SASS need nvcc, and none was found; {_NVIDIA_REMEDY}")


def _nvdisasm() -> Compiler:
    if disassembler := toolchains.find_nvdisasm():
        return disassembler
    raise PorterError(f"SASS needs nvdisasm, and none was found; {_NVIDIA_REMEDY}")


@cache
def _toolkit(compiler: Compiler) -> str:
    """As nvcc spells it. The command may be a script that lies elsewhere."""
    command = [*compiler.command, "--dryrun", "-E", "empty.cu"]
    said = process.run(command, cwd="/", env=toolchains.environment(), limits=_LIMITS).stderr
    top = re.search(r"^#\$ TOP=(.+)$", os.fsdecode(said), re.M)
    return top[1] if top and _is_plain(top[1]) else "/usr/local/cuda"


def _without_hashes(text: str) -> str:
    """Each keeps its length, which a mangled name states."""
    return _PLACE_HASH.sub(lambda found: f"{found[1]}{'0' * 8}{found[2]}{'0' * len(found[3] or '')}", text)


@contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="porter-asm-") as name:
        yield Path(name).resolve()


def _output(command: Sequence[str], scratch: Path) -> str:
    _run(command, scratch)
    text = (scratch / "out").read_text(encoding="utf-8", errors="replace")
    # With debugging information, a compiler may name a file by where its link leads.
    for link in sorted(scratch.glob("folder*"), key=lambda one: -len(str(one.resolve()))):
        text = text.replace(str(link.resolve()), link.name)
    return text.replace(str(scratch), ".")


def _run(command: Sequence[str], scratch: Path) -> str:
    tool = Path(command[0]).name
    environment = {**toolchains.environment(), "TMPDIR": str(scratch)}
    finished = process.run_compiler(command, cwd=scratch, env=environment, limits=_LIMITS)
    said = finished.stderr.decode(errors="replace")
    if finished.ok:
        return finished.stdout.decode(errors="replace")
    if cause := next((one for one in _NO_ROOM if one in said), None):
        raise PorterError(f"{tool} can't write its output: {cause}")
    if finished.signal in ("SIGKILL", "SIGXFSZ"):
        raise PorterError(f"{tool} was ended by {finished.signal}")
    if finished.stopped:
        raise Rejected(f"{tool} was stopped at its {finished.stopped} limit")
    raise Rejected(first_error(said).replace(str(scratch), "."))
