"""Drops the functions that no kernel reaches, and puts the rest in an order that C can read."""

from __future__ import annotations

from porter.ir.module import Module
from porter.ir.walking import reachable


def drop_unreachable(module: Module) -> None:
    kept = set(reachable(*(kernel.function for kernel in module.kernels)))
    in_source_order = [function for function in module.functions if function in kept]
    module.functions = reachable(*in_source_order, *(kernel.function for kernel in module.kernels))
