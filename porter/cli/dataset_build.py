"""Translate and check the CUDA of each SOURCE, and keep the pairs that match. Run it again to resume."""

from __future__ import annotations

import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from porter.cli import assembly_options, console, running
from porter.cli.model_options import add_model_options
from porter.cli.options import Parser, count, seconds
from porter.datasets.job.building import build_dataset
from porter.datasets.job.progress import Progress
from porter.datasets.sources import ROLES
from porter.datasets.store import is_dataset

_FIRST_LINE_SECONDS = 5.0
_MOST_SECONDS_A_LINE = 60.0
_FOR_MODELS = ("model", "base_url", "api", "api_key_env", "temperature", "max_reply_tokens")
_PASSED_ON = (
    "to output columns args licence only include_dirs defines exclude keep seed thorough timeout "
    "max_launches device engine rounds jobs scheduler wait"
).split()


def add_options(parser: Parser) -> None:
    add = parser.add_argument
    add("sources", nargs="+", metavar="SOURCE", help="a file, folder, git checkout, .jsonl or .parquet")
    add("--to", required=True, metavar="TARGET,...", help="hip, sycl, opencl, metal, cpu")
    add("-o", "--output", required=True, metavar="DIR", help="the dataset's folder")
    parser.add_json()

    add = parser.add_argument_group("what to read").add_argument
    add("--only", choices=("kernel", "program"), help="take only this kind (default: both)")
    add("--columns", metavar="ROLE=COLUMN,...", help=f"a table's columns for {', '.join(ROLES)}")
    add("--args", metavar="FILE", help="lines of a program's name and its arguments")
    add("--licence", metavar="SPDX", help="the licence of sources that state none")
    add("-I", dest="include_dirs", action="append", metavar="DIR", help="add an include folder")
    add("-D", dest="defines", action="append", metavar="NAME[=VALUE]", help="define a macro")
    add("--exclude", action="append", metavar="DIR", help="keep this benchmark out; may be repeated")

    add = parser.add_argument_group("how to check").add_argument
    add("--keep", choices=("match", "compiled"), help="compiled: also keep, apart, what builds but can't run")
    add("--seed", type=int, metavar="N", help="of the kernels' inputs and a model's samples (default: 0)")
    add("--thorough", action="store_true", help="add the stages that take longer")
    add("--timeout", type=seconds, metavar="SECONDS", help="limit on each run of a program or kernel")
    add("--max-launches", type=count, metavar="N", help="check only a program's first N launches")
    add("--device", choices=("auto", "cpu", "gpu"), help="the default, auto, takes a GPU if there is one")

    add = parser.add_argument_group("who makes the ports").add_argument
    add("--engine", choices=("rules", "auto", "llm"), help="as for `translate` (default: rules)")
    add("--rounds", type=count, metavar="N", help="answers and repairs for one port (default: 3)")
    add_model_options(parser, only=_FOR_MODELS)
    assembly_options.add(parser)

    add = parser.add_argument_group("where to work").add_argument
    add("-j", "--jobs", type=count, metavar="N", help="worker processes (default: one a core, up to 16)")
    add("--scheduler", metavar="ADDRESS", help="use the workers of this Dask scheduler instead")
    add("--wait", type=float, metavar="SECONDS", help="for a worker that can check a target (default: 30)")


def run(options: Namespace) -> int:
    given = {
        name: value for name in (*_PASSED_ON, *_FOR_MODELS) if (value := getattr(options, name)) is not None
    }
    try:
        with running.status_line() as show:
            built = build_dataset(
                options.sources, **given, **assembly_options.keywords(options), progress=_Reporter(show)
            )
    except KeyboardInterrupt:
        if is_dataset(Path(options.output)):
            console.log_notes([f"{options.output} keeps what was finished; the same command resumes"])
        raise
    if options.json:
        console.print_json(built.to_json())
    else:
        print(built.render())
    return built.exit_status


class _Reporter:
    """A terminal has one line that changes. A log gets lines, ever less often."""

    def __init__(self, show: Callable[[str], None] | None) -> None:
        self._show = show
        self._pause = _FIRST_LINE_SECONDS
        self._next_line = time.monotonic() + self._pause
        self._has_estimated = False

    def __call__(self, progress: Progress) -> None:
        if self._show and progress.notes:
            self._show("")
        console.log_notes(progress.notes)
        is_first_estimate = progress.seconds_left is not None and not self._has_estimated
        if self._show:
            self._show(progress.render())
        elif is_first_estimate or time.monotonic() >= self._next_line:
            console.log(progress.render())
            self._has_estimated |= is_first_estimate
            self._pause = min(1.5 * self._pause, _MOST_SECONDS_A_LINE)
            self._next_line = time.monotonic() + self._pause
