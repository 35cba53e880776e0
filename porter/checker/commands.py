"""Compares two commands that users built themselves, by their output, exit status and written files.

Nothing is traced, so nothing shows that a kernel ran. A match is therefore always partial, and is given only
where the output holds something that could be a result, and where all that varies reads as a timing.
"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from porter.checker import gpu, outputs, printed, staging, text, workspace
from porter.checker.judging import find_fault_in_original
from porter.checker.options import Options
from porter.checker.running import Run, describe, scratch_folder
from porter.checker.self_tests import reported_failure
from porter.checker.trace import Trace
from porter.checker.values import TOLERANCE
from porter.errors import PorterError
from porter.verdict import CheckResult, Difference, Side, Verdict

_SCOPE = "output, exit status and written files only"
_UNKNOWN = (
    "no kernel was traced: porter can't tell whether one ran, on what device, or what it left in memory"
)
_MOST_RUNS = 3  # of each side
_CANT_START = (126, 127)  # the shell's statuses
_GPU_CHOICES = ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES")
_BUILD_PRODUCTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"!<ar")
_CODE_SUFFIXES = (".sh", ".py", ".pl", ".jl", ".jar", ".so", ".cu", ".hip", ".cpp", ".c")
_LAST_DIGIT = text.Slack(absolute=1e-300)


class _Command:
    def __init__(self, role: str, line: str, inputs: staging.Inputs, options: Options) -> None:
        try:
            self.words = shlex.split(line)
        except ValueError as error:
            raise PorterError(f"--run-{role}: {str(error).lower()}") from error
        if not self.words or "\0" in line:
            raise PorterError(f"--run-{role}: a command is needed")
        self.runs: list[Run] = []
        self._role = role
        self._given = self._line = line.strip()
        self._inputs = inputs
        self._options = options
        words = staging.paths_in([*self.words, *re.findall(r"[^\s;&|<>()'\"]+", line)])
        folders = [word for word in words if os.path.isdir(word)]  # which it may change to
        for word in words:
            for folder in ("", *folders):
                inputs.add_named(Path.cwd(), os.path.join(folder, word))
            if word.startswith("/") and not self._is_part_of_program(word):
                moved = inputs.redirect(word, options.data)
                if moved != word:  # HOME is the working folder, which a `cd` leaves
                    self._line = _replace_word(self._line, word, "$HOME/" * ("cd" in self.words) + moved)

    def _is_part_of_program(self, path: str) -> bool:
        if os.path.isdir(path):
            return bool(re.search(rf"(?:\bcd |-[CIL] ?|PATH=)['\"]?{re.escape(path)}", self._given))
        return os.access(path, os.X_OK) or (os.path.isfile(path) and path.endswith(_CODE_SUFFIXES))

    def run(self, scratch: Path) -> Run:
        variables = {name: os.environ[name] for name in _GPU_CHOICES if name in os.environ}
        script = self._line + ' "$@"' * bool(self._inputs.arguments)
        command = ["/bin/sh", "-c", script, "sh", *self._inputs.arguments]
        nodes = gpu.device_nodes("cuda", "hip")
        job = workspace.Job(f"the {self._role}", self._inputs.files, lambda *_: (command, variables), nodes)
        outcome = workspace.run(job, scratch, self._options)
        untraced = Trace(outcome.folder)
        side = Side(
            "command", f"`{self._given}`, on a device unknown to porter", None, isolation=outcome.isolation
        )
        files = {name: path for name, path in outcome.written.items() if not _is_build_product(path)}
        self.runs.append(
            Run(
                describe(side, outcome.finished, untraced),
                0,
                False,
                (),
                (),
                outcome.finished,
                untraced,
                files,
            )
        )
        return self.runs[-1]

    def varying(self) -> Iterator[text.Changed]:
        for other in self.runs[1:]:
            yield from outputs.output_changes(self.runs[0], other)


def check_commands(original: str, port: str, options: Options) -> tuple[CheckResult, list[str]]:
    """The result, and notes on the inputs. Each command runs in a copy of the current folder."""
    inputs = staging.Inputs()
    sides = _Command("original", original, inputs, options), _Command("port", port, inputs, options)
    for word in staging.paths_in(options.arguments):
        inputs.add_named(Path.cwd(), word)
    inputs.add_nearby(Path.cwd(), Path(), with_sources=True)
    for folder in options.data:
        inputs.add_data(folder, Path.cwd())
    inputs.arguments = tuple(inputs.redirect(argument, options.data) for argument in options.arguments)
    with scratch_folder() as scratch:
        return _Comparison(*sides, scratch, options).conclude(), list(dict.fromkeys(inputs.notes))


class _Comparison:
    def __init__(self, original: _Command, port: _Command, scratch: Path, options: Options) -> None:
        self._original = original
        self._port = port
        self._scratch = scratch
        self._options = options
        self._warnings = [_UNKNOWN]
        self._compared: list[str] = []

    def conclude(self) -> CheckResult:
        """The sides run in turn, as they may share a GPU."""
        if failure := self._failure_of_original(self._original.run(self._scratch)):
            return failure
        ours, theirs = self._original.runs[0], self._port.run(self._scratch)
        if failure := self._failure_of_port(theirs):
            return failure
        if failure := self._failure_of_original(self._original.run(self._scratch)):
            return failure
        theirs = replace(theirs, files=self._files_by_original_names(ours, theirs))
        count = len(ours.files)
        self._compared = [
            "exit status",
            "output",
            *[f"{count} written file{'s' * (count > 1)}"] * bool(count),
        ]
        return (
            self._difference_in_text(ours, theirs)
            or self._difference_in_files(ours, theirs)
            or self._doubt(ours, theirs)
            or self._result("match")
        )

    def _result(
        self,
        verdict: Verdict,
        cause: str | None = None,
        detail: str | None = None,
        difference: Difference | None = None,
    ) -> CheckResult:
        ported = self._port.runs[0].side if self._port.runs else Side("command", "none", None)
        return CheckResult(
            verdict,
            self._original.runs[0].side,
            ported,
            cause,
            detail or None,
            candidate_runs=(ported,),
            difference=difference,
            tolerance=dict(TOLERANCE),
            compared=tuple(self._compared),
            warnings=tuple(dict.fromkeys(self._warnings)),
            partial=_SCOPE if verdict == "match" else None,
        )

    def _failure_of_original(self, run: Run) -> CheckResult | None:
        if run.finished.exit_code in _CANT_START:
            return self._result("not_run", "the original's command can't be started", _last_words(run))
        fault = find_fault_in_original(run, self._options.limits)
        if fault is None:
            return None
        detail = self._options.limits.explain(run.finished.stopped) if run.finished.stopped else fault.detail
        return self._result("inconclusive", fault.cause, detail)

    def _failure_of_port(self, run: Run) -> CheckResult | None:
        if stopped := run.finished.stopped:
            detail = self._options.limits.explain(stopped)
            return self._result("inconclusive", f"the candidate passes the {stopped} limit", detail)
        if run.finished.exit_code in _CANT_START:
            return self._result("not_run", "the port's command can't be started", _last_words(run))
        line = printed.complaint_about_device(self._printed(run))
        if line and not printed.complaint_about_device(self._printed(self._original.runs[0])):
            return self._result("not_run", "the port finds no GPU", f"it prints: {line}")
        if run.finished.exit_code:
            difference = Difference("the exit status", "0", run.crash or str(run.finished.exit_code))
            cause = "the candidate crashes" if run.crash else "the exit status differs"
            return self._result("mismatch", cause, _last_words(run), difference)
        if line := reported_failure(self._printed(run)):
            difference = Difference("its own test", "reports no failure", line)
            return self._result("mismatch", "the candidate fails its own test", None, difference)
        return None

    def _files_by_original_names(self, ours: Run, theirs: Run) -> dict[str, Path]:
        """Each command may be told to write a file of its own, as in `./a a.bin` and `./b b.bin`."""

        def own(command: _Command, run: Run, other: Run) -> list[str]:
            words = (os.path.normpath(word.lstrip(">")) for word in staging.paths_in(command.words))
            return [name for name in dict.fromkeys(words) if name in run.files and name not in other.files]

        our_names, their_names = own(self._original, ours, theirs), own(self._port, theirs, ours)
        renamed = dict(zip(their_names, our_names, strict=True)) if len(our_names) == len(their_names) else {}
        self._warnings += [f"the port's {one} is compared with {other}" for one, other in renamed.items()]
        return {renamed.get(name, name): path for name, path in theirs.files.items()}

    def _difference_in_text(self, ours: Run, theirs: Run) -> CheckResult | None:
        changes = self._unexcused(ours, theirs)
        while any(map(printed.is_timing, changes)) and len(self._port.runs) < _MOST_RUNS:
            self._port.run(self._scratch)  # a coarse clock may need several runs to show that it moves
            if len(self._original.runs) < _MOST_RUNS:
                self._original.run(self._scratch)
            changes = self._unexcused(ours, theirs)
        unsettled = [one for one in self._original.varying() if not printed.is_incidental(one)]
        lines = {one.place[:2] for one in unsettled}
        reshaped = {one.place[0] for one in unsettled if one.place[2] == text.WHOLE_LINE}
        beyond_rounding = {one.place for one in outputs.output_changes(ours, theirs, _LAST_DIGIT)}
        for one in changes:
            is_steady = one.place[:2] not in lines and one.place[0] not in reshaped
            if is_steady and one.place in beyond_rounding and not printed.is_timing(one):
                return self._result("mismatch", "the output differs", None, one.difference)
        if unsettled:
            first = unsettled[0].difference
            detail = f"{first.place} is `{first.original}` in one run, and `{first.candidate}` in another"
            return self._result("inconclusive", "the original's output varies from run to run", detail)
        for one in changes:
            cause = "a number that reads as a timing differs, but is the same in every run of a side"
            cause = cause if printed.is_timing(one) else "the output differs only in a number's last digit"
            return self._result("inconclusive", cause, None, one.difference)
        return None

    def _unexcused(self, ours: Run, theirs: Run) -> list[text.Changed]:
        varying = [*self._original.varying(), *self._port.varying()]
        moving = {one.place for one in varying if printed.is_incidental(one)}
        if moving:
            self._warnings.append("printed timings and addresses that vary from run to run are left out")
        timed_lines = {place[:2] for place in moving}
        changes = [
            one
            for one in outputs.output_changes(ours, theirs)
            if not printed.is_incidental(one)
            or not (one.place in moving or (one.place[2] == text.WHOLE_LINE and one.place[:2] in timed_lines))
        ]
        naming = {one.place[:2] for one in changes if printed.names_devices(one.difference)}
        self._warnings += [
            f"line {line} of {stream} names each side's GPU, and is left out"
            for stream, line in sorted(naming)
        ]
        return [one for one in changes if one.place[:2] not in naming]

    def _difference_in_files(self, ours: Run, theirs: Run) -> CheckResult | None:
        doubt = None
        for name in sorted(ours.files.keys() | theirs.files.keys()):
            first, second, port = (_with_only(run, name) for run in (ours, self._original.runs[1], theirs))
            if (difference := outputs.differing_file(first, port)) is None:
                continue
            if outputs.differing_file(first, second):
                doubt = self._result(
                    "inconclusive", "a file that the original writes varies from run to run", name
                )
            elif first.files and port.files and _agree_as_floats(first.files[name], port.files[name]):
                detail = "porter doesn't know its format; read as floats, the two agree within the tolerance"
                doubt = self._result("inconclusive", "a written file differs", detail, difference)
            else:
                cause = (
                    "a written file differs"
                    if first.files and port.files
                    else "the sides write different files"
                )
                return self._result("mismatch", cause, None, difference)
        return doubt

    def _doubt(self, ours: Run, theirs: Run) -> CheckResult | None:
        if self._original.words == self._port.words or self._are_one_program():
            return self._result("inconclusive", "the two commands run the same program")
        if line := printed.complaint_about_device(self._printed(ours)):
            return self._result("inconclusive", "the original finds no GPU", f"it prints: {line}")
        if any(path.stat().st_size for path in ours.files.values()):
            return None
        if not any(map(printed.may_be_result, self._printed(ours).splitlines())):
            detail = "apart from timings, it prints no number and no test's result, and it writes no file"
            return self._result("inconclusive", "the original shows no result to compare", detail)
        return None

    def _are_one_program(self) -> bool:
        (ours, *our_rest), (theirs, *their_rest) = self._original.words, self._port.words
        are_files = os.path.isfile(ours) and os.path.isfile(theirs)
        return are_files and our_rest == their_rest and os.path.samefile(ours, theirs)

    @staticmethod
    def _printed(run: Run) -> str:
        return f"{run.side.stdout}\n{run.side.stderr}"


def _replace_word(line: str, word: str, moved: str) -> str:
    return re.sub(rf"(?:(?<![\w./-])|(?<=\s-\w)){re.escape(word)}(?![^\s;&|<>)'\"])", lambda _: moved, line)


def _with_only(run: Run, name: str) -> Run:
    return replace(run, files={name: run.files[name]} if name in run.files else {})


def _last_words(run: Run) -> str:
    return "\n".join((run.side.stderr.strip() or run.side.stdout.strip()).splitlines()[-3:])[-600:]


def _is_build_product(path: Path) -> bool:
    """A command may compile its program first."""
    with path.open("rb") as file:
        return file.read(4) in _BUILD_PRODUCTS


def _agree_as_floats(one: Path, other: Path) -> bool:
    """Small integers read as subnormal floats, and any two of those would agree."""
    size = one.stat().st_size
    if size != other.stat().st_size:
        return False
    for name in ("float32", "float64"):
        if size % np.dtype(name).itemsize == 0:
            ours, theirs = (np.memmap(path, name, "r") for path in (one, other))
            with np.errstate(all="ignore"):
                differ = (ours != theirs) & ~(np.isnan(ours) & np.isnan(theirs))
                normal = np.abs(ours[differ]) >= np.finfo(name).tiny
                if np.all(normal & np.isclose(theirs[differ], ours[differ], rtol=TOLERANCE[name], atol=0)):
                    return True
    return False
