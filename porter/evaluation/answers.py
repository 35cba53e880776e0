"""Makes a port's folder of an answer that was made elsewhere."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from porter.api.checking import as_checked
from porter.api.targets import Target
from porter.api.translation import translate_programs
from porter.builds.build import Build
from porter.evaluation.scoring import Settings
from porter.evaluation.suite import Entry
from porter.files import read_text
from porter.llm import replies, screening
from porter.llm.job import KERNEL_SUFFIXES

Answer = str | Mapping[str, str]  # one file's text, or texts by their files' names

_SUFFIXES = {"hip": ".hip", "cuda": ".cu"}
_MAIN = re.compile(r"\bint\s+main\s*\(")
_RUNTIME = re.compile(r'#\s*include\s*"(?:.*/)?porter_')


class NotAllowed(Exception):
    """Its text names the file, and what the screening found."""


class Placed(NamedTuple):
    folder: Path
    has_launches: bool  # that the checker sees, under the original's names


def is_empty(answer: Answer) -> bool:
    return not any(map(str.strip, [answer] if isinstance(answer, str) else answer.values()))


def place(
    answer: Answer, entry: Entry, build: Build, target: Target, settings: Settings, scratch: Path
) -> Placed:
    """An answer with every file of kernels that the rules write is given their host and runtime.

    Any other stands alone, so that no kernel of the rules' can score for it. Raises NotAllowed.
    """
    folder = scratch / "port"
    frame = {} if target.name in _SUFFIXES else _by_rules(entry, build, target, settings, folder)
    runtime = {name for name in frame if PurePosixPath(name).name.startswith("porter_")}
    own = frame.keys() - runtime
    suffix = KERNEL_SUFFIXES.get(target.name)
    wanted = {name for name in own if name.endswith(suffix or "")}
    if isinstance(answer, str):
        code = replies.code_in(answer) or answer
        stem = build.programs[0].units[0].path.stem
        fits = len(wanted) == 1 and not (suffix and _MAIN.search(code))
        answer = {min(wanted) if fits else stem + _SUFFIXES.get(target.name, ".cpp"): code}
    if not (wanted and wanted <= answer.keys()):
        folder, frame, own, runtime = scratch / "answer", {}, set(), set()
    trusted = [read_text(unit.path) for program in build.programs for unit in program.units]
    trusted += [frame[name] for name in own]
    for name, text in answer.items():
        if text == frame.get(name):
            continue
        if name in runtime:
            raise NotAllowed(f"{name}: this is porter's runtime, and not for an answer to change")
        if objection := screening.objection(
            text, "\n".join(trusted), "\n".join(frame[one] for one in runtime)
        ):
            raise NotAllowed(f"{name}: {objection}")
        path = folder / PurePosixPath(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    is_traced = any(_RUNTIME.search(answer.get(name, frame[name])) for name in own)
    return Placed(folder, target.name in _SUFFIXES or is_traced)


def _by_rules(entry: Entry, build: Build, target: Target, settings: Settings, folder: Path) -> dict[str, str]:
    """The code of their port, even if they refuse part of it."""
    programs = [as_checked(one, target, is_alone=settings.reference is not None) for one in build.programs]
    files = translate_programs(entry.path, programs, target, folder, scope=settings.scope(target.name)).files
    code = (name for name in files if not name.endswith((".json", ".txt")))
    return {name: files[name].decode(errors="surrogateescape") for name in code}
