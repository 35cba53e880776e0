"""What a source says of its licence: in an SPDX line, a notice or a licence file. Nothing is guessed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from porter.errors import PorterError
from porter.files import read_text

UNSTATED = "NOASSERTION"

_EXPRESSION = (
    r"\(*[A-Za-z0-9][\w.+:-]*\)*(?:[ \t]+(?:AND|OR|WITH|and|or|with)[ \t]+\(*[A-Za-z0-9][\w.+:-]*\)*)*"
)
_TAG = re.compile(rf"^[ \t/*#!]*SPDX-License-Identifier:[ \t]*({_EXPRESSION})", re.M | re.I | re.A)
_IS_NESTED = re.compile(r" OR |\(", re.I)
_FILE_NAME = re.compile(r"((un)?licen[cs]e|copying)([-_.][\w.-]*)?", re.I)
_CODE_SUFFIXES = (".c", ".cc", ".cpp", ".cu", ".cuh", ".h", ".hpp", ".py", ".sh", ".cmake", ".json")
_LARGEST_FILE = 1 << 20
_LONGEST_HEADING = 35  # words of title and copyright

_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
_HEAD = 6000  # characters of a source, in which a notice is looked for
# The words by which a notice in prose names its kind of licence, by what the kind's SPDX names hold.
_NOTICES = {
    "LGPL": r"(lesser|library) general public licen[sc]e",
    "GPL": r"(gnu|affero) general public licen[sc]e|under (the )?(terms of the )?(gnu )?gpl",
    "MPL": r"mozilla public license",
    "Apache": r"apache license",
    "MIT": r"permission is hereby granted free of charge|mit licen[sc]e",
    "BSD": r"redistribution and use in source and binary forms|bsd (\w+ ){,2}licen[sc]e",
    "restricted": r"end user license agreement|strictly prohibited|non ?commercial|proprietary rights",
}

_BSD_START = (
    r"redistribution and use in source and binary forms .{,100} are met "
    r"(1 )?redistributions of source code .{,125} following disclaimer "
    r"(2 )?redistributions in binary form .{,200} provided with the distribution "
)
_BSD_END = r"this software is provided .* possibility of such damage"
_ENDORSEMENT = r"(3 )?(neither )?the names? .{,250} prior written permission "
# Each text's first and last words, and how many it has, so that one with an added term is not taken for it.
_TEXTS = (
    ("MIT", r"permission is hereby granted free of charge .* other dealings in the software", 163, 167),
    ("BSD-2-Clause", _BSD_START + _BSD_END, 178, 195),
    ("BSD-3-Clause", _BSD_START + _ENDORSEMENT + _BSD_END, 203, 230),
    ("Apache-2.0", r"apache license version 2 0 january 2004 .* end of terms and conditions", 1428, 1434),
    ("Apache-2.0", r"apache license version 2 0 january 2004 .* limitations under the license", 1600, 1615),
    ("Apache-2.0", r"licensed under the apache license version 2 0 .* limitations under the license", 83, 88),
    ("MPL-2.0", r"mozilla public license version 2 0 .* mozilla public license v 2 0", 2420, 2432),
    ("GPL-2.0", r"gnu general public license version 2 june 1991 .* instead of this license", 2970, 3000),
    ("GPL-3.0", r"gnu general public license version 3 29 june 2007 .* why not lgpl html", 5690, 5710),
    ("LGPL-2.1", r"gnu lesser general public license version 2 1 .* all there is to it", 4400, 4425),
    (
        "LGPL-3.0",
        r"gnu lesser general public license version 3 29 june .* version for the library",
        1236,
        1246,
    ),
    ("CC0-1.0", r"creative commons legal code cc0 1 0 universal .* or use of the work", 1084, 1092),
    ("Unlicense", r"this is free and unencumbered software released .* unlicense org", 197, 203),
)


def require_expression(licence: str) -> str:
    if not re.fullmatch(_EXPRESSION, licence.strip(), re.A):
        raise PorterError(
            f"--licence: {licence!r} is not an SPDX expression, such as MIT or 'MIT OR Apache-2.0'"
        )
    return licence.strip()


def tagged(text: str) -> str | None:
    return combined(_TAG.findall(text)) if "SPDX-" in text else None


def with_notice(text: str, licence: str | None) -> str | None:
    """Of a source that lies under `licence`. It may have been copied there, with terms of its own."""
    if own := tagged(text):
        return own
    words = " ".join(re.findall(r"[a-z0-9]+", " ".join(_COMMENT.findall(f"{text[:_HEAD]}*/")).lower()))
    kinds = (kind for kind, pattern in _NOTICES.items() if re.search(rf"\b(?:{pattern})", words))
    others = [kind for kind in kinds if not re.search(rf"(?<!L){kind}", licence or "", re.I)]
    return combined([*filter(None, [licence]), *(f"LicenseRef-notice-{kind}" for kind in others)])


def combined(licences: Iterable[str | None]) -> str | None:
    """Of a work with these parts. None if no part states one."""
    stated = [licence or UNSTATED for licence in licences]
    parts = sorted(
        {part for one in stated for part in ([one] if _IS_NESTED.search(one) else one.split(" AND "))}
    )
    if parts in ([], [UNSTATED]):
        return None
    return " AND ".join(f"({part})" if " OR " in part.upper() and parts[1:] else part for part in parts)


def identified(text: str) -> str | None:
    words = " ".join(re.findall(r"[a-z0-9]+", text.lower()))
    for name, pattern, least, most in _TEXTS:
        found = re.fullmatch(rf"(?:\w+ ){{,{_LONGEST_HEADING}}}?(?P<terms>{pattern})", words)
        if found and least <= len(found["terms"].split()) <= most:
            return name
    return None


class Licences:
    """Of the files below one folder. `fallback` is the user's, for those that state none."""

    def __init__(self, top: Path, fallback: str | None) -> None:
        self._top, self._fallback = top, fallback
        self._in_folder = lru_cache(maxsize=1024)(self._read_folder)

    def of(self, path: Path, text: str) -> str | None:
        folders = [folder for folder in path.parents if folder.is_relative_to(self._top)]
        if not folders:  # a header from elsewhere
            folders = [path.parent]
        return with_notice(text, next(filter(None, map(self._in_folder, folders)), self._fallback))

    def _read_folder(self, folder: Path) -> str | None:
        try:
            names = sorted(name for name in os.listdir(folder) if _FILE_NAME.fullmatch(name))
        except OSError:
            return None
        files = (folder / name for name in names if not name.endswith(_CODE_SUFFIXES))
        return combined(self._read_file(file) for file in files if os.path.isfile(file))

    def _read_file(self, file: Path) -> str:
        """A text that is not a known one gets a name that says where to read it."""
        with suppress(PorterError, OSError):
            text = read_text(file) if file.stat().st_size <= _LARGEST_FILE else ""
            if known := tagged(text.lstrip().partition("\n")[0]) or identified(text):
                return known
        place = file.relative_to(self._top if file.is_relative_to(self._top) else file.parent.parent)
        return "LicenseRef-" + re.sub(r"[^A-Za-z0-9.]+", "-", str(place))
