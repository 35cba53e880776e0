"""A digest of what a function computes.

A variable that never changes stands for its value, and the others are numbered as they are met. So names,
temporaries, and the order of declarations and parameters don't count, while every operator and call does.
"""

from __future__ import annotations

from hashlib import blake2b

from porter.datasets.similarity.outline import Function, Outline
from porter.datasets.similarity.trees import OWN_CALL, Node, Tree, Variable, contains
from porter.datasets.similarity.words import LITERAL

_COMMUTATIVE = frozenset(("+", "*", "&", "|", "^", "==", "!=", "&&", "||", "call min", "call max"))
_FOLDED = frozenset(("+", "-", "*", "/", "%", "<<", ">>", "&", "|", "unary -", "unary ~", "list"))


class Digests:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._known: dict[Function, str] = {}

    def of(self, function: Function) -> str:
        if function not in self._known:
            self._known[function] = "recursion"
            try:
                self._known[function] = _Flow(self).digest(Tree(function, self._outline))
            except RecursionError:
                self._known[function] = hashed(*self._outline.nameless(function.body))
        return self._known[function]

    def of_call(self, name: str) -> str:
        return hashed(*sorted({self.of(function) for function in self._outline.named[name]}))


class _Flow:
    def __init__(self, digests: Digests) -> None:
        self._digests = digests
        self._shapes: dict[int, str] = {}
        self._values: dict[Variable, str] = {}
        self._numbered = 0

    def digest(self, tree: Tree) -> str:
        values = [self._value(tree.root)]
        for variable in tree.declared:  # `int old = atomicAdd(...)` acts even if nothing reads `old`
            if variable not in self._values and variable.initial and contains(variable.initial, _may_act):
                values.append(self._value(variable.initial))
        return hashed(*values)

    def _value(self, node: Node) -> str:
        if variable := node.variable:
            if variable not in self._values:
                initial = self._value(variable.initial) if variable.initial else ""
                if not _is_temporary(variable):
                    self._numbered += 1
                    initial = hashed(
                        variable.kind, str(self._numbered), initial, initial and str(variable.depth)
                    )
                self._values[variable] = initial
            known = self._values[variable]
            return known if _is_temporary(variable) else hashed(known, node.operation)
        operands = node.operands
        if node.operation in _COMMUTATIVE:
            return self._combined(node, sorted(map(self._value, sorted(operands, key=self._shape))))
        return self._combined(node, list(map(self._value, operands)))

    def _shape(self, node: Node) -> str:
        """Blind to which variable is which, so it can order operands before their variables have numbers."""
        if id(node) not in self._shapes:
            if node.variable and node.variable.initial:
                shape = self._shape(node.variable.initial)
                shape = shape if _is_temporary(node.variable) else hashed(shape, node.operation)
            elif node.variable:
                shape = hashed(node.variable.kind, node.operation)
            else:
                shapes = list(map(self._shape, node.operands))
                shape = self._combined(node, sorted(shapes) if node.operation in _COMMUTATIVE else shapes)
            self._shapes[id(node)] = shape
        return self._shapes[id(node)]

    def _combined(self, node: Node, operands: list[str]) -> str:
        operation = node.operation
        if operation == LITERAL or (operation in _FOLDED and set(operands) == {LITERAL}):
            return LITERAL
        if operation.startswith(OWN_CALL):
            operation = self._digests.of_call(operation.removeprefix(OWN_CALL))
        return hashed(operation, *operands)


def hashed(*texts: str) -> str:
    return blake2b("\0".join(texts).encode(errors="replace"), digest_size=12).hexdigest()


def _is_temporary(variable: Variable) -> bool:
    return variable.initial is not None and not variable.changes


def _may_act(operation: str) -> bool:
    return operation == "=" or operation.startswith((OWN_CALL, "call atomic"))
