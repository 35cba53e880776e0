"""A pointer whose space is chosen at run time becomes an integer with the space in its top three bits.

It keeps the size of a pointer, so layouts stay. A global address is its own tagged form, so the host's
pointers need no conversion. Arithmetic and comparison are the integer's, and each access branches on the tag.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from porter.ir.module import Module
from porter.ir.nodes import (
    AddressOf,
    Assign,
    Binary,
    Block,
    Conditional,
    Constant,
    Convert,
    Evaluate,
    Expression,
    Function,
    If,
    Index,
    Intrinsic,
    Literal,
    Member,
    Named,
    Return,
    Statement,
    Step,
    Text,
    Variable,
)
from porter.ir.reporting import Unsupported
from porter.ir.types import BOOL, INT64, VOID, Array, Pointer, Scalar, Space, Struct, Type, size_of
from porter.ir.walking import Node, clone, replace_children, walk
from porter.passes.building import assign, binary, call, convert, dereference, helper, number, use
from porter.passes.codes import ADDRESS_SPACE
from porter.passes.lvalues import pointer_behind, pointer_to, whole_of
from porter.passes.options import Options
from porter.passes.retyping import replace_types, types_in
from porter.passes.rewriting import replace_statements
from porter.passes.spelling import OPERATOR_WORDS, TAGGED_POINTER, type_word

_TAGGED = Scalar("unsigned", 8, TAGGED_POINTER)
_TAG_BITS = 3
_ADDRESS_BITS = 64 - _TAG_BITS
_TAGS: dict[Space, int] = {"private": 1, "shared": 2, "constant": 3}

_Build = Callable[[list[Expression]], Expression]


def lower_tagged_pointers(module: Module, options: Options) -> None:
    if not any(map(_is_tagged, types_in(module.functions, ()))):
        return
    lowering = _Lowering(module, options)
    for function in module.functions:
        replace_statements(function, lowering.statement)
    module.functions += lowering.helpers.values()
    replace_types(module.functions, (), lambda type_: _TAGGED if _is_tagged(type_) else type_)


def _is_tagged(type_: Type) -> bool:
    return isinstance(type_, Pointer) and type_.space is None


def _is_behind_tag(lvalue: Expression) -> bool:
    pointer = pointer_behind(whole_of(lvalue))
    return pointer is not None and _is_tagged(pointer.type)


def _has_own_layout(type_: Type) -> bool:
    """Whether it holds pointers that a device may make shorter than the host's."""
    match type_:
        case Struct():
            return any(_has_own_layout(field.type) for field in type_.fields)
        case Array():
            return _has_own_layout(type_.of)
    return isinstance(type_, Pointer) and type_.space in _TAGS


def _stride(type_: Type, node: Expression) -> int:
    if _has_own_layout(type_):
        message = "this memory holds pointers, and its own address space is only known at run time"
        raise Unsupported(ADDRESS_SPACE, message, node.place)
    return size_of(type_)


def _bytes(count: Expression, size: int) -> Expression:
    if isinstance(count, Literal):
        return number(int(count.value) * size % 2**64, _TAGGED)
    count = convert(count, _TAGGED)
    return count if size == 1 else binary(count, "*", number(size, _TAGGED))


def _moved(address: Expression, operator: str, offset: Expression) -> Expression:
    is_zero = isinstance(offset, Literal) and offset.value == 0
    return address if is_zero else Binary(address.type, operator, address, offset, place=address.place)


class _Lowering:
    def __init__(self, module: Module, options: Options) -> None:
        self.helpers: dict[object, Function] = {}
        self._words = {space: options.space_words.get(space, space) for space in _TAGS}
        tagged = {
            node.operand.type.space
            for function in module.functions
            for node in walk(function.body)
            if isinstance(node, Convert) and _is_tagged(node.type) and isinstance(node.operand.type, Pointer)
        }
        self._tags = {
            space: Constant(f"IN_{self._words[space].upper()}", number(tag, _TAGGED))
            for space, tag in _TAGS.items()
            if space in tagged
        }

    def statement(self, statement: Statement) -> list[Statement]:
        self._node(statement)
        return [statement]

    def _node(self, node: Node) -> Node:
        if isinstance(node, Expression):
            return self._value(node)
        replace_children(node, lambda child: child if isinstance(child, Block) else self._node(child))
        return node

    def _value(self, node: Expression) -> Expression:
        match node:
            case AddressOf(target=lvalue) | Convert(operand=Expression(Array()) as lvalue) if _is_behind_tag(
                lvalue
            ):
                return self._address(lvalue, node.type)
            case Step(Pointer(to, None), operator, target):
                size = number(_stride(to, node), _TAGGED)
                stepped = self._written(assign(target, size, f"{operator[0]}="))
                return (
                    _moved(stepped, "-" if operator == "++" else "+", clone(size))
                    if node.is_postfix
                    else stepped
                )
            case Assign(Pointer(to, None), "+=" | "-="):
                node.value = _bytes(node.value, _stride(to, node))
                return self._written(node)
            case Assign() | Step():
                return self._written(node)
            case _ if _is_behind_tag(node):
                address = self._address(node, replace(pointer_to(node), const=True))
                return self._dispatch("load", node.type, [address], lambda given: dereference(given[0]), ())
        replace_children(node, self._node)
        match node:
            case Binary(Pointer(to, None), "+" | "-", left, right):
                address, count = (left, right) if isinstance(left.type, Pointer) else (right, left)
                return _moved(address, node.operator, _bytes(count, _stride(to, node)))
            case Binary(_, "-", Expression(Pointer(to, None)) as left, right):
                distance = Convert(INT64, Binary(_TAGGED, "-", left, right))
                return convert(binary(distance, "/", number(_stride(to, node), INT64)), node.type)
            case Convert():
                return self._converted(node)
            case Intrinsic() if any(_is_tagged(each.type) for each in node.arguments):
                return self._intrinsic(node)
        return node

    def _address(self, lvalue: Expression, type_: Type) -> Expression:
        if isinstance(lvalue, Member):
            _stride(lvalue.base.type, lvalue)
            return _moved(self._address(lvalue.base, type_), "+", number(lvalue.field.offset, _TAGGED))
        pointer = pointer_behind(lvalue)
        assert pointer
        address = self._address(pointer, type_) if isinstance(pointer.type, Array) else self._value(pointer)
        address.type = type_
        if isinstance(lvalue, Index):
            return _moved(address, "+", _bytes(self._value(lvalue.index), _stride(lvalue.type, lvalue)))
        return address

    def _written(self, node: Assign | Step) -> Expression:
        if not _is_behind_tag(node.target):
            replace_children(node, self._node)
            return node
        operands = [self._address(node.target, pointer_to(node.target))]
        if isinstance(node, Assign):
            operands.append(self._value(node.value))
            if _is_tagged(node.value.type):  # it is stored as it is, with no branch on its space
                operands[1].type = _TAGGED

        def build(given: list[Expression]) -> Expression:
            changed = replace(node, target=dereference(given[0]), place=None)
            return replace(changed, value=given[1]) if isinstance(changed, Assign) else changed

        name = "store" if node.operator == "=" else OPERATOR_WORDS[node.operator]
        name = f"post_{name}" if isinstance(node, Step) and node.is_postfix else name
        return self._dispatch(name, node.type, operands, build, ("constant",))

    def _intrinsic(self, node: Intrinsic) -> Expression:
        def build(given: list[Expression]) -> Expression:
            if not isinstance(node.type, Pointer) or not isinstance(given[0].type, Pointer):
                return Intrinsic(node.type, node.name, given, place=node.place)
            result = Intrinsic(
                replace(node.type, space=given[0].type.space), node.name, given, place=node.place
            )
            return self._converted(Convert(node.type, result))

        is_atomic = "atomic" in node.name.lower()
        return self._dispatch(
            node.name, node.type, node.arguments, build, ("constant", "private") if is_atomic else ()
        )

    def _converted(self, node: Convert) -> Expression:
        before, after = node.operand.type, node.type
        if not isinstance(before, Pointer) or not isinstance(after, Pointer):
            return node
        if before.space == after.space is None:
            node.operand.type = after
            return node.operand
        if after.space is None and before.space in _TAGS:
            tagger = self._tagger(before.space)
            return replace(call(tagger, convert(node.operand, tagger.parameters[0].type)), type=after)
        if before.space is None and after.space in _TAGS:
            node.operand = call(self._untagger(), node.operand)
        return node

    def _tagger(self, space: Space) -> Function:
        if space not in self.helpers:
            pointer = Variable("pointer", Pointer(VOID, space, const=True, volatile=True))
            address = binary(Convert(_TAGGED, use(pointer)), "<<", number(_TAG_BITS))
            tag = binary(Named(_TAGGED, self._tags[space]), "<<", number(_ADDRESS_BITS))
            tagged = binary(tag, "|", binary(address, ">>", number(_TAG_BITS)))
            result = Conditional(_TAGGED, Convert(BOOL, use(pointer)), tagged, number(0, _TAGGED))
            made = self.helpers[space] = helper(
                f"tag_{self._words[space]}", _TAGGED, [pointer], Return(result)
            )
            made.comments = (
                "// For a pointer whose address space is only known at run time: its top bits name it.",
            )
        return self.helpers[space]

    def _untagger(self) -> Function:
        if None not in self.helpers:
            pointer = Variable("pointer", _TAGGED)
            raised = Convert(INT64, binary(use(pointer), "<<", number(_TAG_BITS)))
            self.helpers[None] = helper(
                "untag", INT64, [pointer], Return(binary(raised, ">>", number(_TAG_BITS)))
            )
        return self.helpers[None]

    def _dispatch(
        self,
        name: str,
        result: Type,
        operands: list[Expression],
        build: _Build,
        impossible: tuple[Space, ...],
    ) -> Expression:
        """Calls a function that does what `build` makes, for each space of each tagged operand."""
        passed = [each for each in operands if not _is_text(each)]
        key = (name, result, *(each if _is_text(each) else each.type for each in operands))
        if key not in self.helpers:
            names = ("pointer" if isinstance(each.type, Pointer) else "value" for each in passed)
            parameters = [Variable(word, each.type) for word, each in zip(names, passed, strict=True)]
            remaining = iter(parameters)
            given = [each if _is_text(each) else use(next(remaining)) for each in operands]
            made = helper(
                name.strip("_"), result, parameters, *self._branches(given, result, build, impossible)
            )
            held = next(
                each.type.to for each in operands if isinstance(each.type, Pointer) and not each.type.space
            )
            made.name += "_pointer" if isinstance(held, Pointer) else f"_{type_word(held)}"
            self.helpers[key] = made
        return call(self.helpers[key], *passed)

    def _branches(
        self, given: list[Expression], result: Type, build: _Build, impossible: tuple[Space, ...]
    ) -> list[Statement]:
        position = next((at for at, each in enumerate(given) if _is_tagged(each.type)), None)
        if position is None:
            done = build(list(map(clone, given)))
            return [Evaluate(done), Return()] if result == VOID else [Return(done)]
        pointer = given[position]

        def branch(space: Space) -> list[Statement]:
            assert isinstance(pointer.type, Pointer) and position is not None
            plain = self._converted(Convert(replace(pointer.type, space=space), clone(pointer)))
            return self._branches(
                [*given[:position], plain, *given[position + 1 :]], result, build, impossible
            )

        statements: list[Statement] = []
        for space, tag in self._tags.items():
            if space not in impossible:
                found = Binary(_TAGGED, ">>", clone(pointer), number(_ADDRESS_BITS))
                statements.append(If(binary(found, "==", Named(_TAGGED, tag)), Block(branch(space))))
        return [*statements, *branch("global")]


def _is_text(value: Expression) -> bool:
    while isinstance(value, Convert):
        value = value.operand
    return isinstance(value, Text)
