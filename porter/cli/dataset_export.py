"""Write a dataset's pairs as JSONL to train on, with a dataset card, or as a folder of files to read."""

from __future__ import annotations

from argparse import Namespace

from porter.api.inputs import as_path
from porter.cli import console
from porter.cli.options import Parser, count
from porter.codebases.workers import default_count
from porter.datasets.exporting import FORMATS, export
from porter.diagnostics import printable


def add_options(parser: Parser) -> None:
    add = parser.add_argument
    add("folder", metavar="DIR", help="a dataset, or a readable folder of pairs")
    add("-o", "--output", required=True, metavar="DIR", help="the folder to write")
    add("--format", choices=FORMATS, default="chat", help="the default is chat")
    add("--to", metavar="TARGET,...", help="only these targets")
    add("--prompt", metavar="FILE", help="a template, or `cass`, as for `porter translate`")
    add("--keep", choices=("match", "compiled"), help="with `compiled`, also pairs that were never run")
    add("--jobs", type=count, metavar="N", help="processes to use (default: one for each core)")
    add("--force", action="store_true", help="replace files that are there")
    parser.add_json()


def run(options: Namespace) -> int:
    with console.progress_bar("exporting") as progress:
        result = export(
            as_path(options.folder),
            as_path(options.output),
            form=options.format,
            to=[] if options.to is None else [name.strip() for name in options.to.split(",")],
            prompt=options.prompt,
            keep_compiled=options.keep == "compiled",
            force=options.force,
            jobs=options.jobs or default_count(),
            progress=progress,
        )
    console.log_notes(
        f"left out {console.counted(number, 'pair')}: {printable(cause)}"
        for cause, number in result.left_out.items()
    )
    if result.examples and not result.examples.get("test"):
        console.log_notes(["there is no test.jsonl, since none of these pairs is in the test split"])
    if options.json:
        console.print_json(result.to_json())
    elif result.examples:
        for split, number in result.examples.items():
            pairs = console.counted(result.pairs[split], "pair")
            print(f"{as_path(result.output) / split}.jsonl: {console.counted(number, 'example')}, of {pairs}")
    elif result.pairs:
        print(f"{result.output}: {console.counted(sum(result.pairs.values()), 'pair')}")
    if not result.pairs:
        console.log(f"error: {options.folder} has no such pairs to export; see `porter dataset stats`")
    return result.exit_status
