"""The verified pairs of an original and its port that a prompt shows."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from porter.api import checking, translation
from porter.errors import PorterError
from porter.files import read_text
from porter.llm.functions import as_bytes, masked, words
from porter.llm.job import KERNEL_SUFFIXES

SHIPPED = Path(__file__).with_name("examples")
SUFFIXES = {"hip": ".hip", "sycl": ".cpp", "cuda": ".cu", **KERNEL_SUFFIXES}
BENCHMARK = "/evals/benchmark/"
_SHOWN = 2


class Pair(NamedTuple):
    original: str
    port: str


class Pairs:
    """From the shipped kernels, from a folder, or from pairs whose caller knows them to be verified."""

    def __init__(self, folder: Path | Sequence[Pair] | None, target: str) -> None:
        self.notes: list[str] = []
        self._target = target
        self._is_shipped = folder is None
        self._verified: dict[Path, bool] = {}
        self._originals: Sequence[Path | Pair]
        if not isinstance(folder, Path):
            self._originals = sorted(SHIPPED.glob("*.cu")) if folder is None else folder
            return
        if not folder.is_dir():
            raise PorterError(f"--examples {folder}: no such folder")
        suffix = ".hip" if target == "cuda" else ".cu"
        paths = [path for path in sorted(folder.glob(f"*{suffix}")) if self._port(path).is_file()]
        self._originals = paths
        if any(BENCHMARK in path.resolve().as_posix() for path in (folder / "x", *paths)):
            raise PorterError(f"--examples {folder}: the benchmark's programs can't serve as examples")
        if not self._originals:
            raise PorterError(f"--examples {folder}: holds no NAME{suffix} with a NAME{SUFFIXES[target]}")

    def nearest(self, source: str) -> list[Pair]:
        """By the names that they share with `source`, the rare ones counting most. Never `source` itself."""
        wanted, whole = words(source), "".join(masked(source).split())
        names = {one: found for one, (code, found) in self._read.items() if code not in whole}
        counts = Counter(word for found in names.values() for word in found)

        def nearness(one: Path | Pair) -> float:
            # `sum` would round by the set's order, and break a tie differently in each process.
            shared = math.fsum(1 / counts[word] for word in names[one] & wanted)
            return shared / math.sqrt(len(names[one]) + 1)

        chosen: list[Pair] = []
        for one in sorted(names, key=nearness, reverse=True):
            if len(chosen) == _SHOWN:
                break
            if isinstance(one, Pair):
                chosen.append(one)
            elif self._is_shipped:
                chosen.append(_shipped(one, self._target))
            elif self._is_verified(one):
                chosen.append(Pair(read_text(one), read_text(self._port(one))))
        return chosen

    @cached_property
    def _read(self) -> dict[Path | Pair, tuple[str, set[str]]]:
        """Each original's code without its spaces, and its names."""
        texts = {
            one: as_bytes(one.original if isinstance(one, Pair) else read_text(one))
            for one in self._originals
        }
        return {one: ("".join(masked(text).split()), words(text)) for one, text in texts.items()}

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
