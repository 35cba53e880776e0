"""The options that say how to run a program, which all kinds of check share."""

from __future__ import annotations

import io
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, TypedDict, get_args

from porter import process
from porter.api import inputs
from porter.api.inputs import StrPath
from porter.checker.options import Device, Options
from porter.checker.standard_input import StandardInput
from porter.errors import PorterError


class RunOptions(TypedDict, total=False):
    arguments: Sequence[str]
    stdin: bytes | IO[bytes] | None
    env: Mapping[str, str] | Sequence[str]
    data: Sequence[StrPath]
    timeout: float | None
    memory: int | None
    disk: int | None
    progress: Callable[[str], None] | None


class CheckOptions(RunOptions, total=False):
    thorough: bool
    max_launches: int | None
    kernels: Sequence[str]
    device: Device


def make_options(
    *,
    arguments: Sequence[str] = (),
    stdin: bytes | IO[bytes] | None = None,
    env: Mapping[str, str] | Sequence[str] = (),
    data: Sequence[StrPath] = (),
    timeout: float | None = None,
    memory: int | None = None,
    disk: int | None = None,
    progress: Callable[[str], None] | None = None,
    thorough: bool = False,
    max_launches: int | None = None,
    kernels: Sequence[str] = (),
    device: Device = "auto",
) -> Options:
    limits = _limits(timeout, memory, disk)
    inputs.require_lists(arguments=arguments, env=env, data=data, kernels=kernels)
    if max_launches is not None and not (isinstance(max_launches, int) and max_launches > 0):
        raise PorterError(f"the number of launches must be at least 1, not {max_launches}")
    if device not in get_args(Device):
        raise PorterError(f"the device {device!r} is unknown; available: {', '.join(get_args(Device))}")
    if not all(name.strip() for name in kernels):
        raise PorterError("a kernel's name is empty")
    return Options(
        arguments=tuple(map(str, arguments)),
        limits=limits,
        stdin=_standard_input(stdin),
        environment=dict(_variables(env)),
        data=tuple(map(_data_path, data)),
        thorough=thorough,
        max_launches=max_launches,
        kernels=tuple(dict.fromkeys(kernels)),
        device=device,
        progress=progress,
    )


def notes_on(options: Options) -> list[str]:
    """Once the runs are over."""
    source = options.stdin
    return [source.note] if isinstance(source, StandardInput) and source.note else []


def _limits(timeout: float | None, memory: int | None, disk: int | None) -> process.Limits:
    if not process.SUPPORTED:
        raise PorterError(process.USE_WSL)
    for name, value in (("timeout", timeout), ("memory", memory), ("disk", disk)):
        if value is not None and not 0 < value < math.inf:
            raise PorterError(f"the {name} limit must be a positive number, not {value}")
    default = process.Limits()
    return default._replace(
        seconds=timeout or default.seconds,
        memory_bytes=memory or default.memory_bytes,
        disk_bytes=disk or default.disk_bytes,
    )


def _standard_input(stdin: bytes | IO[bytes] | None) -> bytes | StandardInput | None:
    if stdin is None or isinstance(stdin, bytes):
        return stdin
    if not hasattr(stdin, "fileno"):
        raise PorterError(f"stdin takes bytes or an open binary file, not {type(stdin).__name__}")
    try:
        descriptor = stdin.fileno()
    except io.UnsupportedOperation:
        return stdin.read()
    if stdin.seekable() and stdin.tell() != os.lseek(descriptor, 0, os.SEEK_CUR):  # it has read ahead
        return stdin.read()
    return StandardInput(descriptor)


def _variables(env: Mapping[str, str] | Sequence[str]) -> Iterable[tuple[str, str]]:
    for setting in [f"{name}={value}" for name, value in env.items()] if isinstance(env, Mapping) else env:
        name, equals, value = setting.partition("=")
        if not name or "\0" in setting:
            raise PorterError("--env takes NAME or NAME=VALUE, with a name and with no NUL character")
        if name.startswith("PORTER_"):
            raise PorterError(f"--env {name}: variables that start with PORTER_ steer the check itself")
        if not equals and name not in os.environ:
            raise PorterError(f"--env {name}: no such variable is set; give it a value, as --env {name}=...")
        yield name, value if equals else os.environ[name]


def _data_path(given: StrPath) -> Path:
    path = inputs.as_path(given)
    if not os.path.exists(path):
        raise PorterError(f"--data {path}: no such file or folder")
    if not os.access(path, os.R_OK):
        raise PorterError(f"--data {path}: can't be read")
    return path
