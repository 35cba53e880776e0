"""Where porter keeps what it can make again. Deleting any of it is always safe."""

from __future__ import annotations

import os
from pathlib import Path

from porter.errors import PorterError


def root() -> Path:
    """The folder of all caches, which may not exist yet."""
    base = os.environ.get("XDG_CACHE_HOME", "")
    if not os.path.isabs(base):  # the XDG specification says to ignore a relative path
        base = os.path.expanduser(os.path.join("~", ".cache"))
    return Path(base, "porter").absolute()


def directory(name: str) -> Path:
    """The cache called `name`, created if need be."""
    path = root() / name
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PorterError(
            f"{path}: can't create the cache ({error.strerror}); set XDG_CACHE_HOME to a writable folder"
        ) from error
    return path
