"""Tells from the words around a printed number what it is, for programs whose runs can't be traced."""

from __future__ import annotations

import re
from collections.abc import Sequence

from porter.checker import text
from porter.verdict import Difference

_TIME_UNIT = r"[nuµμm]?s|[nuµμm]?secs?|(?:nano|micro|milli)?seconds?|min|minutes?|cycles|clocks|ticks"
_UNIT = re.compile(
    rf"(?:{_TIME_UNIT}|[kmgtp]?fl?ops?|fps|[kmgt]?i?bps)\b|\w+ (?:/|per) (?:{_TIME_UNIT})\b", re.I
)
_LABEL = re.compile(
    r"(?:\b|_)(?:time|timing|runtime|elapsed|took|duration|latency|bandwidth|throughput|speed ?(?:- )?up"
    r"|[kmgtp]?flops?|ms|us|ns|secs?|seconds|[kmgt]i?b / s)(?:\b|_)",
    re.I,
)
_DURATION = re.compile(rf"[\d.]+ ?(?:{_TIME_UNIT})\b", re.I)
_ADDRESS = re.compile(r"0x[0-9a-f]{9,12}")
_GPU = re.compile(
    r"\b(?:NVIDIA|GeForce|Tesla|Quadro|AMD|Radeon|Instinct|gfx\d\w+|sm_\d+|compute capability)\b", re.I
)
# What a line may say after a device's name that is no part of it: a test's result, or a labelled number.
_BESIDE_DEVICE = re.compile(
    r"(?i:\b(?:pass|fail|wrong|correct|incorrect|error|ok)\w*)"
    r"|\b(?!capability|with|gfx)[a-z]{3,}[ :=]+[-+]?\d\S*"
)
_PASSES = re.compile(
    r"\bPASS(?:ED)?\b|(?i:\b(?:tests?|verification|validation|check|results?)\b.*\b(?:passed|ok|correct)\b)"
)
_NO_DEVICE = re.compile(
    r"(?i)\bno (?:\S+ ){0,2}(?:gpus?|devices?)\b(?! (?:errors?|memory))|ErrorNoDevice|ErrorNoBinaryForGpu"
    r"|driver version is insufficient|no kernel image"
)


def is_timing(change: text.Changed) -> bool:
    ours, theirs = change.difference.original, change.difference.candidate
    if (position := change.place[2]) == text.WHOLE_LINE:  # such as 900 us and 1.2 ms
        return _DURATION.sub("", ours) == _DURATION.sub("", theirs)
    words = text.words(ours)
    return words[position : position + 1] == [change.words[0]] and _reads_as_timing(words, position)


def is_incidental(change: text.Changed) -> bool:
    return is_timing(change) or all(map(_ADDRESS.fullmatch, change.words))


def _reads_as_timing(words: Sequence[str], position: int) -> bool:
    """By the unit after it, or by the label between it and the number or comma before."""
    after = [word for word in words[position + 1 : position + 5] if word not in "(["]
    before = words[:position]
    start = max((at + 1 for at, word in enumerate(before) if text.is_number(word) or word in ",;"), default=0)
    label = before[start:]
    if start and _UNIT.match(" ".join(label)):  # that one is the earlier number's unit
        label = label[3:] if label[1:2] == ["/"] else label[1:]
    is_next_label = after[1:2] in (["="], [":"])
    return bool((_UNIT.match(" ".join(after)) and not is_next_label) or _LABEL.search(" ".join(label)))


def names_devices(difference: Difference) -> bool:
    """Whether the lines agree up to where each describes its GPU."""
    ours, theirs = _GPU.search(difference.original), _GPU.search(difference.candidate)
    if not (ours and theirs) or text.words(ours.string[: ours.start()]) != text.words(
        theirs.string[: theirs.start()]
    ):
        return False
    if _BESIDE_DEVICE.findall(ours.string, ours.end()) != _BESIDE_DEVICE.findall(theirs.string, theirs.end()):
        return False
    return (
        not re.search(r"[:=]\s*[-+]?\d", ours.string[ours.end() :].lstrip(" :="))
        or ours[0].lower() == "compute capability"
    )


def may_be_result(line: str) -> bool:
    if _PASSES.search(line):
        return True
    words = [] if _GPU.search(line) else text.words(line)
    numbers = (at for at, word in enumerate(words) if text.is_number(word) and not _ADDRESS.fullmatch(word))
    return any(not _reads_as_timing(words, at) for at in numbers)


def complaint_about_device(output: str) -> str | None:
    return next((line.strip()[:200] for line in output.splitlines() if _NO_DEVICE.search(line)), None)
