"""Runs one case of a kernel without a program through pyopencl, step for step as the C++ harness does.

    pyopencl_runner.py RECORDER JOB ... CASE

It runs as a script, so that only its own process imports pyopencl. The recorder wants addresses, which
buffers lack, so each is given one that no real memory has.
"""

from __future__ import annotations

import ctypes
import json
import math
import os
import sys
import time
import warnings
from collections.abc import Sequence
from importlib import util
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

if __name__ == "__main__":  # these packages' own modules load the whole checker, which doubles a run's time
    for _name in ("porter.checker", *(f"porter.checker.{part}" for part in ("gpu", "kernels", "opencl"))):
        if _spec := util.find_spec(_name):
            sys.modules[_name] = util.module_from_spec(_spec)

from porter.checker import descriptions
from porter.checker.gpu.recorder import Recorder
from porter.checker.kernels import cases
from porter.checker.opencl import description, devices
from porter.program import Unit

_FIRST_ADDRESS, _SPACING = 1 << 62, 1 << 40
_LACKS_FEATURE = 77
_TIMED_SECONDS = 2.0  # a kernel may be slow on a CPU
_SIMULATED_FEATURES = ("double", "int64_atomics")
_OTHER_SIGNATURE = "the kernel's signature differs from the original's"
_KINDS = {"value": "value", "pointer": "buffer"}

try:
    import pyopencl as cl
except (ImportError, OSError) as broken:  # which is no fault of the port's
    print(f"porter: a working pyopencl ({' '.join(str(broken).split())})", file=sys.stderr)
    sys.exit(_LACKS_FEATURE)

Argument = dict[str, Any]  # as a description has it


def _fail(what: str, detail: str) -> NoReturn:
    """As include/harness words it."""
    sys.exit(f"porter harness: {what}: {detail}")


def _stop(lack: str) -> NoReturn:
    print(f"porter: {lack}", file=sys.stderr)
    sys.exit(_LACKS_FEATURE)


class _Device:
    """What the recorder needs of a device."""

    def __init__(self) -> None:
        every = [device for platform in cl.get_platforms() for device in platform.get_devices()]
        asked = os.environ[devices.CHOICE]
        named = (one for one in every if asked in f"{one.platform.name}: {one.name}")
        self.device = every[int(asked)] if asked.isdecimal() else next(named)
        self.context = cl.Context([self.device])
        self.queue = cl.CommandQueue(self.context, properties=cl.command_queue_properties.PROFILING_ENABLE)
        self.last_event: Any = None
        self._blocks: list[tuple[Any, int]] = []  # each buffer, and where its block starts in it

    def allocate(self, size: int, aligned_at: int = 0) -> int:
        """A sub-buffer can start `aligned_at` bytes into the block."""
        start = -aligned_at % (self.device.mem_base_addr_align // 8)
        self._blocks.append((cl.Buffer(self.context, cl.mem_flags.READ_WRITE, max(start + size, 1)), start))
        return _FIRST_ADDRESS + (len(self._blocks) - 1) * _SPACING

    def release(self, address: int) -> None:
        self._locate(address)[0].release()

    def from_here_on(self, address: int) -> Any:
        buffer, offset = self._locate(address)
        return buffer.get_sub_region(offset, buffer.size - offset) if 0 < offset < buffer.size else buffer

    def wait(self) -> str | None:
        try:
            self.queue.finish()
        except cl.Error as error:
            return str(error)
        return None

    def copy(self, to: int, source: int, size: int) -> None:
        if not size:
            return
        ends, offsets = [], {}
        for name, address in (("dst_offset", to), ("src_offset", source)):
            if address < _FIRST_ADDRESS:
                ends.append(np.ctypeslib.as_array((ctypes.c_uint8 * size).from_address(address)))
            else:
                buffer, offsets[name] = self._locate(address)
                ends.append(buffer)
        length = {"byte_count": size} if len(offsets) == 2 else {}
        self.last_event = cl.enqueue_copy(self.queue, *ends, **offsets, **length)

    def fill(self, start: int, byte: int, size: int) -> None:
        pattern = np.full(size, byte, np.uint8)
        self.copy(start, pattern.ctypes.data, size)

    def start_timer(self) -> None:
        self.last_event = None

    def stop_timer(self) -> float:
        try:
            self.last_event.wait()
            return float(self.last_event.profile.end - self.last_event.profile.start) / 1e6
        except cl.Error:  # a fault, which the recorder meets again when it waits
            return 0.0

    def free_bytes(self) -> int:
        is_measured = "PORTER_MEASURE_PEAK" in os.environ and "PORTER_SIMULATED" not in os.environ
        return int(self.device.global_mem_size) // 2 * is_measured

    def _locate(self, address: int) -> tuple[Any, int]:
        number, offset = divmod(address - _FIRST_ADDRESS, _SPACING)
        buffer, start = self._blocks[number]
        return buffer, start + offset


def _build(device: _Device, recorder: Recorder, job: dict[str, Any], block: cases.Shape) -> Any:
    source = Path(job["source"])
    features = set(_SIMULATED_FEATURES if "PORTER_SIMULATED" in os.environ else job["features"])
    if block[0] % 32 and math.prod(block[1:]) > 1:  # sub-groups would not hold the threads that warps do
        features.discard("subgroups")
    unit = Unit(source, "opencl", tuple(map(Path, job["include_dirs"])), tuple(job["defines"]))
    options = description.build_options(unit, sorted(features))
    if missing := description.missing_features(source, features):
        _stop(f"{source.name} needs {' and '.join(missing)}, which {device.device.name} lacks")
    prelude = b"#pragma OPENCL FP_CONTRACT OFF\n#line 1\n" * ("PORTER_UNFUSED" in os.environ)
    program = cl.Program(device.context, (prelude + source.read_bytes()).decode(errors="replace"))
    try:
        return program.build([*options, "-cl-kernel-arg-info", "-w"], cache_dir=False)
    except cl.Error as error:
        recorder.report("unbuilt", str(error))
        sys.exit(f"porter: {source.name} does not build")


def _find_kernel(described: descriptions.Description, case: cases.Case, made_for: str) -> dict[str, Any]:
    found = descriptions.find_kernel(described, case.expression, made_for)
    return found or _fail("the port lacks the kernel", f"translate it with --kernel '{case.expression}'")


def _infer_arguments(kernel: Any) -> list[Argument]:
    """Of a kernel with no description: its local pointers are dynamic shared memory."""
    spaces = cl.kernel_arg_address_qualifier
    kinds = {spaces.PRIVATE: "value", spaces.LOCAL: "dynamic_shared"}
    return [
        {"kind": kinds.get(kernel.get_arg_info(index, cl.kernel_arg_info.ADDRESS_QUALIFIER), "pointer")}
        for index in range(kernel.num_args)
    ]


def _require_fit(arguments: Sequence[Argument], parameters: Sequence[cases.Item]) -> None:
    own = [one for one in arguments if one["kind"] in _KINDS]
    for index, item in enumerate(parameters):
        one = own[index] if index < len(own) else {"kind": None}
        has_size = item.kind == "buffer" or one.get("size", len(item.data)) == len(item.data)
        if _KINDS.get(one["kind"] or "") != item.kind or not has_size:
            _fail(_OTHER_SIGNATURE, f"`{item.name}` is missing, or has another type")
    if len(own) > len(parameters):
        _fail(_OTHER_SIGNATURE, "it has more parameters")


class _Launch:
    def __init__(self, device: _Device, recorder: Recorder, job: dict[str, Any], case: cases.Case) -> None:
        self._device, self._recorder, self._case = device, recorder, case
        described = description.read(Path(job["source"]))
        chosen = described and _find_kernel(described, case, job["made_for"])
        program = _build(device, recorder, job, case.block)
        try:
            self._kernel = cl.Kernel(program, chosen["name"] if chosen else case.kernel)
        except cl.Error as error:
            _fail("the port lacks the kernel", str(error))
        arguments = chosen["arguments"] if chosen else _infer_arguments(self._kernel)
        parameters = [item for item in case.items if item.kind != "variable"]
        _require_fit(arguments, parameters)
        self._placed: dict[cases.Item, tuple[int, int]] = {}  # the address and size of each
        self._given: list[tuple[cases.Item, bytes]] = []
        storage = self._place_variables(described["variables"] if described else [], arguments)
        own = iter(parameters)
        self._values = [
            self._pass(next(own)) if one["kind"] in _KINDS else self._supply(one, storage)
            for one in arguments
        ]

    def run(self) -> None:
        self._upload_and_launch()
        for item in self._case.items:
            if item in self._placed:
                address, size = self._placed[item]
                result = np.empty(size, np.uint8)
                self._recorder.copy(result.ctypes.data, address, size)
        can_start_over = all(item.data for item in self._case.items if item.kind == "variable")
        is_timed = can_start_over and "PORTER_SIMULATED" not in os.environ
        deadline = time.monotonic() + _TIMED_SECONDS
        for _ in range(int(os.environ.get("PORTER_TIMED_LAUNCHES", 0)) * is_timed):
            if time.monotonic() < deadline:
                self._upload_and_launch()
        for item, (address, _) in self._placed.items():
            if item.kind == "buffer":
                self._recorder.release(address)
        self._recorder.finish()

    def _place_variables(
        self, variables: Sequence[Argument], arguments: Sequence[Argument]
    ) -> dict[str, int]:
        """Before the buffers, as a program has them. A port may make a constant of an unchanged one."""
        used = {one.get("variable", "") for one in arguments}
        items = {item.name: item for item in self._case.items if item.kind == "variable"}
        storage = {}
        for variable in variables:
            item = items.pop(variable.get("source_name") or "", None)
            if item is None and variable["name"] not in used:
                continue
            size = variable["size"]
            initial = np.frombuffer(bytes.fromhex(variable.get("initial") or "").ljust(size, b"\0"), np.uint8)
            address = storage[variable["name"]] = self._device.allocate(size)
            self._device.copy(address, initial.ctypes.data, size)
            if item:
                self._recorder.adopt(item, address, size)
                self._placed[item] = address, size
        for item in items.values():
            if item.data:
                _fail(_OTHER_SIGNATURE, f"`{item.name}` is missing, or has another type")
        return storage

    def _pass(self, item: cases.Item) -> Any:
        if item.kind == "value":
            self._given.append((item, item.data))
            return np.frombuffer(item.data, np.uint8)
        padding = self._recorder.padding
        block = self._device.allocate(len(item.data) + 2 * padding, padding + item.offset)
        address = self._recorder.allocated(block, len(item.data))
        self._placed[item] = address, len(item.data)
        self._given.append((item, (address + item.offset).to_bytes(8, sys.byteorder)))
        return self._device.from_here_on(address + item.offset)

    def _supply(self, argument: Argument, storage: dict[str, int]) -> Any:
        match argument["kind"]:
            case "variable":
                return self._device.from_here_on(storage[argument["variable"]])
            case "dynamic_shared":
                return cl.LocalMemory(max(self._case.shared_bytes, 1))
            case "scratch":
                return cl.LocalMemory(
                    argument["bytes_per_thread"] * -(-math.prod(self._case.block) // 32) * 32
                )
        _fail(_OTHER_SIGNATURE, f"it takes an argument of the unknown kind `{argument['kind']}`")

    def _upload_and_launch(self) -> None:
        for item, (address, size) in self._placed.items():
            data = np.frombuffer(item.data, np.uint8)
            self._recorder.copy(address, data.ctypes.data, min(size, data.size))
        try:
            for index, value in enumerate(self._values):
                self._kernel.set_arg(index, value)
        except cl.Error as error:
            _fail(_OTHER_SIGNATURE, str(error))
        self._require_room()
        self._recorder.launch(self._case, self._given, self._enqueue)

    def _require_room(self) -> None:
        device, asked = self._device.device, cl.kernel_work_group_info
        threads, local = (
            math.prod(self._case.block),
            self._kernel.get_work_group_info(asked.LOCAL_MEM_SIZE, device),
        )
        if threads > self._kernel.get_work_group_info(asked.WORK_GROUP_SIZE, device):
            _stop(f"the kernel needs work-groups of {threads}, which {device.name} lacks")
        if local > device.local_mem_size:
            _stop(f"the kernel needs {local} bytes of local memory, which {device.name} lacks")

    def _enqueue(self) -> None:
        block = tuple(self._case.block)
        size = tuple(count * extent for count, extent in zip(self._case.grid, block, strict=True))
        try:
            self._device.last_event = cl.enqueue_nd_range_kernel(
                self._device.queue, self._kernel, size, block
            )
        except cl.Error as error:
            raise RuntimeError(f"porter harness: the launch fails: {error}") from error


def main(library: str, job: str, *rest: str) -> None:
    warnings.simplefilter("ignore")  # stderr is compared
    try:
        device = _Device()
        _Launch(device, Recorder(library, device), json.loads(job), cases.read(Path(rest[-1]))).run()
    except cl.Error as error:
        _fail("OpenCL fails", str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
