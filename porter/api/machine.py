"""What this machine can translate, compile and run. Each claim is tried on a small program."""

from __future__ import annotations

import platform
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from porter import cache, checker, process
from porter.api.targets import TARGETS
from porter.checker import gpu, isolation
from porter.checker.cpu import survey as cpu_survey
from porter.checker.metal import survey as metal_survey
from porter.checker.opencl import survey as opencl_survey
from porter.checker.sycl import survey as sycl_survey
from porter.errors import PorterError
from porter.program import Program, Unit
from porter.runners import hipcc, listings, nvcc, toolchains

_PROBE = Path(__file__).with_name("probe.cu")
_SURVEYS = gpu, opencl_survey, sycl_survey, metal_survey, cpu_survey


class Capability(NamedTuple):
    name: str
    available: bool
    detail: str  # what provides it, or why it is missing
    remedy: str | None = None


def survey() -> list[Capability]:
    return [
        Capability("translate", True, f"to {', '.join(TARGETS)}"),
        emulation(),
        hip_compilation(),
        _cuda_compilation(),
        _makefiles(),
        _isolation(),
        *(Capability(*one) for part in (_SURVEYS if process.SUPPORTED else ()) for one in part.survey()),
    ]


def description() -> dict[str, str]:
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        "cache": str(cache.root()),
    }


def emulation() -> Capability:
    if not process.SUPPORTED:
        return Capability("check", False, "checking needs Linux or macOS", process.USE_WSL)
    remedy = "run `porter setup hip`, or install g++ or clang++; CXX names a particular one"
    if sys.platform == "darwin":
        remedy = "run `xcode-select --install`; CXX names a particular compiler"
    compiler = toolchains.find_cxx()
    if compiler is None:
        return Capability("check", False, "no C++ compiler was found", remedy)
    if fault := _fault(_emulate_probe):
        return Capability("check", False, f"{compiler.version} fails on a small program: {fault}", remedy)
    return Capability("check", True, f"CUDA and HIP run on the CPU, built by {compiler.version}")


def hip_compilation() -> Capability:
    remedy = "ROCm has no compiler for this system; compile the port on Linux"
    if sys.platform == "linux":
        remedy = (
            "on Debian or Ubuntu run `sudo apt-get install hipcc libamdhip64-dev rocm-device-libs`; "
            "elsewhere install AMD's ROCm; HIPCC names a particular one"
        )
    compiler = toolchains.find_hipcc()
    if compiler is None:
        return Capability(
            "compile_hip", False, "no hipcc was found, so checks rest on emulation alone", remedy
        )
    if fault := _fault(_compile_probe):
        return Capability(
            "compile_hip", False, f"{compiler.version} fails on a small program: {fault}", remedy
        )
    return Capability("compile_hip", True, f"{compiler.version}, for {' and '.join(hipcc.ARCHITECTURES)}")


def amd_assembly() -> Capability:
    try:
        text = listings.amdgcn(Unit(_PROBE, "hip"), listings.RDNA3, ())
    except (PorterError, listings.Rejected) as error:
        return Capability("amd_assembly", False, str(error), "install ROCm 5.4 or later; HIPCC names one")
    return Capability("amd_assembly", True, f"{text.compiler}, for {listings.RDNA3}")


def opencl_runtime() -> Capability:
    return Capability(*opencl_survey.full_runtime())


def sycl_runtime() -> Capability:
    return Capability(*sycl_survey.devices()[0])


def sycl_library(name: str) -> Capability:
    return Capability(*sycl_survey.library(name))


def metal_runtime() -> Capability:
    return Capability(*metal_survey.survey()[0])


def cpu_runtime() -> Capability:
    return Capability(*cpu_survey.survey()[0])


def _cuda_compilation() -> Capability:
    remedy = "install NVIDIA's CUDA Toolkit, which needs no GPU; NVCC names a particular one"
    compiler = toolchains.find_nvcc() if process.SUPPORTED else None
    if compiler is None:
        detail = "no nvcc was found, so checks of --to cuda and --single-source don't compile for NVIDIA"
        return Capability("compile_cuda", False, detail, remedy)
    if fault := _fault(_compile_cuda_probe):
        detail = f"{compiler.version} fails on a small program: {fault}"
        return Capability("compile_cuda", False, detail, remedy)
    return Capability("compile_cuda", True, f"{compiler.version}, for {nvcc.ARCHITECTURE}")


def _isolation() -> Capability:
    remedy = "run porter in a container or a virtual machine"
    if sys.platform == "linux":
        remedy = "install bubblewrap, or allow unprivileged user namespaces; docs/isolation.md has details"
    try:
        sandbox = isolation.find()
    except PorterError as error:
        return Capability("isolate", False, str(error), remedy)
    if not sandbox.isolates:
        detail = f"checked programs can use the network and write to your files: {sandbox.obstacle}"
        return Capability("isolate", False, detail, remedy)
    detail = (
        f"by {sandbox.method}, checked programs have no network and write only to a scratch folder; "
        "they can read your files, and compilers and make are not isolated"
    )
    return Capability("isolate", True, detail)


def _makefiles() -> Capability:
    if make := toolchains.find_make():
        return Capability("read_makefiles", True, make)
    remedy = "install GNU make, or pass flags with -I, -D or -p" if process.SUPPORTED else process.USE_WSL
    return Capability("read_makefiles", False, "no GNU make can be run", remedy)


def _fault(probe: Callable[[], str | None]) -> str | None:
    try:
        return probe()
    except (PorterError, OSError) as error:
        return str(error)


def _emulate_probe() -> str | None:
    side = checker.run_program(Program("probe", _PROBE.parent, (Unit(_PROBE, "cuda"),)), dialect="cuda")
    return None if side.exit_code == 0 else hipcc.first_error(side.stderr or f"exit status {side.exit_code}")


def _compile_probe() -> str | None:
    compiled = hipcc.compile_program(Program("probe", _PROBE.parent, (Unit(_PROBE, "hip"),)))
    return compiled.cause if compiled else None


def _compile_cuda_probe() -> str | None:
    compiled = nvcc.compile_program(Program("probe", _PROBE.parent, (Unit(_PROBE, "cuda"),)))
    return compiled.cause if compiled else None
