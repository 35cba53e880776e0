"""Run a CUDA program and its port on the CPU, and compare what they compute."""

from __future__ import annotations

from argparse import Namespace

from porter.api.checking import check
from porter.cli import console
from porter.cli.options import Parser
from porter.cli.translate import log_findings


def add_options(parser: Parser) -> None:
    parser.add_argument("original", metavar="ORIGINAL", help="a CUDA file or folder")
    parser.add_argument(
        "candidate", metavar="CANDIDATE", nargs="?", help="anyone's port of it (default: translate it first)"
    )
    parser.add_argument("--to", default="hip", metavar="TARGET", help="hip (the default)")
    parser.add_build()
    parser.add_limits()
    parser.add_json()
    parser.accept_program_arguments()


def run(options: Namespace) -> int:
    result = check(
        options.original,
        options.candidate,
        to=options.to,
        arguments=options.arguments,
        include_dirs=options.include_dirs,
        defines=options.defines,
        build_dir=options.build_dir,
        timeout=options.timeout,
        memory=options.memory,
    )
    console.log_notes(result.notes)
    if result.translation:
        log_findings(result.translation)
    if options.json:
        console.print_json(result.to_json())
    else:
        print(result.render())
    return result.exit_status
