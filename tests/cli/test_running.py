"""Programs as they really run: with standard input, variables, data and output files."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest
from scaffold import READER, lay_out, porter, snapshot

from porter import check_commands
from porter.checker import standard_input
from porter.cli import main


@pytest.fixture
def check(tmp_path):
    lay_out(tmp_path, {"src/k.cu": READER})

    def run(*words, command="check", **how):
        finished = porter(command, "src/k.cu", "--to", "hip", "--json", *words, cwd=tmp_path, **how)
        return json.loads(finished.stdout)

    return run


@pytest.fixture
def pipe():
    ends = os.pipe()
    yield ends
    for end in ends:
        with suppress(OSError):
            os.close(end)


def outputs(record):
    return {side["stdout"] for side in (record["original"], *record["candidate_runs"])}


@pytest.mark.parametrize("command", [["check"], ["translate", "--check"]])
def test_every_run_gets_the_same_piped_input(check, pipe, command):
    os.write(pipe[1], b"21\n")
    os.close(pipe[1])
    record = check(*command[1:], "--", "stdin", command=command[0], stdin=pipe[0])
    assert (record["verdict"], outputs(record)) == ("match", {"42\n"})


def test_input_that_no_program_reads_is_neither_awaited_nor_swallowed(check, pipe):
    os.write(pipe[1], b"the loop's next line\n")
    record = check(stdin=pipe[0])
    assert (record["verdict"], record["notes"]) == ("match", [])
    assert os.read(pipe[0], 99) == b"the loop's next line\n"


def test_a_file_is_read_from_its_position_which_stays(check, tmp_path):
    with open(lay_out(tmp_path, {"list": "1\n2\n"}) / "list", "rb", buffering=0) as file:
        file.seek(2)
        assert (outputs(check("--", "stdin", stdin=file.fileno())), file.tell()) == ({"4\n"}, 2)
    assert outputs(check("--stdin", "list", "--", "stdin")) == {"2\n"}


def test_a_pipe_that_stays_open_is_ended_with_a_note(pipe, monkeypatch):

    monkeypatch.setattr(standard_input, "_SILENCE_SECONDS", 0.2)
    os.write(pipe[1], b"5\n")
    with open(pipe[0], "rb", closefd=False) as source:
        result = check_commands("cat", "cat /dev/stdin", stdin=source)
    assert (result.verdict, result.results["commands"].original.stdout) == ("match", "5\n")
    assert "silent" in result.notes[0]


def test_a_terminal_gives_no_input_and_shows_progress(tmp_path):
    lay_out(tmp_path, {"k.cu": READER})
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "porter", "check", "k.cu", "--timeout", "2.5", "--", "stdin", "forever"]
    finished = subprocess.run(
        command, cwd=tmp_path, stdin=theirs, stderr=theirs, env={**os.environ, "HIPCC": "none"}
    )
    shown = os.read(ours, 1 << 16)
    os.close(ours), os.close(theirs)
    assert finished.returncode == 3 and b" launches" in shown and shown.endswith(b"\r\x1b[K")


def test_only_named_variables_reach_a_program(check):
    assert outputs(check("--", "env", NUMBER="4")) == {"2\n"}
    assert outputs(check("--env", "NUMBER", "--", "env", NUMBER="4")) == {"8\n"}


@pytest.mark.parametrize("path", ["../sets/one/n", "sets/one/n", "{}/sets/one/n"])
def test_data_is_where_the_program_looks(check, tmp_path, path):
    lay_out(tmp_path, {"sets/one/n": "6"})
    record = check("--data", "sets/one", "--env", f"FILE={path.format(tmp_path)}", "--", "file")
    assert (record["verdict"], outputs(record)) == ("match", {"12\n"})


def test_a_file_written_at_an_absolute_path_is_compared(check, tmp_path):
    wrong = "#include <hip/hip_runtime.h>\n" + READER.replace("cuda", "hip").replace('"is %d', '"was %d')
    lay_out(tmp_path, {"wrong.hip": wrong, "out/old.txt": "kept"})
    before = snapshot(tmp_path)
    for name in ("new.txt", "old.txt"):
        record = check("wrong.hip", "--", "write", tmp_path / "out" / name)
        assert record["verdict"] == "mismatch" and record["difference"]["place"].endswith(
            f"{tmp_path}/out/{name}"
        )
    assert snapshot(tmp_path) == before


def test_a_part_is_labelled(check):
    record = check("--max-launches", "3", "--device", "cpu", "--", "env", "forever")
    assert record["verdict"] == "match" and "3 launches" in record["partial"]


def test_eval_falls_back_to_a_part_and_counts_it_apart(tmp_path):
    lay_out(tmp_path, {"suite/a.cu": READER, "suite/b.cu": READER, "list": "b env forever\n"})
    flags = "--args", "list", "--timeout", "2", "--fallback-launches", "2", "--env", "NUMBER=3", "--json"
    record = json.loads(porter("eval", "suite", "--to", "hip", *flags, cwd=tmp_path).stdout)
    assert [row["outcome"] for row in record["programs"]] == ["matched", "partly_matched"]
    assert (record["totals"]["hip"]["matched"], record["totals"]["hip"]["partly_matched"]) == (1, 1)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("check", "is needed"),
        ("check k.cu --env UNSET_ANYWHERE", "no such variable"),
        ("check k.cu --env =1", "NAME=VALUE"),
        ("check k.cu --env PORTER_TRACE=x", "steer"),
        ("check k.cu --data absent", "absent"),
        ("check k.cu --stdin absent", "absent"),
        ("check k.cu --max-launches 0", "above 0"),
        ("check k.cu --device tpu", "tpu"),
        ("check k.cu --side port", "--record"),
        ("check k.cu k.hip --against r", "one path"),
        ("check k.cu --against r --record s", "--record"),
        ("check k.cu --init-spec", "has a `main`"),
        ("check --run-original a", "together"),
        ("check k.cu --run-original a --run-port b", "no sources"),
        ("check --run-original a --run-port b --thorough", "--thorough"),
        ("check --run-original 'a --run-port b", "quotation"),
        ("translate k.cu --to hip --thorough", "--check"),
        ("eval . --to hip --no-run --thorough", "--no-run"),
    ],
)
def test_bad_usage_is_explained(tmp_path, monkeypatch, capsys, words, complaint):
    monkeypatch.chdir(lay_out(tmp_path, {"k.cu": READER}))
    assert main(words.split()) == 2 and complaint in capsys.readouterr().err
