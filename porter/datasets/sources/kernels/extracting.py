"""The kernels of one program, each with its text and its launch spec."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from porter.datasets.sources import reading, specs
from porter.datasets.sources.kernels import launches
from porter.datasets.sources.kernels.flattening import flatten
from porter.datasets.sources.kernels.outline import Declaration, Outline
from porter.datasets.sources.kernels.slicing import Slicer
from porter.datasets.sources.kernels.values import Values
from porter.datasets.units import Origin, Unit, Unusable
from porter.errors import PorterError
from porter.frontends.code import Code
from porter.frontends.tree import File
from porter.source import Source

_LARGEST_KERNEL = 1 << 20


class Kernel(NamedTuple):
    name: str
    paths: list[str]  # the files that it was made of, its own first
    text: str = ""
    spec: str | None = None
    obstacle: tuple[str, str] | None = None  # its cause and detail

    def as_unit(self, origin: Origin, group: str, flags: tuple[str, ...] = ()) -> Unit | Unusable:
        if self.obstacle:
            return Unusable(self.name, origin, *self.obstacle)
        file = file_name(self.name.rpartition("::")[2])
        return Unit("kernel", self.name, {file: self.text}, (file,), origin, group, self.spec, flags=flags)


class Compiled:
    """A translation unit, after its forced includes. Raises PorterError if it can't be read."""

    def __init__(
        self, files: Sequence[File], defines: Sequence[str] = (), linked: Sequence[File] = ()
    ) -> None:
        self._files, self._defines = files, defines
        self.file = files[-1]
        try:
            self.outline = Outline(flatten(files, defines, linked))
        except RecursionError:
            raise PorterError("its macros or namespaces nest too deeply") from None
        self.kernels = [one for one in self.outline.declarations if one.is_kernel and one.is_function]
        mains = self.outline.declaring.get("main", ())
        self.has_main = any(one.body is not None and one.qualified_name == "main" for one in mains)
        self._is_one_file = not defines and len(files) == 1 and not any(self.file.included())

    @cached_property
    def slicer(self) -> Slicer:
        return Slicer(self.outline)

    def defines_any(self, names: Iterable[str]) -> bool:
        declarations = (one for name in names for one in self.outline.declaring.get(name, ()))
        return any(one.is_definition and "static" not in one.head for one in declarations)

    def linked_with(self, others: Sequence[Compiled]) -> Compiled:
        return Compiled(self._files, self._defines, [other.file for other in others])

    @property
    def is_lone_kernel(self) -> bool:
        """Whether the file is what extraction would make of it, but for its author's taste."""
        code = self.file.code
        return (
            self._is_one_file
            and len(self.kernels) == 1
            and "main" not in code.words
            and not re.search(r"<<\s*<", code.text)
            and not any(include.quoted for include in self.file.includes)
        )


def file_name(name: str) -> str:
    """One that stays in its folder, whatever `name` is."""
    return (re.sub(r"\W", "_", name.removesuffix(".cu"), flags=re.ASCII)[:60] or "source") + ".cu"


def as_utf8(path: Path, content: bytes) -> Code:
    """In the one form that a dataset holds: UTF-8, with `\\n` at the ends of lines."""
    source = Source(path, content)
    text = re.sub(r"\r\n?", "\n", source.decode(source.text.rstrip("\0")))
    return Code(Source(path, text.encode()))


def text_of(file: File) -> str:
    return file.code.source.decode(file.code.source.text)


def extract(units: Sequence[Compiled], given: specs.Tables, arguments: Sequence[str]) -> Iterator[Kernel]:
    """`given` is the user's spec, and `arguments` are the program's."""
    hosts = {unit: Values(unit.outline, arguments) for unit in units}
    seen: set[tuple[str, str]] = set()
    for unit in units:
        own_first = [hosts[unit], *(values for other, values in hosts.items() if other is not unit)]
        for declaration in unit.kernels:
            name = declaration.qualified_name.encode("latin-1").decode(errors="replace")
            table = specs.table_for(given, name)
            if unit.is_lone_kernel and len(units) == 1:
                kernel = Kernel(name, [unit.file.path], text_of(unit.file), specs.written(name, table))
            else:
                try:
                    inferred = launches.launch_spec(unit.outline, declaration, own_first)
                    if table is not None:
                        inferred = {key: value for key, value in inferred.items() if key == "template"}
                    kernel = _cut_out(name, declaration, {**inferred, **(table or {})}, unit, units)
                except (IndexError, RecursionError):  # no compiler has vouched for this text
                    kernel = Kernel(
                        name, [unit.file.path], obstacle=("the source is not well-formed C++", "")
                    )
            if (kernel.name, kernel.text) not in seen:  # a header may be in several units
                seen.add((kernel.name, kernel.text))
                yield kernel


def _cut_out(
    name: str, kernel: Declaration, table: specs.Table, unit: Compiled, units: Sequence[Compiled]
) -> Kernel:
    outline = unit.outline
    found = Kernel(name, [outline.flattened.path_at(outline.span(kernel.tokens).start) or unit.file.path])
    if kernel.template is not None and not kernel.template:
        return found._replace(obstacle=("the kernel is an explicit specialisation", ""))
    listed = table.get("template", [])
    template = [
        str(one).lower() if isinstance(one, bool) else str(one)
        for one in (listed if isinstance(listed, list) else [listed])
    ]
    instantiation = launches.instantiation(outline, kernel, template)
    cut = unit.slicer.slice(kernel, template, instantiation)
    linked: list[Compiled] = []
    while more := [one for one in units if one not in (unit, *linked) and one.defines_any(cut.undefined)]:
        linked += more
        try:
            whole = unit.linked_with(linked)
        except PorterError as error:
            return found._replace(obstacle=(reading.UNREADABLE, reading.without_folders(error)))
        cut = whole.slicer.slice(whole.kernels[unit.kernels.index(kernel)], template, instantiation)
    if cut.other_kernels:
        return found._replace(
            obstacle=(
                "the kernel launches a kernel, or shares a macro with one",
                ", ".join(cut.other_kernels),
            )
        )
    if len(cut.text) > _LARGEST_KERNEL:
        return found._replace(obstacle=("the kernel is too large", f"{len(cut.text):,} characters"))
    return Kernel(name, cut.paths or found.paths, cut.text, specs.written(name, table))
