"""Install a toolchain from conda-forge into porter's cache, without root and without conda."""

from __future__ import annotations

import asyncio
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

import rattler
from rattler.exceptions import SolverError

from porter import cache
from porter.errors import PorterError
from porter.runners import toolchains

CHANNEL_VARIABLE = "PORTER_CONDA_CHANNEL"


def install(name: str, packages: Sequence[str], *, show_progress: bool = False) -> Path | None:
    """Return the new toolchain's prefix, or None if the channel lacks `packages` for this machine."""
    prefix = toolchains.installed_prefix(name)
    channel = os.environ.get(CHANNEL_VARIABLE) or "conda-forge"
    downloads = cache.directory("conda")
    try:
        is_installed = asyncio.run(_install(channel, packages, prefix, downloads, show_progress))
    except BaseException as error:
        shutil.rmtree(prefix, ignore_errors=True)  # half a toolchain would be found and used
        if isinstance(error, Exception):  # rattler's errors share no base class
            raise PorterError(f"can't install {' '.join(packages)} from {channel}: {error}") from error
        raise
    return prefix if is_installed else None


async def _install(
    channel: str, packages: Sequence[str], prefix: Path, downloads: Path, show_progress: bool
) -> bool:
    try:
        records = await rattler.solve(
            [channel],
            packages,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
    except SolverError:
        return False
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=show_progress)
    return True
