"""A property that is computed once.

Before Python 3.12, functools.cached_property has one lock for all instances of a class, so one slow check
would hold up all the others.
"""

from __future__ import annotations

from collections.abc import Callable
from threading import RLock
from typing import Any, Generic, TypeVar

_Value = TypeVar("_Value")


class lazy(Generic[_Value]):
    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> _Value:
        name, known = self._compute.__name__, vars(instance)
        with known.setdefault(f"_{name}_lock", RLock()):
            if name not in known:
                known[name] = self._compute(instance)
        value: _Value = known[name]
        return value
