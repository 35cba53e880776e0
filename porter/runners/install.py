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


def install(
    name: str, packages: Sequence[str], *, overrides: Sequence[str] = (), show_progress: bool = False
) -> Path | None:
    """Return the new toolchain's prefix, or None if the channel lacks `packages` for this machine.

    Each of `overrides`, as NAME=VERSION, replaces the version that the packages ask for.
    """
    prefix = toolchains.installed_prefix(name)
    channel = os.environ.get(CHANNEL_VARIABLE) or "conda-forge"
    try:
        is_installed = asyncio.run(_install(channel, packages, overrides, prefix, show_progress))
    except Exception as error:  # rattler's errors share no base class
        raise PorterError(f"can't install {' '.join(packages)} from {channel}: {error}") from error
    return prefix if is_installed else None


async def _install(
    channel: str, packages: Sequence[str], overrides: Sequence[str], prefix: Path, show_progress: bool
) -> bool:
    downloads = cache.directory("conda")
    gateway = rattler.Gateway(cache_dir=downloads / "index")

    async def solve(wanted: Sequence[str]) -> dict[str, rattler.RepoDataRecord]:
        present = rattler.VirtualPackage.detect()
        records = await rattler.solve([channel], wanted, gateway=gateway, virtual_packages=present)
        return {record.name.normalized: record for record in records}

    try:
        chosen = await solve(packages)
        for override in overrides:
            name = override.partition("=")[0]
            chosen[name] = (await solve([override]))[name]
    except SolverError:
        return False
    try:
        await rattler.install(
            [*chosen.values()], prefix, cache_dir=downloads / "packages", show_progress=show_progress
        )
    except BaseException:
        shutil.rmtree(prefix, ignore_errors=True)  # half a toolchain would be found and used
        raise
    return True
