"""A random kernel with its helpers, which depends on its seed alone.

A thread writes only its own variables and its own cells of shared and global memory, and reads its
neighbours' between two barriers. All that it computes ends in its digest.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from records import make_record
from values import (
    BOOL,
    INT,
    NUMBERS,
    UNSIGNED,
    Callee,
    Number,
    Value,
    Values,
    convertible,
    whole,
    without_overflow,
)

_SHAPES = ("dim3(2), dim3(48)", "dim3(1, 2), dim3(8, 6)", "dim3(1, 1, 2), dim3(4, 4, 3)")


class KernelWriter:
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._chance = random.Random(seed)
        self._values = Values(self._chance)
        self._lines: list[str] = []
        self._depth = self._names = 0
        self._writable: list[Value] = []
        self._lasting: list[Value] = []  # what a pointer may be moved to
        self._objects: list[str] = []
        self._pointers: list[tuple[str, Number]] = []
        self._exits: list[str] = []
        self._updaters: list[tuple[str, Number, str]] = []
        self._may_synchronise = False
        self._cell = self._chance.choice(NUMBERS)
        inner = make_record(self._chance, f"Inner{seed}", [])
        self._record = make_record(self._chance, f"Outer{seed}", [inner])
        self._lines += [inner.text, self._record.text]

    def write(self) -> tuple[str, str]:
        """The device code, and the host's statement that runs it."""
        for _ in range(self._chance.randint(1, 2)):
            self._pure_function()
        for _ in range(self._chance.randint(1, 2)):
            self._updating_function()
        self._kernel()
        types = f"{self._record.name}, {self._cell.name}"
        launch = f"kernel{self._seed}<<<{self._chance.choice(_SHAPES)}>>>"
        arguments = "run.digests, run.records, run.cells, run.given, 77"
        return "\n".join(self._lines), f"{{ Run<{types}> run({self._seed}); {launch}({arguments}); }}"

    def _say(self, line: str) -> None:
        self._lines.append("    " * self._depth + line)

    def _name(self, stem: str) -> str:
        self._names += 1
        return f"{stem}{self._names}"

    @contextmanager
    def _scope(self, head: str, *, tail: str = "}", exits: tuple[str, ...] = ()) -> Iterator[None]:
        lists = (self._values.readable, self._values.callees, self._writable, self._objects, self._pointers)
        lengths = [(one, len(one)) for one in (*lists, self._exits, self._lasting)]
        self._exits += exits
        self._say(f"{head} {{".lstrip())
        self._depth += 1
        yield
        self._depth -= 1
        self._say(tail)
        for one, length in lengths:
            del one[length:]

    def _admit(self, text: str, type_: Number) -> None:
        self._values.readable.append(whole(text, type_))
        self._writable.append(whole(text, type_))

    def _admit_object(self, text: str) -> None:
        self._objects.append(text)
        for path, type_ in self._chance.sample(self._record.leaves, 2):
            self._admit(text + path, type_)

    def _pure_function(self) -> None:
        result, *types = (self._chance.choice(NUMBERS) for _ in range(3))
        name = self._name(f"compute{self._seed}_")
        passing = self._chance.choice(("{} b", "const {}& b")).format(types[1].name)
        with self._scope(f"__device__ {result.name} {name}({types[0].name} a, {passing})"):
            self._admit("a", types[0])
            self._values.readable.append(whole("b", types[1]))
            self._exits.append(f"return {self._values.given_to(result)};")
            self._statements(2, 1)
            self._say(f"return {self._values.given_to(result)};")
        self._values.callees.append(Callee(name, result, tuple(types)))

    def _updating_function(self) -> None:
        name, form = self._name(f"update{self._seed}_"), self._chance.choice("&*")
        head = f"void {name}(T{form} target, {self._record.name}& record, int amount = 3)"
        with self._scope(f"template <class T> __device__ {head}", exits=("return;",)):
            self._admit("target" if form == "&" else "(*target)", self._cell)
            self._admit("amount", INT)
            self._admit_object("record")
            self._statements(3, 1)
        self._updaters.append((name, self._cell, "&" * (form == "*")))

    def _kernel(self) -> None:
        record, cell = self._record.name, self._cell.name
        parameters = f"Digest* digests, {record}* records, {cell}* cells, {record} given, short bias"
        with self._scope(f"__global__ void kernel{self._seed}({parameters})"):
            self._say(f"__shared__ {cell} tile[BLOCK];")
            self._say(f"__shared__ {record} staged[BLOCK];")
            self._say("const int t = thread_number(), i = block_number() * BLOCK + t;")
            self._say(f"Digest h = 0;\n    {cell} own = bias + t;")
            self._say("tile[t] = cells[i];\n    staged[t] = records[i];")
            self._values.readable += [Value("t", INT, 7), Value("i", INT, 7), whole("threadIdx.y", UNSIGNED)]
            for text in ("own", "tile[t]", "cells[i]"):
                self._admit(text, self._cell)
            for text in ("given", "staged[t]", "records[i]"):
                self._admit_object(text)
            self._lasting += self._writable
            self._exits.append("{ digests[i] = ~h; return; }")
            self._may_synchronise = True
            self._statements(self._chance.randint(6, 10), 2)
            self._say("mix(h, own);\n    mix(h, tile[t]);")
            self._say("digests[i] = h + given.digest() + 3 * staged[t].digest();")

    def _statements(self, count: int, depth: int) -> None:
        simple: list[Callable[[], None]] = [self._assign] * 4 + [self._compound, self._declare] * 2
        simple += [self._array, self._pointer, self._pointer, self._copy, self._update, self._lambda]
        simple += [self._exchange] * 2 * self._may_synchronise
        nested = [self._branch, self._branch, self._loop, self._loop, self._switch]
        for _ in range(count):
            if depth and self._chance.random() < 0.3:
                self._chance.choice(nested)(depth - 1)
            else:
                self._chance.choice(simple)()

    def _observe(self, text: str) -> None:
        if self._lasting:  # only the kernel has a digest
            self._say(f"mix(h, {text});")

    def _assign(self) -> None:
        target = self._chance.choice(self._writable)
        self._say(f"{target.text} = {self._values.given_to(target.type, 3)};")
        self._observe(target.text)

    def _compound(self) -> None:
        target, values = self._chance.choice(self._writable), self._values
        operator = self._chance.choice(("+", "-", "*", "/", "%", "&", "|", "^", ">>", "++"))
        if target.type.is_float:
            operator, value = self._chance.choice("+-"), convertible(values.real(1), target.type)
        elif operator == "++":
            if target.type == BOOL or (target.type.is_signed and target.type.width >= 32):
                return self._assign()
            step = self._chance.choice(("{}++", "++{}", "{}--", "--{}")).format(target.text)
            return self._say(f"mix(h, {step});" if self._lasting else f"{step};")
        elif operator in "+-*":
            value, _ = without_overflow(target, operator, values.integer(1))
        elif operator == ">>":
            value = values.shift_count(target.type)
        else:
            value = values.divisor() if operator in "/%" else values.integer(1)
        self._say(f"{target.text} {operator}= {value.text};")
        return self._observe(target.text)

    def _declare(self) -> None:
        type_, name = self._chance.choice(NUMBERS), self._name("v")
        self._say(f"{type_.name} {name} = {self._values.given_to(type_, 3)};")
        self._admit(name, type_)
        self._observe(name)

    def _array(self) -> None:
        type_, name, at = self._chance.choice(NUMBERS), self._name("row"), self._name("at")
        given = ", ".join(f"({type_.name})({self._values.given_to(type_, 1)})" for _ in range(2))
        self._say(f"{type_.name} {name}[4] = {{{given}}};")
        self._say(f"const unsigned {at} = {self._values.index(3)};")
        self._admit(f"{name}[{at}]", type_)
        self._admit(f"(*({name} + {at} + 1))", type_)

    def _pointer(self) -> None:
        if self._pointers and self._chance.random() < 0.5:
            name, type_ = self._chance.choice(self._pointers)
            if fitting := [one for one in self._lasting if one.type == type_]:
                return self._say(f"{name} = &{self._chance.choice(fitting).text};")
        first, name = self._chance.choice(self._writable), self._name("p")
        second = self._chance.choice([one for one in self._writable if one.type == first.type])
        either = f"{self._values.condition(1).text} ? {{0}}{first.text} : {{0}}{second.text}"
        if self._chance.random() < 0.3:
            self._say(f"{first.type.name}& {name} = {self._chance.choice((first.text, either.format('')))};")
            return self._admit(name, first.type)
        address = self._chance.choice((f"&{first.text}", either.format("&")))
        self._say(f"{first.type.name}* {name} = {address};")
        self._pointers.append((name, first.type))
        self._admit(f"(*{name})", first.type)
        return self._observe(f"*{name}")

    def _copy(self) -> None:
        if not self._objects:
            return self._declare()
        record, choose = self._record.name, self._chance.choice
        source = choose((choose(self._objects), f"{record}::from({self._values.index(1000)})"))
        if self._chance.random() < 0.5:
            return self._say(f"{choose(self._objects)} = {source};")
        name = self._name("s")
        self._say(f"{record} {name} = {source};")
        self._admit_object(name)
        return self._observe(f"{name}.digest()")

    def _update(self) -> None:
        if not self._updaters or not self._objects:
            return self._assign()
        name, type_, prefix = self._chance.choice(self._updaters)
        target = self._chance.choice([one for one in self._writable if one.type == type_])
        amount = self._chance.choice(("", f", {self._values.given_to(INT, 1)}"))
        self._say(f"{name}({prefix}{target.text}, {self._chance.choice(self._objects)}{amount});")
        return self._observe(target.text)

    def _lambda(self) -> None:
        if not self._lasting:
            return self._compound()
        name, (result, given) = self._name("f"), self._chance.sample(NUMBERS, 2)
        self._values.readable.append(whole("x", given))
        body = self._values.given_to(result)
        self._values.readable.pop()
        head = f"[{self._chance.choice('&=')}]({given.name} x) -> {result.name}"
        self._say(f"auto {name} = {head} {{ return {body}; }};")
        self._values.callees.append(Callee(name, result, (given,)))
        return self._observe(f"{name}({self._values.given_to(given, 0)})")

    def _exchange(self) -> None:
        neighbour = f"[(t + {self._chance.randint(1, 47)}) % BLOCK]"
        self._say("__syncthreads();")
        self._observe(self._chance.choice((f"tile{neighbour}", f"staged{neighbour}.digest()")))
        self._say("__syncthreads();")

    def _nested(self, depth: int, *, is_uniform: bool) -> None:
        outside = self._may_synchronise
        self._may_synchronise = outside and is_uniform
        self._statements(self._chance.randint(1, 3), depth)
        if self._chance.random() < 0.3:
            self._say(f"if ({self._values.condition().text}) {self._chance.choice(self._exits)}")
        self._may_synchronise = outside

    def _branch(self, depth: int) -> None:
        is_uniform = self._may_synchronise and self._chance.random() < 0.3
        uniform = self._chance.choice(("block_number() == 1", "bias > 5", "blockDim.x < 10"))
        with self._scope(f"if ({uniform if is_uniform else self._values.condition().text})"):
            self._nested(depth, is_uniform=is_uniform)
        if self._chance.random() < 0.5:
            with self._scope("else"):
                self._nested(depth, is_uniform=is_uniform)

    def _loop(self, depth: int) -> None:
        is_uniform, counter = self._may_synchronise and self._chance.random() < 0.5, self._name("k")
        count = str(self._chance.randint(1, 3)) if is_uniform else f"(int)({self._values.index(4)})"
        head, tail = self._chance.choice(
            (
                (f"for (int {counter} = {count}; {counter} > 0; --{counter})", "}"),
                (f"for (int {counter} = {count}; {counter}--;)", "}"),
                (f"while ({counter}-- > 0)", "}"),
                ("do", f"}} while (--{counter} > 0);"),
            )
        )
        if not head.startswith("for"):
            self._say(f"int {counter} = {count};")
        # A thread may leave the kernel before a barrier, but may not jump past one.
        with self._scope(head, tail=tail, exits=() if is_uniform else ("break;", "continue;")):
            self._values.readable.append(Value(counter, INT, 3))
            self._nested(depth, is_uniform=is_uniform)

    def _switch(self, depth: int) -> None:
        with self._scope(f"switch ({self._values.index(4)})", exits=("break;",)):
            for label in self._chance.sample(("case 0:", "case 1:", "case LOW: case 3:", "default:"), 3):
                with self._scope(label, tail=self._chance.choice(("} break;", "} break;", "}"))):
                    self._nested(depth, is_uniform=False)
