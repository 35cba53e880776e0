"""Prints the first GPU of a vendor as JSON. It runs as a script, so that no driver is loaded into porter.

ask_driver.py cuda|hip LIBRARY...
"""

import ctypes
import json
import re
import sys
from contextlib import suppress

_CAPABILITY_MAJOR, _CAPABILITY_MINOR = 75, 76  # of CUdevice_attribute


def _load(names: list[str]) -> ctypes.CDLL:
    for name in names:
        with suppress(OSError):
            return ctypes.CDLL(name)
    sys.exit(f"{names[0]} can't be loaded")


def _call(library: ctypes.CDLL, function: str, *arguments: object) -> None:
    if status := library[function](*arguments):
        sys.exit(f"{function} fails with error {status}")


def _ask_nvidia(driver: ctypes.CDLL) -> tuple[str, str, int]:
    device, major, minor, version = (ctypes.c_int() for _ in range(4))
    name = ctypes.create_string_buffer(256)
    _call(driver, "cuInit", 0)
    _call(driver, "cuDriverGetVersion", ctypes.byref(version))
    _call(driver, "cuDeviceGet", ctypes.byref(device), 0)
    _call(driver, "cuDeviceGetName", name, len(name), device)
    _call(driver, "cuDeviceGetAttribute", ctypes.byref(major), _CAPABILITY_MAJOR, device)
    _call(driver, "cuDeviceGetAttribute", ctypes.byref(minor), _CAPABILITY_MINOR, device)
    return name.value.decode(errors="replace"), f"sm_{major.value}{minor.value}", version.value


def _ask_amd(runtime: ctypes.CDLL) -> tuple[str, str, int]:
    """The struct of properties differs between releases, but starts with the name and spells out the ISA."""
    version, properties = ctypes.c_int(), ctypes.create_string_buffer(8192)
    _call(runtime, "hipGetDeviceProperties", properties, 0)
    _call(runtime, "hipRuntimeGetVersion", ctypes.byref(version))
    architecture = re.search(rb"gfx[0-9a-f]{3,4}", properties.raw[256:])
    if architecture is None:
        sys.exit("the runtime does not name the GPU's architecture")
    return properties.value.decode(errors="replace") or "AMD GPU", architecture[0].decode(), version.value


if __name__ == "__main__":
    print(json.dumps({"cuda": _ask_nvidia, "hip": _ask_amd}[sys.argv[1]](_load(sys.argv[2:]))))
