"""Turns kernels and launches into plain calls, and lowers what else only device compilers accept."""

from __future__ import annotations

from collections.abc import Sequence

from porter.checker.ptx import lower_asm
from porter.checker.rewriter.declarations import MARKERS, Declaration, declared_name
from porter.checker.rewriter.straight import INDEX_PARAMETERS
from porter.checker.rewriter.tokens import (
    CLOSERS,
    MalformedSource,
    Token,
    erase,
    on_one_line,
    outermost,
    partner,
    split_at_commas,
    texts,
)

_SIMPLE_RESULTS = frozenset("bool char short int long unsigned float double cudaError_t hipError_t".split())


def erase_markers(tokens: Sequence[Token]) -> None:
    """`__restrict__` goes too: it would let the compiler keep values across a barrier."""
    for index, token in enumerate(tokens):
        if token.text == "__launch_bounds__":
            erase(tokens[index : partner(tokens, index + 1) + 1])
        elif token.text in MARKERS and not (
            token.text == "__noinline__" and tokens[index - 1].text in ("(", ",")
        ):
            token.replacement = ""


def close_with_return(function: Declaration) -> None:
    """Older code often leaves out a result that nobody reads. GCC would run on into whatever follows."""
    head = function.head[: function.parameters_at]
    words = {head[index].text for index in outermost(head, angles=True)}
    if words & _SIMPLE_RESULTS and not words & {"&", "&&", "auto", "(", "void"}:
        function.body[-1].before += " return {};"


def wrap_kernel(kernel: Declaration, is_straight: bool) -> None:
    """Calling the kernel then hands its body and arguments to the engine."""
    declarations = list(INDEX_PARAMETERS if is_straight else ())
    names: list[tuple[str, str]] = []  # each with the dots that expand it, if it is a pack
    for position, parameter in enumerate(split_at_commas(kernel.parameters)):
        if texts(parameter) == ["void"]:
            break
        default = next(
            (index for index in outermost(parameter, angles=True) if parameter[index].text == "="), None
        )
        parameter = parameter[:default]
        name = found.text if (found := declared_name(parameter)) else _give_name(parameter, position)
        declarations.append(on_one_line(parameter))
        names.append(
            (name, "..." * any(parameter[index].text == "..." for index in outermost(parameter, angles=True)))
        )
    types = ", ".join(f"decltype({name}){dots}" for name, dots in names)
    addresses = "".join(f", __builtin_addressof({name}){dots}" for name, dots in names)
    listed = ",".join(name for name, _ in names)
    opening, closing = kernel.body[0], kernel.body[-1]
    base, inlined = (
        (": ::porter_engine::Straight", "__attribute__((always_inline))") if is_straight else ("", "")
    )
    opening.before = (
        f"{{ struct porter_kernel {base} {{ static ::porter_engine::Identity identity() "
        f'{{ return {{"{kernel.name}", "{listed}", {_thread_bound(kernel)}}}; }} }}; '
        f"::porter_engine::Kernel<{types}>::launch(porter_kernel(), "
        f"[]({', '.join(declarations)}) {inlined} -> void "
    )
    closing.after += f"{addresses}); }}"
    for token in kernel.body:
        if token.text in ("__func__", "__FUNCTION__"):
            token.replacement = f'"{kernel.name}"'


def _give_name(parameter: Sequence[Token], position: int) -> str:
    name = f"porter_unnamed_{position}"
    outer = [parameter[index] for index in outermost(parameter, angles=True)]
    if bracket := next((token for token in outer if token.text == "["), None):
        bracket.before = f" {name}"
    elif "(*)" in "".join(texts(parameter)):
        parameter["".join(token.text[0] for token in parameter).index("(*)") + 1].after = name
    else:
        parameter[-1].after = f" {name}"
    return name


def _thread_bound(kernel: Declaration) -> str:
    words = texts(kernel.head)
    if "__launch_bounds__" not in words:
        return "0"
    opening = words.index("__launch_bounds__") + 1
    bounds = kernel.head[opening : partner(kernel.head, opening) + 1]
    return "::porter_engine::first_bound" + "".join(" " * token.spaced + token.text for token in bounds)


def rewrite_launches(tokens: Sequence[Token]) -> None:
    """`kernel<<<shape>>>(arguments)` becomes `(configure(shape), kernel(arguments))`."""
    words = texts(tokens)
    for start in reversed(range(1, len(words) - 2)):
        if (
            words[start] != "<"
            or words[start + 1 : start + 3] != ["<", "<"]
            or words[start - 1] == "operator"
        ):
            continue
        arguments = _arguments_of_launch(tokens, start)
        shape = on_one_line(tokens[start + 3 : arguments - 3])
        for token in tokens[start:arguments]:
            token.before, token.replacement, token.after = "", "", ""
        tokens[_start_of_callee(tokens, start - 1)].before += f"(::porter_runtime::configure({shape}), "
        closing = tokens[partner(tokens, arguments)]
        closing.after = ")" + closing.after


def _arguments_of_launch(tokens: Sequence[Token], start: int) -> int:
    for index in outermost(tokens, start + 3):
        if tokens[index].text == "(" and texts(tokens[index - 3 : index]) == [">", ">", ">"]:
            return index
        if tokens[index].text == ";" or tokens[index].text in CLOSERS:
            break
    raise MalformedSource(f"{tokens[start].place}: this launch has no '>>>' and arguments")


def _start_of_callee(tokens: Sequence[Token], index: int) -> int:
    """Walks back from the last token of an expression such as `table[i].kernel` or `(ns::kernel<T>)`."""
    while True:
        if tokens[index].text == ">":
            index = _start_of_angles(tokens, index) - 1
        elif tokens[index].text in (")", "]"):
            index = partner(tokens, index)
            if not _ends_operand(tokens, index - 1):
                return index
            index -= 1
        elif tokens[index - 1].text == "template":
            index -= 3
        elif tokens[index - 1].text not in ("::", ".", "->"):
            return index
        elif _ends_operand(tokens, index - 2):
            index -= 2
        else:
            return index - 1


def _ends_operand(tokens: Sequence[Token], index: int) -> bool:
    token = tokens[index]
    if token.text == ")":
        return tokens[partner(tokens, index) - 1].text not in ("if", "for", "while", "constexpr")
    return token.text in ("]", ">") or (token.is_name and token.text not in ("else", "do", "return"))


def _start_of_angles(tokens: Sequence[Token], end: int) -> int:
    depth, index = 0, end
    while index >= 0 and tokens[index].text != ";":
        text = tokens[index].text
        if text in CLOSERS:
            index = partner(tokens, index)
        elif text == "<" and tokens[index - 1].text == "<":  # a shift
            index -= 1
        depth += (text == ">") - (text == "<" and tokens[index + 1].text != "<")
        if text == "<" and tokens[index - 1].is_name and depth <= 0:
            return index
        index -= 1
    raise MalformedSource(f"{tokens[end].place}: can't tell which kernel this launches")


def lower_device_code(body: Sequence[Token], is_hip: bool) -> None:
    for index, token in enumerate(body):
        if token.text == "printf" and body[index + 1].text == "(" and body[index + 2].text.startswith('"'):
            body[index + 1].after += "::porter_engine::note_printing() + "
        elif token.text in ("asm", "__asm__", "__asm"):
            opening = next(at for at in range(index, len(body)) if body[at].text == "(")
            statement = body[index : partner(body, opening) + 1]
            if is_hip and body[opening + 1].text == '""':
                continue  # only a fence for the compiler, which means the same here
            lowered = (
                '::porter_engine::unsupported("inline assembly in HIP device code")'
                if is_hip
                else lower_asm("".join(" " * one.spaced + one.text for one in statement).strip())
            )
            erase(statement)
            token.replacement = lowered
