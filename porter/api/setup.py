"""Install what a target needs and this machine lacks, where conda-forge or a vendor's wheel has it."""

from __future__ import annotations

import os
import platform
import shutil
import sys
from collections.abc import Callable
from typing import NamedTuple

from porter import process
from porter.api import machine, targets
from porter.api.machine import Capability
from porter.errors import PorterError
from porter.runners import listings, metal_cpp, sycl_libraries, toolchains


class _Toolchain(NamedTuple):
    name: str
    packages: tuple[str, ...]
    probe: Callable[[], Capability]
    overrides: tuple[str, ...] = ()


_CXX = _Toolchain("cxx", ("gxx",), machine.emulation)
_OPENCL_PACKAGES = ("intel-opencl-rt=2025.3", "ocl-icd", "opencl-headers")
_SYCL_PACKAGES = ("dpcpp_impl_linux-64=2025.3", "llvm-openmp", *_OPENCL_PACKAGES)
# A later TBB needs GCC 14's libstdc++, so a program that has loaded an older one sees no device.
_OLDER_TBB = ("tbb=2022.1",)
_HIP = _Toolchain("hip", ("hipcc", "hip-devel", "rocm-device-libs"), machine.hip_compilation)
_ASSEMBLY = "asm"  # no target, but what `dataset build --with-asm` needs for AMD's GPUs
_NEEDS = {
    "opencl": (_CXX, _Toolchain("opencl", _OPENCL_PACKAGES, machine.opencl_runtime, _OLDER_TBB)),
    "sycl": (_CXX, _Toolchain("sycl", _SYCL_PACKAGES, machine.sycl_runtime, _OLDER_TBB)),
    "cpu": (_CXX, _Toolchain("cxx", ("gxx",), machine.cpu_runtime)),
    "metal": (_CXX, _Toolchain("cxx", ("gxx",), machine.metal_runtime)),
    "cuda": (_CXX,),
    "hip": (_CXX, _HIP),
    _ASSEMBLY: (_HIP, _Toolchain(listings.AMD_TOOLCHAIN, listings.AMD_PACKAGES, machine.amd_assembly)),
}


def set_up(target: str, *, announce: Callable[[str], None], show_progress: bool = False) -> list[Capability]:
    """What the machine can do for `target` afterwards. Whatever works already is left as it is."""
    name = target if target == _ASSEMBLY else targets.find(target).name
    if not process.SUPPORTED:
        raise PorterError(process.USE_WSL)
    if (
        name == "metal"
        and toolchains.is_mac()
        and not (metal_cpp.find() or os.environ.get(metal_cpp.VARIABLE))
    ):
        announce(f"looking for Apple's metal-cpp headers in {metal_cpp.WHEEL} on PyPI")
        announce(f"installed metal-cpp in {metal_cpp.install()}")
    provided = [_provide(toolchain, announce, show_progress) for toolchain in _NEEDS[name]]
    if name == "sycl" and all(capability.available for capability in provided):
        provided += (_provide_sycl_library(library, announce) for library in sycl_libraries.CHOICES)
    return provided


def _provide_sycl_library(library: str, announce: Callable[[str], None]) -> Capability:
    before = machine.sycl_library(library)
    has_wheels = sys.platform == "linux" and platform.machine() == "x86_64"
    if before.available or sycl_libraries.is_named(library) or not has_wheels:
        return before
    package = next(one for one in sycl_libraries.CHOICES[library] if one.wheels)
    announce(f"looking for {package.title} in {', '.join(package.wheels)} on PyPI")
    try:
        announce(f"installed {package.title} in {sycl_libraries.install(package)}")
    except PorterError as error:  # programs that don't use it can be ported all the same
        return before._replace(detail=f"{before.detail}; {error}")
    return machine.sycl_library(library)


def _provide(toolchain: _Toolchain, announce: Callable[[str], None], show_progress: bool) -> Capability:
    before = toolchain.probe()
    if before.available or sys.platform != "linux":  # on macOS, only Apple may hand out the system's headers
        return before
    from porter.runners import install  # late: rattler is large, and absent on Windows

    was_there = toolchains.installed_prefix(toolchain.name).exists()
    packages = ", ".join(toolchain.packages)
    announce(f"looking for {packages} on conda-forge")
    prefix = install.install(
        toolchain.name, toolchain.packages, overrides=toolchain.overrides, show_progress=show_progress
    )
    if prefix is None:
        return before._replace(
            detail=f"{before.detail}; conda-forge offers this machine no set of {packages}"
        )
    after = toolchain.probe()
    if not after.available and was_there:  # a variable, not the toolchain, may be at fault
        return after._replace(detail=f"{after.detail}; installing {packages} again didn't help")
    if not after.available:
        shutil.rmtree(prefix, ignore_errors=True)
        return after._replace(detail=f"{after.detail}; installing {packages} didn't help, and was undone")
    announce(f"installed {packages} in {prefix}")
    return after
