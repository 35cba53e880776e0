"""Reads a record, trusting none of it. No name in the file is ever used as a path to write to."""

from __future__ import annotations

import hashlib
import json
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

from porter import process
from porter.checker import staging, trace
from porter.checker.options import Probe, Trial
from porter.checker.records import model
from porter.checker.records.fields import Field
from porter.checker.records.model import Record, Recorded, RecordedPlan, RecordedProgram
from porter.checker.running import Run, describe, scratch_folder
from porter.errors import PorterError
from porter.program import Program, Unit
from porter.runners.hipcc import Compiled
from porter.verdict import Side

_LARGEST_IN_MEMORY = 1 << 30
_UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    RuntimeError,
    ValueError,
    OSError,
)
_EVENT_NUMBERS = frozenset("id bytes offset address hash data argument nanoseconds".split())
_EVENT_TEXTS = frozenset("event kind name kernel parameters when on what where how direction".split())
_LAYOUT = r"[1-9]\d{0,8}:(?:[a-z][1-9]\d?@\d{1,9}(?:,[a-z][1-9]\d?@\d{1,9})*)?"


@contextmanager
def open_record(path: Path) -> Iterator[Record]:
    """Its runs last until the block ends."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise PorterError(f"{path}: {error.strerror}") from error
    with file, scratch_folder() as scratch:
        start = file.read(4)
        try:
            archive = zipfile.ZipFile(file)
        except _UNREADABLE as error:
            problem = "is not a record; make one with `porter check --record`"
            if start == b"PK\3\4":
                problem = "is cut short or damaged: the ZIP directory at its end can't be read; copy it again"
            raise PorterError(f"{path}: {problem}") from error
        yield _Reader(path, archive, scratch).record()


class _Reader:
    def __init__(self, path: Path, archive: zipfile.ZipFile, scratch: Path) -> None:
        self._path = path
        self._archive = archive
        self._scratch = scratch
        self._extracted: dict[str, Path] = {}

    def record(self) -> Record:
        index = self._index()
        self._pool = self._extract(model.SNAPSHOTS, index.part(model.SNAPSHOTS, None))
        programs = [self._program(one) for one in index["programs"].items(at_least=1)]
        if len({program.build.name for program in programs}) < len(programs):
            index["programs"].fail("has two programs of one name")
        return Record(
            path=self._path,
            side=index["side"].choice(get_args(model.Role)),
            target=index["target"].text(),
            arguments=index["arguments"].texts(),
            stdin=self._bytes(index["stdin"]),
            variables=index["variables"].texts(),
            thorough=index["thorough"].flag(),
            max_launches=index["max_launches"].optional(lambda field: field.integer(1)),
            programs=programs,
            notes=index["notes"].texts(),
        )

    def _index(self) -> Field:
        whole = Field(self._path, "", None)
        if model.INDEX not in self._archive.namelist():
            raise PorterError(f"{self._path}: is not a record, as it has no {model.INDEX}")
        index = whole.part("", _parse(self._read(self._extract(model.INDEX, whole), whole), whole))
        index["format"].choice([model.FORMAT])
        if (version := index["version"].integer(1)) > model.VERSION:
            raise PorterError(
                f"{self._path}: the field `version` is {version}, and this porter reads records up to "
                f"version {model.VERSION}; upgrade porter"
            )
        return index

    def _program(self, field: Field) -> RecordedProgram:
        plans = [self._plan(one) for one in field["plans"].items(at_least=1)]
        harness = field["harness"].optional(Field.mapping)
        if harness is None and (len(plans) > 1 or not plans[0].trials):
            field["plans"].fail("should hold one plan with a trial, as there is no harness")
        inputs = staging.Inputs(arguments=field["arguments"].texts())
        for one in field["files"].items():
            path, content = one["path"].path(), one["content"].optional(self._file)
            inputs.files[path] = staging.Input(content or self._scratch)
        return RecordedProgram(
            build=_build(field["name"].text(), field["build"]),
            compiled=field["compiled"].optional(lambda one: Compiled(True, one["compiler"].text(), "", None)),
            inputs=inputs,
            lacks_data=field["lacks_data"].flag(),
            harness=harness,
            plans=plans,
            sources=[self._source(one, plans) for one in field["sources"].items(at_least=1)],
        )

    def _plan(self, field: Field) -> RecordedPlan:
        obstacle = field["obstacle"].optional(lambda one: one.items(at_least=2))
        trials = [
            Trial(
                one["stage"].text(),
                one["label"].text(),
                one["arguments"].texts(),
                {str(name.path()): self._file(content) for name, content in one["files"].members()},
                {name.text(): limit.number() for name, limit in one["tolerance"].members()},
            )
            for one in field["trials"].items(at_least=obstacle is None)
        ]
        return RecordedPlan(
            field["kernel"].text(),
            tuple(trials),
            field["assumptions"].texts(),
            field["warnings"].texts(),
            {name.text(): reason.text() for name, reason in field["skipped"].members()},
            (obstacle[0].text(), obstacle[1].optional(Field.text) or "") if obstacle else None,
            field["left_out"].texts(),
        )

    def _source(self, field: Field, plans: list[RecordedPlan]) -> Recorded:
        runs = {}
        for one in field["runs"].items(at_least=1):
            trials = plans[one["plan"].integer(0, len(plans) - 1)].trials
            trial = trials[one["trial"].integer(0, len(trials) - 1)]
            if (probe := _probe(one["probe"])) is not None:
                runs[trial, probe] = self._run(field, one)
        played = {trial for trial, probe in runs if probe == Probe(max_launches=probe.max_launches)}
        if not runs or any(plan.trials[0] not in played for plan in plans if plan.trials):
            field["runs"].fail("lacks the plain run of a plan's first trial")
        return Recorded(runs)

    def _run(self, source: Field, field: Field) -> Run:
        finished = process.Finished(
            exit_code=field["exit_code"].integer(-255, 255),
            stdout=self._bytes(field["stdout"]),
            stderr=self._bytes(field["stderr"]),
            stopped=field["stopped"].choice((None, *get_args(process.Stopped))),
            signal=field["signal"].optional(Field.text),
            seconds=field["seconds"].number(),
            cpu_seconds=field["cpu_seconds"].number(),
        )
        traced = self._trace(field["trace"])
        names = source["executor"].text(), source["device"].text(), source["compiler"].optional(Field.text)
        return Run(
            describe(Side(*names, isolation=field["isolation"].optional(Field.text)), finished, traced),
            source["wave_size"].integer(1, 1024),
            source["is_emulated"].flag(),
            source["kernels"].texts(),
            source["doubts"].texts(),
            finished,
            traced,
            {name.text(): self._file(content) for name, content in field["files"].members()},
        )

    def _trace(self, field: Field) -> trace.Trace:
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        (folder / "trace.jsonl").symlink_to(self._file(field))
        (folder / "trace.data").symlink_to(self._pool)
        pool_bytes, has_end = self._pool.stat().st_size, False
        for number, line in enumerate(self._bytes(field).splitlines(), 1):
            place = field.part(f", line {number}", None)
            event = place.part("", _parse(line, place))
            _validate_event(event)
            has_end |= event["event"].value == "end"
            if event["event"].value == "start":
                event["version"].integer(1, trace.VERSION)
            if "data" in event.mapping() and event["data"].integer() + event["bytes"].integer() > pool_bytes:
                event["data"].fail(f"leads past the end of `{model.SNAPSHOTS}`")
        traced = trace.read(folder)
        if has_end and not traced.is_complete:
            field.fail("has an event that lacks a field, or that refers to no earlier one")
        return traced

    def _bytes(self, field: Field) -> bytes:
        return self._read(self._file(field), field)

    def _read(self, file: Path, field: Field) -> bytes:
        return file.read_bytes() if file.stat().st_size <= _LARGEST_IN_MEMORY else field.fail("is too large")

    def _file(self, field: Field) -> Path:
        digest = field.matching("[0-9a-f]{64}", "the SHA-256 of a blob")
        return self._extract(model.BLOBS + digest, field, digest)

    def _extract(self, name: str, field: Field, expected: str | None = None) -> Path:
        if name in self._extracted:
            return self._extracted[name]
        try:
            size = self._archive.getinfo(name).file_size
        except KeyError:
            field.fail(f"needs {name}, which the file lacks")
        if size > shutil.disk_usage(self._scratch).free:
            field.fail(f"needs {size >> 20} MiB, more than is free in {self._scratch.parent}")
        path, digest = self._scratch / f"part{len(self._extracted)}", hashlib.sha256()
        try:
            with self._archive.open(name) as member, path.open("wb") as copy:
                while chunk := member.read(1 << 20):
                    digest.update(chunk if expected else b"")
                    copy.write(chunk)
        except _UNREADABLE as error:
            field.fail(f"can't be read from {name} ({error})")
        if expected and digest.hexdigest() != expected:
            field.fail("refers to a blob whose content has changed")
        self._extracted[name] = path
        return path


def _parse(text: bytes, field: Field) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        field.fail(f"is not JSON ({error})")


def _validate_event(event: Field) -> None:
    for name, value in event.mapping().items():
        if name in _EVENT_NUMBERS:
            event[name].integer()
        elif name in _EVENT_TEXTS:
            event[name].text()
        elif name == "layout" and value:
            event[name].matching(_LAYOUT, "a layout such as 4:f4@0")
        elif name == "peak_bytes_per_second":
            event[name].optional(Field.number)
        elif name == "buffers":
            for buffer in event[name].items():
                _validate_event(buffer)


def _probe(field: Field) -> Probe | None:
    """None for a way of running that a later porter has added."""
    settings: dict[str, Any] = {}
    for name, value in field.members():
        default = Probe._field_defaults.get(name.text())
        if not isinstance(default, int):
            return None
        settings[name.text()] = value.flag() if isinstance(default, bool) else value.integer()
    return Probe(**settings)


def _build(name: str, field: Field) -> Program:
    """These reach a compiler's command line."""
    units = [
        Unit(
            Path(one["name"].text()),
            "cuda",
            defines=tuple(define.matching(r"[A-Za-z_].*", "a macro") for define in one["defines"].items()),
            standard=one["standard"].optional(lambda text: text.matching(r"[\w+:]+", "a language standard")),
        )
        for one in field["units"].items(at_least=1)
    ]
    libraries = tuple(
        one.matching(r"[\w+:][\w+.-]*", "a library's name") for one in field["libraries"].items()
    )
    flags = field["openmp"].flag(), libraries, field["relocatable_device_code"].flag()
    return Program(name, Path(), tuple(units), *flags)
