"""A module as text, for `--emit ir`. Each operation has its parentheses, and each conversion its type."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from porter.ir import nodes as n
from porter.ir.module import Kernel, Module
from porter.ir.types import Array, Pointer, Reference, Scalar, Signature, Struct, Type

_KIND_LETTERS = {"signed": "i", "unsigned": "u", "float": "f"}


def dump(module: Module) -> str:
    dumper = _Dumper()
    parts = [[f"module {module.name}"]]
    parts += [list(dumper.kernel(kernel)) for kernel in module.kernels]
    parts.append([dumper.global_(entry) for entry in module.globals])
    parts += [list(dumper.function(function)) for function in module.functions]
    structs = [list(dumper.struct(struct)) for struct in dumper.structs]  # the list grows meanwhile
    constants = [
        f"constant {dumper.name(constant, constant.name)} = {dumper.expression(constant.value)}"
        for constant in dumper.constants
    ]
    parts[1:1] = [constants, *structs]
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def _qualifiers(of: Pointer | Reference | n.Variable) -> str:
    return "const " * of.const + "volatile " * of.volatile


def _qualified(of: Struct | n.Function) -> str:
    arguments = f"<{', '.join(of.template_arguments)}>" if of.template_arguments else ""
    return "::".join((*of.scope, of.name)) + arguments


class _Dumper:
    def __init__(self) -> None:
        self.structs: list[Struct] = []
        self.constants: dict[n.Constant, None] = {}
        self._names: dict[object, str] = {}
        self._namesakes: Counter[tuple[object, str]] = Counter()
        self._function: n.Function | None = None

    def name(self, thing: object, name: str, within: object = None) -> str:
        """The second thing of one name is `name#2`."""
        if thing not in self._names:
            self._namesakes[within, name] += 1
            number = self._namesakes[within, name]
            self._names[thing] = name if number == 1 else f"{name}#{number}"
        return self._names[thing]

    def type(self, type_: Type) -> str:
        match type_:
            case Scalar(kind="bool"):
                return "bool"
            case Scalar():
                return f"{_KIND_LETTERS[type_.kind]}{8 * type_.size}"
            case Pointer():
                space = f"{type_.space} " if type_.space else ""
                return f"*{space}{_qualifiers(type_)}{self.type(type_.to)}"
            case Reference():
                return f"&{_qualifiers(type_)}{self.type(type_.to)}"
            case Array():
                return f"[{'' if type_.length is None else type_.length}]{self.type(type_.of)}"
            case Signature():
                return f"function({', '.join(map(self.type, type_.parameters))}) -> {self.type(type_.result)}"
            case Struct():
                if type_ not in self._names:
                    self.structs.append(type_)
                return self.name(type_, _qualified(type_))
        return "void"

    def struct(self, struct: Struct) -> Iterator[str]:
        kind = "builtin " * bool(struct.builtin) + ("union" if struct.is_union else "struct")
        yield f"{kind} {self.type(struct)} size {struct.size} align {struct.alignment}"
        for member in struct.fields:
            notes = " base" * member.is_base + (f" bits {member.bits}" if member.bits else "")
            yield f"    @{member.offset} {member.name}: {self.type(member.type)}{notes}"

    def kernel(self, kernel: Kernel) -> Iterator[str]:
        needs = f" needs {', '.join(sorted(kernel.features))}" if kernel.features else ""
        yield f"entry {kernel.source_name} is {self._callee(kernel.function)}{needs}"
        for argument in kernel.arguments:
            yield f"    {argument.kind} {argument.name}: {self.type(argument.type)}"

    def global_(self, entry: n.Global) -> str:
        return f"variable {self._declaration(entry.variable, entry.value)}"

    def function(self, function: n.Function) -> Iterator[str]:
        self._function = function
        parameters = ", ".join(map(self._declaration, function.parameters))
        yield f"{function.role} {self._callee(function)}({parameters}) -> {self.type(function.result)}"
        yield from self._indented(function.body.statements)

    def _callee(self, function: n.Function) -> str:
        return self.name(function, _qualified(function))

    def _declaration(self, variable: n.Variable, value: n.Expression | None = None) -> str:
        space = "" if variable.space == "private" else f"{variable.space} "
        name = self.name(variable, variable.name, self._function)
        text = f"{space}{_qualifiers(variable)}{name}: {self.type(variable.type)}"
        return f"{text} = {self.expression(value)}" if value else text

    def _indented(self, statements: Iterable[n.Statement]) -> Iterator[str]:
        return (f"    {line}" for statement in statements for line in self._statement(statement))

    def _statement(self, statement: n.Statement) -> Iterator[str]:
        match statement:
            case n.Block():
                yield "block"
                yield from self._indented(statement.statements)
            case n.If():
                yield f"if {self.expression(statement.condition)}"
                yield from self._indented(statement.then.statements)
                if statement.otherwise:
                    yield "else"
                    yield from self._indented(statement.otherwise.statements)
            case n.Loop():
                setup = ", ".join(line for part in statement.setup for line in self._statement(part))
                head = [setup, self.expression(statement.condition), self.expression(statement.step)]
                unroll = "" if statement.unroll is None else f" unroll {statement.unroll}"
                yield f"{statement.form} {'; '.join(head) if statement.form == 'for' else head[1]}{unroll}"
                yield from self._indented(statement.body.statements)
            case n.Switch():
                yield f"switch {self.expression(statement.subject)}"
                yield from self._indented(statement.body.statements)
            case _:
                yield self._line(statement).rstrip()

    def _line(self, statement: n.Statement) -> str:
        match statement:
            case n.Declare():
                return f"let {self._declaration(statement.variable, statement.value)}"
            case n.Evaluate():
                return self.expression(statement.expression)
            case n.Case():
                return f"case {self.expression(statement.value)}:" if statement.value else "default:"
            case n.Return():
                return f"return {self.expression(statement.value)}"
            case n.Label():
                return f"{statement.name}:"
            case n.Goto():
                return f"goto {statement.label}"
            case n.Assembly():
                return (
                    f"asm {statement.template!r} {statement.constraints} ({self._list(statement.operands)})"
                )
            case n.Refused():
                return f"refused {statement.diagnostic.code}: {statement.diagnostic.message}"
        return type(statement).__name__.lower()

    def _list(self, expressions: Iterable[n.Expression]) -> str:
        return ", ".join(map(self.expression, expressions))

    def expression(self, node: n.Expression | None) -> str:
        show = self.expression
        match node:
            case None:
                return ""
            case n.Literal():
                return f"{node.value}:{self.type(node.type)}"
            case n.Text():
                return repr(node.value)[1:]
            case n.Named():
                self.constants[node.constant] = None
                return self.name(node.constant, node.constant.name)
            case n.Use():
                return self.name(node.variable, node.variable.name, self._function)
            case n.Member():
                return f"{show(node.base)}.{node.field.name}"
            case n.Index():
                return f"{show(node.base)}[{show(node.index)}]"
            case n.Dereference():
                return f"(*{show(node.pointer)})"
            case n.AddressOf():
                return f"(&{show(node.target)})"
            case n.Unary():
                return f"({node.operator}{show(node.operand)})"
            case n.Step(is_postfix=True):
                return f"({show(node.target)}{node.operator})"
            case n.Step():
                return f"({node.operator}{show(node.target)})"
            case n.Binary():
                return f"({show(node.left)} {node.operator} {show(node.right)})"
            case n.Assign():
                return f"({show(node.target)} {node.operator} {show(node.value)})"
            case n.Conditional():
                return f"({show(node.condition)} ? {show(node.then)} : {show(node.otherwise)})"
            case n.Convert():
                verb = "cast" if node.is_written else "convert"
                return f"{verb}<{self.type(node.type)}>({show(node.operand)})"
            case n.Aggregate():
                return f"{self.type(node.type)}{{{self._list(node.values)}}}"
            case n.Call():
                return f"{self._callee(node.function)}({self._list(node.arguments)})"
            case n.Intrinsic():
                return f"@{node.name}<{self.type(node.type)}>({self._list(node.arguments)})"
            case n.Construct():
                return f"construct {self._callee(node.constructor)}({self._list(node.arguments)})"
            case n.Temporary():
                return f"temporary({show(node.value)})"
            case n.FunctionAddress():
                return f"(&{self._callee(node.function)})"
            case n.IndirectCall():
                return f"(*{show(node.pointer)})({self._list(node.arguments)})"
        return f"<{type(node).__name__}>"
