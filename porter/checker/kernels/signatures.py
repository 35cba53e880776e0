"""Finds kernels, and what they use, in the tokens of the checker's own preprocessing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from porter.checker import compiler, rewriter
from porter.checker.building import Builder, Dialect, dialect_of
from porter.checker.compiler import BuildError
from porter.checker.lazy import lazy
from porter.checker.rewriter.declarations import Declaration, declared_name, parse, walk
from porter.checker.rewriter.tokens import (
    Token,
    end_of_angles,
    on_one_line,
    outermost,
    split_at_commas,
    texts,
)
from porter.checker.rewriter.variables import device_variables
from porter.program import Program, Unit


class TemplateParameter(NamedTuple):
    name: str
    kind: str  # "typename", "pack", or the type of a constant
    default: list[Token]


class Variable(NamedTuple):
    name: str  # with its namespace
    is_initialised: bool


@dataclass(frozen=True, eq=False)
class Kernel:
    unit: Unit
    scope: str  # such as "ops::"
    definition: Declaration
    declarations: Sequence[Declaration]  # of its whole unit
    instance: tuple[str, ...] | None = None  # set in the copy that stands for a further instantiation

    @property
    def name(self) -> str:
        return self.scope + self.definition.name

    @property
    def label(self) -> str:
        return self.name if self.instance is None else self.spelled(self.instance)

    def spelled(self, template: Sequence[str]) -> str:
        return f"{self.name}<{', '.join(template)}>"

    @lazy
    def parameters(self) -> list[str]:
        parts = [part for part in split_at_commas(self.definition.parameters) if texts(part) != ["void"]]
        names = [declared_name(part) for part in parts]
        return [name.text if name else f"unnamed_{at + 1}" for at, name in enumerate(names)]

    @lazy
    def template_parameters(self) -> list[TemplateParameter] | None:
        """None if it is no template."""
        head = self.definition.head
        if head[0].text != "template":
            return None
        return [_template_parameter(part) for part in split_at_commas(head[2 : end_of_angles(head, 1)])]

    @lazy
    def code(self) -> list[Token]:
        """Its body, and those of the device functions that it may call."""
        functions: dict[str, list[Declaration]] = {}
        for one in walk(self.declarations):
            if one.kind == "function" and one.says("__device__"):
                functions.setdefault(one.name, []).append(one)
        tokens = list(self.definition.body)
        for function in functions.pop("operator", ()):
            tokens += function.body
        for token in tokens:  # which grows
            for function in functions.pop(token.text, ()):
                tokens += function.body
        return tokens

    @lazy
    def words(self) -> frozenset[str]:
        return frozenset(texts(self.code))

    @lazy
    def variables(self) -> list[Variable]:
        """The device variables that it names, but for constants."""
        found = {}
        for scope, one in with_scopes(self.declarations):
            is_set = any(one.head[at].text in ("=", "{") for at in outermost(one.head)) or "=" in texts(
                one.tail
            )
            if not one.says("template", "constexpr") and not (one.says("const") and is_set):
                for name in device_variables(one):
                    if name in self.words:
                        found[scope + name] = Variable(scope + name, is_set)
        return list(found.values())

    def instantiations(self) -> Iterator[tuple[str, ...]]:
        """The template arguments that the unit names it with, the most likely to stand alone first."""
        mentions = []
        for one in walk(self.declarations):
            tokens = one.head + one.body
            for at, token in enumerate(tokens[:-2]):
                if token.text == self.definition.name and tokens[at + 1].text == "<" != tokens[at + 2].text:
                    arguments = split_at_commas(tokens[at + 2 : end_of_angles(tokens, at + 1) or at])
                    is_dependent = one.kind == "function" and texts(one.head[:2]) == ["template", "<"]
                    mentions.append((is_dependent, tuple(map(on_one_line, arguments))))
        return (arguments for _, arguments in sorted(mentions, key=lambda mention: mention[0]))


def find_kernels(program: Program, dialect: Dialect) -> list[Kernel]:
    """Raises BuildError. Overloads are listed one by one, and specialisations not at all."""
    units = (unit for unit in program.units if unit.language in ("cuda", "hip"))
    return [kernel for unit in units for kernel in kernels_among(_parse(program, unit, dialect), unit)]


def namespaces(program: Program) -> dict[str, list[Declaration]]:
    """What each outermost namespace of its first unit holds. Raises BuildError."""
    declarations = _parse(program, program.units[0], dialect_of(program))
    return {one.head[-1].text: one.members for one in declarations if one.kind == "scope" and one.head}


def kernels_among(declarations: Sequence[Declaration], unit: Unit) -> list[Kernel]:
    kernels = []
    prototyped = {one.name for one in walk(declarations) if one.says("__global__")}
    for scope, one in with_scopes(declarations):
        if one.kind != "function" or texts(one.head[:3]) == ["template", "<", ">"]:
            continue
        same_name = (other for other in walk(declarations) if other.says("__global__"))
        if one.says("__global__") or (
            one.name in prototyped
            and any(
                (other.name, texts(other.parameters)) == (one.name, texts(one.parameters))
                for other in same_name
                if other.parameters_at is not None
            )
        ):
            kernels.append(Kernel(unit, scope, one, declarations))
    return kernels


def has_main(program: Program) -> bool:
    """True too if that can't be told, so that the usual check says why."""
    try:
        if any(_plainly_has_main(unit.path.read_text(errors="replace")) for unit in program.units):
            return True
        return any(
            one.kind == "function" and one.name == "main" and not scope
            for unit in program.units
            for scope, one in with_scopes(_parse(program, unit, dialect_of(program), on_device=False))
        )
    except (OSError, BuildError):
        return True


def _plainly_has_main(source: str) -> bool:
    """Outside comments and conditionals."""
    code = re.sub(r'"(?:\\.|[^"\\\n])*"|//.*|/\*(?s:.*?)\*/', "", source)
    depth = 0
    for found in re.finditer(r"^\s*#\s*(if|endif)|^\s*int\s+main\s*\([^;{]*\{", code, re.M):
        if found[1]:
            depth += 1 if found[1] == "if" else -1
        elif not depth:
            return True
    return False


def _parse(program: Program, unit: Unit, dialect: Dialect, on_device: bool = True) -> list[Declaration]:
    cxx = compiler.find()
    if cxx is None:
        raise BuildError("there is no C++ compiler")
    builder = Builder(cxx, program, dialect)
    try:
        return parse(builder.scan(unit, on_device=on_device).tokens)
    except (rewriter.MalformedSource, IndexError, RecursionError) as error:
        raise BuildError("the source is not well-formed C++", f"{unit.path.name}: {error}") from error


def with_scopes(declarations: Sequence[Declaration], scope: str = "") -> Iterator[tuple[str, Declaration]]:
    """Those at namespace scope."""
    for one in declarations:
        if one.kind != "scope" or one.is_class:
            yield scope, one
            continue
        words = texts(one.head)
        name = "".join(words[words.index("namespace") + 1 :]) if "namespace" in words else ""
        yield from with_scopes(one.members, f"{scope}{name}::" if name else scope)


def _template_parameter(tokens: list[Token]) -> TemplateParameter:
    equals = next((at for at in outermost(tokens, angles=True) if tokens[at].text == "="), len(tokens))
    words = texts(tokens[:equals])
    is_type = words[0] in ("typename", "class") and len(words) <= 2
    kind = "pack" if "..." in words else "typename" if is_type else " ".join(words[:-1])
    return TemplateParameter(words[-1], kind, tokens[equals + 1 :])
