"""Finds the code of an original that no check ran. A match says nothing of a model's port of that code."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from porter.checker import executors, kernels
from porter.checker.building import dialect_of
from porter.checker.compiler import BuildError
from porter.checker.options import Options, Trial
from porter.checker.running import runner_for, scratch_folder
from porter.checker.stages import base_probe
from porter.errors import PorterError
from porter.llm import functions, pieces, statements
from porter.llm.constants import Constant
from porter.llm.job import Job
from porter.llm.pieces import Piece
from porter.llm.statements import Stretch
from porter.program import Program

_MARK = '{{ static bool porter_ran; if (!porter_ran) {{ porter_ran = true; printf("<porter ran {}>"); }} }} '
_PRINTED_MARK = re.compile(r"<porter ran (\d+)>")
_BYTE_ORDER_MARK = "\xef\xbb\xbf"
_MOST_LINES_SHOWN = 6


class _Place(NamedTuple):
    path: Path
    stretch: Stretch


class Coverage:
    """Of the functions that `answers` stand for. Each `run_` method strikes off what it reaches."""

    def __init__(self, job: Job, answers: Mapping[Piece, str]) -> None:
        self._job = job
        found = (one for piece, code in answers.items() for one in self._places(piece, code))
        self._unreached = dict(enumerate(sorted(set(found))))
        self._marked = {path: self._with_marks(path) for path in job.sources}
        self._has_run = False

    def run_program(self, options: Options, change: tuple[Constant, int] | None = None) -> None:
        if self._unreached:
            sources = self._marked
            if change:
                sources = {path: change[0].changed(text, change[1]) for path, text in sources.items()}
            self._run(self._job.original_with(sources), options, [Trial()])

    def run_kernels(self, options: Options, spec: Path | kernels.Spec | None) -> None:
        """On the cases that a thorough check gives them."""
        if self._unreached:
            options = replace(options, thorough=True)
            with scratch_folder() as scratch, suppress(PorterError):
                plans = kernels.plan(self._job.program, spec=spec, options=options, scratch=scratch)
                marked = kernels.runnable(self._job.original_with(self._marked), plans[0].harness, scratch)
                self._run(marked, options, [trial for plan in plans for trial in plan.trials])

    def shortfall(self) -> str | None:
        if not self._unreached:
            return None
        if not self._has_run:
            return "it is unknown which lines ran"
        lines = [
            f"{path.name}:{_line_at(self._job.sources[path], stretch.start)}"
            for path, stretch in _outermost(self._unreached.values())
        ]
        lines = list(dict.fromkeys(lines))
        more = f" and {len(lines) - _MOST_LINES_SHOWN} more" * (len(lines) > _MOST_LINES_SHOWN)
        return f"never ran: the code at {', '.join(lines[:_MOST_LINES_SHOWN])}{more}"

    def _run(self, program: Program, options: Options, trials: Sequence[Trial]) -> None:
        try:
            executor = executors.choose(dialect_of(program), options.device, program)[-1]
            built = executor.build(program)
        except (executors.NoExecutor, BuildError):
            return
        with runner_for(program, options) as runner:
            for trial in (trial for trial in trials if self._unreached and built.command):
                self._has_run = True
                printed = runner.run(executor, built, trial, base_probe(options)).side.stdout
                for number in _PRINTED_MARK.findall(printed):
                    self._unreached.pop(int(number), None)

    def _places(self, piece: Piece, code: str) -> Iterator[_Place]:
        """Code that the answer only copies is left out, unless the rules refused it."""
        job, answer = self._job, _plain(code)
        for path, function in pieces.originals(job, piece):
            text = job.sources[path]
            errors = (one for one in job.port.diagnostics if one.severity == "error" and one.path == path)
            refused = [line for one in errors for line, _ in ((one.line, one.column), *one.repeats)]

            def is_copied(start: int, end: int, text: str = text, refused: Sequence[int] = refused) -> bool:
                lines = range(_line_at(text, start), _line_at(text, end) + 1)
                return _plain(text[start:end]) in answer and not any(line in lines for line in refused)

            is_constexpr = "constexpr" in functions.words(text[function.start : function.body])
            if not (is_constexpr or is_copied(function.start, function.end)):
                yield from (_Place(path, one) for one in statements.find(text, function, is_copied))

    def _with_marks(self, path: Path) -> str:
        text, insertions = self._job.sources[path], []
        for number, (_, one) in (pair for pair in self._unreached.items() if pair[1].path == path):
            insertions.append((one.start, 1, "{" * one.needs_braces + _MARK.format(number) + "\n"))
            insertions += [(one.end, 0, "}")] * one.needs_braces
        for at, _, inserted in sorted(insertions, reverse=True):
            text = text[:at] + inserted + text[at:]
        return "#include <stdio.h>\n" + text.removeprefix(_BYTE_ORDER_MARK) if insertions else text


def _plain(code: str) -> str:
    """Without layout and comments, and with one spelling for CUDA's and HIP's names."""
    return "".join(re.sub(r"\bcuda(?=[A-Z])", "hip", functions.masked(code)).split())


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _outermost(places: Iterable[_Place]) -> Iterator[_Place]:
    last = None
    for place in places:
        if last is None or place.path != last.path or place.stretch.start >= last.stretch.end:
            yield (last := place)
