"""The functions among some words, and the words with their author's names taken out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from porter.datasets.similarity.words import TYPE, closing, is_name

NAME = "<name>"

BUILT_IN = frozenset("threadIdx blockIdx blockDim gridDim warpSize".split())
COMPONENTS = frozenset("xyzw")
KEYWORDS = frozenset(
    "if else for while do switch case default break continue return goto sizeof new delete this struct class "
    "union enum template using typedef namespace operator static_cast reinterpret_cast const_cast".split()
)
_CUDA_KEYWORDS = frozenset("__global__ __device__ __shared__ __constant__ __managed__".split())
_RECORDS = frozenset(("struct", "class", "union"))


@dataclass(frozen=True, eq=False)
class Function:
    name: str
    head: list[str]  # what stands before the name
    parameters: list[str]
    body: list[str]
    is_method: bool  # or an operator: these are called without being named

    @property
    def is_kernel(self) -> bool:
        return "__global__" in self.head


class Outline:
    def __init__(self, *files: list[str]) -> None:
        self.functions: list[Function] = []
        self.constants: set[str] = set()
        self.types: set[str] = set()
        self.variables: set[str] = set()  # in the device's memory, or fields
        for words in files:
            self._read(words)
        self.named: dict[str, list[Function]] = defaultdict(list)
        for function in self.functions:
            self.named[function.name].append(function)

    def reached_from(self, start: Function) -> list[Function]:
        reached = [start]
        names = {start.name}
        for function in reached:
            for word, following in pairwise(function.body):
                if following in ("(", "<") and word in self.named and word not in names:
                    names.add(word)
                    reached += self.named[word]
        return reached

    def nameless(self, words: Sequence[str]) -> Iterator[str]:
        """Keeps keywords, built-in variables, and functions that are called and not defined."""
        last = ""
        for word, following in pairwise([*words, ""]):
            if word in self.types:
                word = TYPE
            elif is_name(word) and not (
                word in KEYWORDS
                or word in _CUDA_KEYWORDS
                or word in BUILT_IN
                or (last == "." and word in COMPONENTS)
                or (following == "(" and word not in self.named and last not in (TYPE, NAME))
            ):
                word = NAME
            yield word
            last = word

    def _read(self, words: list[str]) -> None:
        scopes: list[bool] = []  # whether each open one is a record
        start = index = 0
        while index < len(words):
            word = words[index]
            if word in (";", "{", "}"):
                head = words[start:index]
                self._note_names(head, any(scopes))
                if word == "}":
                    del scopes[-1:]
                elif word == "{" and "(" not in head and "enum" not in head and head[-1:] != ["="]:
                    scopes.append(not _RECORDS.isdisjoint(head))
                elif word == "{":
                    end = closing(words, index)
                    if "enum" in head:
                        self.constants.update(filter(is_name, words[index:end]))
                    elif "(" in head:
                        self.functions.append(_function(head, words[index + 1 : end], any(scopes)))
                    index = end
                start = index + 1
            index += 1

    def _note_names(self, head: list[str], in_record: bool) -> None:
        self.types.update(name for word, name in pairwise(head) if word in _RECORDS and is_name(name))
        # `typename` is gone by now, so a type parameter stands alone.
        if head[:2] == ["template", "<"] and ">" in head:
            parameters = head[1 : head.index(">")]
            self.types.update(name for word, name in pairwise(parameters) if word in "<," and is_name(name))
        elif head[:1] == ["typedef"] or (head[:1] == ["using"] and "=" in head):
            self.types.update(filter(is_name, [head[-1] if head[0] == "typedef" else head[1]]))
        elif in_record or not _CUDA_KEYWORDS.isdisjoint(head):
            self.variables.update(head if "(" not in head else ())
        elif "(" not in head[:3]:
            self.constants.update(name for name, word in pairwise(head) if word == "=")


def _function(head: list[str], body: list[str], in_record: bool) -> Function:
    opening = head.index("(")
    is_operator = "operator" in head[:opening]
    if is_operator and head[opening : opening + 3] == ["(", ")", "("]:
        opening += 2
    before = head[:opening]
    if is_operator:
        place = before.index("operator")
    elif before[-1:] in ([">"], [">>"]) and "<" in before:  # a specialisation
        place = len(before) - 2 - before[::-1].index("<")
    else:
        place = opening - 1
    name = "".join(before[place:] if is_operator else before[place : place + 1])
    return Function(
        name, before[:place], head[opening + 1 : closing(head, opening)], body, in_record or is_operator
    )
