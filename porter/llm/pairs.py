"""The verified pairs of an original and its port that a prompt shows."""

from __future__ import annotations

import math
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from porter.api import checking, translation
from porter.errors import PorterError
from porter.files import read_text
from porter.llm.functions import as_bytes, masked, words
from porter.llm.job import KERNEL_SUFFIXES

SHIPPED = Path(__file__).with_name("examples")
SUFFIXES = {"hip": ".hip", "sycl": ".cpp", "cuda": ".cu", **KERNEL_SUFFIXES}
_SHOWN = 2


class Pair(NamedTuple):
    original: str
    port: str


class Pairs:
    def __init__(self, folder: Path | None, target: str) -> None:
        self.notes: list[str] = []
        self._target = target
        self._is_shipped = folder is None
        self._verified: dict[Path, bool] = {}
        if folder is None:
            self._originals = sorted(SHIPPED.glob("*.cu"))
            return
        if not folder.is_dir():
            raise PorterError(f"--examples {folder}: no such folder")
        suffix = ".hip" if target == "cuda" else ".cu"
        self._originals = [path for path in sorted(folder.glob(f"*{suffix}")) if self._port(path).is_file()]
        if any("/evals/benchmark/" in path.resolve().as_posix() for path in (folder / "x", *self._originals)):
            raise PorterError(f"--examples {folder}: the benchmark's programs can't serve as examples")
        if not self._originals:
            raise PorterError(f"--examples {folder}: holds no NAME{suffix} with a NAME{SUFFIXES[target]}")

    def nearest(self, source: str) -> list[Pair]:
        """By the names that they share with `source`, the rare ones counting most. Never `source` itself."""
        wanted, whole = words(source), "".join(masked(source).split())
        texts = {path: as_bytes(read_text(path)) for path in self._originals}
        names = {
            path: words(text) for path, text in texts.items() if "".join(masked(text).split()) not in whole
        }
        counts = Counter(word for found in names.values() for word in found)

        def nearness(path: Path) -> float:
            # `sum` would round by the set's order, and break a tie differently in each process.
            shared = math.fsum(1 / counts[word] for word in names[path] & wanted)
            return shared / math.sqrt(len(names[path]) + 1)

        chosen: list[Pair] = []
        for path in sorted(names, key=nearness, reverse=True):
            if len(chosen) < _SHOWN and self._is_shipped:
                chosen.append(_shipped(path, self._target))
            elif len(chosen) < _SHOWN and self._is_verified(path):
                chosen.append(Pair(read_text(path), read_text(self._port(path))))
        return chosen

    def _port(self, original: Path) -> Path:
        return original.with_suffix(SUFFIXES[self._target])

    def _is_verified(self, path: Path) -> bool:
        if path not in self._verified:
            try:
                check = checking.check(path, self._port(path), to=self._target)
                problem = None if check.verdict == "match" else f"{check.verdict}: {check.cause}"
            except PorterError as error:
                problem = str(error)
            self._verified[path] = problem is None
            self.notes += [f"{path} is not used as an example ({problem})"] * bool(problem)
        return self._verified[path]


@cache
def _shipped(path: Path, target: str) -> Pair:
    """The rules port these, so that they always show today's conventions."""
    ported_to = "hip" if target == "cuda" else target
    files = translation.translate(path, to=ported_to).files
    texts = read_text(path), files[path.stem + SUFFIXES[ported_to]].decode()
    return Pair(*reversed(texts)) if target == "cuda" else Pair(*texts)
