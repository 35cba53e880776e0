"""Copies the text of a kernel and of all that it reaches, by name, in the order of the original."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from porter.datasets.sources.kernels import headers
from porter.datasets.sources.kernels.expansion import words_of
from porter.datasets.sources.kernels.flattening import stacked_macro
from porter.datasets.sources.kernels.outline import Declaration, Outline
from porter.frontends.code import Directive, Span

_FOR_THE_DEVICE = frozenset("__device__ __constant__ __shared__ __managed__ constexpr consteval".split())
_NOT_VARIABLES = frozenset("typedef using namespace const texture surface".split())
_SHAPES_A_CLASS = frozenset("virtual override default delete".split())
_VECTOR_TYPE = re.compile(r"u?(?:char|short|int|long|longlong|float|double)[1-4]")
_COORDINATES = ("threadIdx", "blockIdx", "blockDim", "gridDim")
_LONGEST_COMMENT = 20_000


class Slice(NamedTuple):
    text: str
    paths: list[str]  # the files that gave some of it, the kernel's first
    other_kernels: list[str]  # those that it can't be parted from
    undefined: set[str]  # the functions and variables that it only declares


class Slicer:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        code = outline.code
        self.macros: dict[str, list[Directive]] = {}
        self.conditionals: list[list[Directive]] = []
        self.packings: list[Directive] = []
        self.included: list[str] = []
        unclosed: list[list[Directive]] = []
        for directive in code.directives:
            keyword, word = directive.keyword, code.after(directive.operand).text
            if keyword in ("define", "undef"):
                self.macros.setdefault(word, []).append(directive)
            elif stacked := stacked_macro(code, directive):
                self.macros.setdefault(stacked[1], []).append(directive)
            elif keyword.startswith("if"):
                unclosed.append([directive])
            elif keyword in ("elif", "else", "endif") and unclosed:
                unclosed[-1].append(directive)
                self.conditionals += [unclosed.pop()] if keyword == "endif" else []
            elif (keyword, word) == ("pragma", "pack"):
                self.packings.append(directive)
            elif keyword == "include":
                self.included += re.findall(
                    r'^[<"]([^>"]+)', code.source.text[directive.operand : directive.end]
                )
        self.usings = [one for one in outline.declarations if {"using", "namespace"} <= one.head]
        self.namespaces = {
            name for one in outline.declarations for scope in one.scopes for name in scope.name.split("::")
        }
        self.twins: dict[Declaration, list[Declaration]] = {}  # those that one use of a macro makes
        for before, one in pairwise(outline.declarations):
            if outline.span(one.tokens).start < outline.span(before.tokens).end:
                self.twins[one] = self.twins.setdefault(before, [before])
                self.twins[one].append(one)

    def slice(self, kernel: Declaration, template: Sequence[str], instantiation: Sequence[str]) -> Slice:
        """`instantiation` has the words of a last declaration, in the kernel's namespace."""
        reach = _Reach(self, kernel, words_of(" ".join(template)))
        flattened = self.outline.flattened
        spans = reach.spans()
        starts = (self.outline.span(kernel.tokens).start, *(span.start for span in spans))
        paths = [path for path in dict.fromkeys(map(flattened.path_at, starts)) if path is not None]
        blocks = [*dict.fromkeys(flattened.notices[path] for path in paths if path in flattened.notices)]
        blocks.append("\n".join(f"#include <{header}>" for header in reach.headers()))
        blocks.append(self._copy(spans, sorted(reach.cuts), self._clashes(reach.kept)))
        if instantiation:
            scopes = [scope for scope in kernel.scopes if scope.name]
            blocks += [f"namespace {scope.name} {{" for scope in scopes]
            blocks += [spelled(instantiation), *["}"] * len(scopes)]
        others = [one.qualified_name for one in reach.kept if one.is_kernel and one is not kernel]
        others += dict.fromkeys(reach.launched)
        text = ("\n\n".join(blocks) + "\n").encode("latin-1").decode(errors="replace")
        declared = {name for one in reach.kept for name in one.names}
        defined = {name for one in reach.kept if one.is_definition for name in one.names}
        return Slice(text, paths, others, declared - defined)

    def _clashes(self, kept: Iterable[Declaration]) -> dict[int, set[str]]:
        """For each linked unit, those of its private names that an earlier one has too."""
        owners: dict[str, set[int]] = {}
        for one in kept:
            if one.is_definition and ("static" in one.head or ("const" in one.head and not one.is_function)):
                for name in one.names:
                    unit = self.outline.flattened.unit_at(self.outline.span(one.tokens).start)
                    owners.setdefault(name, set()).add(unit)
        clashes: dict[int, set[str]] = {}
        for name, units in owners.items():
            for unit in sorted(units)[1:]:
                clashes.setdefault(unit, set()).add(name)
        return clashes

    def _copy(self, spans: Sequence[Span], cuts: Sequence[Span], clashes: Mapping[int, set[str]]) -> str:
        text = self.outline.code.source.text
        pieces: list[str] = []
        done = 0
        for span in spans:
            if span.end <= done:
                continue
            start, end = self._with_comments(span)
            if span.start < done:
                pieces.append(text[done:end])
            else:
                piece, start = "", max(start, done)
                for cut in (self._with_comments(cut) for cut in cuts if span.start < cut.start < span.end):
                    piece += text[start : cut.start].rstrip(" \t").removesuffix("\n")
                    start = cut.end
                piece += text[start:end]
                unit = self.outline.flattened.unit_at(span.start)
                for name in clashes.get(unit, ()):
                    piece = re.sub(rf"\b{re.escape(name)}\b", f"{name}_{unit + 1}", piece)
                is_close = bool(pieces) and (span.start <= done + 1 or _are_alike(pieces[-1], piece))
                pieces += ["\n" if is_close else "\n\n", piece]
            done = end
        return re.sub(r"\n(?:[ \t]*\n){2,}", "\n\n", "".join(pieces[1:]))

    def _with_comments(self, span: Span) -> Span:
        """With the comment above it, and the one that ends its last line."""
        masked, text = self.outline.code.text, self.outline.code.source.text
        first = max(0, span.start - _LONGEST_COMMENT)
        code_end = first + len(masked[first : span.start].rstrip())
        breaks = [found.end() for found in re.compile("\n").finditer(masked, code_end, span.start)]
        start = breaks[-1] if breaks else span.start
        may_skip_a_line = "{" in masked[span.start : span.end]
        for line_start, line_end in reversed([*pairwise(breaks)]):
            if text[line_start:line_end].strip():
                start = line_start
            elif not may_skip_a_line:
                break
            may_skip_a_line = False
        rest = re.compile(r"[ \t]*(?=\n)").match(masked, span.end)
        return Span(start, span.start + len(text[span.start : rest.end() if rest else span.end].rstrip()))


class _Reach:
    """All that one kernel needs."""

    def __init__(self, slicer: Slicer, kernel: Declaration, further_words: Iterable[str]) -> None:
        self._slicer, self._outline = slicer, slicer.outline
        self.kept: dict[Declaration, None] = {}
        self.cuts: list[Span] = []  # the host's own member functions
        self.launched: list[str] = []  # from the device
        self._directives: set[Directive] = set()
        self._names: set[str] = set()
        self._offered = dict.fromkeys(slicer.usings)  # named, but not yet known to be needed
        self._keep(kernel)
        self._use(further_words)
        size = None
        while size != (size := (len(self.kept), len(self._directives), len(self._names))):
            vectors = set(_VECTOR_TYPE.findall(" ".join(self._names)))
            for one in [one for one in self._offered if one not in self.kept and self._fits(one, vectors)]:
                self._keep(one)
            self._keep_conditionals()

    def spans(self) -> list[Span]:
        spans = self._code_spans()
        last = max(span.end for span in spans)
        is_packed = any(one.members for one in self.kept)
        directives = self._directives.union(self._slicer.packings if is_packed else ())
        spans += [
            Span(one.start, one.end)
            for one in directives
            if one.start < last or one.keyword not in ("define", "undef")
        ]
        return sorted(set(spans), key=lambda span: (span.start, -span.end))

    def headers(self) -> list[str]:
        uses_std = any("std" in one.head for one in self._slicer.usings if one in self.kept)
        return headers.needed(self._outside_names(), self._slicer.included, uses_std=uses_std)

    def _outside_names(self) -> set[str]:
        """A function may be one more overload of a library's."""
        own = {
            name for one in self.kept if not one.is_function and "using" not in one.head for name in one.names
        }
        guarded = {
            word for one in self._directives if one.keyword.startswith("if") for word in self._words(one)
        }
        return self._names - own - (self._slicer.macros.keys() - guarded)

    def _code_spans(self) -> list[Span]:
        spans = [self._outline.span(one.tokens) for one in self.kept]
        return spans + [end for one in self.kept for scope in one.scopes for end in scope.ends]

    def _words(self, directive: Directive) -> list[str]:
        return words_of(self._outline.code.text[directive.operand : directive.end])

    def _keep(self, declaration: Declaration) -> None:
        outline, words = self._outline, self._outline.words
        for one in self._slicer.twins.get(declaration, [declaration]):
            self.kept[one] = None
            cut = [*self._host_members(one)]
            self.cuts += map(outline.span, cut)
            left_out = {at for tokens in cut for at in tokens}
            places = [
                at for at in one.tokens if at not in left_out and not (one.is_kernel and at == one.name_at)
            ]
            qualified = {at + 2 for at in places if words[at : at + 2] == ["std", "::"]}
            used = {
                "std::" * (at in qualified) + words[at] for at in places if words[at - 1] not in (".", "->")
            }
            if any(words[at : at + 3] == ["<"] * 3 and words[at - 1] != "operator" for at in places):
                named = (other for name in sorted(used) for other in outline.declaring.get(name, ()))
                self.launched += [other.qualified_name for other in named if other.is_kernel]
            used |= {"uint3" for at in places if words[at] in _COORDINATES and words[at + 1] != "."}
            self._use(used | {"operator"}, on_host="__host__" in one.head)
            # Macros that leave no token, and those of another #if branch, show only in the text.
            edges = [one.tokens.start, *(edge for tokens in cut for edge in (tokens.start, tokens.stop))]
            pieces = map(range, edges[::2], [*edges[1::2], one.tokens.stop])
            written = {word for part in pieces if part for word in words_of(outline.code[outline.span(part)])}
            written.update(*(outline.tokens[at].hidden for at in one.tokens if at not in left_out))
            written.update(*(words_of(outline.code[end]) for scope in one.scopes for end in scope.ends))
            self._use(written & self._slicer.macros.keys())

    def _use(self, names: Iterable[str], *, on_host: bool = False) -> None:
        pending = list(names)
        while pending:
            name = pending.pop()
            for one in self._outline.declaring.get(name, ()) if on_host or name not in self._names else ():
                if self._may_be_needed(one, on_host=on_host):
                    self._offered[one] = None
            if name not in self._names:
                self._names.add(name)
                for directive in self._slicer.macros.get(name, ()):
                    self._directives.add(directive)
                    macro = self._outline.code.macros.get(directive.operand)
                    pending += set(self._words(directive)).difference((macro and macro.parameters) or ())

    def _may_be_needed(self, one: Declaration, *, on_host: bool) -> bool:
        if "__global__" in one.head or "template" in one.head:  # the latter is an explicit instantiation
            return False
        if one.head & _FOR_THE_DEVICE:
            return True
        if one.is_function:
            is_constant = "const" in one.head and one.body is None and len(one.names) == 1
            return is_constant or (
                on_host and one.names[0] not in ("main", "operator") and len(one.names) == 1
            )
        is_type = one.members is not None or bool(one.head & {"enum"}) or len(one.head - {"extern"}) == 2
        return bool(one.head & _NOT_VARIABLES) or (
            is_type and bool(one.head & {"struct", "class", "union", "enum"})
        )

    def _fits(self, one: Declaration, vectors: set[str]) -> bool:
        """Overloads for types that the kernel never meets are left out."""
        outline = self._outline
        if one in self._slicer.usings:
            name = outline.words[one.tokens.stop - 2]
            if name in self._slicer.namespaces:
                return any(name in scope.name.split("::") for kept in self.kept for scope in kept.scopes)
            namespace = "".join(outline.texts(one.tokens[2:-1])).removeprefix("::")
            return headers.needs_namespace(namespace, self._outside_names(), self._slicer.included)
        if not one.is_function or one.name_at is None or len(outline.declaring[one.names[0]]) == 1:
            return one.names[:1] != ["operator"] or self._fits_operator(one)
        if len(one.names) > 1 and one.names[1] not in self._names | self._slicer.namespaces:
            return False
        types = {word for word in outline.texts(one.parameters or range(0)) if _VECTOR_TYPE.fullmatch(word)}
        return types <= vectors and (one.names[0] != "operator" or self._fits_operator(one))

    def _fits_operator(self, one: Declaration) -> bool:
        outline = self._outline
        if len(one.names) > 1:
            return one.names[1] in self._names
        if one.name_at is not None and outline.words[one.name_at + 1] == '""':  # a literal's suffix
            suffix = outline.words[one.name_at + 2]
            return any(
                name == suffix or (name[:1] in ".0123456789" and name.endswith(suffix))
                for name in self._names
            )
        types = {
            word
            for word in outline.texts(one.parameters or range(0))
            if _VECTOR_TYPE.fullmatch(word)
            or "half" in word
            or word.endswith("Complex")
            or any(other.members for other in outline.declaring.get(word, ()))
        }
        is_met = not types or any(word in name for word in types for name in self._names)
        return is_met and one.name_at is not None and outline.words[one.name_at + 1] in self._names

    def _host_members(self, one: Declaration) -> Iterator[range]:
        tokens = self._outline.tokens
        for member in self._outline.declarations_in(one.members or range(0)):
            first, last = member.tokens.start, member.tokens.stop - 1
            stands_alone = tokens[first - 1].end <= tokens[first].start
            stands_alone &= tokens[last].end <= tokens[min(last + 1, len(tokens) - 1)].start
            if not member.is_function:
                yield from self._host_members(member)
            elif stands_alone and not member.head & (_FOR_THE_DEVICE | _SHAPES_A_CLASS):
                yield member.tokens

    def _keep_conditionals(self) -> None:
        """Those around or within what is kept."""
        macros = (one for one in self._directives if one.keyword in ("define", "undef", "pragma"))
        spans = [*self._code_spans(), *(Span(one.start, one.end) for one in macros)]
        for group in self._slicer.conditionals:
            start, end = group[0].start, group[-1].end
            if group[0] not in self._directives and any(start < one.end and one.start < end for one in spans):
                self._directives.update(group)
                self._use(word for directive in group for word in self._words(directive))
        if "##" in self._names and any(one.keyword.startswith("if") for one in self._directives):
            self._use(self._pasted_in_conditions())

    def _pasted_in_conditions(self) -> list[str]:
        """The macros whose names a condition may make with `##`. Without one, it would silently read 0."""
        pending = [word for one in self._directives if "if" in one.keyword for word in self._words(one)]
        reached: set[str] = set()
        while pending:
            if (word := pending.pop()) not in reached:
                reached.add(word)
                pending += (other for one in self._slicer.macros.get(word, ()) for other in self._words(one))
        parts = tuple(reached) if "##" in reached else ()
        return [name for name in self._slicer.macros if name.startswith(parts) and name.endswith(parts)]


def _are_alike(one: str, other: str) -> bool:
    """Lines of one kind need no gap between them."""
    return "\n" not in one + other and one.lstrip().startswith("#") == other.lstrip().startswith("#")


def spelled(words: Iterable[str]) -> str:
    """Tokens as a person would space them."""
    text = " ".join(words).replace("< <", "<<")
    return re.sub(r" (?=[,;()\[\]<>*&]|::)|(?<=[(\[<]) |(?<=::) ", "", text)
