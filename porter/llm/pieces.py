"""The parts of a port that a model is asked for, and putting its answers in their places."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from porter.llm import functions
from porter.llm.functions import Function
from porter.llm.job import KERNEL_SUFFIXES, REFUSAL, Job
from porter.verdict import CheckResult

_ON_THE_DEVICE = {"__global__", "__device__"}


class Piece(NamedTuple):
    file: str
    start: int  # in the rules' port
    end: int
    function: str | None = None  # None for the whole file

    def __str__(self) -> str:
        return f"`{self.function}` in {self.file}" if self.function else self.file


def whole(job: Job, file: str) -> Piece:
    return Piece(file, 0, len(job.texts[file]))


def split(job: Job, file: str) -> list[Piece]:
    return [Piece(file, one.start, one.end, one.name) for one in functions.find(job.texts[file])]


def namesakes(job: Job, piece: Piece) -> list[tuple[Path, Function]]:
    """The original's functions of the piece's name. The rules add to some, as in `scale_block`."""
    found = [
        pair
        for pair in _functions_behind(job, piece.file)
        if f"{piece.function}_".startswith(f"{pair[1].name}_")
    ]
    best = max((one.name for _, one in found), key=len, default=None)
    return [pair for pair in found if pair[1].name == best]


def originals(job: Job, piece: Piece) -> list[tuple[Path, Function]]:
    """The original's functions that the piece may stand for."""
    if piece.function and (found := namesakes(job, piece)):
        return found

    def is_in_file(path: Path, function: Function) -> bool:
        head = functions.words(job.sources[path][function.start : function.body])
        if job.files[piece.file] is None:  # a macro may stand for the qualifiers
            used = functions.words(job.texts[piece.file])
            return bool(head & _ON_THE_DEVICE) or function.name in used
        return job.target.name not in KERNEL_SUFFIXES or not head & _ON_THE_DEVICE or "__host__" in head

    return [pair for pair in _functions_behind(job, piece.file) if is_in_file(*pair)]


def _functions_behind(job: Job, file: str) -> list[tuple[Path, Function]]:
    own = (path for path in job.sources if job.files[file] in (None, path))
    return [(path, one) for path in own for one in functions.find(job.sources[path])]


def whole_files(job: Job) -> list[Piece]:
    """Where kernels have a file of their own, the host stays the rules', unless they refused part of it."""

    def is_wanted(name: str) -> bool:
        source = job.files[name]
        if source is None or REFUSAL.search(job.texts[name]):
            return True
        has_cuda = job.texts[name] != job.sources[source] or "__global__" in job.texts[name]
        return has_cuda and job.target.name not in KERNEL_SUFFIXES

    return [whole(job, name) for name in list(filter(is_wanted, job.editable)) or job.editable]


def refused(job: Job) -> list[Piece]:
    """A refusal outside any function takes the whole file."""
    found: list[Piece] = []
    for name in job.editable:
        parts = split(job, name)
        for mark in REFUSAL.finditer(job.texts[name]):
            found.append(next((one for one in parts if one.start < mark.end() <= one.end), whole(job, name)))
    return merged(found)


def suspects(job: Job, result: CheckResult) -> list[Piece]:
    """The kernel that first differs with all that it calls, or the function that doesn't compile."""
    if result.difference and (kernel := result.difference.kernel):
        files = [name for name in job.editable if job.files[name] is None] or job.editable
        parts = [one for name in files for one in split(job, name)]
        found = [one for one in parts if one.function in (f"{kernel}_block", f"{kernel}_kernel")]
        found = found or [one for one in parts if one.function == kernel]
        for caller in found:  # it grows
            called = functions.words(job.texts[caller.file][caller.start : caller.end])
            found += [one for one in parts if one.function in called and one not in found]
        return found
    for name in job.editable if not result.candidate_builds else ():
        if place := re.search(rf"{re.escape(name)}:(\d+):\d+: error", result.detail or ""):
            line_end = sum(map(len, job.texts[name].split("\n")[: int(place[1])])) + int(place[1]) - 1
            line_start = job.texts[name].rfind("\n", 0, line_end)
            return [one for one in split(job, name) if one.start < line_end and line_start < one.end]
    return []


def merged(pieces: Iterable[Piece]) -> list[Piece]:
    found = set(pieces)
    taken_whole = {one.file for one in found if one.function is None}
    kept = (one for one in found if one.function is None or one.file not in taken_whole)
    return sorted(kept, key=lambda one: (one.file, one.start))


def fitted(job: Job, piece: Piece, code: str) -> str | None:
    """What of an answer takes the piece's place, or None if it lacks the function.

    A model that is asked for one function often repeats the file around it.
    """
    if piece.function is None:
        return code
    given = functions.find(code)
    if all(one.name != piece.function for one in given):
        return None
    others = [one for one in split(job, piece.file) if one != piece]
    taken = {one.function for one in others}
    named = [one for one in given if one.name == piece.function]
    if len(named) > 1 and piece.function in taken:  # overloads, which keep their order
        place = sum(one.function == piece.function and one.start < piece.start for one in others)
        named = named[place : place + 1] or named[-1:]
    kept = [one for one in given if one in named or (one.name not in taken and one.name != piece.function)]
    return code.strip() if kept == given else "\n\n".join(code[one.start : one.end] for one in kept)


def spliced(job: Job, answers: Mapping[Piece, str], mark: str = "") -> dict[str, str]:
    """The files that change, with `mark` above each answer."""
    texts: dict[str, str] = {}
    for piece in sorted(answers, key=lambda one: -one.start):
        text = texts.get(piece.file, job.texts[piece.file])
        code = mark + answers[piece]
        code = code.replace("\n", "\r\n") if "\r\n" in job.texts[piece.file] else code
        # The answer may end in a line comment, or start with a directive.
        before = "\n" * bool(text[: piece.start].rpartition("\n")[2].strip())
        after = "\n" * bool(text[piece.end :].partition("\n")[0].strip())
        texts[piece.file] = text[: piece.start] + before + code + after + text[piece.end :]
    return texts
