"""include/tracing's recorder, for the runners that launch a bare kernel from Python."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Callable, Sequence
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_size_t, c_uint, c_void_p
from typing import Any, Protocol

from porter.checker.kernels import cases

_Perform = CFUNCTYPE(c_int, c_void_p)


class Device(Protocol):
    """As PorterGpu in recorder.h."""

    def wait(self) -> str | None: ...
    def copy(self, to: int, source: int, size: int) -> object: ...
    def fill(self, start: int, byte: int, size: int) -> object: ...
    def start_timer(self) -> object: ...
    def stop_timer(self) -> float: ...
    def free_bytes(self) -> int: ...
    def allocate(self, size: int) -> int: ...
    def release(self, address: int) -> object: ...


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


class Recorder:
    def __init__(self, library: str, device: Device) -> None:
        self._device = device
        self._library = ctypes.CDLL(library)
        self._library.porter_allocated.restype = self._library.porter_releasing.restype = c_void_p
        self.padding = int(self._library.porter_padding())  # on each side of a buffer
        self._error = ctypes.create_string_buffer(512)
        self._operations = (
            _callback(CFUNCTYPE(c_void_p), self._wait),
            _callback(CFUNCTYPE(None, c_void_p, c_void_p, c_size_t), device.copy),
            _callback(CFUNCTYPE(None, c_void_p, c_int, c_size_t), device.fill),
            _callback(CFUNCTYPE(None, c_void_p), lambda _: device.start_timer()),
            _callback(CFUNCTYPE(c_double, c_void_p), lambda _: device.stop_timer()),
            _callback(CFUNCTYPE(c_size_t), device.free_bytes),
            _callback(CFUNCTYPE(c_void_p, c_size_t), device.allocate),
            _callback(CFUNCTYPE(None, c_void_p), device.release),
        )
        addresses = (ctypes.cast(operation, c_void_p) for operation in self._operations)
        self._library.porter_attach((c_void_p * len(self._operations))(*addresses))

    def allocated(self, block: int, size: int) -> int:
        """The buffer in a block that has room for its padding."""
        return int(self._library.porter_allocated(c_void_p(block), c_size_t(size), b"device"))

    def adopt(self, variable: cases.Item, address: int, size: int) -> None:
        names = b"symbol", variable.name.rpartition("::")[2].encode(), variable.layout.encode()
        self._library.porter_adopted(c_void_p(address), c_size_t(size), *names)

    def release(self, address: int) -> None:
        self._device.release(self._library.porter_releasing(c_void_p(address)))

    def copy(self, to: int, source: int, size: int) -> None:
        copy = _Copy(to, source, size, 1, size, 1, 0, None)
        perform = _callback(_Perform, lambda _: self._device.copy(to, source, size) or 0)
        self._library.porter_copy(ctypes.byref(copy), perform, None)

    def launch(
        self, case: cases.Case, given: Sequence[tuple[cases.Item, bytes]], perform: Callable[[], object]
    ) -> None:
        """`given` has each parameter's bytes."""
        names = ",".join(item.name for item, _ in given)
        types = " ".join(
            f"*{item.layout}" if item.kind == "buffer" else str(len(data)) for item, data in given
        )
        arguments = (c_char_p * len(given))(*(data for _, data in given))
        described = case.kernel.encode(), names.encode(), types.encode(), arguments
        launch = _Launch(1, *described, case.grid, case.block, case.shared_bytes, None)
        self._library.porter_launch(ctypes.byref(launch), _callback(_Perform, lambda _: perform() or 0), None)

    def report(self, event: str, what: str) -> None:
        self._library.porter_report(event.encode(), what.encode(errors="replace"))

    def finish(self) -> None:
        self._library.porter_finish()

    def _wait(self) -> int | None:
        if (error := self._device.wait()) is None:
            return None
        self._error.value = error.encode()[:500]
        return ctypes.addressof(self._error)
