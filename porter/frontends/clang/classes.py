"""What C++ does implicitly for a class, which libclang does not tell: whether making, copying or destroying
one runs any code."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from porter.frontends.clang.cursors import ClangType, Cursor
from porter.frontends.clang.kinds import Decl, Expr, Stmt, Types
from porter.frontends.clang.native import call

_PUBLIC = 1


def is_anonymous(field: Cursor) -> bool:
    """Whether the members of this union or struct count as those of the class around it."""
    return bool(call.Cursor_isAnonymousRecordDecl(field.type.canonical.declaration))


def data_members(record: ClangType) -> list[Cursor]:
    return [field for field in record.fields() if field.name or not call.Cursor_isBitField(field)]


def default_initializer(field: Cursor) -> Cursor | None:
    """A field's other operands are array lengths and the like."""
    if field.operands and field.printed(with_initializer=True) != field.printed():
        return field.operands[-1]
    return None


def lambda_of(closure: Cursor) -> Cursor | None:
    """The expression that has this type, if it is in a function or a class."""
    outers = (outer for outer in closure.ancestors() if outer.kind not in (Decl.NAMESPACE, Decl.LINKAGE))
    expressions = (expression for outer in outers for expression in outer.descendants((Expr.LAMBDA,)))
    return next((one for one in expressions if one.type.declaration.key == closure.key), None)


def is_copying(constructor: Cursor) -> bool:
    return bool(call.CXXConstructor_isCopyConstructor(constructor)) or is_moving(constructor)


def is_moving(constructor: Cursor) -> bool:
    return bool(call.CXXConstructor_isMoveConstructor(constructor))


def is_assigning(method: Cursor) -> bool:
    return bool(
        call.CXXMethod_isCopyAssignmentOperator(method) or call.CXXMethod_isMoveAssignmentOperator(method)
    )


def is_provided(method: Cursor) -> bool:
    """Whether the user wrote its body."""
    return not (method.is_defaulted or method.definition.is_defaulted or call.CXXMethod_isDeleted(method))


def _does_nothing(method: Cursor) -> bool:
    body = method.definition.body if method.definition else None
    is_empty = body is not None and all(child.kind == Stmt.EMPTY for child in body.children)
    return is_empty and not method.definition.operands


class Classes:
    """`instances` are the unit's instantiated functions, which alone show what member templates became."""

    def __init__(self, instances: Iterable[Cursor]) -> None:
        self._instances = instances
        self._instances_by_class: dict[int, list[Cursor]] | None = None
        self._answers: dict[tuple[str, int], bool] = {}

    def methods(self, record: ClangType) -> list[Cursor]:
        if self._instances_by_class is None:
            self._instances_by_class = {}
            for instance in self._instances:
                if instance.has_object and instance.template.kind == Decl.FUNCTION_TEMPLATE:
                    self._instances_by_class.setdefault(instance.parent.key, []).append(instance)
        return record.methods() + self._instances_by_class.get(record.declaration.key, [])

    def constructors(self, record: ClangType) -> list[Cursor]:
        """Those that the user wrote."""
        return [
            method
            for method in self.methods(record)
            if method.kind == Decl.CONSTRUCTOR and is_provided(method)
        ]

    def default_constructor(self, record: ClangType) -> Cursor | None:
        """The user's, if there is one."""
        return next(filter(call.CXXConstructor_isDefaultConstructor, self.constructors(record)), None)

    def destructor(self, record: ClangType) -> Cursor | None:
        """The user's, if it does anything."""
        for method in record.methods():
            if method.kind == Decl.DESTRUCTOR and is_provided(method) and not _does_nothing(method):
                return method
        return None

    def is_aggregate(self, record: ClangType) -> bool:
        members = [*record.fields(), *record.bases()]
        is_open = all(call.getCXXAccessSpecifier(member) == _PUBLIC for member in members)
        return is_open and not self.constructors(record) and not self._is_polymorphic(record)

    def is_empty(self, record: ClangType) -> bool:
        bases = (base.type.canonical for base in record.bases())
        return not record.fields() and not self._is_polymorphic(record) and all(map(self.is_empty, bases))

    def _is_polymorphic(self, record: ClangType) -> bool:
        return any(map(call.CXXMethod_isVirtual, record.methods()))

    def needs_construction(self, type_: ClangType) -> bool:
        def by_itself(record: ClangType) -> bool:
            constructor = self.default_constructor(record)
            has_defaults = any(map(default_initializer, record.fields()))
            return has_defaults or (constructor is not None and not _does_nothing(constructor))

        return self._anywhere("construction", type_, by_itself)

    def needs_copying(self, type_: ClangType) -> bool:
        return self._anywhere(
            "copying", type_, lambda record: any(map(is_copying, self.constructors(record)))
        )

    def needs_assigning(self, type_: ClangType) -> bool:
        def by_itself(record: ClangType) -> bool:
            return any(
                method.name == "operator=" and is_provided(method) and self._takes_own(method, record)
                for method in self.methods(record)
            )

        return self._anywhere("assigning", type_, by_itself)

    def _takes_own(self, method: Cursor, record: ClangType) -> bool:
        return method.arguments[0].type.plain.key == record.plain.key

    def needs_destruction(self, type_: ClangType) -> bool:
        return self._anywhere("destruction", type_, lambda record: self.destructor(record) is not None)

    def has_long_double(self, type_: ClangType) -> bool:
        def by_itself(record: ClangType) -> bool:
            return any(field.type.innermost.kind == Types.LONG_DOUBLE for field in record.fields())

        return self._anywhere("long double", type_, by_itself)

    def has_mutable(self, type_: ClangType) -> bool:
        return self._anywhere(
            "mutable", type_, lambda record: any(map(call.CXXField_isMutable, record.fields()))
        )

    def _anywhere(self, question: str, type_: ClangType, holds: Callable[[ClangType], bool]) -> bool:
        """Whether something holds for a class, or for one of its bases or members at any depth."""
        record = type_.innermost
        if record.kind != Types.RECORD:
            return False
        key = (question, record.key)
        if key not in self._answers:
            parts = [*record.bases(), *record.fields()]
            self._answers[key] = holds(record) or any(
                self._anywhere(question, part.type, holds) for part in parts
            )
        return self._answers[key]
