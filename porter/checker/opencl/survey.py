"""What `doctor` and `setup` say about OpenCL. Each device is tried on a small kernel."""

from __future__ import annotations

import json
from pathlib import Path

from porter.checker import compiler
from porter.checker.gpu import Finding, Unusable
from porter.checker.opencl import devices, oclgrind, programs
from porter.checker.opencl.devices import Device
from porter.checker.opencl.executor import GET_PYOPENCL, find_pyopencl
from porter.runners import hipcc

_PROBE = Path(__file__).with_name("probe.cl")
_EXPECTED = [sum(range(64, 96)) if lane // 32 == 1 else 127 - lane for lane in range(128)]
_POCL_CAVEAT = "; it miscompiles a few kernels with a barrier under a branch, so confirm a mismatch elsewhere"
_FEATURES = ("double", "int64_atomics", "svm", "subgroups")


def survey() -> list[Finding]:
    listed = [_describe(number, device) for number, device in enumerate(devices.find_all())]
    pyopencl, simulator = find_pyopencl(), oclgrind.find()
    bare = Finding("pyopencl", False, "kernels without a program can't run on OpenCL", GET_PYOPENCL)
    watched = Finding("oclgrind", False, "--thorough leaves out that stage", "install Oclgrind")
    return [
        _running(),
        *listed,
        Finding("pyopencl", True, f"{pyopencl[0]} runs kernels without a program") if pyopencl else bare,
        Finding("oclgrind", True, f"{simulator} watches an OpenCL port, with --thorough")
        if simulator
        else watched,
    ]


def full_runtime() -> Finding:
    """For `setup`, which has nothing to add to a GPU or a CPU runtime with sub-groups of 32."""
    try:
        _require_kit()
    except Unusable as lack:
        return Finding("run_opencl", False, *lack.args)
    every = devices.find_all(with_installed=True)
    good = [one for one in every if (one.kind == "gpu" or "subgroups" in one.features) and not _fault(one)]
    if good:
        return Finding("run_opencl", True, f"ports run on {devices.best_of(good).label}")
    why = (
        "no OpenCL device is a GPU or has working sub-groups of 32" if every else "there is no OpenCL device"
    )
    return Finding("run_opencl", False, why, "install your GPU's OpenCL driver, or PoCL")


def _running() -> Finding:
    try:
        device = devices.choose("auto")
        _require_kit()
    except Unusable as lack:
        return Finding("run_opencl", False, *lack.args)
    detail = f"ports run on {device.label}; {devices.CHOICE} chooses another, by number or name"
    if device.kind == "gpu" or "subgroups" in device.features:
        return Finding("run_opencl", True, detail)
    return Finding("run_opencl", True, detail, "for sub-groups of 32 on a CPU, run `porter setup opencl`")


def _require_kit() -> None:
    if (cxx := compiler.find()) is None:
        raise Unusable("there is no C++ compiler", "run `porter setup opencl`, or install g++")
    programs.find_kit(cxx)


def _describe(number: int, device: Device) -> Finding:
    name = f"opencl_{number}"
    has = ", ".join(one for one in _FEATURES if one in device.features)
    lacks = ", ".join(one for one in _FEATURES if one not in device.features)
    detail = f"{device.label} ({device.kind}, driver {device.driver})"
    detail += f"; has {has}" * bool(has) + f"; lacks {lacks}" * bool(lacks)
    if fault := _fault(device):
        return Finding(name, False, f"{detail}; warning: {fault}", devices.SETUP)
    return Finding(name, True, detail + _POCL_CAVEAT * ("PoCL 3." in device.platform_version))


def _fault(device: Device) -> str | None:
    if device.known_fault:
        return device.known_fault
    answer = device.ask("probe", _PROBE, ["-DSUBGROUPS"] * ("subgroups" in device.features))
    if not answer.ok:
        said = answer.stderr.decode(errors="replace") or "it crashes"
        return f"a small kernel fails: {hipcc.first_error(said)}"
    return (
        None
        if json.loads(answer.stdout.splitlines()[-1]) == _EXPECTED
        else "a small kernel gives wrong results"
    )
