"""Make new CUDA kernels to build a dataset from: from seeded families, or from a model."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence

from porter.api import inputs
from porter.cli import console
from porter.cli.model_options import MODEL_FLAGS, add_model_options, model_options
from porter.cli.options import Parser, count, refuse
from porter.datasets.synth import families, table
from porter.errors import PorterError

SCHEMA = 1


def add_options(parser: Parser) -> None:
    add = parser.add_argument
    add("-o", dest="output", metavar="FILE", required=True, help="the .jsonl file to write")
    add("-n", "--count", type=count, default=100, metavar="N", help="how many kernels (default: 100)")
    add("--seed", type=int, default=0, metavar="N", help="another seed gives other kernels (default: 0)")
    add("--family", metavar="NAME,...", help=f"only these of: {', '.join(families.FAMILIES)}")
    add("--force", action="store_true", help="replace a file that holds something else")
    parser.add_json()
    add_model_options(parser)


def run(options: Namespace) -> int:
    if options.seed < 0:
        raise PorterError("--seed must be 0 or more")
    chosen = [] if options.family is None else [name.strip() for name in options.family.split(",")]
    numbers = families.numbers(options.count, chosen)
    interview = None
    if options.model is None and options.base_url is None:
        refuse(options, MODEL_FLAGS, "is for --model")
    else:
        from porter.datasets.synth.asking import Interview  # late: most runs have no model
        from porter.llm.models import open_model

        interview = Interview(open_model(model_options(options)), options.seed)
    with console.progress_bar("kernels") as progress:
        kernels = (
            interview.kernels(numbers, progress) if interview else _seeded(options.seed, numbers, progress)
        )
        written = table.write(kernels, inputs.as_path(options.output), options.force)

    skipped = dict(sorted(interview.skipped.items())) if interview else {}
    stopped = interview.stopped if interview else None
    if skipped:
        console.log("note: skipped replies: " + ", ".join(f"{n} {cause}" for cause, n in skipped.items()))
    if stopped:
        console.log(f"note: stopped early: {stopped}")
        if not options.no_reply_cache:
            console.log("note: run the same command again to go on")
    if options.json:
        output = options.output if written else None
        cached = interview.cached if interview else 0
        figures = {"kernels": written, "skipped": skipped, "cached": cached, "stopped": stopped}
        console.print_json({"schema": SCHEMA, "output": output, **figures})
    else:
        print(
            f"wrote {console.counted(written, 'kernel')} to {options.output}" if written else "wrote nothing"
        )
    return 3 if stopped else 0 if written else 1


def _seeded(
    seed: int, numbers: Sequence[int], progress: Callable[[int, int], None] | None
) -> Iterator[table.Kernel]:
    for done, number in enumerate(numbers, 1):
        yield families.kernel(seed, number)
        if progress:
            progress(done, len(numbers))
