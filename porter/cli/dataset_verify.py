"""Run the pairs that DIR holds again, on this machine's devices, and add that evidence."""

from __future__ import annotations

from argparse import Namespace

from porter.api.inputs import as_path
from porter.cli import console
from porter.cli.options import Parser, count, seconds
from porter.datasets.pairing import Settings
from porter.datasets.verifying import verify


def add_options(parser: Parser) -> None:
    add = parser.add_argument
    add("folder", metavar="DIR", help="a dataset, or a folder of readable pairs")
    add("--to", metavar="TARGET,...", help="only the pairs for these targets")
    add("--sample", type=count, metavar="N", help="run only N pairs; every id is still tested")
    add("--seed", type=int, default=0, metavar="N", help="chooses the sample (default: 0)")
    add("--thorough", action="store_true", help="add the stages that take longer")
    add("--timeout", type=seconds, metavar="SECONDS", help="limit on each run of a program or kernel")
    add(
        "--device",
        choices=("auto", "cpu", "gpu"),
        default="auto",
        help="the default, auto, takes a GPU if there is one",
    )
    parser.add_json()


def run(options: Namespace) -> int:
    settings = Settings(
        seed=options.seed, thorough=options.thorough, timeout=options.timeout, device=options.device
    )
    targets = [] if options.to is None else [name.strip().lower() for name in options.to.split(",")]
    with console.progress_bar("verifying") as advance:
        found = verify(as_path(options.folder), settings, to=targets, sample=options.sample, progress=advance)
    console.log_notes(found.notes)
    if options.json:
        console.print_json(found.to_json())
    else:
        print(found.render())
    return found.exit_status
