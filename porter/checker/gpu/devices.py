"""Which GPUs this machine has. Where there is no sign of a driver, nothing is loaded or started."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

from porter import process
from porter.checker.building import Dialect

VENDORS = {"cuda": "NVIDIA", "hip": "AMD"}

_NODES = {"cuda": ("nvidia*", "dxg"), "hip": ("kfd", "dxg")}  # dxg is WSL's
_LIBRARIES = {"cuda": ("libcuda.so.1",), "hip": tuple(f"libamdhip64.so.{major}" for major in (7, 6, 5))}
_VARIABLES = (
    "LD_LIBRARY_PATH CUDA_PATH CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER"
    " ROCM_PATH HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES HSA_OVERRIDE_GFX_VERSION HSA_XNACK"
).split()


class Unusable(Exception):
    """Its arguments are why a vendor's GPU can't be used, and what to do about it."""


class Gpu(NamedTuple):
    name: str
    architecture: str  # such as "sm_90" or "gfx90a"
    driver_version: int

    @property
    def wave_size(self) -> int:
        return 64 if self.architecture.startswith(("gfx8", "gfx9")) else 32


def find(dialect: Dialect) -> Gpu:
    """The first one that the vendor's variables leave visible. Raises Unusable."""
    is_on_path = any((folder / name).exists() for folder in _library_path() for name in _LIBRARIES[dialect])
    if sys.platform != "linux" or not (is_on_path or _own_nodes(dialect)):
        raise Unusable(f"there is no {VENDORS[dialect]} GPU", "pass --device auto to emulate it")
    rocm = os.environ.get("ROCM_PATH", "/opt/rocm")
    libraries = [*_LIBRARIES[dialect], *[f"{rocm}/lib/libamdhip64.so"] * (dialect == "hip")]
    command = [
        sys.executable,
        "-I",
        "-S",
        str(Path(__file__).with_name("ask_driver.py")),
        dialect,
        *libraries,
    ]
    answer = process.run(command, cwd="/", limits=process.Limits(seconds=60))
    if not answer.ok:
        said = answer.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it does not answer"
        raise Unusable(
            f"{VENDORS[dialect]}'s driver offers no GPU", f"{said}; pass --device auto to emulate it"
        )
    return Gpu(*json.loads(answer.stdout.splitlines()[-1]))


def device_nodes(*dialects: Dialect) -> tuple[Path, ...]:
    """What a program must be able to open. With no dialect named, for either vendor."""
    own = [path for dialect in dialects or ("cuda", "hip") for path in _own_nodes(dialect)]
    return tuple(dict.fromkeys([*own, *Path("/dev").glob("dri")]))


def environment() -> dict[str, str]:
    """The user's variables that choose a GPU and its libraries."""
    return {name: os.environ[name] for name in _VARIABLES if name in os.environ}


def _library_path() -> list[Path]:
    return [Path(name).absolute() for name in os.environ.get("LD_LIBRARY_PATH", "").split(":") if name]


def _own_nodes(dialect: Dialect) -> list[Path]:
    return [path for pattern in _NODES[dialect] for path in sorted(Path("/dev").glob(pattern))]
