"""A row as the requests that `porter translate --engine llm` would make, each with the answer that passes.

The engine's own code writes the prompts, so the two can't drift apart.
"""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from porter.api import targets
from porter.api.codebase import Codebase
from porter.api.inputs import StrPath, as_path
from porter.checker.options import Options
from porter.codebases import workers
from porter.codebases.workers import Failure
from porter.datasets import opening, texts
from porter.datasets.pairing.grading import portable
from porter.datasets.pairing.settings import require_room
from porter.datasets.rows import Row
from porter.errors import PorterError
from porter.llm import pieces
from porter.llm.functions import as_bytes
from porter.llm.gate import Gate
from porter.llm.job import Job, with_texts
from porter.llm.models import Message
from porter.llm.pairs import BENCHMARK, Pair, Pairs
from porter.llm.prompts import Prompter, Template
from porter.port import WHOLE_PROGRAM

_MARK = re.compile(r"^// Written by the model .*porter's verdict: .*\n", re.M)
_ROWS_PER_JOB = 128  # held in memory at once
_FEWEST_PER_JOB = 8  # that are worth a process


class Example(NamedTuple):
    file: str
    request: list[Message]
    answer: str


Made = list[Example] | Failure


def for_prompts(folder: StrPath, to: str) -> list[Pair] | None:
    """The pairs that `translate --examples` may show, or None if the folder is neither form of a dataset."""
    path, target = as_path(folder), targets.find(to).name
    if not opening.holds_rows(path):
        return None
    ported_to = "hip" if target == "cuda" else target
    pairs = []
    for row in opening.rows_in(path, "verified"):
        is_held_out = row.split == "test" or BENCHMARK in f"/{row.origin.path}"
        if row.target == ported_to and not (is_held_out or row.cuda_helpers or opening.doubt(row)):
            port = _MARK.sub("", row.port or "")
            pairs.append(Pair(port, row.cuda) if target == "cuda" else Pair(row.cuda, port))
    if not pairs:
        raise PorterError(
            f"--examples {path}: its train split has no verified pair of one file for {ported_to}"
        )
    return pairs


def with_examples(rows: Iterable[Row], template: Template, jobs: int) -> Iterator[tuple[Row, Made]]:
    """In the rows' order, for any number of jobs."""
    rows = iter(rows)
    while some := list(islice(rows, _ROWS_PER_JOB * jobs)):
        count = min(jobs, len(some) // _FEWEST_PER_JOB) if workers.can_fork() else 0
        made = dict(workers.run([partial(_examples, row, template) for row in some], count * (count > 1)))
        for number, row in enumerate(some):
            if isinstance(outcome := made[number], Failure):
                require_room(outcome.cause)
                outcome = Failure(portable(outcome.cause))
            yield row, outcome


def _examples(row: Row, template: Template) -> list[Example]:
    """One for each file that the engine asks for."""
    found = []
    with tempfile.TemporaryDirectory(prefix="porter-export-") as name:
        job = _job(row, Path(name).resolve())
        prompter = Prompter(template, job, Pairs(None, row.target), Gate(job).constants)
        for piece in pieces.whole_files(job):
            if (code := row.port_files.get(piece.file)) is None:
                raise PorterError("the port lacks a file that the engine asks for")
            request, _ = next(prompter.openings(piece))
            found.append(Example(piece.file, request, _fenced(code)))
    if not found:
        raise PorterError("there is no file to port")
    return found


def _fenced(code: str) -> str:
    code = _MARK.sub("", code.replace("\r\n", "\n")).rstrip("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
    return f"{fence}cpp\n{code}\n{fence}"


def _job(row: Row, scratch: Path) -> Job:
    """Prompts show parts of the rules' port, whose host a kernel's row lacks. So it is made again."""
    program, target = texts.original_in(scratch, row.unit), targets.find(row.target)
    codebase = Codebase(scratch if row.cuda_helpers else program.units[0].path, [program])
    port = codebase.port(target, jobs=1, with_build=False).port
    if not row.model:  # the declarations in a prompt must be its answer's, whichever porter wrote that
        port = with_texts(port, {name: as_bytes(text) for name, text in row.port_files.items()})
    job = Job(codebase, program, target, WHOLE_PROGRAM, port, Options(), None, scratch)
    job.is_bare = row.kind == "kernel"
    return job
