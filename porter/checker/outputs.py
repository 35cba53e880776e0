"""Compares what two runs print and the files that they write."""

from __future__ import annotations

import filecmp
import re
from collections.abc import Iterator

from porter.checker import text
from porter.checker.running import Run
from porter.verdict import Difference

_LARGEST_TEXT_FILE = 32 << 20
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a]")


def output_changes(original: Run, candidate: Run, slack: text.Slack = text.EXACT) -> Iterator[text.Changed]:
    for stream in ("stdout", "stderr"):
        ours, theirs = (_without_device(getattr(run.side, stream), run) for run in (original, candidate))
        yield from text.changes(stream, ours, theirs, slack=slack)
    for name in sorted(original.files.keys() & candidate.files.keys()):
        our_file, their_file = _text_of(original, name), _text_of(candidate, name)
        if our_file is not None and their_file is not None:
            yield from text.changes(f"the file {name}", our_file, their_file, slack=slack)


def differing_file(original: Run, candidate: Run) -> Difference | None:
    """The first that only one side writes, or that differs and is not text."""
    for name in sorted(original.files.keys() | candidate.files.keys()):
        if name in original.files and name in candidate.files:
            is_text = _text_of(original, name) is not None and _text_of(candidate, name) is not None
            if is_text or filecmp.cmp(original.files[name], candidate.files[name], shallow=False):
                continue
        return Difference(f"the file {name}", _describe_file(original, name), _describe_file(candidate, name))
    return None


def _without_device(printed: str, run: Run) -> str:
    name = run.trace.device.get("name") if not run.is_emulated else None
    return printed.replace(name, "porter CUDA device") if name else printed


def _describe_file(run: Run, name: str) -> str:
    return f"{run.files[name].stat().st_size} bytes" if name in run.files else "not written"


def _text_of(run: Run, name: str) -> str | None:
    if run.files[name].stat().st_size > _LARGEST_TEXT_FILE:
        return None
    content = run.files[name].read_bytes()
    try:
        return None if _CONTROL_BYTE.search(content) else content.decode()
    except UnicodeDecodeError:
        return None
