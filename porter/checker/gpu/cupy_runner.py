"""Runs one case of a kernel without a program through CuPy, step for step as the C++ harness does.

    cupy_runner.py RECORDER SOURCE OPTIONS [... CASE]

It runs as a script, so that only its own process imports CuPy. With no case, it only compiles.
"""

from __future__ import annotations

import ctypes
import json
import os
import sys
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

import cupy
import numpy as np
from cupy.cuda import driver, function, nvrtc, runtime

from porter.checker.kernels import cases

_GUARD_BYTES = 1024  # as in recorder.h, whose structs these are
_DEFAULT_SHARED_BYTES = 48 << 10
_Perform = CFUNCTYPE(c_int, c_void_p)


class _Launch(ctypes.Structure):
    _fields_ = (
        *(("identity", c_void_p), ("kernel", c_char_p), ("parameters", c_char_p), ("types", c_char_p)),
        *(("arguments", POINTER(c_char_p)), ("grid", c_uint * 3), ("block", c_uint * 3)),
        *(("shared_bytes", c_size_t), ("stream", c_void_p)),
    )


class _Copy(ctypes.Structure):
    _fields_ = (
        *(("to", c_void_p), ("source", c_void_p)),
        *((name, c_size_t) for name in ("width", "rows", "pitch", "slices", "slice_pitch")),
        ("stream", c_void_p),
    )


def _callback(prototype: Any, operation: Callable[..., object]) -> Any:
    """An exception can't pass through the recorder, and ctypes would go on as if all were well."""

    def guarded(*arguments: object) -> object:
        try:
            return operation(*arguments)
        except Exception as error:
            print(error, file=sys.stderr, flush=True)
            os._exit(1)

    return prototype(guarded)


class _Device:
    """The GPU, with each operation passed through the recorder."""

    def __init__(self, recorder: str) -> None:
        self._recorder = ctypes.CDLL(recorder)
        self._recorder.porter_allocated.restype = self._recorder.porter_releasing.restype = c_void_p
        self._events = runtime.eventCreate(), runtime.eventCreate()
        self._error = ctypes.create_string_buffer(512)
        self._operations = (
            _callback(CFUNCTYPE(c_void_p), self._wait),
            _callback(CFUNCTYPE(None, c_void_p, c_void_p, c_size_t), self._copy),
            _callback(CFUNCTYPE(None, c_void_p, c_int, c_size_t), runtime.memset),
            _callback(CFUNCTYPE(None, c_void_p), lambda _: runtime.eventRecord(self._events[0], 0)),
            _callback(CFUNCTYPE(c_double, c_void_p), self._stop_timer),
            _callback(CFUNCTYPE(c_size_t), lambda: runtime.memGetInfo()[0]),
            _callback(CFUNCTYPE(c_void_p, c_size_t), runtime.malloc),
            _callback(CFUNCTYPE(None, c_void_p), runtime.free),
        )
        addresses = (ctypes.cast(operation, c_void_p) for operation in self._operations)
        self._recorder.porter_attach((c_void_p * len(self._operations))(*addresses))

    def allocate(self, size: int) -> int:
        block = runtime.malloc(size + 2 * _GUARD_BYTES)
        return int(self._recorder.porter_allocated(c_void_p(block), c_size_t(size), b"device"))

    def adopt(self, variable: cases.Item, address: int, size: int) -> None:
        names = b"symbol", variable.name.rpartition("::")[2].encode(), variable.layout.encode()
        self._recorder.porter_adopted(c_void_p(address), c_size_t(size), *names)

    def release(self, address: int) -> None:
        runtime.free(self._recorder.porter_releasing(c_void_p(address)))

    def copy(self, to: int, source: int, size: int) -> None:
        copy = _Copy(to, source, size, 1, size, 1, 0, None)
        perform = _callback(_Perform, lambda _: self._copy(to, source, size) or 0)
        self._recorder.porter_copy(ctypes.byref(copy), perform, None)

    def launch(self, kernel: Any, case: cases.Case, given: list[tuple[cases.Item, bytes]]) -> None:
        names = ",".join(item.name for item, _ in given)
        types = " ".join(
            f"*{item.layout}" if item.kind == "buffer" else str(len(data)) for item, data in given
        )
        arguments = (c_char_p * len(given))(*(data for _, data in given))
        described = case.kernel.encode(), names.encode(), types.encode(), arguments
        launch = _Launch(1, *described, case.grid, case.block, case.shared_bytes, None)
        values = tuple(
            np.frombuffer(data, f"V{len(data)}") for _, data in given
        )  # CuPy passes these by value
        perform = _callback(
            _Perform, lambda _: kernel(case.grid, case.block, values, shared_mem=case.shared_bytes) or 0
        )
        self._recorder.porter_launch(ctypes.byref(launch), perform, None)

    def finish(self) -> None:
        self._recorder.porter_finish()

    def _wait(self) -> int | None:
        try:
            runtime.deviceSynchronize()
        except runtime.CUDARuntimeError as error:
            self._error.value = str(error).encode()[:500]
            return ctypes.addressof(self._error)
        return None

    @staticmethod
    def _copy(to: int, source: int, size: int) -> Any:
        return runtime.memcpy(to, source, size, runtime.memcpyDefault)

    def _stop_timer(self, _: object) -> float:
        try:
            runtime.eventRecord(self._events[1], 0)
            runtime.eventSynchronize(self._events[1])
            return float(runtime.eventElapsedTime(*self._events))
        except runtime.CUDARuntimeError:  # a fault, which the recorder meets again when it waits
            return 0.0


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


def _run(device: _Device, source: Path, options: list[str], case: cases.Case) -> None:
    variables = [item for item in case.items if item.kind == "variable"]
    module = _Module(source, options, [case.expression, *(f"&{item.name}" for item in variables)])
    kernel = module.kernel(case.expression)
    if case.shared_bytes > _DEFAULT_SHARED_BYTES:
        limit = driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
        driver.funcSetAttribute(kernel.ptr, limit, case.shared_bytes)

    for item in variables:  # before the buffers, as a program has them
        device.adopt(item, *module.variable(f"&{item.name}"))
    placed: list[tuple[cases.Item, int, int]] = []  # each with its address and size
    given = []
    for item in case.items:
        if item.kind == "value":
            given.append((item, item.data))
        elif item.kind == "variable":
            placed.append((item, *module.variable(f"&{item.name}")))
        else:
            address = device.allocate(len(item.data))
            placed.append((item, address, len(item.data)))
            given.append((item, (address + item.offset).to_bytes(8, sys.byteorder)))

    def upload_and_launch() -> None:
        for item, address, size in placed:
            data = np.frombuffer(item.data, np.uint8)
            device.copy(address, data.ctypes.data, min(size, data.size))
        device.launch(kernel, case, given)

    upload_and_launch()
    for _, address, size in placed:
        result = np.empty(size, np.uint8)
        device.copy(result.ctypes.data, address, size)
    can_start_over = all(item.data for item in variables)
    for _ in range(int(os.environ.get("PORTER_TIMED_LAUNCHES", 0)) * can_start_over):
        upload_and_launch()
    for item, address, _ in placed:
        if item.kind == "buffer":
            device.release(address)
    device.finish()


def main(recorder: str, source: str, options: str, *rest: str) -> None:
    try:
        runtime.free(0)  # starts the context that modules are loaded into
        if rest:
            _run(_Device(recorder), Path(source), json.loads(options), cases.read(Path(rest[-1])))
        else:
            _Module(Path(source), json.loads(options), [])
    except RuntimeError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
