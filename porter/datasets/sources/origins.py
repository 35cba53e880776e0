"""Where the files of a source came from, in words that mean the same on another machine."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from porter.datasets.sources import checkouts, licences
from porter.datasets.sources.checkouts import Checkout
from porter.datasets.sources.licences import Licences
from porter.datasets.sources.reading import printable
from porter.datasets.units import Origin
from porter.selection import repository_of


class Origins:
    """For one folder that the user named. `links` are the real folders that its linked ones lead to."""

    def __init__(self, folder: Path, links: Mapping[Path, Path], licence: str | None) -> None:
        self._folder, self._links = folder, links
        self._checkout = lru_cache(maxsize=8)(Checkout)
        self._licences = lru_cache(maxsize=8)(lambda top: Licences(top, licence))

    def of(self, texts: Mapping[Path, str]) -> tuple[Origin, str]:
        """The origin and the group of a unit made of these files, the main one first."""
        licence = licences.combined(self._licence(path, text) for path, text in texts.items())
        main = next(iter(texts))
        if top := repository_of(str(main.parent)):
            checkout = self._checkout(Path(top))
            group = printable(checkouts.repository_name(checkout.url) if checkout.url else checkout.top.name)
            path = printable(main.relative_to(top).as_posix())
            return Origin(
                group.rpartition("/")[2], path, checkout.url, checkout.revision(texts), licence
            ), group
        name = printable(self._folder.name)
        path = printable(Path(os.path.relpath(self.as_named(main), self._folder)).as_posix())
        return Origin(name, path, licence=licence), name

    def as_named(self, path: Path) -> Path:
        """The path through the link that leads to it, if one does."""
        real = next((folder for folder in (path, *path.parents) if folder in self._links), None)
        return path if real is None else self._links[real] / path.relative_to(real)

    def _licence(self, path: Path, text: str) -> str | None:
        if top := repository_of(str(path.parent)):
            return self._licences(Path(top)).of(path, text)
        return self._licences(self._folder).of(self.as_named(path), text)
