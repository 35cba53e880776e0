import itertools
import json
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from porter.checker import compiler
from porter.checker.building import Builder
from porter.checker.options import Probe
from porter.program import Program, Unit


class Ran(NamedTuple):
    folder: Path
    stdout: str
    events: list[dict]

    @property
    def numbers(self):
        return [int(word) for word in self.stdout.split()]

    def all(self, kind, field):
        return [event[field] for event in self.events if event["event"] == kind]


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Builds a source for the emulator, and gives a function that runs it with the fields of a Probe."""
    root, numbers = tmp_path_factory.mktemp("runs"), itertools.count()

    def make(source, dialect="cuda", finds_races=False):
        program = Program("main", source.parent, (Unit(source, dialect, ()),))
        command = Builder(compiler.find(), program, dialect, finds_races=finds_races).build(32).command

        def run(*arguments, environment=None, **probe):
            folder = root / str(next(numbers))
            folder.mkdir()
            variables = {"PORTER_TRACE": str(folder), "PORTER_DATA_BUDGET": str(1 << 24)}
            variables |= Probe(**probe).environment() | (environment or {})
            words = [*command, *map(str, arguments)]
            finished = subprocess.run(words, env=variables, capture_output=True, text=True, timeout=120)
            lines = (folder / "trace.jsonl").read_text().splitlines()
            return Ran(folder, finished.stdout, [json.loads(line) for line in lines])

        return run

    return make
