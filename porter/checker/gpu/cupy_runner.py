"""Runs one case of a kernel without a program through CuPy, step for step as the C++ harness does.

    cupy_runner.py RECORDER SOURCE OPTIONS [... CASE]

It runs as a script, so that only its own process imports CuPy. With no case, it only compiles.
"""

from __future__ import annotations

import ctypes
import json
import os
import sys
from ctypes import c_size_t, c_void_p
from pathlib import Path
from typing import Any

import cupy
import numpy as np
from cupy.cuda import driver, function, nvrtc, runtime

from porter.checker.gpu.recorder import Recorder
from porter.checker.kernels import cases

_DEFAULT_SHARED_BYTES = 48 << 10


class _Device:
    """What the recorder needs of the GPU."""

    def __init__(self) -> None:
        self._events = runtime.eventCreate(), runtime.eventCreate()
        self.fill, self.allocate, self.release = runtime.memset, runtime.malloc, runtime.free

    def wait(self) -> str | None:
        try:
            runtime.deviceSynchronize()
        except runtime.CUDARuntimeError as error:
            return str(error)
        return None

    def copy(self, to: int, source: int, size: int) -> None:
        runtime.memcpy(to, source, size, runtime.memcpyDefault)

    def start_timer(self) -> None:
        runtime.eventRecord(self._events[0], 0)

    def stop_timer(self) -> float:
        try:
            runtime.eventRecord(self._events[1], 0)
            runtime.eventSynchronize(self._events[1])
            return float(runtime.eventElapsedTime(*self._events))
        except runtime.CUDARuntimeError:  # a fault, which the recorder meets again when it waits
            return 0.0

    def free_bytes(self) -> int:
        return int(runtime.memGetInfo()[0])


class _Module:
    """CuPy's RawModule won't do: it flushes tiny floats to zero, and its cache misses a changed header."""

    def __init__(self, source: Path, options: list[str], expressions: list[str]) -> None:
        options = [*options, f"--gpu-architecture=sm_{cupy.cuda.Device().compute_capability}"]
        if toolkit := cupy.cuda.get_cuda_path():
            options += [f"-I{toolkit}/include", f"-I{toolkit}/include/cccl"]
        program = nvrtc.createProgram(source.read_text(errors="replace"), source.name, (), ())
        for expression in expressions:
            nvrtc.addNameExpression(program, expression)
        try:
            nvrtc.compileProgram(program, options)
        except nvrtc.NVRTCError as error:
            sys.exit(nvrtc.getProgramLog(program) or str(error))
        self._symbols = {one: nvrtc.getLoweredName(program, one) for one in expressions}
        self._loaded = function.Module()
        self._loaded.load(nvrtc.getCUBIN(program))

    def kernel(self, expression: str) -> Any:
        return self._loaded.get_function(self._symbols[expression])

    def variable(self, expression: str) -> tuple[int, int]:
        """Its address and its size, which CuPy does not pass on."""
        address, size = c_size_t(), c_size_t()
        named = c_void_p(self._loaded.ptr), self._symbols[expression].encode()
        find = ctypes.CDLL("libcuda.so.1").cuModuleGetGlobal_v2
        driver.check_status(find(ctypes.byref(address), ctypes.byref(size), *named))
        return address.value, size.value


def _run(recorder: Recorder, source: Path, options: list[str], case: cases.Case) -> None:
    variables = [item for item in case.items if item.kind == "variable"]
    module = _Module(source, options, [case.expression, *(f"&{item.name}" for item in variables)])
    kernel = module.kernel(case.expression)
    if case.shared_bytes > _DEFAULT_SHARED_BYTES:
        limit = driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
        driver.funcSetAttribute(kernel.ptr, limit, case.shared_bytes)

    for item in variables:  # before the buffers, as a program has them
        recorder.adopt(item, *module.variable(f"&{item.name}"))
    placed: list[tuple[cases.Item, int, int]] = []  # each with its address and size
    given = []
    for item in case.items:
        if item.kind == "value":
            given.append((item, item.data))
        elif item.kind == "variable":
            placed.append((item, *module.variable(f"&{item.name}")))
        else:
            address = recorder.allocated(
                runtime.malloc(len(item.data) + 2 * recorder.padding), len(item.data)
            )
            placed.append((item, address, len(item.data)))
            given.append((item, (address + item.offset).to_bytes(8, sys.byteorder)))

    values = tuple(np.frombuffer(data, f"V{len(data)}") for _, data in given)  # CuPy passes these by value

    def upload_and_launch() -> None:
        for item, address, size in placed:
            data = np.frombuffer(item.data, np.uint8)
            recorder.copy(address, data.ctypes.data, min(size, data.size))
        recorder.launch(
            case, given, lambda: kernel(case.grid, case.block, values, shared_mem=case.shared_bytes)
        )

    upload_and_launch()
    for _, address, size in placed:
        result = np.empty(size, np.uint8)
        recorder.copy(result.ctypes.data, address, size)
    can_start_over = all(item.data for item in variables)
    for _ in range(int(os.environ.get("PORTER_TIMED_LAUNCHES", 0)) * can_start_over):
        upload_and_launch()
    for item, address, _ in placed:
        if item.kind == "buffer":
            recorder.release(address)
    recorder.finish()


def main(recorder: str, source: str, options: str, *rest: str) -> None:
    try:
        runtime.free(0)  # starts the context that modules are loaded into
        if rest:
            _run(Recorder(recorder, _Device()), Path(source), json.loads(options), cases.read(Path(rest[-1])))
        else:
            _Module(Path(source), json.loads(options), [])
    except RuntimeError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
