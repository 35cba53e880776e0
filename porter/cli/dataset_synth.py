"""Make new CUDA kernels to build a dataset from: from seeded families, or from a model."""

from __future__ import annotations

from argparse import Namespace

from porter.api import inputs
from porter.cli import console
from porter.cli.options import Parser, count
from porter.datasets.synth import families, table


def add_options(parser: Parser) -> None:
    add = parser.add_argument
    add("-o", dest="output", metavar="FILE", required=True, help="the .jsonl file to write")
    add("-n", "--count", type=count, default=100, metavar="N", help="how many kernels (default: 100)")
    add("--seed", type=int, default=0, metavar="N", help="another seed gives other kernels (default: 0)")
    parser.add_json()


def run(options: Namespace) -> int:
    written = table.write(families.seeded(options.count, options.seed), inputs.as_path(options.output))
    print(f"wrote {console.counted(written, 'kernel')} to {options.output}")
    return 0
