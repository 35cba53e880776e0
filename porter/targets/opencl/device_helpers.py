"""Assembles the OpenCL C that a program needs from the parts in include/port/opencl/device.

A blank line followed by text in the first column starts a paragraph, and a *part* is every paragraph that
declares one name. It needs the parts that its code names, so no list of dependencies has to be kept. A name
with words in capitals is generic, as OpenCL C has no templates: `porter_ffs_long` is `porter_ffs_TYPE` with
TYPE replaced throughout. Where several names fit, the one with the most letters of its own is taken.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parents[2] / "include" / "port" / "opencl" / "device"
_NAME = re.compile(r"\b(?:porter|PORTER)_\w+")
# A macro, the end of a typedef, or a function or table.
_DECLARED = re.compile(rf"#define ({_NAME.pattern})|({_NAME.pattern})(?:;$|[(\[])", re.MULTILINE)
_COMMENT = re.compile(r"//.*")
_PARAMETER = re.compile(r"(?<=_)[A-Z]+")
_SPACES = "global|local|constant|private"
_VALUES = {
    "SPACE": _SPACES,
    "OTHER": _SPACES,
    "MODE": "rt[ezpn]",
    "FORMAT": "half|bfloat16",
    "EXTREME": "min|max",
    "NARROW": "u?(?:char|short|int)",
}
_ANY_VALUE = r"[a-z]+\d*"


def text(used: Iterable[str]) -> str:
    """These parts and all that they need, each after those that it names. An unknown part is a KeyError."""
    return "\n".join(_closure(used).values())


def mentioned(code: str) -> frozenset[str]:
    """The parts that `code` names."""
    names = _NAME.findall(_COMMENT.sub("", code))
    # A macro may come from the build's options.
    return frozenset(name for name in names if name.startswith("porter") or _part(name))


def exists(name: str) -> bool:
    return _part(name) is not None


def features(code: str) -> frozenset[str]:
    """What a device needs in order to compile `code` and its parts."""
    whole = _COMMENT.sub("", code + text(mentioned(code)))
    signs = {"double": r"(?:\b|_)double", "int64_atomics": r"\batom_"}
    return frozenset(feature for feature, sign in signs.items() if re.search(sign, whole))


def _closure(used: Iterable[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    seen: set[str] = set()

    def add(name: str) -> None:
        if name in seen:
            return
        seen.add(name)
        if (part := _part(name)) is None:
            raise KeyError(name)
        for needed in sorted(mentioned(part)):
            add(needed)
        found[name] = part

    for name in sorted(used):
        add(name)
    return found


@cache
def _part(name: str) -> str | None:
    if name in _parts():
        return _parts()[name]
    for pattern, generic in _generic_parts():
        if fit := pattern.fullmatch(name):
            for parameter, value in fit.groupdict().items():
                generic = generic.replace(parameter, value)
            return generic
    return None


@cache
def _generic_parts() -> list[tuple[re.Pattern[str], str]]:
    def any_value(parameter: re.Match[str]) -> str:
        return f"(?P<{parameter[0]}>{_VALUES.get(parameter[0], _ANY_VALUE)})"

    names = [name for name in _parts() if name.startswith("porter") and _PARAMETER.search(name)]
    names.sort(key=lambda name: -len(_PARAMETER.sub("", name)))
    return [(re.compile(_PARAMETER.sub(any_value, name)), _parts()[name]) for name in names]


@cache
def _parts() -> dict[str, str]:
    parts: dict[str, str] = {}
    for paragraph in _paragraphs():
        if declared := _DECLARED.search(_COMMENT.sub("", paragraph)):
            name = declared[1] or declared[2]
            parts[name] = f"{parts[name]}\n{paragraph}" if name in parts else paragraph
    return parts


def _paragraphs() -> Iterator[str]:
    """Without each file's opening comment."""
    for file in sorted(_FOLDER.glob("*.cl")):
        for paragraph in re.split(r"\n\n(?=\S)", file.read_text(encoding="utf-8").rstrip())[1:]:
            yield f"{paragraph}\n"
