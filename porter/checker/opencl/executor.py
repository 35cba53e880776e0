"""Runs a port on an OpenCL device: a program through its own host, and a bare kernel through pyopencl."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Mapping
from importlib import metadata, util
from pathlib import Path

from porter.checker import gpu, hosts
from porter.checker.building import Built
from porter.checker.compiler import BuildError, Cxx
from porter.checker.lazy import lazy
from porter.checker.opencl import description, devices, logs, oclgrind, programs
from porter.checker.options import Device, Probe
from porter.checker.tracer import POSSIBLE_PROBES, TIMED_LAUNCHES, build_tracing
from porter.checker.traits import Traits
from porter.program import Program
from porter.runners import hipcc

_WITH_HOST = Traits(
    has_own_runtime=True,
    other_device=f"`porter doctor` lists the devices, and {devices.CHOICE} chooses one",
    watcher=oclgrind.WATCHER,
    tidy_log=logs.tidy,
)
TRAITS = {"opencl": _WITH_HOST, "pyopencl": _WITH_HOST._replace(runs_only_kernels=True)}
GET_PYOPENCL = "pip install pyopencl"

_CACHE_VARIABLES = ("POCL_CACHE_DIR", "CUDA_CACHE_PATH", "NEO_CACHE_DIR", "MESA_SHADER_CACHE_DIR")
_PACKAGES = Path(__file__).parents[3]  # the folder that holds porter


def kernels_of(program: Program) -> Program:
    """Its device code alone."""
    return program._replace(units=tuple(unit for unit in program.units if unit.language == "opencl")[:1])


def find_pyopencl() -> tuple[str, Path] | None:
    """Its version and the folder that it is installed in, without importing it."""
    spec = util.find_spec("pyopencl")
    if spec is None or spec.origin is None:
        return None
    return f"pyopencl {metadata.version('pyopencl')}", Path(spec.origin).parent.parent


class OpenClExecutor:
    is_emulated = False
    wave_size = 32

    def __init__(self, cxx: Cxx, wish: Device, program: Program | None = None) -> None:
        """With no program, it looks only for a device. Raises Unusable."""
        self._cxx = cxx
        self._device = device = devices.choose(wish)
        self.name, self.compiler = "opencl", f"{cxx.version} and OpenCL driver {device.driver}"
        self.device = f"{device.name.strip()} ({device.platform})"
        if device.known_fault:
            self.device += f", though {device.known_fault}"
        self.device_nodes = gpu.device_nodes() if device.kind != "cpu" else ()
        environment = {**device.environment(), "PORTER_DEVICE_NAME": device.name}
        if device.kind == "gpu":  # on a CPU, this would be the host's memory, and cost each run a second
            environment["PORTER_MEASURE_PEAK"] = "1"
        if program and _is_bare(program):
            if not (pyopencl := find_pyopencl()):
                raise gpu.Unusable("a kernel without a program needs pyopencl", GET_PYOPENCL)
            self.name, self.compiler = "pyopencl", f"OpenCL driver {device.driver}, through {pyopencl[0]}"
            chosen = [Path(name).absolute() for name in os.environ.get("PYTHONPATH", "").split(":") if name]
            environment["PYTHONPATH"] = ":".join(map(str, [*chosen, _PACKAGES, pyopencl[1]]))
            environment["PORTER_TIMED_LAUNCHES"] = str(TIMED_LAUNCHES)
            environment |= {"OPENBLAS_NUM_THREADS": "1", "PYOPENCL_NO_CACHE": "1"}  # for a quick start
        elif program:
            _ = self._kit
        self.environment: Mapping[str, str] = environment

    def build(self, program: Program) -> Built:
        built = self._build_for_pyopencl(program) if _is_bare(program) else self._build_host(program)
        built = built._replace(cache_variables=_CACHE_VARIABLES)
        simulator = oclgrind.find()
        return (
            built._replace(instrumented=lambda: oclgrind.simulated(built, simulator, self._cxx))
            if simulator
            else built
        )

    def supports(self, probe: Probe) -> bool:
        return probe.uses_only({*POSSIBLE_PROBES, "unfused", "find_races"})

    def compile(self, program: Program) -> bool | None:
        """Builds the host and the kernels. None if the device lacks what those need. Raises BuildError."""
        if not _is_bare(program):
            programs.build(self._cxx, self._kit, program)
        features = self._device.usable_features
        for unit in kernels_of(program).units:
            if description.missing_features(unit.path, features):
                return None
            answer = self._device.ask("build", unit.path, description.build_options(unit, features))
            if not answer.ok:
                log = logs.tidy(answer.stderr.decode(errors="replace")) or "OpenCL's compiler crashes"
                raise BuildError(hipcc.first_error(log), log)
        return True

    @lazy
    def _kit(self) -> hosts.Kit:
        return programs.find_kit(self._cxx)

    def _build_host(self, program: Program) -> Built:
        executable = programs.build(self._cxx, self._kit, program)
        files = hosts.read_at_run_time(program, ("*.h", "*.clh"))
        return Built(None if executable is None else (str(executable),), (), (), files=files)

    def _build_for_pyopencl(self, program: Program) -> Built:
        if not program.units:
            raise BuildError("it has no .cl file")
        unit = program.units[0]
        description.read(unit.path)
        job = {
            "source": str(unit.path),
            "made_for": program.name,
            "features": self._device.usable_features,
            "include_dirs": list(map(str, unit.include_dirs)),
            "defines": unit.defines,
        }
        recorder = build_tracing(self._cxx, "recorder.cpp", ["-shared"])
        script = Path(__file__).with_name("pyopencl_runner.py")
        return Built((sys.executable, str(script), str(recorder), json.dumps(job)), (), ())


def _is_bare(program: Program) -> bool:
    return all(unit.language == "opencl" for unit in program.units)
