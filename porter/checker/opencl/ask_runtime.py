"""A script that asks OpenCL's loader, so that a faulty runtime can't take porter down with it.

ask_runtime.py LOADER list                        prints the devices, as JSON
ask_runtime.py LOADER build INDEX FILE OPTIONS    builds a .cl, or fails with the log
ask_runtime.py LOADER probe INDEX FILE OPTIONS    runs its kernel `probe`, and prints what that wrote
"""

import ctypes
import json
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p

_ALL_TYPES, _GPU, _CPU, _CORRECTLY_ROUNDED, _COARSE_SVM = 0xFFFFFFFF, 4, 2, 1 << 7, 1
_PLATFORM_VERSION, _PLATFORM_NAME = 0x901, 0x902
_TYPE, _SINGLE_FP_CONFIG, _NAME, _DRIVER_VERSION, _EXTENSIONS = 0x1000, 0x101B, 0x102B, 0x102D, 0x1030
_SVM_CAPABILITIES, _SUB_GROUP_SIZES, _BUILD_LOG = 0x1053, 0x4108, 0x1183
_SUB_GROUP_EXTENSIONS = {"cl_intel_subgroups", "cl_intel_required_subgroup_size"}
_PROBE_THREADS = 128

Handle = c_void_p


class _Loader:
    def __init__(self, path: str) -> None:
        self._library = ctypes.CDLL(path)
        platforms = self._handles("clGetPlatformIDs")
        self.devices = [
            (platform, device)
            for platform in platforms
            for device in self._handles("clGetDeviceIDs", platform, c_uint64(_ALL_TYPES))
        ]

    def describe(self, platform: Handle, device: Handle) -> dict[str, object]:
        def number(key: int) -> int:
            return int.from_bytes(self._ask("clGetDeviceInfo", device, key), sys.byteorder)

        extensions = self._text("clGetDeviceInfo", device, _EXTENSIONS).split()
        sizes = memoryview(self._ask("clGetDeviceInfo", device, _SUB_GROUP_SIZES)).cast("P")
        features = {
            "double": "cl_khr_fp64" in extensions,
            "int64_atomics": "cl_khr_int64_base_atomics" in extensions,
            "svm": number(_SVM_CAPABILITIES) & _COARSE_SVM,
            "subgroups": set(extensions) >= _SUB_GROUP_EXTENSIONS and 32 in sizes,
            "correctly_rounded_divide_sqrt": number(_SINGLE_FP_CONFIG) & _CORRECTLY_ROUNDED,
        }
        return {
            "platform": self._text("clGetPlatformInfo", platform, _PLATFORM_NAME),
            "platform_version": self._text("clGetPlatformInfo", platform, _PLATFORM_VERSION),
            "name": self._text("clGetDeviceInfo", device, _NAME),
            "driver": self._text("clGetDeviceInfo", device, _DRIVER_VERSION),
            "kind": "gpu" if number(_TYPE) & _GPU else "cpu" if number(_TYPE) & _CPU else "other",
            "features": [name for name, is_there in features.items() if is_there],
        }

    def build(self, device: Handle, source: bytes, options: bytes) -> tuple[Handle, Handle]:
        context = self._create("clCreateContext", None, 1, byref(device), None, None)
        program = self._create("clCreateProgramWithSource", context, 1, byref(c_char_p(source)), None)
        if status := self._library.clBuildProgram(program, 1, byref(device), options, None, None):
            sys.exit(self._text("clGetProgramBuildInfo", program, device, _BUILD_LOG) or f"error {status}")
        return context, program

    def probe(self, device: Handle, context: Handle, program: Handle) -> list[int]:
        results, size = (c_int * _PROBE_THREADS)(), c_size_t(_PROBE_THREADS)
        length = c_size_t(ctypes.sizeof(results))
        queue = self._create("clCreateCommandQueue", context, device, c_uint64(0))
        kernel = self._create("clCreateKernel", program, b"probe")
        buffer = self._create("clCreateBuffer", context, c_uint64(0), length, None)
        self._call("clSetKernelArg", kernel, 0, c_size_t(ctypes.sizeof(buffer)), byref(buffer))
        self._call("clEnqueueNDRangeKernel", queue, kernel, 1, None, byref(size), byref(size), 0, None, None)
        self._call("clEnqueueReadBuffer", queue, buffer, 1, c_size_t(0), length, results, 0, None, None)
        return list(results)

    def _call(self, function: str, *arguments: object) -> None:
        if status := getattr(self._library, function)(*arguments):
            sys.exit(f"{function} gives error {status}")

    def _create(self, function: str, *arguments: object) -> Handle:
        create, status = getattr(self._library, function), c_int()
        create.restype = Handle
        made = Handle(create(*arguments, byref(status)))
        if status.value:
            sys.exit(f"{function} gives error {status.value}")
        return made

    def _handles(self, function: str, *arguments: object) -> list[Handle]:
        handles, count = (Handle * 64)(), c_uint()
        failed = getattr(self._library, function)(*arguments, len(handles), handles, byref(count))
        return [] if failed else [Handle(one) for one in handles[: count.value]]

    def _ask(self, function: str, *arguments: object) -> bytes:
        """Empty if the runtime doesn't know the question."""
        ask, size = getattr(self._library, function), c_size_t()
        if ask(*arguments, c_size_t(0), None, byref(size)):
            return b""
        answer = ctypes.create_string_buffer(size.value)
        ask(*arguments, size, answer, None)
        return answer.raw

    def _text(self, function: str, *arguments: object) -> str:
        return self._ask(function, *arguments).rstrip(b"\0").decode(errors="replace")


def _main(path: str, task: str, index: str = "0", file: str = "", options: str = "") -> None:
    try:
        loader = _Loader(path)
    except OSError as error:
        sys.exit(str(error))
    if task == "list":
        print(json.dumps([loader.describe(*pair) for pair in loader.devices]))
        return
    device = loader.devices[int(index)][1]
    with open(file, "rb") as source:
        built = loader.build(device, source.read(), options.encode())
    if task == "probe":
        print(json.dumps(loader.probe(device, *built)))


if __name__ == "__main__":
    _main(*sys.argv[1:])
