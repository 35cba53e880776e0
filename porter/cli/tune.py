"""Search for a faster port, and keep it only if it matches the original and is faster beyond noise."""

from __future__ import annotations

import shlex
from argparse import Namespace
from pathlib import Path

from porter.api import inputs, settings, targets
from porter.cli import console, running
from porter.cli.model_options import MODEL_FLAGS, add_model_options, model_options
from porter.cli.options import Parser, count, refuse
from porter.errors import PorterError
from porter.tuning.tuner import Request, tune


def add_options(parser: Parser) -> None:
    add = parser.add_argument
    add("path", metavar="FILE", help="a CUDA program, or a file of kernels")
    add("--to", metavar="TARGET", required=True, help="one that has a real device here")
    add("-o", dest="output", metavar="DIR", help="where to write the port (default: tuned/TARGET)")
    add("--force", action="store_true", help="replace files there that porter didn't write")
    parser.add_build()
    parser.add_json()
    what = parser.add_argument_group("what to search").add_argument
    what("--param", action="append", metavar="NAME[=A,B]", help="only this constant, or `block`; repeatable")
    what("--max-variants", type=count, metavar="N", help=f"to try (default: {Request.max_variants})")
    what("--spec", metavar="FILE", help="how to launch kernels that have no main (default: NAME.toml)")
    what("--rounds", type=count, metavar="N", help=f"of asking a model (default: {Request.rounds})")
    proof = parser.add_argument_group("what a winner must show").add_argument
    proof(
        "--held-out",
        action="append",
        metavar="ARGS",
        help="a program's arguments for another size; repeatable",
    )
    proof("--one-size", action="store_true", help="do without held-out sizes")
    proof(
        "--repeats", type=count, metavar="N", help=f"pairs of runs at each size (default: {Request.repeats})"
    )
    parser.add_running()
    add_model_options(parser)
    parser.accept_program_arguments()


def run(options: Namespace) -> int:
    if options.one_size:
        refuse(options, ("held_out",), "has no use with --one-size")
    if options.output == "-":
        raise PorterError("a tuned port is a folder; name one with -o")
    model = None
    if options.model is None and options.base_url is None:
        refuse(options, (*MODEL_FLAGS, "rounds"), "is for --model")
    else:
        from porter.llm.models import open_model  # late: most runs have no model

        model = open_model(model_options(options))
    target = targets.find(options.to)
    with running.status_line() as progress:
        request = Request(
            inputs.given(options.path, options.include_dirs, options.defines, options.build_dir),
            target,
            settings.make_options(**running.run_options(options, progress), device=options.device or "auto"),
            Path("tuned", target.name) if options.output is None else inputs.as_path(options.output),
            force=options.force,
            spec=None if options.spec is None else inputs.as_path(options.spec),
            params=options.param or (),
            held_out=list(map(_words, options.held_out or ())),
            one_size=options.one_size,
            max_variants=options.max_variants or Request.max_variants,
            repeats=options.repeats or Request.repeats,
            model=model,
            rounds=options.rounds or Request.rounds,
        )
        result = tune(request)
    for diagnostic in result.diagnostics:
        console.log(diagnostic.render() + "\n")
    if options.json:
        console.print_json(result.to_json())
    else:
        print(result.render())
    if result.model_failure:  # not raised, as stdout already has its one record
        console.log(f"error: {result.model_failure}")
    return result.exit_status


def _words(arguments: str) -> list[str]:
    try:
        return shlex.split(arguments)
    except ValueError as error:
        raise PorterError(f"--held-out {arguments}: {str(error).lower()}") from error
