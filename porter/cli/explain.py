"""Show the page for a diagnostic's code, or what becomes of a CUDA name."""

from __future__ import annotations

from argparse import Namespace

from porter.api.explanation import explain
from porter.cli.options import Parser


def add_options(parser: Parser) -> None:
    parser.add_argument("topic", metavar="CODE|CUDA_NAME", help="such as P0201 or cudaMalloc")


def run(options: Namespace) -> int:
    print(explain(options.topic).rstrip())
    return 0
