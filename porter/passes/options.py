"""What the passes need to know about a target."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from porter.ir.types import Space


@dataclass(frozen=True, slots=True)
class Options:
    # Keywords, types and macros of the target. Nothing gets such a name, nor one with such a prefix.
    reserved_words: frozenset[str] = frozenset()
    reserved_prefixes: tuple[str, ...] = ()
    # Its built-in functions, which a field may be named after.
    builtin_functions: frozenset[str] = frozenset()
    # Its words for the spaces, where they differ from the IR's. They tell a helper's copies apart.
    space_words: Mapping[Space, str] = field(default_factory=dict)
    # What a kernel may have in constant memory. Further variables are read from global memory.
    constant_arguments: int = 8
    constant_bytes: int = 65536
