"""CuPy has NVIDIA's runtime linked in, where no search path can replace it. So in the process that runs
CuPy, each of those functions that the stand-in has is made to jump there. CuPy's own code is untouched."""

import ctypes
import mmap
import platform
import struct
import subprocess
import sys
from pathlib import Path

JUMPS = {"x86_64": b"\xff\x25\0\0\0\0", "aarch64": struct.pack("<2I", 0x58000050, 0xD61F0200)}


def redirect_runtime():
    from cupy_backends.cuda.api import runtime

    stand_in, libc = ctypes.CDLL("libcuda.so.1"), ctypes.CDLL(None)
    listing = subprocess.check_output(["nm", "--portability", "--defined-only", runtime.__file__], text=True)
    offsets = {words[0]: int(words[2], 16) for words in map(str.split, listing.splitlines())}
    base = address_of(ctypes.CDLL(runtime.__file__).PyInit_runtime) - offsets["PyInit_runtime"]
    for name, offset in offsets.items():
        if name.startswith("cuda") and hasattr(stand_in, name):
            page = ctypes.c_void_p((base + offset) // mmap.PAGESIZE * mmap.PAGESIZE)
            libc.mprotect(page, 2 * mmap.PAGESIZE, mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
            jump = JUMPS[platform.machine()] + struct.pack("<Q", address_of(stand_in[name]))
            ctypes.memmove(base + offset, jump, len(jump))


def address_of(function):
    return ctypes.cast(function, ctypes.c_void_p).value


if any(Path(word).name == "cupy_runner.py" for word in sys.orig_argv[1:2]):
    redirect_runtime()
