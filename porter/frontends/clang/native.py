"""Loads libclang, and declares its functions to ctypes as they are first used.

The package's own bindings are untyped, slow to import, and lack several of the functions needed here.
"""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from porter.errors import PorterError

_NEWEST_FUNCTION = "clang_Cursor_getGCCAssemblyTemplate"  # came with clang 21


class String(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("flags", ctypes.c_uint))

    def take(self) -> str:
        """The text. The string is freed."""
        text: bytes = call.getCString(self) or b""
        call.disposeString(self)
        return os.fsdecode(text)


def bundled_folder() -> Path:
    package = find_spec("clang")
    for folder in (package.submodule_search_locations if package else None) or ():
        if Path(folder, "native").is_dir():
            return Path(folder, "native")
    raise PorterError("libclang is missing: install it with `pip install libclang-ng`")


def library_path() -> Path:
    if named := os.environ.get("PORTER_LIBCLANG"):
        return Path(named)
    folder = bundled_folder()
    return next(folder.glob("libclang.*"), folder / "libclang.so")


def builtin_headers() -> Path:
    """The folder of clang's own headers, which must be those of the library's version."""
    if os.environ.get("PORTER_LIBCLANG"):
        for folder in sorted(library_path().resolve().parent.glob("clang/*/include")):
            return folder
    return bundled_folder() / "resource" / "include"


@cache
def _load(path: Path) -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(str(path))
    except OSError as error:
        raise PorterError(f"{path}: can't load libclang ({error})") from error
    if not hasattr(library, _NEWEST_FUNCTION):
        raise PorterError(f"{path}: porter needs libclang 21 or newer; unset PORTER_LIBCLANG to use its own")
    return library


def demangled(symbol: str) -> str | None:
    """By the C++ runtime, where the system has one that can."""
    for runtime in ("libstdc++.so.6", "libc++abi.dylib"):
        with suppress(OSError, AttributeError):
            demangle = ctypes.CDLL(runtime)["__cxa_demangle"]
            demangle.restype = Handle
            if text := demangle(symbol.encode(), None, None, None):
                name = ctypes.string_at(text).decode(errors="replace")
                call.free(text)
                return name
    return None


class _Functions:
    """`call.name(...)` is `clang_name(...)`. Its result is an int, unless `returning` has said otherwise."""

    def __init__(self) -> None:
        self._results: dict[str, type | None] = {}

    def returning(self, result: type | None, names: str) -> None:
        self._results.update(dict.fromkeys(names.split(), result))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        function = getattr(_load(library_path()), f"clang_{name}")
        function.restype = self._results.get(name, ctypes.c_int)
        setattr(self, name, function)
        return function  # type: ignore[no-any-return]


class Handle(ctypes.c_void_p):
    """An opaque pointer. As a subclass, ctypes leaves it one instead of making it an int."""


call = _Functions()
call.returning(ctypes.c_char_p, "getCString")
call.returning(None, "disposeString free")
