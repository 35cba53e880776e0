"""Operator graphs, fused before and after a kernel's main computation."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from porter.datasets.synth.draft import Draft, Place, Tensor
from porter.datasets.synth.operators import Operand, Operator, operators

_ENOUGH = 16  # values, to count on both signs being among them
_LONG = 34  # characters; an operator of more may get a function of its own


@dataclass(frozen=True)
class Reducer:
    name: str
    identity: str
    form: str
    atomic: str

    @property
    def selects(self) -> bool:
        return self.name in ("max", "min")

    def __call__(self, one: str, other: str) -> str:
        return self.form.format(one, other)

    def into(self, variable: str, other: str) -> str:
        return _assignment(variable, self(variable, other))


_SUM = Reducer("sum", "0.0f", "{} + {}", "atomicAdd")
_XOR = Reducer("xor", "0.0f", "{} ^ {}", "atomicXor")
_MAX = Reducer("max", "LOWEST", "fmaxf({}, {})", "atomicMax")
_MIN = Reducer("min", "HIGHEST", "fminf({}, {})", "atomicMin")


@dataclass
class _Value:
    """A variable, and the statements that have transformed it so far."""

    name: str
    sign: str
    place: Place | None  # None where only scalars are at hand
    may_flatten: bool
    lines: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)


class Graphs:
    """Templates call the public methods. No operator comes twice in a kernel, which bounds its values."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._used: set[str] = set()
        self._sign = "signed"  # after the latest prologue
        self._prefers_functions = draft.chance()
        self.before: list[str] = []
        self.after: list[str] = []

    def reducer(self, *names: str) -> Reducer:
        choices = [_SUM, _SUM, _MAX, _MIN] + ([_XOR, _XOR] if self._draft.element.domain == "bits" else [])
        return self._draft.pick(*(one for one in choices if not names or one.name in names))

    def total(self, terms: str, reducer: Reducer = _SUM) -> float:
        """How many times larger than an input a reduction is, roughly."""
        count = self._draft.number(terms)
        if reducer.selects:
            return 3
        return math.sqrt(count) if self._sign == "signed" else max(count * 0.6, 1)

    def products(self, terms: str) -> float:
        """The same for a sum of products with `weights`."""
        return math.sqrt(self._draft.number(terms)) * (0.6 if self._draft.element.is_real else 4)

    def fuse(
        self, name: str, place: Place, reducer: Reducer = _SUM, flat: bool = True, depth: int = 0
    ) -> str:
        """A prologue: statements that transform an input, which the variable `name` holds."""
        value = _Value(name, "signed", place, flat and not reducer.selects)
        self._grow(value, depth or self._draft.pick(1, 2, 2, 3, 3))
        self._sign = value.sign
        self.before += value.steps
        return "\n".join(value.lines)

    def prologue(self, reducer: Reducer = _SUM, flat: bool = True) -> Callable[[str], str]:
        """A prologue as a function, for an input that is loaded in several places."""
        draft, known = self._draft, len(self._draft.parameters)
        name = draft.top(draft.fresh(draft.random.sample(("prepare", "preprocess", "transform"), 3)))
        value = _Value("x", "signed", None, flat and not reducer.selects)
        self._grow(value, draft.pick(1, 2, 2, 3))
        self._sign = value.sign
        self.before += value.steps
        scalars = [one.name for one in draft.parameters[known:]]
        *lines, last = value.lines
        result = re.sub(r"^x (?:= (.*)|(.)= (.*));", lambda m: m[1] or f"x {m[2]} {m[3]}", last)
        self._define(name, ["x", *scalars], "\n".join([*lines, f"return {result};"]))
        return lambda loaded: f"{name}({', '.join([loaded, *scalars])})"

    def epilogue(self, name: str, place: Place, size: float = 1, sign: str = "any", depth: int = 0) -> str:
        """Statements that transform a result, which is about `size` times as large as an input."""
        draft = self._draft
        value = _Value(name, sign, place, draft.count(place) >= _ENOUGH)
        if sign == "signed" and not value.may_flatten:
            value.sign = "any"
        if size > 2 and draft.element.is_real:
            alpha = draft.scalar(draft.fresh(("alpha", "norm")), 0.8 / size, 1.2 / size)
            value.lines.append(f"{name} *= {alpha};")
        elif size > 2 and draft.element.domain == "signed":
            value.lines.append(f"{name} /= {draft.scalar(draft.fresh(('unit', 'norm')), size / 2, size)};")
        self._grow(value, depth or draft.pick(2, 2, 3, 3, 4), may_tap=True)
        self.after += value.steps
        return "\n".join(value.lines)

    def emit(self, name: str, place: Place, size: float = 1, sign: str = "any", depth: int = 0) -> str:
        """An epilogue, and the store to a new output. Each element of `place` must get here once."""
        draft = self._draft
        lines = self.epilogue(name, place, size, sign, depth)
        target = draft.fresh(draft.random.sample(("out", "output", "result", "dst"), 4))
        if draft.element.narrow or draft.chance(0.8):
            return f"{lines}\n{draft.output(target, *place.shape).put(place.index, name)}"
        old = draft.updated(target, *place.shape)(place.index)
        self.after.append("accumulate")
        if draft.element.is_real and draft.chance():
            return f"{lines}\n{old} = {name} + {draft.scalar(draft.fresh(['beta']), 0.25, 0.9)} * {old};"
        return f"{lines}\n{old} += {name};"

    def _grow(self, value: _Value, depth: int, may_tap: bool = False) -> None:
        draft = self._draft
        skip = None
        for step in range(depth):
            if value.place and skip is None and step < depth - 1 and draft.chance(0.15):
                skip = draft.fresh(("skip", "bypass", "original"))
                value.lines.append(f"const T {skip} = {value.name};")
            if value.place and may_tap and step and draft.chance(0.1):
                tap = draft.output(draft.fresh(("saved", "intermediate")), *value.place.shape)
                value.lines.append(tap.put(value.place.index, value.name) + "  // for a later pass")
            if value.place and draft.chance(0.15):
                self._join_branch(value, value.place)
            else:
                self._apply(value)
        if skip:
            value.lines.append(f"{value.name} += {skip};")
            value.steps.append("skip connection")
            value.sign = "any"

    def _join_branch(self, value: _Value, place: Place) -> None:
        """Another input goes through an operator of its own, and then joins the main path."""
        draft = self._draft
        tensor, part = self._tensor(Operand(("side", "extra", "aux"), False, None, False, False), place)
        branch = _Value(draft.fresh([f"{tensor}_value"]), "any", part, may_flatten=False)
        branch.sign = "signed" if draft.count(part) >= _ENOUGH else "any"
        value.lines.append(f"T {branch.name} = {tensor(part.index)};")
        self._apply(branch)
        symbol = draft.pick(*{"real": "+*", "signed": "+", "bits": "+^"}[draft.element.domain])
        value.lines += [*branch.lines, f"{value.name} {symbol}= {branch.name};"]
        value.steps.append(
            f"{dict(zip('+*^', ('plus', 'times', 'xor'), strict=True))[symbol]} "
            f"{branch.steps[0]} of `{tensor}`"
        )
        value.sign = "any"

    def _apply(self, value: _Value) -> None:
        draft = self._draft
        operator = draft.pick(*(one for one in operators(draft.element.domain) if self._fits(one, value)))
        self._used.add(operator.name)
        operand, other, varied = operator.operand, "", False
        if operand and operand.is_scalar and operand.span:
            other = draft.scalar(draft.fresh(operand.names), *operand.span)
        elif operand and value.place:
            tensor, part = self._tensor(operand, value.place)
            other, varied = tensor(part.index), draft.count(part) >= _ENOUGH
        if self._prefers_functions and len(operator.expression) > _LONG:
            name = draft.top(operator.name)
            self._define(name, ["x", "y"] if other else ["x"], f"return {operator.expression};")
            result = f"{name}({value.name}, {other})" if other else f"{name}({value.name})"
        else:
            if "[" in other and len(re.findall(r"\by\b", operator.expression)) > 1:
                local = draft.fresh([f"{tensor}_value"])
                value.lines.append(f"const T {local} = {other};")
                other = local
            result = operator.applied(value.name, other)
        value.lines.append(_assignment(value.name, result))
        value.steps.append(operator.name)
        signs = {"same": value.sign, "mixed": "signed" if varied else "any"}
        value.sign = signs.get(operator.gives, operator.gives)

    def _fits(self, operator: Operator, value: _Value) -> bool:
        needs_place = operator.operand is not None and not operator.operand.is_scalar
        return (
            operator.name not in self._used
            and operator.needs in ("any", value.sign)
            and (value.may_flatten or not operator.is_flat)
            and (value.place is not None or not needs_place)
        )

    def _tensor(self, operand: Operand, place: Place) -> tuple[Tensor, Place]:
        """A new input, and its element for `place`. It is broadcast along the axes that it lacks."""
        draft, axes = self._draft, place.axes
        if not (operand.is_full or operand.is_flag):
            axes = draft.pick(axes, axes[-2:], *((axis,) for axis in axes))
        name, part = draft.fresh(operand.names), Place(axes)
        if operand.is_flag:
            draft.table(name, "unsigned char", *part.shape, span=(0, 1))
            return Tensor(name), part
        return draft.tensor(name, *part.shape, span=operand.span), part

    def _define(self, name: str, parameters: list[str], body: str) -> None:
        inline = self._draft.pick("", "inline ", "__forceinline__ ")
        listed = ", ".join(f"T {one}" for one in parameters)
        self._draft.helpers[name] = f"__device__ {inline}T {name}({listed}) {{\n{body}\n}}"


def _assignment(variable: str, result: str) -> str:
    """With a compound operator where the other side is one term."""
    shape = result
    while (simpler := re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", shape)) != shape:
        shape = simpler
    if result.startswith(f"{variable} ") and re.fullmatch(r"\S+ [-+*/^] \S+", shape):
        symbol, other = result.removeprefix(f"{variable} ").split(" ", 1)
        return f"{variable} {symbol}= {other};"
    return f"{variable} = {result};"
