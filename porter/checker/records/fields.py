"""Takes values out of a record's JSON, and names the field if one is not as it should be."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NoReturn, TypeVar

from porter.checker import staging
from porter.errors import PorterError

Value = TypeVar("Value")

_LARGEST = (1 << 64) - 1
_LONGEST_NAME = 255


class Field:
    def __init__(self, file: Path, name: str, value: object) -> None:
        self.value = value
        self._file = file
        self._name = name

    def fail(self, problem: str) -> NoReturn:
        where = f"the field `{self._name}`" if self._name else "the index"
        raise PorterError(f"{self._file}: the record is damaged: {where} {problem}")

    def expect(self, what: str) -> NoReturn:
        shown = json.dumps(self.value)
        self.fail(f"should be {what}, not {shown[:60]}{'...' * (len(shown) > 60)}")

    def part(self, suffix: str, value: object) -> Field:
        return Field(self._file, (self._name + suffix).removeprefix("."), value)

    def __getitem__(self, key: str) -> Field:
        members = self.mapping()
        field = self.part(f".{key}", members.get(key))
        return field if key in members else field.fail("is missing")

    def mapping(self) -> dict[str, object]:
        return self.value if isinstance(self.value, dict) else self.expect("an object")

    def members(self) -> Iterator[tuple[Field, Field]]:
        for key, value in self.mapping().items():
            suffix = f"[{json.dumps(key[:60])}]"
            yield self.part(suffix, key), self.part(suffix, value)

    def items(self, *, at_least: int = 0) -> list[Field]:
        if not isinstance(self.value, list) or len(self.value) < at_least:
            self.expect("a list that is not empty" if at_least else "a list")
        return [self.part(f"[{index}]", value) for index, value in enumerate(self.value)]

    def optional(self, read: Callable[[Field], Value]) -> Value | None:
        return None if self.value is None else read(self)

    def text(self) -> str:
        is_text = isinstance(self.value, str) and not re.search("[\0\ud800-\udc7f\udd00-\udfff]", self.value)
        return str(self.value) if is_text else self.expect("text")

    def texts(self) -> tuple[str, ...]:
        return tuple(item.text() for item in self.items())

    def matching(self, pattern: str, what: str) -> str:
        return self.text() if re.fullmatch(pattern, self.text()) else self.expect(what)

    def choice(self, allowed: Collection[Value]) -> Value:
        for one in allowed:
            if type(one) is type(self.value) and one == self.value:
                return one
        self.expect(" or ".join(json.dumps(one) for one in allowed))

    def flag(self) -> bool:
        return self.choice((True, False))

    def integer(self, low: int = 0, high: int = _LARGEST) -> int:
        if type(self.value) is int and low <= self.value <= high:
            return self.value
        self.expect(f"a whole number from {low}" + f" to {high}" * (high != _LARGEST))

    def number(self) -> float:
        if type(self.value) is float and 0 <= self.value < math.inf:
            return self.value
        return float(self.integer()) if type(self.value) is int else self.expect("a number from 0")

    def path(self) -> Path:
        """One that leads nowhere but into a run's own folder."""
        relative = staging.within_reach(self.text())
        if (
            relative is None
            or relative.as_posix() != self.value
            or ".program" in relative.parts
            or any(len(part.encode(errors="surrogateescape")) > _LONGEST_NAME for part in relative.parts)
        ):
            self.expect("a plain path inside the run's folder")
        return relative
