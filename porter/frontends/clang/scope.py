"""What the readers of expressions and statements know of the unit and the function that they are in.

Expressions, statements and functions hold one another, so each module reaches the others through these
two classes, whose abstract methods `units.py` and `functions.py` fill in.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from porter.frontends.clang import codes
from porter.frontends.clang.classes import Classes
from porter.frontends.clang.codes import Refusal
from porter.frontends.clang.cursors import ClangType, Cursor
from porter.frontends.clang.sources import Sources, contains
from porter.frontends.clang.types import TypeReader
from porter.ir.nodes import Block, Constant, Expression, Function, Statement, Variable
from porter.ir.types import Place

Maker = Callable[[], Expression]  # a node can stand in only one place, so each use makes its own


@dataclass(frozen=True)
class Error:
    """One of clang's."""

    message: str
    place: Place | None
    notes: tuple[Place, ...] = ()

    def refusal(self) -> Refusal:
        if self.message.startswith("kernel launch from"):
            return Refusal(codes.DEVICE_LAUNCH, "device code launches a kernel", self.place)
        return Refusal(codes.NOT_READ, self.message, self.place)


class UnitScope(ABC):
    path: str
    defines: tuple[str, ...]
    sources: Sources
    classes: Classes
    types: TypeReader
    errors: list[Error]
    has_users_errors: bool  # and not only some in the system's headers
    constants: dict[object, Constant]  # of all units
    shared: dict[int, Variable]  # those declared in functions, which their lambdas use without a capture

    @abstractmethod
    def function(self, declaration: Cursor) -> Function:
        """The function, whose body is read later if a kernel reaches it."""

    @abstractmethod
    def made_up(self, key: object, function: Function, write: Callable[[Scope], list[Statement]]) -> Function:
        """A function that C++ implies, or the earlier one with this key."""

    @abstractmethod
    def variable(self, declaration: Cursor, scope: Scope) -> Variable:
        """One that outlives a call."""

    @abstractmethod
    def is_tuple_like(self, record: ClangType) -> bool:
        """Whether the user's code may give this class a `std::tuple_size`."""

    @abstractmethod
    def is_empty_macro(self, name: bytes) -> bool: ...

    def check(self, declaration: Cursor) -> None:
        """Refuses a declaration in which clang found an error."""
        place = self.sources.place(declaration) if self.errors else None
        for error in self.errors:
            if contains(place, error.place):
                raise error.refusal()


@dataclass
class Frame:
    """A block, loop or switch that is being read. `cleanups` make the calls of its objects' destructors."""

    kind: Literal["block", "heading", "loop", "switch"]
    cleanups: list[Callable[[], list[Statement]]] = field(default_factory=list)


class Scope(ABC):
    def __init__(self, unit: UnitScope, function: Function | None) -> None:
        self.unit, self.function = unit, function
        self.sources, self.types, self.classes = unit.sources, unit.types, unit.classes
        self.names: dict[int, Maker] = {}  # by the key of a variable's declaration
        self.this: Maker | None = None  # the object, not its address
        self.frames: list[Frame] = []
        self.errors: list[Error] = []  # those in the function that no statement has reported yet
        self.is_constant = False  # whether the compiler must work out every value
        self.owned: set[int] = set()  # the expressions whose objects something will destroy

    @abstractmethod
    def value(self, cursor: Cursor) -> Expression: ...

    @abstractmethod
    def named(self, declaration: Cursor) -> Expression:
        """A use of a variable."""

    @abstractmethod
    def block(self, cursor: Cursor) -> Block:
        """Any statement, as a block."""

    @abstractmethod
    def statements(self, cursor: Cursor) -> list[Statement]: ...

    def cleanups(self, frames: Sequence[Frame]) -> list[Statement]:
        """What leaving these frames runs."""
        return [part for frame in reversed(frames) for make in reversed(frame.cleanups) for part in make()]
