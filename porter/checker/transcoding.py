"""Compilers refuse UTF-16, so a unit that reaches such a file is built from a copy in UTF-8."""

from __future__ import annotations

import codecs
import hashlib
import os
import re
from pathlib import Path

from porter import cache
from porter.files import write_atomically
from porter.program import Unit

_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*["<]([^">\n\0]+)')


def as_utf8(unit: Unit) -> Unit:
    files: dict[Path, bytes] = {}
    queue, is_needed = [unit.path, *unit.forced_includes], False
    for path in queue:
        if path in files or not os.path.isfile(path) or not os.access(path, os.R_OK):
            continue
        content = path.read_bytes()
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            content, is_needed = content.decode("utf-16", errors="replace").encode(), True
        files[path] = content
        names = map(os.fsdecode, _INCLUDE.findall(content))
        queue += [
            Path(os.path.normpath(at / name)) for name in names for at in (path.parent, *unit.include_dirs)
        ]
    if not is_needed:
        return unit
    top = cache.directory("transcoded-1") / hashlib.sha256(repr(files).encode()).hexdigest()[:32]

    def copy_of(path: Path) -> Path:
        return top / path.relative_to(path.anchor)

    for path, content in files.items():
        copy_of(path).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(copy_of(path), content)
    return unit._replace(
        path=copy_of(unit.path),
        include_dirs=(*map(copy_of, unit.include_dirs), *unit.include_dirs),
        forced_includes=tuple(map(copy_of, unit.forced_includes)),
    )
