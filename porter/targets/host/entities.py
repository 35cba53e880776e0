"""Finds the declarations that say where they run, by `__global__` and its kin or by macros for those."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Literal, NamedTuple

from porter.frontends.code import Span, Word
from porter.frontends.declarations import declaration_at
from porter.mappings import hip_table
from porter.targets.host.context import WORD, Group, Rewrite
from porter.targets.host.syntax import Declaration, declaration_around, name_before

Role = Literal["kernel", "device", "both", "variable", "managed", "shared", "lambda"]

SPACES = frozenset(("__global__", "__device__", "__host__", "__constant__", "__shared__", "__managed__"))
_PTX = r'"[\s{]*[a-z]\w*\.\w'
_COORDINATE = r"(?<![\w.>])(threadIdx|blockIdx|blockDim|gridDim)\s*\.\s*[xyz]\b"


class Entity(NamedTuple):
    role: Role
    rewrite: Rewrite
    declaration: Declaration
    name: Span | None  # a function's, as written

    @property
    def plain_name(self) -> str:
        """Without scope or template arguments. Empty for operators, and names that macros put together."""
        written = self.rewrite.code[self.name] if self.name else ""
        count = 1
        while count:
            written, count = re.subn(r"<[^<>]*>", "", written)
        name = written.rpartition("::")[2].strip()
        return name if name.isidentifier() and "operator" not in self.head_words else ""

    @property
    def is_cut(self) -> bool:
        return self.declaration.span.end - 1 in self.rewrite.cuts

    @property
    def head_words(self) -> set[str]:
        return set(WORD.findall(self.rewrite.group.expanded(self.rewrite.code[self.declaration.head])))


class Survey:
    """The device's side of a group of files."""

    def __init__(self, group: Group) -> None:
        self.group = group
        self.is_specifier = cache(self._is_specifier)
        self._has_host_definition = cache(self._is_defined_for_host)
        markers = SPACES | {
            name
            for name in group.macro_bodies
            if self.is_specifier(name) and not SPACES.isdisjoint(WORD.findall(group.expanded(name)))
        }
        self.entities = [
            entity for rewrite in group.rewrites.values() for entity in self._find(rewrite, markers)
        ]

    def needs_device(self, rewrite: Rewrite, span: Span) -> bool:
        """Whether the text uses something that CUDA has on the device alone."""
        code = rewrite.code
        own = "".join(code[piece] for piece in rewrite.cuts.gaps(span))
        text = self.group.expanded(own, on_host=True)
        words = set(WORD.findall(text))
        if not words.isdisjoint(self.device_namespaces | {"__shared__"}) and re.search(
            rf"__shared__|\b(?:{'|'.join(self.device_namespaces)})\s*::", text
        ):
            return True
        if re.search(r"\b(?:__)?asm(?:__)?\b[\w\s]*\(", text) and re.search(_PTX, _raw(rewrite, span)):
            return True
        for name in set(re.findall(_COORDINATE, text)):
            places = (word for word in code.occurrences(name) if span.start <= word.start < span.end)
            if not any(declaration_at(code, word, code.before(word.start)) for word in places):
                return True
        return any(map(self.is_device_function, re.findall(r"(?<![\w.])(\w+)\s*[(<]", text)))

    def is_device_function(self, name: str) -> bool:
        if not name.startswith(("__", "atomic", "tex1D", "tex2D", "tex3D")) or name.endswith("__"):
            return False
        is_supplied = name in self.group.runtime.names or name in self.group.macro_names
        return name in hip_table() and not is_supplied and not self._has_host_definition(name)

    def _is_defined_for_host(self, name: str) -> bool:
        for rewrite, word in self.group.occurrences(name):
            found = declaration_at(rewrite.code, word, rewrite.code.before(word.start))
            head = self.group.expanded(rewrite.code.lead_in(word.start)) if found else ""
            if found and found.kind == "function" and ("__host__" in head or "__device__" not in head):
                return True
        return False

    @cached_property
    def device_namespaces(self) -> set[str]:
        """Those that hold nothing for the host, with the program's aliases."""
        names = {"cooperative_groups", "nvcuda"}
        for rewrite in self.group.rewrites.values():
            for word in rewrite.code.occurrences("cooperative_groups", "nvcuda"):
                names.update(re.findall(r"namespace\s+(\w+)\s*=", rewrite.code.lead_in(word.start)))
        return names

    def _is_specifier(self, name: str) -> bool | None:
        if name not in self.group.macro_bodies or name in SPACES:
            return None
        return not re.search(r"[;{}]|\b_Pragma\b", self.group.expanded(name))

    def _find(self, rewrite: Rewrite, markers: frozenset[str]) -> Iterator[Entity]:
        code = rewrite.code
        done = 0
        for word in sorted(rewrite.occurrences(*markers), key=lambda word: word.start):
            directive, macro = code.directive_at(word.start), code.macro_at(word.start)
            if word.start < done or (directive and not (macro and word.start >= macro.body.start)):
                continue
            if entity := self._entity_at(rewrite, word):
                declaration = entity.declaration
                has_directives = "#" in code[declaration.head]  # so another head may share the body
                done = max(word.end, declaration.parameters.end if declaration.parameters else 0)
                done = done if has_directives or entity.role == "both" else declaration.span.end
                if entity.role != "both" or self._is_not_only_host(entity):
                    yield entity

    def _is_not_only_host(self, entity: Entity) -> bool:
        return "__device__" in entity.head_words

    def _entity_at(self, rewrite: Rewrite, word: Word) -> Entity | None:
        code = rewrite.code
        previous = code.before(word.start)
        if previous.text == "]" and code.before(previous.start).text != "]":
            return self._lambda_at(rewrite, previous)
        declaration = declaration_around(code, word, self.is_specifier)
        if not declaration:
            return None
        head, parameters = code[declaration.head], declaration.parameters
        spaces = SPACES.intersection(WORD.findall(self.group.expanded(head, on_host=True)))
        roles: dict[str, Role] = {
            "__shared__": "shared",
            "__managed__": "managed",
            "__constant__": "variable",
        }
        for space, role in roles.items():
            if space in spaces:
                return Entity(role, rewrite, declaration._replace(parameters=None), None)
        if not parameters or code.match(r"\(\s*[-+.\d]", parameters.start):
            return (
                Entity("variable", rewrite, declaration._replace(parameters=None), None) if spaces else None
            )
        name = name_before(code, parameters.start)
        if "__global__" in spaces:
            return Entity("kernel", rewrite, declaration, name)
        # A macro that is `__device__` for nvcc alone leaves a host function to other compilers.
        is_also_plain = rewrite.file in self.group.plain_files and "__device__" not in head
        is_device = spaces == {"__device__"} and not is_also_plain
        return Entity("device" if is_device else "both", rewrite, declaration, name)

    @staticmethod
    def _lambda_at(rewrite: Rewrite, bracket: Word) -> Entity | None:
        code = rewrite.code
        start = code.partner(bracket.start)
        opening = code.match(r"[^;{]*\{", bracket.end)
        body = code.brackets_after(opening.end() - 1, "{") if opening else None
        if start is None or not body:
            return None
        return Entity("lambda", rewrite, Declaration(Span(start, body.end), body=body), None)


def _raw(rewrite: Rewrite, span: Span) -> str:
    return rewrite.code.source.text[span.start : span.end]
