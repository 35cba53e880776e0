"""What is compared of a unit."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from porter.datasets.similarity.dataflow import Digests, hashed
from porter.datasets.similarity.outline import Function, Outline
from porter.datasets.similarity.words import words_of

Shingles = NDArray[np.uint32]  # sorted hashes of each run of words

_SHINGLE_WORDS = 7


@dataclass(frozen=True)
class Part:
    """A kernel with the functions that it calls, or all of a program that has no kernel."""

    name: str
    computation: str
    shingles: Shingles


@dataclass(frozen=True)
class Fingerprint:
    computation: str  # of all its device code
    parts: list[Part]
    shingles: Shingles  # of all its functions
    has_kernels: bool
    has_main: bool


def fingerprint(
    files: Mapping[str, str],
    compiled: Sequence[str],
    defines: Sequence[str] = (),
    *,
    every_branch: bool = False,
) -> Fingerprint:
    texts = [words_of(files, path, defines, every_branch=every_branch) for path in compiled]
    outline = Outline(*texts)
    digests = Digests(outline)
    everything = _shingles(outline, outline.functions)
    has_main = "main" in outline.named
    kernels = [function for function in outline.functions if function.is_kernel]
    if not kernels:
        found = {digests.of(function) for function in outline.functions}
        whole = hashed(*(sorted(found) or (word for text in texts for word in outline.nameless(text))))
        return Fingerprint(whole, [Part("", whole, everything)], everything, False, has_main)
    parts = [
        Part(kernel.name, digests.of(kernel), _shingles(outline, outline.reached_from(kernel)))
        for kernel in kernels
    ]
    # Functors and device lambdas reach a kernel through its arguments, so it doesn't name them.
    unnamed = [function for function in outline.functions if _is_passed_to_device(function)]
    whole = hashed(*sorted({digests.of(function) for function in kernels + unnamed}))
    return Fingerprint(whole, parts, everything, True, has_main)


def computation(text: str) -> str:
    """Equal for kernels that are near duplicates."""
    return fingerprint({"": text}, [""]).computation


def normalised(text: str) -> str:
    """The code without its names, literals, element types, qualifiers, comments and layout."""
    words = words_of({"": text}, "")
    return " ".join(Outline(words).nameless(words))


def overlap(first: Shingles, second: Shingles) -> tuple[int, float]:
    """How many they share, and what part of their union that is."""
    shared = len(np.intersect1d(first, second, assume_unique=True))
    union = len(first) + len(second) - shared
    return shared, shared / union if union else 1.0


def _is_passed_to_device(function: Function) -> bool:
    return "__device__" in (function.head if function.is_method else function.body)


def _shingles(outline: Outline, functions: Iterable[Function]) -> Shingles:
    hashes = set()
    for function in functions:
        words = [word for word in outline.nameless(function.body) if word not in ("{", "}")]
        for start in range(max(1, len(words) - _SHINGLE_WORDS + 1)):
            hashes.add(crc32(" ".join(words[start : start + _SHINGLE_WORDS]).encode(errors="replace")))
    return np.array(sorted(hashes), dtype=np.uint32)
