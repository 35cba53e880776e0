"""Find the compilers on this machine: named by a variable, installed by `porter setup`, or on PATH."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from porter import cache, process

_PROBE = process.Limits(seconds=60)


class Compiler(NamedTuple):
    command: tuple[str, ...]
    version: str  # one line, such as "g++ (Debian 12.2.0-14) 12.2.0"
    is_clang: bool


def is_mac() -> bool:
    return sys.platform == "darwin"


def installed_prefix(name: str) -> Path:
    """Where `porter setup` puts the toolchain called `name`."""
    return cache.root() / "toolchains" / name


def find_cxx() -> Compiler | None:
    """The C++ compiler that builds programs for the emulator. A set CXX is the only one tried."""
    return _first(_candidates("CXX", [str(installed_prefix("cxx") / "bin/c++"), "c++", "g++", "clang++"]))


def find_hipcc() -> Compiler | None:
    """AMD's compiler. A set HIPCC is the only one tried, so `HIPCC=none` turns it off."""
    rocm = os.environ.get("ROCM_PATH", "/opt/rocm")
    places = [str(installed_prefix("hip") / "bin/hipcc"), "hipcc", f"{rocm}/bin/hipcc"]
    return _first(_candidates("HIPCC", places))


def find_nvcc() -> Compiler | None:
    """NVIDIA's compiler, from a toolkit or from its wheels. A set NVCC is the only one tried."""
    return _find_nvidias("nvcc")


def find_nvdisasm() -> Compiler | None:
    """NVIDIA's disassembler. A set NVDISASM is the only one tried."""
    return _find_nvidias("nvdisasm")


def _find_nvidias(name: str) -> Compiler | None:
    toolkit = os.environ.get("CUDA_PATH", "/usr/local/cuda")
    wheels = f"{sysconfig.get_path('platlib')}/nvidia/cu13"
    return _first(_candidates(name.upper(), [name, f"{toolkit}/bin/{name}", f"{wheels}/bin/{name}"]))


def find_own(path: Path) -> Compiler | None:
    """A compiler that `porter setup` installed."""
    return _first(iter([(str(path),)])) if path.is_file() else None


def find_sycl() -> Compiler | None:
    """DPC++ or AdaptiveCpp. A set SYCLCXX is the only one tried."""
    places = [str(installed_prefix("sycl") / "bin/icpx"), "icpx", "acpp"]
    clang = shutil.which("clang++")  # every clang takes -fsycl, but only DPC++'s has the runtime
    if clang and (Path(clang).resolve().parent.parent / "lib/libsycl.so").exists():
        places.append(clang)
    return _first(_candidates("SYCLCXX", [*places, "/opt/intel/oneapi/compiler/latest/bin/icpx"]))


def installed_opencl() -> Path:
    """The prefix of Intel's runtime for CPUs, which `porter setup sycl` brings too."""
    own, shared = installed_prefix("opencl"), installed_prefix("sycl")
    return shared if shared.is_dir() and not own.is_dir() else own


def find_make() -> str | None:
    return (shutil.which("gmake") or shutil.which("make")) if process.SUPPORTED else None


def environment() -> dict[str, str]:
    """For running a compiler. Without HIP_PLATFORM, hipcc hands over to nvcc where it finds one, and
    without a default target it starts a slow search for GPUs that fails noisily where there are none."""
    return {**os.environ, "HIP_PLATFORM": "amd", "HCC_AMDGPU_TARGET": "gfx90a", "LC_ALL": "C"}


def _candidates(variable: str, defaults: list[str]) -> Iterator[tuple[str, ...]]:
    try:
        chosen = shlex.split(os.environ.get(variable, ""))
    except ValueError:
        return
    for name, *flags in [chosen] if chosen else [[name] for name in defaults]:
        if path := shutil.which(name):
            yield (os.path.abspath(path), *flags)


def _first(commands: Iterator[tuple[str, ...]]) -> Compiler | None:
    return next(filter(None, map(_identify, commands)), None) if process.SUPPORTED else None


@lru_cache
def _identify(command: tuple[str, ...]) -> Compiler | None:
    try:
        answer = process.run([*command, "--version"], cwd="/", env=environment(), limits=_PROBE)
    except OSError:
        return None
    text = answer.stdout.decode(errors="replace").strip()
    if not answer.ok or not text:
        return None
    version = text.splitlines()[0]
    if hip := re.search(r"HIP version: (\S+)", text):
        clang = re.search(r"clang version (\S+)", text)
        version = f"hipcc {hip[1]}" + (f" (clang {clang[1]})" if clang else "")
    elif cuda := re.search(r"Cuda compilation tools.* V(\S+)", text):
        version = f"{'nvdisasm' if version.startswith('nvdisasm') else 'nvcc'} {cuda[1]}"
    return Compiler(command, version, "clang" in text)
