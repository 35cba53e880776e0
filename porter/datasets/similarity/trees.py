"""A function as a tree of what it does, read without its types. Spellings of one thing give one tree."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from porter.datasets.similarity.outline import BUILT_IN, COMPONENTS, KEYWORDS, Function, Outline
from porter.datasets.similarity.words import ASSEMBLY, LITERAL, TYPE, closing, is_name, split_at_commas

OWN_CALL = "own "  # and the name of a function that the text defines

_PRECEDENCE = {
    symbol: level
    for level, symbols in enumerate(
        ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"], start=1
    )
    for symbol in symbols.split()
}
_ASSIGNMENTS = frozenset("= += -= *= /= %= &= |= ^= <<= >>=".split())
_CASTS = frozenset(("static_cast", "reinterpret_cast", "const_cast"))
_OPPOSITES = {"<": "<=", "<=": "<", "==": "!=", "!=": "==", "&&": "||", "||": "&&"}
_LONGEST_TEMPLATE_ARGUMENTS = 64


@dataclass(eq=False)
class Variable:
    kind: str = "variable"
    initial: Node | None = None
    changes: int = 0
    depth: int = 0  # of the loops around its declaration


class Node(NamedTuple):
    """An operation, or a read of `variable` after as many changes as `operation` says."""

    operation: str
    operands: tuple[Node, ...] = ()
    variable: Variable | None = None


CONSTANT = Node(LITERAL)


class _Unreadable(Exception):
    pass


class Tree:
    def __init__(self, function: Function, outline: Outline) -> None:
        self.declared: list[Variable] = []
        self._outline, self._words, self._at = outline, function.body, 0
        self._constants = outline.constants | set(function.head)  # with its template's parameters
        self._outer: dict[str, Variable] = {}
        self._scopes = [self._parameters(function.parameters)]
        self._loops = 0
        self.root = Node("block", self._statements(is_outermost=True))

    def _peek(self, ahead: int = 0) -> str:
        index = self._at + ahead
        return self._words[index] if index < len(self._words) else ""

    def _take(self, *words: str) -> bool:
        is_next = self._peek() in words
        self._at += is_next
        return is_next

    def _expect(self, word: str) -> None:
        if not self._take(word):
            raise _Unreadable

    def _bracketed(self) -> list[str]:
        start, self._at = self._at, closing(self._words, self._at) + 1
        return self._words[start + 1 : self._at - 1]

    @staticmethod
    def _parameters(words: list[str]) -> dict[str, Variable]:
        scope = {}
        for piece in split_at_commas(words):
            end = min((piece.index(word) for word in "=[" if word in piece), default=len(piece))
            if end > 1 and is_name(piece[end - 1]):
                scope[piece[end - 1]] = Variable()
        return scope

    def _local(self, name: str) -> Variable | None:
        return next((scope[name] for scope in reversed(self._scopes) if name in scope), None)

    # Statements

    def _statements(self, is_outermost: bool = False) -> tuple[Node, ...]:
        result: list[Node] = []
        while self._peek() and not self._take("}"):
            result += self._statement()
        if is_outermost and result[-1:] == [Node("return")]:
            result.pop()
        return _without_early_returns(result) if is_outermost else tuple(result)

    def _block(self) -> Node:
        return Node("block", self._statement())

    def _statement(self) -> tuple[Node, ...]:
        start, scopes, loops = self._at, len(self._scopes), self._loops
        try:
            return self._understood_statement()
        except _Unreadable:
            self._at = start
            return (self._opaque_statement(),)
        finally:
            del self._scopes[scopes:]
            self._loops = loops

    def _understood_statement(self) -> tuple[Node, ...]:
        word = self._peek()
        if word in ("{", "if", "for", "while", "do", "switch"):
            self._at += 1
            self._scopes.append({})
            return self._statements() if word == "{" else (self._control(word),)
        if self._take("case", "default"):
            label = () if word == "default" else (self._binary(0),)
            self._expect(":")
            return (Node(word, label),)
        if self._take("return", "break", "continue"):
            return (Node(word, self._up_to(";")),)
        if word in ("using", "typedef", "namespace", "static_assert"):
            self._opaque_statement()
            return ()
        return self._simple_statement()

    def _control(self, word: str) -> Node:
        self._loops += word in ("for", "while", "do")
        if word == "do":
            body = self._block()
            self._expect("while")
            return Node("do", (body, *self._up_to(";")))
        self._expect("(")
        if word == "for":
            head = [
                Node("block", part) for part in (self._simple_statement(), self._up_to(";"), self._up_to(")"))
            ]
            return Node("for", (*head, self._block()))
        condition = self._expression()
        self._expect(")")
        body = self._block()
        return Node(
            word, (condition, body, *([self._block()] if word == "if" and self._take("else") else []))
        )

    def _up_to(self, end: str) -> tuple[Node, ...]:
        """Expressions between commas."""
        items = []
        while not self._take(end):
            items.append(self._assignment())
            if not self._take(",") and self._peek() != end:
                raise _Unreadable
        return tuple(items)

    def _simple_statement(self) -> tuple[Node, ...]:
        start = self._at
        kind = "shared" if self._take("__shared__") else "variable"
        if self._skip_type():
            while self._take("*", "&", "&&", "__shared__"):
                kind = "shared" if self._peek(-1) == "__shared__" else kind
            if is_name(self._peek()) and self._peek(1) in ("=", ",", ";", "[", "(", "{"):
                self._declarators(kind)
                return ()
        self._at = start
        return tuple(node for node in self._up_to(";") if node.operands)

    def _declarators(self, kind: str) -> None:
        while True:
            while self._take("*", "&", "&&"):
                pass
            name, variable = self._peek(), Variable(kind, depth=self._loops)
            self._at += 1
            while self._peek() == "[":
                self._bracketed()
                variable.kind += "[]"
            if self._take("="):
                variable.initial = self._assignment()
            elif self._take("(", "{"):
                variable.initial = _constructed(self._up_to(")" if self._peek(-1) == "(" else "}"))
            self._scopes[-1][name] = variable
            self.declared.append(variable)
            if not self._take(","):
                return self._expect(";")

    def _opaque_statement(self) -> Node:
        """Word for word, for inline assembly and whatever else is not understood."""
        start = self._at
        while self._peek() not in ("", ";", "{") and (self._peek() != "}" or self._at == start):
            self._at = closing(self._words, self._at) + 1 if self._peek() == "(" else self._at + 1
        words = self._words[start : self._at]
        parts = [
            self._changed(self._read(word)) if self._local(word) else Node(blind)
            for word, blind in zip(words, self._outline.nameless(words), strict=True)
        ]
        if not self._take(";") and self._take("{"):
            parts += self._statements()
        return Node("words", tuple(parts))

    def _skip_type(self) -> bool:
        self._take("struct", "class")
        if self._take(TYPE):
            return True
        word = self._peek()
        if not is_name(word) or word in KEYWORDS or word in BUILT_IN or self._local(word):
            return False
        self._qualified_name()
        return True

    def _qualified_name(self) -> str:
        """Its last part."""
        while True:
            self._take("template")
            name = self._peek()
            self._at += 1
            self._skip_template_arguments()
            if not self._take("::"):
                return name

    def _skip_template_arguments(self) -> None:
        if self._peek() != "<":
            return
        depth = 0
        for ahead in range(_LONGEST_TEMPLATE_ARGUMENTS):
            word = self._peek(ahead)
            depth += {"<": 1, ">": -1, ">>": -2}.get(word, 0)
            if word in ("", ";", "{", "&&", "||", "?", "[") or self._local(word):
                return
            if depth <= 0:
                self._at += ahead + 1
                return

    # Expressions

    def _expression(self) -> Node:
        node = self._assignment()
        while self._take(","):
            node = Node(",", (node, self._assignment()))
        return node

    def _assignment(self) -> Node:
        left = self._binary(0)
        if self._take("?"):
            chosen = self._expression()
            self._expect(":")
            return Node("?", (left, chosen, self._assignment()))
        symbol = self._peek()
        if symbol not in _ASSIGNMENTS:
            return left
        self._at += 1
        right = self._assignment()
        return Node("=", (self._changed(left), right if symbol == "=" else Node(symbol[:-1], (left, right))))

    def _binary(self, tighter_than: int) -> Node:
        left = self._unary()
        while _PRECEDENCE.get(symbol := self._peek(), 0) > tighter_than:
            self._at += 1
            right = self._binary(_PRECEDENCE[symbol])
            is_greater = symbol in (">", ">=")
            left = (
                Node(symbol.replace(">", "<"), (right, left)) if is_greater else Node(symbol, (left, right))
            )
        return left

    def _unary(self) -> Node:
        symbol = self._peek()
        if self._take("++", "--"):
            return self._stepped(self._unary(), symbol)
        if self._take("!"):
            return _negated(self._unary())
        if self._take("*"):
            return Node("[]", (self._unary(), CONSTANT))
        if self._take("&"):
            return Node("address", (self._changed(self._unary()),))
        if self._take("-", "~"):
            return Node(f"unary {symbol}", (self._unary(),))
        if self._take("+") or self._skip_cast():
            return self._unary()
        return self._postfix(self._primary())

    def _skip_cast(self) -> bool:
        start = self._at
        if self._take("("):
            is_type = self._peek() == TYPE or self._peek() in self._outline.types
            if self._skip_type():
                while self._take("*", "&"):
                    is_type = True
                if self._take(")") and (is_type or is_name(self._peek()) or self._peek() in (LITERAL, "(")):
                    return True
        self._at = start
        return False

    def _postfix(self, node: Node) -> Node:
        while True:
            symbol = self._peek()
            if self._take("["):
                node = Node("[]", (node, self._expression()))
                self._expect("]")
            elif self._take("("):
                node = Node("call", (node, *self._up_to(")")))
            elif self._take("++", "--"):
                node = self._stepped(node, symbol)
                if self._peek() not in (";", ",", ")"):  # its value is used
                    node = Node("before", (node,))
            elif self._take(".", "->"):
                node = self._member(node if symbol == "." else Node("[]", (node, CONSTANT)))
            else:
                return node

    def _member(self, record: Node) -> Node:
        name = self._qualified_name() if self._peek() == "template" else self._next_word()
        if self._take("("):
            return self._call(name, (record, *self._up_to(")")))
        if name in COMPONENTS:
            return Node(f".{name}", (record,))
        return Node(".", (record, Node("0", variable=self._outer.setdefault(f".{name}", Variable("field")))))

    def _next_word(self) -> str:
        self._at += 1
        return self._peek(-1)

    def _primary(self) -> Node:
        word = self._peek()
        if self._take(LITERAL):
            return CONSTANT
        if self._take("("):
            node = self._expression()
            self._expect(")")
            return node
        if self._take("{"):
            return _constructed(self._up_to("}"))
        if word == "[":
            return self._lambda()
        if word == "sizeof" and self._peek(1) == "(":
            self._at += 1
            self._bracketed()
            return CONSTANT
        self._take("::")
        word = self._peek()
        if word in ASSEMBLY or not (is_name(word) or word == TYPE):
            raise _Unreadable
        if self._local(word) or word in BUILT_IN:
            return self._read(self._next_word())
        name = self._qualified_name()
        if not self._take("(", "{"):
            return self._read(name)
        arguments = self._up_to(")" if self._peek(-1) == "(" else "}")
        is_type = name == TYPE or name in _CASTS or name in self._outline.types
        return _constructed(arguments) if is_type else self._call(name, arguments)

    def _lambda(self) -> Node:
        self._bracketed()
        self._take("__device__")
        self._scopes.append(self._parameters(self._bracketed()) if self._peek() == "(" else {})
        while not self._take("{"):
            if self._next_word() in ("", ";"):
                raise _Unreadable
        node = Node("lambda", (*map(self._read, self._scopes[-1]), *self._statements()))
        self._scopes.pop()
        return node

    def _call(self, name: str, arguments: tuple[Node, ...]) -> Node:
        if name not in self._outline.named:
            return Node(f"call {name}", arguments or (CONSTANT,))
        if any("&" in function.parameters for function in self._outline.named[name]):
            arguments = tuple(map(self._changed, arguments))
        return Node(OWN_CALL + name, arguments or (CONSTANT,))

    def _read(self, name: str) -> Node:
        variable = self._local(name)
        if variable is None:
            if name in BUILT_IN:
                return Node(name)
            if name in self._outline.named:
                return Node(OWN_CALL + name)
            if name in self._constants or (name.isupper() and name not in self._outline.variables):
                return CONSTANT
            variable = self._outer.setdefault(name, Variable())
        return Node(str(variable.changes), variable=variable)

    def _stepped(self, place: Node, symbol: str) -> Node:
        return Node("=", (self._changed(place), Node(symbol[0], (place, CONSTANT))))

    @staticmethod
    def _changed(place: Node) -> Node:
        root = place
        while root.operands and root.operation[0] in "[.":
            root = root.operands[0]
        if root.variable:
            root.variable.changes += 1
        return place


def contains(node: Node, is_wanted: Callable[[str], bool]) -> bool:
    return is_wanted(node.operation) or any(contains(operand, is_wanted) for operand in node.operands)


def _constructed(arguments: tuple[Node, ...]) -> Node:
    return Node("list", arguments) if len(arguments) > 1 else arguments[0] if arguments else CONSTANT


def _negated(node: Node) -> Node:
    opposite = _OPPOSITES.get(node.operation)
    if opposite in ("&&", "||"):
        return Node(opposite, tuple(map(_negated, node.operands)))
    if opposite:
        return Node(opposite, node.operands[::-1] if "<" in opposite else node.operands)
    return node.operands[0] if node.operation == "!" else Node("!", (node,))


def _without_early_returns(statements: list[Node]) -> tuple[Node, ...]:
    """`if (c) return; rest` as `if (!c) { rest }`."""
    for index, statement in enumerate(statements):
        if statement.operation == "if" and statement.operands[1:] == (Node("block", (Node("return"),)),):
            rest = Node("block", _without_early_returns(statements[index + 1 :]))
            return (*statements[:index], Node("if", (_negated(statement.operands[0]), rest)))
    return tuple(statements)
