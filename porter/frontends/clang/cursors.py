"""libclang's cursors, types and locations, with what porter asks of them."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Collection, Iterator
from ctypes import byref, c_int, c_uint, c_void_p
from functools import cached_property
from typing import Any

from porter.frontends.clang.kinds import Attr, Decl, Expr, Stmt, Types
from porter.frontends.clang.native import Handle, String, call

_CONTINUE, _RECURSE = 1, 2
_INTEGER_RESULT, _FLOAT_RESULT = 1, 2
_NO_INITIALIZERS, _NO_BODY = 6, 17


class Location(ctypes.Structure):
    """Two tokens have the same `code` only if they are one token of one expansion."""

    _fields_ = (("_manager", c_void_p), ("_options", c_void_p), ("code", c_uint))
    code: int

    def expanded(self) -> tuple[int | None, int]:
        """The file and offset of the token, or of the use of the macro that made it."""
        return self._position(call.getExpansionLocation)

    def written(self) -> tuple[int | None, int]:
        """As `expanded`, but an argument of a macro is where it stands."""
        return self._position(call.getFileLocation)

    def spelled(self) -> tuple[int | None, int]:
        """Where the token's characters are, which may be in a macro's definition."""
        return self._position(call.getSpellingLocation)

    def _position(self, ask: Callable[..., Any]) -> tuple[int | None, int]:
        file, offset = c_void_p(), c_uint()
        ask(self, byref(file), None, None, byref(offset))
        return file.value, offset.value


class Range(ctypes.Structure):
    _fields_ = (("_manager", c_void_p), ("_options", c_void_p), ("first", c_uint), ("last", c_uint))
    first: int
    last: int

    @property
    def start(self) -> Location:
        return _location(call.getRangeStart(self))

    @property
    def end(self) -> Location:
        return _location(call.getRangeEnd(self))


class ClangType(ctypes.Structure):
    _fields_ = (("kind", c_int), ("key", c_void_p), ("_unit", c_void_p))
    kind: int
    key: int

    @cached_property
    def canonical(self) -> ClangType:
        return _type(call.getCanonicalType(self))

    @property
    def plain(self) -> ClangType:
        """Canonical, and without references and qualifiers."""
        canonical = self.canonical
        if canonical.kind in Types.REFERENCES:
            canonical = canonical.pointee
        return _type(call.getUnqualifiedType(canonical)) if canonical.kind != Types.INVALID else canonical

    @property
    def pointee(self) -> ClangType:
        return _type(call.getPointeeType(self))

    @property
    def element(self) -> ClangType:
        return _type(call.getArrayElementType(self))

    @property
    def innermost(self) -> ClangType:
        """The plain type of an array's elements, however many dimensions it has, or else its own."""
        canonical = self.canonical
        return canonical.element.innermost if canonical.kind in Types.ARRAYS else canonical

    @property
    def length(self) -> int:
        return int(call.getArraySize(self))

    @property
    def result(self) -> ClangType:
        return _type(call.getResultType(self))

    @property
    def parameters(self) -> list[ClangType]:
        return [call.getArgType(self, index) for index in range(call.getNumArgTypes(self))]

    @property
    def template_arguments(self) -> list[ClangType]:
        """Those of a class that are types. The others are of the kind `INVALID`."""
        count = call.Type_getNumTemplateArguments(self)
        return [call.Type_getTemplateArgumentAsType(self, index) for index in range(count)]

    @property
    def declaration(self) -> Cursor:
        return _cursor(call.getTypeDeclaration(self))

    @property
    def spelling(self) -> str:
        return _text(call.getTypeSpelling(self))

    @property
    def size(self) -> int:
        """Negative if it has none."""
        return int(call.Type_getSizeOf(self))

    @property
    def alignment(self) -> int:
        return int(call.Type_getAlignOf(self))

    @property
    def is_const(self) -> bool:
        return self._has(call.isConstQualifiedType)

    @property
    def is_volatile(self) -> bool:
        return self._has(call.isVolatileQualifiedType)

    @property
    def is_reference(self) -> bool:
        return self.canonical.kind in Types.REFERENCES

    def _has(self, qualifier: Callable[..., Any]) -> bool:
        canonical = self.canonical
        return bool(qualifier(canonical)) or (
            canonical.kind in Types.ARRAYS and canonical.element._has(qualifier)
        )

    def fields(self) -> list[Cursor]:
        return self._members(call.Type_visitFields)

    def bases(self) -> list[Cursor]:
        return self._members(call.visitCXXBaseClasses)

    def methods(self) -> list[Cursor]:
        """With constructors and the destructor, but without templates."""
        return self._members(call.visitCXXMethods)

    def _members(self, visit: Callable[..., Any]) -> list[Cursor]:
        found: list[Cursor] = []
        visit(self, _collect_member, ctypes.py_object(found))
        return found


class Cursor(ctypes.Structure):
    """A node of clang's tree. False if there is none."""

    _fields_ = (("kind", c_int), ("_extra", c_int), *((name, c_void_p) for name in ("_a", "_b", "_unit")))
    kind: int

    def __bool__(self) -> bool:
        return not 70 <= self.kind <= 73

    @property
    def key(self) -> int:
        """The same for all cursors of one node of a unit."""
        return int(self._b if Expr.UNEXPOSED <= self.kind <= Expr.BIT_CAST else self._a or 0)

    @property
    def is_expression(self) -> bool:
        return Expr.UNEXPOSED <= self.kind < Stmt.UNEXPOSED or self.kind == Expr.BIT_CAST

    @property
    def is_preprocessing(self) -> bool:
        return 500 <= self.kind <= 503

    @cached_property
    def children(self) -> list[Cursor]:
        found: list[Cursor] = []
        call.visitChildren(self, _collect_child, ctypes.py_object(found))
        return found

    @cached_property
    def operands(self) -> list[Cursor]:
        return [child for child in self.children if child.is_expression]

    def descendants(self, kinds: Collection[int]) -> list[Cursor]:
        found: list[Cursor] = []
        call.visitChildren(self, _collect_descendant, ctypes.py_object((kinds, found)))
        return found

    @cached_property
    def type(self) -> ClangType:
        """Where the type is that of a parameter written as an array, libclang gives the array."""
        return _type(call.getCursorType(self))

    @cached_property
    def name(self) -> str:
        return _text(call.getCursorSpelling(self))

    @cached_property
    def extent(self) -> Range:
        extent: Range = call.getCursorExtent(self)
        return extent

    @property
    def location(self) -> Location:
        return _location(call.getCursorLocation(self))

    @cached_property
    def referenced(self) -> Cursor:
        return _cursor(call.getCursorReferenced(self))

    @property
    def definition(self) -> Cursor:
        return _cursor(call.getCursorDefinition(self))

    @property
    def first_declaration(self) -> Cursor:
        return _cursor(call.getCanonicalCursor(self))

    @property
    def template(self) -> Cursor:
        return _cursor(call.getSpecializedCursorTemplate(self))

    @cached_property
    def parent(self) -> Cursor:
        return _cursor(call.getCursorSemanticParent(self))

    def ancestors(self) -> Iterator[Cursor]:
        """The declarations around this one, from the inside out."""
        parent = self.parent
        while parent and parent.kind != Decl.UNIT:
            yield parent
            parent = parent.parent

    @property
    def is_local(self) -> bool:
        return any(ancestor.kind in Decl.FUNCTIONS for ancestor in self.ancestors())

    @property
    def initializer(self) -> Cursor:
        return _cursor(call.Cursor_getVarDeclInitializer(self))

    @cached_property
    def arguments(self) -> list[Cursor]:
        """Of a call; of a function, its parameters."""
        return [call.Cursor_getArgument(self, index) for index in range(call.Cursor_getNumArguments(self))]

    @property
    def body(self) -> Cursor | None:
        return next((child for child in reversed(self.children) if child.kind == Stmt.BLOCK), None)

    @property
    def symbol(self) -> str:
        """A name that is the same in every unit."""
        return _text(call.getCursorUSR(self))

    @property
    def has_object(self) -> bool:
        """Whether this is a method that is called on an object."""
        return (
            self.kind in Decl.FUNCTIONS and self.kind != Decl.FUNCTION and not call.CXXMethod_isStatic(self)
        )

    @property
    def is_defaulted(self) -> bool:
        """Whether the compiler wrote this method, asked to or not."""
        return bool(call.CXXMethod_isDefaulted(self))

    @property
    def is_variable(self) -> bool:
        """An instance of a variable template is one too, though libclang has no kind for it."""
        return self.kind == Decl.VARIABLE or (
            self.kind == Decl.UNEXPOSED and call.Cursor_hasVarDeclGlobalStorage(self) == 1
        )

    @property
    def is_automatic(self) -> bool:
        return self.kind == Decl.PARAMETER or call.Cursor_hasVarDeclGlobalStorage(self) != 1

    def has(self, attribute: int) -> bool:
        may_have = self.kind == Decl.FUNCTION_TEMPLATE or bool(call.Cursor_hasAttrs(self))
        return may_have and any(child.kind == attribute for child in self.children)

    def annotation(self, name: str) -> Cursor | None:
        return next(
            (child for child in self.children if child.kind == Attr.ANNOTATION and child.name == name), None
        )

    def evaluate(self) -> int | float | None:
        """The number that clang folds this to, which it may do in spite of side effects."""
        result = call.Cursor_Evaluate(self)
        if not result:
            return None
        kind, value = call.EvalResult_getKind(result), None
        if kind == _FLOAT_RESULT:
            value = call.EvalResult_getAsDouble(result)
        elif kind == _INTEGER_RESULT and call.EvalResult_isUnsignedInt(result):
            value = call.EvalResult_getAsUnsigned(result)
        elif kind == _INTEGER_RESULT:
            value = call.EvalResult_getAsLongLong(result)
        call.EvalResult_dispose(result)
        return value

    def printed(self, with_initializer: bool = False) -> str:
        """A declaration as clang prints it, with macros expanded and without its body."""
        policy = call.getCursorPrintingPolicy(self)
        call.PrintingPolicy_setProperty(policy, _NO_BODY, 1)
        call.PrintingPolicy_setProperty(policy, _NO_INITIALIZERS, not with_initializer)
        text = _text(call.getCursorPrettyPrinted(self, policy))
        call.PrintingPolicy_dispose(policy)
        return text


def _cursor(cursor: Cursor) -> Cursor:
    return cursor


def _type(type_: ClangType) -> ClangType:
    return type_


def _location(location: Location) -> Location:
    return location


def _text(string: String) -> str:
    return string.take()


@ctypes.CFUNCTYPE(c_int, Cursor, Cursor, ctypes.py_object)  # type: ignore[untyped-decorator]
def _collect_child(child: Cursor, _: Cursor, found: list[Cursor]) -> int:
    found.append(child)
    return _CONTINUE


@ctypes.CFUNCTYPE(c_int, Cursor, Cursor, ctypes.py_object)  # type: ignore[untyped-decorator]
def _collect_descendant(child: Cursor, _: Cursor, search: tuple[Collection[int], list[Cursor]]) -> int:
    if child.kind in search[0]:
        search[1].append(child)
    return _RECURSE


@ctypes.CFUNCTYPE(c_int, Cursor, ctypes.py_object)  # type: ignore[untyped-decorator]
def _collect_member(member: Cursor, found: list[Cursor]) -> int:
    found.append(member)
    return _CONTINUE


call.returning(
    Cursor,
    """getTranslationUnitCursor getCursorReferenced getCursorDefinition getCanonicalCursor getTypeDeclaration
    getCursorSemanticParent getSpecializedCursorTemplate Cursor_getVarDeclInitializer Cursor_getArgument""",
)
call.returning(
    ClangType,
    """getCursorType getCanonicalType getUnqualifiedType getPointeeType getArrayElementType getResultType
    getArgType getEnumDeclIntegerType getTypedefDeclUnderlyingType Type_getTemplateArgumentAsType
    Cursor_getTemplateArgumentType""",
)
call.returning(Location, "getCursorLocation getRangeStart getRangeEnd getDiagnosticLocation")
call.returning(Range, "getCursorExtent")
call.returning(
    String,
    """getCursorSpelling getTypeSpelling getCursorUSR getCursorPrettyPrinted getFileName getDiagnosticSpelling
    Cursor_getGCCAssemblyTemplate getClangVersion Cursor_getMangling """,
)
call.returning(
    ctypes.c_longlong,
    """getArraySize Type_getSizeOf Type_getAlignOf Cursor_getOffsetOfField getOffsetOfBase
    EvalResult_getAsLongLong Cursor_getTemplateArgumentValue getEnumConstantDeclValue""",
)
call.returning(ctypes.c_ulonglong, "EvalResult_getAsUnsigned")
call.returning(ctypes.c_double, "EvalResult_getAsDouble")
call.returning(Handle, "Cursor_Evaluate getCursorPrintingPolicy")
