"""Bit-fields become plain words, with a function to get and one to set each."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from porter.ir.module import Module
from porter.ir.nodes import (
    Aggregate,
    Assign,
    Binary,
    Conditional,
    Declare,
    Evaluate,
    Expression,
    Function,
    Literal,
    Member,
    Return,
    Statement,
    Step,
    Variable,
)
from porter.ir.reporting import Unsupported
from porter.ir.types import INT32, INT64, UINT32, UINT64, Field, Reference, Scalar, Struct, Type, size_of
from porter.ir.walking import Node, clone, replace_children, walk
from porter.passes.building import assign, binary, call, convert, helper, member, number, use
from porter.passes.codes import BIT_FIELD
from porter.passes.effects import Effects
from porter.passes.lvalues import pointer_to
from porter.passes.retyping import structs_in
from porter.passes.rewriting import replace_statements
from porter.passes.spelling import OPERATOR_WORDS


class _Piece(NamedTuple):
    """The part of a bit-field that lies in one word."""

    word: Field
    in_word: int
    in_value: int
    width: int


def lower_bit_fields(module: Module) -> None:
    structs = [each for each in structs_in(module) if any(field.bits for field in each.fields)]
    if not structs:
        return
    lowering = _Lowering(structs)
    for function in module.functions:
        replace_statements(function, lowering.lower_statement)
    for each in module.globals:
        if each.value:
            lowering.lower(each.value)
    module.functions += lowering.accessors.values()


def _bit_range(field: Field) -> range:
    first, width = field.bits or (0, 8 * size_of(field.type))
    return range(8 * field.offset + first, 8 * field.offset + first + width)


def _split(struct: Struct) -> dict[Field, list[_Piece]]:
    """Uses the widest words that touch no other field."""
    packed = [field for field in struct.fields if field.bits]
    others = [] if struct.is_union else [_bit_range(field) for field in struct.fields if not field.bits]
    widest = 8 * min(struct.alignment, max(size_of(field.type) for field in packed))
    for width in (each for each in (64, 32, 16, 8) if each <= widest):
        starts = sorted({bit - bit % width for field in packed for bit in _bit_range(field)})
        if not any(
            other.start < start + width and start < other.stop for other in others for start in starts
        ):
            break
    if struct.is_union:  # all its fields begin at its start
        width, starts = widest, [0]
    words = {
        start: Field(
            "bits" if len(starts) == 1 else f"bits{position}", Scalar("unsigned", width // 8), start // 8
        )
        for position, start in enumerate(starts)
    }
    pieces: dict[Field, list[_Piece]] = {field: [] for field in packed}
    for field, (start, word) in ((field, item) for field in packed for item in words.items()):
        bits = _bit_range(field)
        low, high = max(bits.start, start), min(bits.stop, start + width)
        if low < high:
            pieces[field].append(_Piece(word, low - start, low - bits.start, high - low))
            word.comment += f"{', ' if word.comment else '// '}{field.name}: {high - low}"
    return pieces


def _may_be_bit_field(lvalue: Expression) -> bool:
    match lvalue:
        case Conditional():
            return _may_be_bit_field(lvalue.then) or _may_be_bit_field(lvalue.otherwise)
        case Assign(target=inner) | Step(target=inner) | Binary(right=inner):
            return _may_be_bit_field(inner)
    return isinstance(lvalue, Member) and bool(lvalue.field.bits)


def _shifted(value: Expression, operator: str, count: int) -> Expression:
    return binary(value, operator, number(count)) if count else value


def _mask(bits: int, type_: Type) -> Literal:
    return Literal(type_, bits, hex(bits) + ("u" if type_ == UINT32 else "ul"))


def _working_type(field: Field, piece: _Piece) -> Type:
    return UINT64 if 8 in (size_of(field.type), size_of(piece.word.type)) else UINT32


def _placed(field: Field, piece: _Piece, value: Expression) -> Expression:
    """The bits that `value` puts in the piece's word."""
    working = _working_type(field, piece)
    bits = _shifted(convert(value, working), ">>", piece.in_value)
    return _shifted(binary(bits, "&", _mask((1 << piece.width) - 1, working)), "<<", piece.in_word)


def _joined(parts: list[Expression], type_: Type) -> Expression:
    working = UINT64 if any(part.type == UINT64 for part in parts) else UINT32
    widened = [convert(part, working) for part in parts]
    return convert(reduce(lambda left, right: binary(left, "|", right), widened), type_)


class _Lowering:
    def __init__(self, structs: list[Struct]) -> None:
        self.accessors: dict[tuple[object, ...], Function] = {}
        self._source_fields = {struct: struct.fields for struct in structs}
        self._owners = {field: struct for struct in structs for field in struct.fields if field.bits}
        self._pieces = {field: pieces for struct in structs for field, pieces in _split(struct).items()}
        for struct in structs:
            stored = (self._storage(field) for field in struct.fields)
            struct.fields = list(dict.fromkeys(word for words in stored for word in words))

    def _storage(self, field: Field) -> list[Field]:
        return [piece.word for piece in self._pieces[field]] if field.bits else [field]

    def lower_statement(self, statement: Statement) -> list[Statement]:
        if any(isinstance(node, Member | Aggregate) for node in walk(statement)):
            self.lower(statement)
        return [statement]

    def lower(self, node: Node) -> Node:
        if isinstance(node, Assign | Step) and isinstance(node.target, Member) and node.target.field.bits:
            replace_children(node.target, self.lower)
            if isinstance(node, Step):
                type_ = node.type if size_of(node.type) >= 4 else INT32
                return self._update(
                    node.target, node.operator[0], number(1, type_), gives_old=node.is_postfix
                )
            value = self.lower(node.value)
            assert isinstance(value, Expression)
            if node.operator != "=":
                return self._update(node.target, node.operator[:-1], value, gives_old=False)
            return call(self._setter(node.target), node.target.base, convert(value, node.target.type))
        if isinstance(node, Assign | Step) and _may_be_bit_field(node.target):
            raise Unsupported(
                BIT_FIELD, "this writes a bit-field through the result of an operator", node.place
            )
        replace_children(node, self.lower)
        if isinstance(node, Member) and node.field.bits:
            return call(self._getter(node), node.base)
        if isinstance(node, Aggregate) and node.type in self._source_fields:
            self._pack(node)
        return node

    def _pack(self, node: Aggregate) -> None:
        assert isinstance(node.type, Struct)
        parts: dict[Field, list[Expression]] = {}
        plain: dict[Field, Expression] = {}
        for field, value in zip(self._source_fields[node.type], node.values, strict=False):
            pieces = self._pieces.get(field, [])
            if len(pieces) > 1 and not Effects().is_pure(value):
                raise Unsupported(BIT_FIELD, "this bit-field's value would be computed twice", value.place)
            for piece in pieces:
                parts.setdefault(piece.word, []).append(_placed(field, piece, clone(value)))
            if not field.bits:
                plain[field] = value
        given = (field for field in node.type.fields if field in parts or field in plain)
        node.values = [plain.get(field) or _joined(parts[field], field.type) for field in given]

    def _this(self, access: Member, *, const: bool) -> Variable:
        return Variable("self", Reference(self._owners[access.field], const, pointer_to(access).volatile))

    def _accessor(self, verb: str, access: Member, parameters: list[Variable], *body: Statement) -> Function:
        made = helper(f"{verb}_{access.field.name}", access.field.type, parameters, *body)
        made.role, made.scope = "method", (self._owners[access.field].name,)
        return self.accessors.setdefault((verb, access.field, *(each.type for each in parameters)), made)

    def _getter(self, access: Member) -> Function:
        this, field = self._this(access, const=True), access.field
        parts = []
        for piece in self._pieces[field]:
            working = _working_type(field, piece)
            bits = _shifted(convert(member(use(this), piece.word), working), ">>", piece.in_word)
            parts.append(
                _shifted(binary(bits, "&", _mask((1 << piece.width) - 1, working)), "<<", piece.in_value)
            )
        value = _joined(parts, parts[0].type)
        if isinstance(field.type, Scalar) and field.type.kind == "signed":
            spare = 8 * size_of(value.type) - len(_bit_range(field))
            signed = convert(_shifted(value, "<<", spare), INT64 if value.type == UINT64 else INT32)
            value = _shifted(signed, ">>", spare)
        return self._accessor("get", access, [this], Return(convert(value, field.type)))

    def _setter(self, access: Member) -> Function:
        this, field = self._this(access, const=False), access.field
        value = Variable("value", field.type)
        body: list[Statement] = []
        for piece in self._pieces[field]:
            working = _working_type(field, piece)
            others = ~(((1 << piece.width) - 1) << piece.in_word) % (1 << 8 * size_of(piece.word.type))
            kept = binary(convert(member(use(this), piece.word), working), "&", _mask(others, working))
            word = _joined([kept, _placed(field, piece, use(value))], piece.word.type)
            body.append(Evaluate(assign(member(use(this), piece.word), word)))
        return self._accessor(
            "set", access, [this, value], *body, Return(call(self._getter(access), use(this)))
        )

    def _update(self, access: Member, operator: str, value: Expression, *, gives_old: bool) -> Expression:
        this, type_ = self._this(access, const=False), access.field.type
        old, operand = Variable("old", type_), Variable("operand", value.type)
        promoted = INT32 if len(_bit_range(access.field)) < 32 else type_
        left = convert(use(old), promoted if operator in ("<<", ">>") else value.type)
        stored = call(self._setter(access), use(this), convert(binary(left, operator, use(operand)), type_))
        ending: list[Statement] = [Evaluate(stored), Return(use(old))] if gives_old else [Return(stored)]
        verb = ("fetch_" if gives_old else "") + OPERATOR_WORDS[operator]
        read = Declare(old, call(self._getter(access), use(this)))
        return call(self._accessor(verb, access, [this, operand], read, *ending), access.base, value)
