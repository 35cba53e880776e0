"""clang's types as the IR's, with CUDA's layouts."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

from porter.frontends.clang import codes, comments, names
from porter.frontends.clang.classes import Classes, data_members, is_anonymous, lambda_of
from porter.frontends.clang.codes import Refusal
from porter.frontends.clang.cursors import ClangType, Cursor
from porter.frontends.clang.kinds import Decl, Expr, Ref, Types
from porter.frontends.clang.native import call
from porter.frontends.clang.sources import Sources
from porter.ir.types import (
    BOOL,
    FLOAT64,
    UINT8,
    VOID,
    Array,
    Field,
    Pointer,
    Reference,
    Scalar,
    Signature,
    Struct,
    Type,
)

_BUILTIN = re.compile(
    r"(?:u?(?:char|short|int|long|longlong)|float|double)[1-4]|dim3|__half2?|__nv_bfloat162?"
)


class Base(NamedTuple):
    struct: Struct
    offset: int
    field: Field | None  # None if it is empty


class StructTable:
    """What is known of the structs of all units."""

    def __init__(self) -> None:
        self.by_identity: dict[object, Struct] = {}
        self.bases: dict[Struct, list[Base]] = {}
        self.anonymous: set[Field] = set()


class TypeReader:
    def __init__(self, sources: Sources, classes: Classes, table: StructTable) -> None:
        self._sources, self._classes, self._table = sources, classes, table
        self._types: dict[int, Type] = {}
        self._structs: dict[int, Struct] = {}
        self._fields: dict[int, Field | Refusal] = {}
        self.bases, self.anonymous = table.bases, table.anonymous

    def read(self, type_: ClangType) -> Type:
        if type_.key not in self._types:
            self._types[type_.key] = self._read(type_.canonical, type_)
        return self._types[type_.key]

    def read_value(self, type_: ClangType) -> Type:
        """Where an array or a function can't be meant, since libclang shows a parameter's type as written."""
        canonical = type_.canonical
        if canonical.kind == Types.FUNCTION:
            return Pointer(self.read(canonical))
        if canonical.kind not in Types.ARRAYS:
            return self.read(type_)
        element = self._inner(canonical.element, type_.element)
        return Pointer(element, None, self.is_const(canonical), canonical.is_volatile)

    def read_computed(self, type_: ClangType) -> Type:
        """For a value that is never stored. nvcc computes with a literal such as `0.5L` as a double."""
        return FLOAT64 if type_.canonical.kind == Types.LONG_DOUBLE else self.read_value(type_)

    def is_const(self, type_: ClangType) -> bool:
        return type_.is_const and not self._classes.has_mutable(type_)

    def _read(self, canonical: ClangType, written: ClangType) -> Type:
        kind = canonical.kind
        if kind == Types.VOID:
            return VOID
        if kind == Types.BOOL:
            return BOOL
        if kind in Types.SIGNED:
            return Scalar("signed", canonical.size, self._alias(written))
        if kind in Types.UNSIGNED:
            return Scalar("unsigned", canonical.size, self._alias(written))
        if kind in Types.FLOATING:
            return Scalar("float", canonical.size, self._alias(written))
        if kind == Types.ENUM:
            underlying = self.read(call.getEnumDeclIntegerType(canonical.declaration).canonical)
            assert isinstance(underlying, Scalar)
            return replace(underlying, alias=self._alias(written))
        if kind == Types.NULLPTR:
            return Pointer(VOID)
        if kind == Types.POINTER or kind in Types.REFERENCES:
            target = canonical.pointee
            to, const = self._inner(target, written.pointee), self.is_const(target)
            if kind != Types.POINTER:
                return Reference(to, const, target.is_volatile)
            return Pointer(to, None, const, target.is_volatile, bool(call.isRestrictQualifiedType(canonical)))
        if kind in Types.ARRAYS:
            length = canonical.length if kind == Types.ARRAY else None
            return Array(self._inner(canonical.element, written.element), length)
        if kind == Types.FUNCTION and not call.isFunctionTypeVariadic(canonical):
            return Signature(self.read(canonical.result), tuple(map(self.read, canonical.parameters)))
        if kind == Types.RECORD:
            return self.struct(canonical)
        if kind == Types.DEPENDENT:
            raise Refusal(codes.NOT_READ, "clang could not read this, after an error elsewhere")
        raise Refusal(codes.TYPE, f"the type `{canonical.spelling}` can't be translated")

    def _inner(self, canonical: ClangType, written: ClangType) -> Type:
        """The written type has the user's typedefs, where libclang can follow it."""
        return self.read(written if written.canonical.kind == canonical.kind else canonical)

    def _alias(self, written: ClangType) -> str | None:
        declaration = written.declaration
        if declaration.kind not in (Decl.TYPEDEF, Decl.TYPE_ALIAS, Decl.ENUM):
            return None
        is_plain = all(outer.kind in (Decl.NAMESPACE, Decl.LINKAGE) for outer in declaration.ancestors())
        if not is_plain or self._sources.is_library(declaration):
            return None
        return names.own_name(declaration) or None

    def field(self, declaration: Cursor) -> Field:
        self.struct(declaration.parent.type)
        found = self._fields[declaration.key]
        if isinstance(found, Refusal):
            raise Refusal(found.kind, found.message)
        return found

    def struct(self, type_: ClangType) -> Struct:
        record = type_.plain
        declaration = record.declaration
        if declaration.key in self._structs:
            return self._structs[declaration.key]
        if call.isInvalidDeclaration(declaration):
            raise Refusal(codes.NOT_READ, f"clang could not read the definition of `{record.spelling}`")
        self._check_layout(record)
        members = [
            (one.name, one.type.canonical.spelling, call.Cursor_getOffsetOfField(one))
            for one in record.fields()
        ]
        bases = [base.type.canonical.spelling for base in record.bases()]
        identity = (declaration.symbol, record.size, record.alignment, *bases, *members)
        struct = self._table.by_identity.get(identity)
        is_new = struct is None or struct in self._structs.values()
        if struct is None or is_new:
            struct = self._describe(record)
            self._table.by_identity.setdefault(identity, struct)
        self._structs[declaration.key] = struct
        self._read_members(record, struct, is_new)
        return struct

    def _describe(self, record: ClangType) -> Struct:
        declaration = record.declaration
        name, scope = names.own_name(declaration), names.scope_of(declaration)
        is_union = declaration.kind == Decl.UNION
        expression = lambda_of(declaration) if names.is_closure(declaration) else None
        place = self._sources.place(expression or declaration)
        is_builtin = not scope and _BUILTIN.fullmatch(name) and self._sources.is_library(declaration)
        return Struct(
            name or ("Closure" if names.is_closure(declaration) else "Variant" if is_union else "Record"),
            max(record.size, 1),  # one that is only declared can still be pointed to
            max(record.alignment, 1),
            is_union=is_union,
            scope=scope,
            template_arguments=names.template_arguments(declaration),
            builtin=name if is_builtin else None,
            comments=comments.before(self._sources, place) if name else (),
            place=place,
            is_closure=names.is_closure(declaration),
        )

    def _check_layout(self, record: ClangType) -> None:
        """C can't place a member in the padding at the end of another, as C++ does after some bases."""
        bases = record.bases()
        if any(map(call.isVirtualBase, bases)):
            raise Refusal(codes.TYPE, f"`{record.spelling}` has a virtual base, which can't be translated")
        if self._classes.has_long_double(record):  # clang's device pass gives it another size than the host
            raise Refusal(codes.TYPE, f"`{record.spelling}` holds a `long double`, which can't be translated")
        for base in bases:
            self._check_layout(base.type.plain)
        if record.declaration.kind == Decl.UNION:
            return
        parts = [(_base_offset(record, base), base.type.size) for base in bases if not self._is_empty(base)]
        for field in record.fields():
            size = 0 if call.Cursor_isBitField(field) else _field_size(field)
            parts.append((call.Cursor_getOffsetOfField(field) // 8, size))
        end = 0
        for offset, size in sorted(parts, key=lambda part: part[0]):
            if offset < end:
                raise Refusal(
                    codes.TYPE, f"a member of `{record.spelling}` lies within a base or another member"
                )
            end = offset + size

    def _is_empty(self, base: Cursor) -> bool:
        return self._classes.is_empty(base.type.canonical)

    def _read_members(self, record: ClangType, struct: Struct, is_new: bool) -> None:
        """A struct that another unit has read keeps its fields, and this unit's cursors are tied to them."""
        known = {field.name: field for field in struct.fields}
        members = data_members(record)
        taken = {member.name for member in members}

        def add(field: Field) -> Field:
            if is_new:
                struct.fields.append(field)
            return known.get(field.name, field)

        self.bases[struct] = []
        for base in record.bases():
            parent, offset = self.struct(base.type), _base_offset(record, base)
            field = None if self._is_empty(base) else add(Field(_unused("base", taken), parent, offset, True))
            self.bases[struct].append(Base(parent, offset, field))
        for member in members:
            name = names.own_name(member) or _unused(self._name_for(member), taken)
            try:
                field = self._fields[member.key] = add(self._field(member, name))
            except Refusal as refusal:  # it matters only if device code uses this member
                self._fields[member.key] = refusal
                add(Field(name, Array(UINT8, _field_size(member)), call.Cursor_getOffsetOfField(member) // 8))
            else:
                if is_anonymous(member):
                    self.anonymous.add(field)
        if is_new:
            struct.fields.sort(key=lambda field: field.offset)

    def _name_for(self, member: Cursor) -> str:
        if not names.is_closure(member.parent):
            return "as" if member.type.canonical.declaration.kind == Decl.UNION else "part"
        text, offset = self._sources.spelling(member.location)
        word = re.compile(rb"[A-Za-z_]\w*").match(text, offset)
        return word[0].decode() if word and word[0] != b"this" else "self"

    def _field(self, member: Cursor, name: str) -> Field:
        is_parameter = names.is_closure(member.parent) and self._is_captured_pointer(member)
        type_ = self.read_value(member.type) if is_parameter else self.with_length_names(member)
        bit = call.Cursor_getOffsetOfField(member)
        around = comments.around(self._sources, self._sources.place(member)) if member.name else ()
        field = Field(name, type_, bit // 8, comment=around[-1] if around and "\n" not in around[-1] else "")
        if call.Cursor_isBitField(member):
            width, size = call.getFieldDeclBitWidth(member), member.type.size
            if bit % (8 * size) + width <= 8 * size:
                field.offset -= field.offset % size
            field.bits = (bit - 8 * field.offset, width)
        return field

    def _is_captured_pointer(self, member: Cursor) -> bool:
        """Whether an array is only how libclang shows a parameter that the lambda has copied."""
        if member.type.canonical.kind not in Types.ARRAYS:
            return False
        expression = lambda_of(member.parent)
        uses = expression.descendants((Expr.NAME, Ref.VARIABLE)) if expression else []
        return any(
            use.location.code == member.location.code and use.referenced.kind == Decl.PARAMETER
            for use in uses
        )

    def with_length_names(self, declaration: Cursor) -> Type:
        """The declared type, with the names that stand for its lengths, as in `tile[ROWS][COLUMNS]`."""
        type_ = self.read(declaration.type)
        if not isinstance(type_, Array) or not declaration.name or self._sources.is_library(declaration):
            return type_
        text, offset = self._sources.spelling(declaration.location)
        brackets = re.compile(rb"\w+((?:\s*\[[^][]*\])+)").match(text, offset)
        lengths = (
            re.findall(r"\[\s*(.*?)\s*\]", brackets[1].decode(errors="replace"), re.DOTALL)
            if brackets
            else []
        )
        return _with_names(type_, lengths)


def _with_names(type_: Type, lengths: list[str]) -> Type:
    if not (isinstance(type_, Array) and lengths):
        return type_
    return Array(
        _with_names(type_.of, lengths[1:]), type_.length, lengths[0] if lengths[0].isidentifier() else None
    )


def _base_offset(record: ClangType, base: Cursor) -> int:
    return int(call.getOffsetOfBase(record.declaration, base)) // 8


def _field_size(field: Cursor) -> int:
    if field.type.is_reference:
        return 8
    is_capture = field.type.canonical.kind in Types.ARRAYS and names.is_closure(field.parent)
    return 0 if is_capture else max(field.type.size, 0)


def _unused(stem: str, taken: set[str]) -> str:
    name = next(
        name
        for count in range(1, len(taken) + 2)
        if (name := f"{stem}{count}" if count > 1 else stem) not in taken
    )
    taken.add(name)
    return name
