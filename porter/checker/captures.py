"""Reads the launches that the emulator saves, and varies their inputs. docs/captures.md has the format."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from porter.errors import PorterError

VERSION = 1
KINDS = ("random", "zeros", "negatives", "large", "tiny", "nan", "infinity")

_LAYOUT = re.compile(r"[1-9]\d{0,8}:[fbiup]\d{1,2}@\d{1,9}(,[fbiup]\d{1,2}@\d{1,9})*")
_NUMBER = re.compile(r"[0-9]{1,20}")
_LONGEST_LINE = 1 << 20
_SPECIAL_SHARE = 1 / 32  # of the values; with more, NaN would be all that any result shows

Floats = NDArray[np.float64]


class _Format(NamedTuple):
    storage: str
    large: float  # two such values have a finite product
    tiny: float  # the smallest normal value


_FORMATS = {
    "f8": _Format("<f8", 1e150, 2.0**-1022),
    "f4": _Format("<f4", 1e15, 2.0**-126),
    "f2": _Format("<f2", 200.0, 2.0**-14),
    "b2": _Format("<u2", 1e15, 2.0**-126),
}


class Buffer(NamedTuple):
    kind: str  # device, managed, pinned or symbol
    name: str | None  # of a device variable
    address: int
    size: int
    layout: str | None
    data: int | None  # its place in the file; None for a variable that still has its initial value


class Capture(NamedTuple):
    path: Path
    kernel: str
    launch: int  # counted from 1
    buffers: tuple[Buffer, ...] = ()
    shape: tuple[str, ...] = ()  # its grid, block and dynamic shared memory


def saved(run_folder: Path) -> list[Capture]:
    """In the order of their launches."""
    return sorted(map(read, (run_folder / "captures").glob("*.launch")), key=lambda one: one.launch)


def read(path: Path) -> Capture:
    try:
        with path.open("rb") as file:
            entries = list(_entries(file, path))
            start, end = file.tell(), path.stat().st_size
    except OSError as error:
        raise PorterError(f"{path}: {error.strerror}") from error
    launches = [entry for entry in entries if entry.kind == "launch"]
    if len(launches) != 1:
        raise PorterError(f"{path}: there must be one 'launch' line")
    for name in ("grid", "block"):
        launches[0].matching(name, re.compile(r"\d+,\d+,\d+"), "three numbers")
    launches[0].number("shared_bytes")
    buffers = []
    for entry in entries:
        if entry.kind == "argument":
            entry.place(start, end)
        elif entry.kind in ("buffer", "variable", "registered"):
            variable = entry.text("name") if entry.kind == "variable" else None
            data = None if variable and "data" not in entry.fields else entry.place(start, end)
            extent = entry.number("address"), entry.number("bytes")
            buffers.append(Buffer(entry.text("kind"), variable, *extent, entry.layout(), data))
    shape = tuple(launches[0].text(name) for name in ("grid", "block", "shared_bytes"))
    return Capture(path, launches[0].text("kernel"), launches[0].number("number"), tuple(buffers), shape)


def varied(capture: Capture, kind: str, seed: int, folder: Path) -> Capture | None:
    """A copy in `folder` with other values in its floating-point inputs, or None if it has no such input.

    Integers stay, since they may be indices. So do device variables, and buffers that hold only zeros, which
    are outputs or sums as a rule.
    """
    if kind not in KINDS:
        raise PorterError(f"there are no '{kind}' values; choose from {', '.join(KINDS)}")
    if not any(column.any() for _, column in _float_columns(capture, _mapped(capture.path, False))):
        return None
    copy = capture._replace(path=folder / f"{capture.launch}-{kind}-{seed}.launch")
    shutil.copyfile(capture.path, copy.path)
    generator = np.random.default_rng(seed)
    content = _mapped(copy.path, True)
    with np.errstate(all="ignore"):
        for code, column in _float_columns(copy, content):
            if column.any():
                values = _other_values(_decoded(column, code), kind, _FORMATS[code], generator)
                column[:] = values.astype("<f4").view("<u4") >> 16 if code == "b2" else values
    content.flush()
    return copy


def _mapped(path: Path, is_writable: bool) -> np.memmap[tuple[int, ...], np.dtype[np.uint8]]:
    return np.memmap(path, np.uint8, "r+" if is_writable else "r")


def _float_columns(capture: Capture, content: NDArray[np.uint8]) -> Iterator[tuple[str, NDArray[np.generic]]]:
    """A view of each floating-point field of each buffer."""
    for buffer in capture.buffers:
        if buffer.name or not buffer.layout or buffer.data is None:
            continue
        stride, fields = _parse_layout(buffer.layout)
        for code, at in fields:
            if code in _FORMATS and (count := buffer.size // stride):
                yield code, np.ndarray(count, _FORMATS[code].storage, content, buffer.data + at, (stride,))


def _parse_layout(layout: str) -> tuple[int, list[tuple[str, int]]]:
    stride, _, fields = layout.partition(":")
    return int(stride), [(code, int(at)) for code, at in (field.split("@") for field in fields.split(","))]


def _decoded(column: NDArray[np.generic], code: str) -> Floats:
    return ((column.astype("<u4") << 16).view("<f4") if code == "b2" else column).astype(np.float64)


def _other_values(values: Floats, kind: str, form: _Format, generator: np.random.Generator) -> Floats:
    shares = generator.random(len(values))
    match kind:
        case "zeros":
            return np.zeros_like(values)
        case "negatives":
            return -np.abs(values)
        case "large":
            return np.copysign((0.5 + shares / 2) * form.large, values)
        case "tiny":  # a quarter of them are subnormal
            return np.copysign(4 * shares * form.tiny, values)
        case "random":  # within the range of the old values, which the kernel may count on
            finite = values[np.isfinite(values)]
            low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 1.0)
            low = 0.0 if low == high else low
            return np.asarray(low * (1 - shares) + high * shares)
    special = np.nan if kind == "nan" else generator.choice([-np.inf, np.inf], len(values))
    return np.where(shares <= max(_SPECIAL_SHARE, shares.min()), special, values)


class _Entry(NamedTuple):
    path: Path
    kind: str
    fields: dict[str, str]

    def error(self, name: str, problem: str) -> PorterError:
        return PorterError(f"{self.path}: field '{name}' of a '{self.kind}' line {problem}")

    def text(self, name: str) -> str:
        if not self.fields.get(name):
            raise self.error(name, "is missing")
        return self.fields[name]

    def matching(self, name: str, pattern: re.Pattern[str], expected: str) -> str:
        if not pattern.fullmatch(self.text(name)):
            raise self.error(name, f"must be {expected}")
        return self.fields[name]

    def number(self, name: str) -> int:
        return int(self.matching(name, _NUMBER, "a number"))

    def layout(self) -> str | None:
        if "layout" not in self.fields:
            return None
        stride, fields = _parse_layout(self.matching("layout", _LAYOUT, "like 8:f4@0,i4@4"))
        if any(at + int(code[1:]) > stride for code, at in fields):
            raise self.error("layout", "has a field outside its element")
        return self.fields["layout"]

    def place(self, start: int, end: int) -> int:
        place = start + self.number("data")
        if place + self.number("bytes") > end:
            raise self.error("data", "reaches past the end of the file")
        return place


def _entries(file: BinaryIO, path: Path) -> Iterator[_Entry]:
    def next_entry() -> _Entry:
        kind, *words = file.readline(_LONGEST_LINE).decode(errors="replace").split() or [""]
        return _Entry(path, kind, dict(word.partition("=")[::2] for word in words))

    opening = next_entry()
    if opening.kind != "porter-launch":
        raise PorterError(f"{path}: this is not a saved launch")
    if opening.number("version") != VERSION:
        raise opening.error("version", f"is {opening.fields['version']}, and only {VERSION} can be read")
    while (entry := next_entry()).kind:
        yield entry
