"""Show a dataset's yield, diversity and causes of rejection."""

from __future__ import annotations

import os
from argparse import Namespace

from porter.api.inputs import as_path
from porter.cli import console
from porter.cli.options import Parser, refuse
from porter.datasets import opening
from porter.datasets.stats import measure, plot, text
from porter.errors import PorterError
from porter.evaluation.plot import require


def add_options(parser: Parser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a dataset, or a readable folder of pairs")
    parser.add_argument("--plot", metavar="FILE", help="draw the figures, as .png, .svg or .pdf")
    parser.add_argument("--force", action="store_true", help="replace that file")
    parser.add_json()


def run(options: Namespace) -> int:
    folder = as_path(options.folder)
    picture = None if options.plot is None else as_path(options.plot)
    if picture is None:
        refuse(options, ["force"], "goes with --plot")
    else:
        require(picture)
        opening.require_outside(picture, folder)
        if os.path.lexists(picture) and not options.force:
            raise PorterError(f"{picture}: exists; --force replaces it")
    stats = measure(folder)
    if picture:
        plot.write(picture, stats)
        console.log(f"wrote {picture}")
    if options.json:
        console.print_json(stats.to_json())
    else:
        print(text.render(stats))
    return 0
