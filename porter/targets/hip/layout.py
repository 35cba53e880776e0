"""Where each file goes in the output folder."""

from __future__ import annotations

import os
import posixpath
from functools import cached_property
from pathlib import Path

from porter.frontends.tree import File, Tree
from porter.program import Language, Program, Unit

HELPER_HEADER = "porter_hip.h"
_OUTSIDE = "external"


class Layout:
    """Files keep their places below the input's root. Those from outside it go under external/."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._root = os.path.join(tree.root, "")
        outside = [path for path in tree.files if not path.startswith(self._root)]
        self._outer_root = _common_folder([tree.root, *outside])
        self._outside = _OUTSIDE
        while outside and os.path.lexists(self._root + self._outside):
            self._outside += "_"
        self.places: dict[File, str] = {}
        self.displaced: list[File] = []
        wanted = {file: self._wanted_place(file) for file in tree.files.values()}
        taken = {HELPER_HEADER}
        # Files that keep their names come first; folded case keeps the output whole on macOS and Windows.
        for file in sorted(wanted, key=lambda file: file.path.endswith(".cu")):
            place = wanted[file]
            stem, suffix = posixpath.splitext(place)
            number = 1
            while place in taken or (file.path.endswith(".cu") and place.casefold() in taken):
                number += 1
                place = f"{stem}_{number}{suffix}"
            if number > 1:
                self.displaced.append(file)
            taken.update((place, place.casefold()))
            self.places[file] = place

    def search_path(self, unit: Unit) -> list[str]:
        folders = (self._place_of_folder(folder) for folder in self._tree.search_path(unit.include_dirs))
        return list(dict.fromkeys(folder for folder in folders if folder))

    def ported_program(
        self, program: Program, with_launches: set[File], defines: dict[tuple[File, str], str]
    ) -> Program:
        units = []
        for unit in program.units:
            if file := self._tree.files.get(self._tree.locate(unit.path)):
                is_hip = unit.language == "cuda" or file in with_launches
                language: Language = "hip" if is_hip else unit.language
                forced = (self._tree.files.get(self._tree.locate(path)) for path in unit.forced_includes)
                units.append(
                    unit._replace(
                        path=Path(self.places[file]),
                        language=language,
                        defines=tuple(defines[file, define] for define in unit.defines),
                        include_dirs=tuple(map(Path, self.search_path(unit))),
                        forced_includes=tuple(Path(self.places[header]) for header in forced if header),
                    )
                )
        root = self._place_of_folder(os.path.realpath(program.root))
        return program._replace(root=Path(root or "."), units=tuple(units))

    def _wanted_place(self, file: File) -> str:
        place = self._mirrored(file.path)
        if place.lower().endswith(".cu"):
            place = place[: -len(".cu")] + ".hip"
        # `hipcc *.hip *.cpp` must build the port of one file, and so must not meet the sources it includes.
        is_only_included = not self._tree.is_folder and file is not self._tree.named and not file.language
        if is_only_included and "/" not in place and place.endswith((".hip", ".cpp")):
            place += ".inc"
        return place

    def _mirrored(self, path: str) -> str:
        if path.startswith(self._root):
            return path[len(self._root) :].replace(os.sep, "/")
        inner = path[len(self._outer_root) :].replace(os.sep, "/").replace(":", "").lstrip("/")
        return f"{self._outside}/{inner}"

    def _place_of_folder(self, folder: str) -> str | None:
        if folder == self._tree.root:
            return "."
        folder = os.path.join(folder, "")
        if folder.startswith(self._outer_root):
            place = self._mirrored(folder).rstrip("/")
            return place if place in self._folders else None
        return None

    @cached_property
    def _folders(self) -> set[str]:
        folders: set[str] = set()
        for place in self.places.values():
            while (place := posixpath.dirname(place)) and place not in folders:
                folders.add(place)
        return folders


def _common_folder(paths: list[str]) -> str:
    try:
        return os.path.join(os.path.commonpath(paths), "")
    except ValueError:  # they lie on different drives
        return ""
