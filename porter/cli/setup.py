"""Install the tools that a target needs and this machine lacks, from conda-forge or PyPI and without root."""

from __future__ import annotations

import sys
from argparse import Namespace

from porter import process
from porter.api.setup import set_up
from porter.cli import console
from porter.cli.doctor import print_capabilities
from porter.cli.options import Parser


def add_options(parser: Parser) -> None:
    parser.add_argument("target", metavar="TARGET", help="hip, sycl, opencl, metal or cpu; or asm")


def run(options: Namespace) -> int:
    with process.interruptible():
        capabilities = set_up(options.target, announce=console.log, show_progress=sys.stderr.isatty())
    print_capabilities(capabilities)
    return 0 if all(capability.available for capability in capabilities) else 1
