"""Say what can be translated, compiled and run on this machine, and how to get the rest."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable

import porter
from porter import process
from porter.api import machine
from porter.cli import console
from porter.cli.options import Parser


def add_options(parser: Parser) -> None:
    parser.add_json()


def run(options: Namespace) -> int:
    facts = machine.description()
    with process.interruptible():
        capabilities = machine.survey()
    if options.json:
        records = {capability.name: capability._asdict() for capability in capabilities}
        console.print_json({"schema": 1, "version": porter.__version__, **facts, "capabilities": records})
    else:
        print(f"porter {porter.__version__} on {facts['system']}, Python {facts['python']}")
        print(f"caches: {facts['cache']}\n")
        print_capabilities(capabilities)
    return 0


def print_capabilities(capabilities: Iterable[machine.Capability]) -> None:
    for capability in capabilities:
        print(f"{capability.name:15} {'yes' if capability.available else 'no':4} {capability.detail}")
        if capability.remedy:
            print(f"{'':20} to get it: {capability.remedy}")
