"""hipcc and nvcc pass their arguments through a shell, quoting few of them. So they see only plain names:
links in a scratch folder stand for the program's folders, and a small source file holds the macros."""

from __future__ import annotations

import os
import re
from pathlib import Path

from porter.program import Unit


class PlainNames:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._links: dict[Path, str] = {}
        self._units = 0

    def arguments(self, unit: Unit, suffix: str) -> list[str]:
        """For a compiler that runs in the scratch folder. A unit in C keeps its own suffix."""
        lines = [f"#define {_definition(define)}" for define in unit.defines]
        included = (*unit.forced_includes, unit.path)
        lines += [f'#include "{self.folder(path.parent)}/{path.name}"' for path in included]
        name = f"unit{self._units}{'.c' if unit.language == 'c' else suffix}"
        self._units += 1
        (self._scratch / name).write_bytes(os.fsencode("\n".join(lines) + "\n"))
        flags = ["-O2", *(f"-I{self.folder(folder)}" for folder in unit.include_dirs)]
        return [*flags, *(["-x", "c"] if unit.language == "c" else [f"-std={standard(unit)}"]), name]

    def folder(self, folder: Path) -> str:
        if folder not in self._links:
            self._links[folder] = f"folder{len(self._links)}"
            (self._scratch / self._links[folder]).symlink_to(folder, target_is_directory=True)
        return self._links[folder]

    def with_real_paths(self, log: str) -> str:
        folders = {name: str(folder) for folder, name in self._links.items()}
        log = re.sub(r"^In file included from unit\d+\.\w+:\d+:\n", "", log, flags=re.M)
        return re.sub(r"(?:\./)?\b(folder\d+)(?=/)", lambda found: folders.get(found[1], found[0]), log)


def standard(unit: Unit) -> str:
    """The helper header needs C++17, so an older standard is raised to it."""
    newer = unit.standard and re.fullmatch(r"(?:c|gnu)\+\+2\w", unit.standard)
    return newer[0] if newer else "c++17"


def _definition(define: str) -> str:
    name, equals, value = define.partition("=")
    return f"{name} {value if equals else 1}"
