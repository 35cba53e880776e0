"""Names a lambda and its closure after the variable that holds it."""

from __future__ import annotations

from porter.ir.module import Module
from porter.ir.nodes import Aggregate, Declare
from porter.ir.types import Struct
from porter.ir.walking import walk
from porter.passes.building import referred


def name_closures(module: Module) -> None:
    lambdas = [each for each in module.functions if each.role == "lambda" and each.parameters]
    closures = {referred(each.parameters[0].type) for each in lambdas}
    names = {}
    for function in module.functions if lambdas else ():
        for node in walk(function.body):
            match node:
                case Declare(variable, Aggregate(Struct() as closure)) if closure in closures:
                    names[closure], closure.name = variable.name, f"{variable.name}_closure"
    for each in lambdas:
        if isinstance(held := referred(each.parameters[0].type), Struct) and held in names:
            each.name = names[held]
