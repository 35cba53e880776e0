"""Shell commands stand for users' own builds."""

import struct
import sys

import pytest
from scaffold import lay_out, snapshot

import porter

NOISE = "$(od -An -N3 -tu4 /dev/urandom | tr -d ' ')"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")


def compared(original, port, **how):
    return porter.check_commands(original, f"true; {port}", **how).results["commands"]


@pytest.mark.parametrize(
    "line",
    [
        "sum 42",
        "PASS",
        f"sum 42 in {NOISE} ms",
        f"Elapsed time (ms): 0.{NOISE}, sum = 7",
        f"{NOISE} GB/s, {NOISE} GFLOPS, 3 wrong",
        f"kernel_time={NOISE} total=9",
    ],
)
def test_equal_results_match_in_part(line):
    result = compared(f'echo "{line}"', f'echo "{line}"')
    assert (result.verdict, result.exit_status) == ("match", 0)
    assert "output" in result.partial and "no kernel was traced" in result.warnings[0]


@pytest.mark.parametrize(
    ("original", "port", "verdict", "cause"),
    [
        ("echo sum 42", "echo sum 43", "mismatch", "output differs"),
        (f"echo {NOISE} ms sum 42", f"echo {NOISE} ms sum 43", "mismatch", "output differs"),
        (f"echo time {NOISE} ms error 1.5", f"echo time {NOISE} ms error 9.5", "mismatch", "output differs"),
        (f"echo {NOISE} ms PASS", f"echo {NOISE} ms FAIL", "mismatch", "its own test"),
        ("echo sum 42", f"echo sum {NOISE}", "mismatch", "output differs"),
        ("echo 1", "echo 1; exit 3", "mismatch", "exit status"),
        ("echo 1", "echo 1; kill -SEGV $$", "mismatch", "crashes"),
        ("echo 1 >a", "echo 2 >a", "mismatch", "output differs"),
        ("echo 1; echo >a", "echo 1", "mismatch", "different files"),
        ("echo 1 >a.txt", "echo 2 >b.txt", "mismatch", "output differs"),
        ("echo 1 >a.txt", "echo 1 >b.txt", "match", None),
        ("echo on NVIDIA A100; echo 4", "echo on AMD Instinct MI250X; echo 4", "match", None),
        ("echo NVIDIA A100 sum: 4", "echo AMD MI250X sum: 5", "mismatch", "output differs"),
        ("echo NVIDIA A100 sum 4; echo 1", "echo AMD MI250X sum 5; echo 1", "mismatch", "output differs"),
        ("echo NVIDIA A100: PASSED", "echo AMD MI250X: FAILED", "mismatch", "its own test"),
        ("echo 1.0000001", "echo 1.0000002", "match", None),
        ("echo 1.234", "echo 1.235", "inconclusive", "last digit"),
        ("true", "true", "inconclusive", "no result"),
        ("echo done", "echo done", "inconclusive", "no result"),
        (f"echo took {NOISE} us", f"echo took {NOISE} us", "inconclusive", "no result"),
        (f"echo n 5 sum {NOISE}", f"echo n 5 sum {NOISE}", "inconclusive", "varies"),
        ("echo 5, time 1 s", "echo 5, time 2 s", "inconclusive", "reads as a timing"),
        ("echo 1 FAILED", "echo 1 FAILED", "inconclusive", "own test"),
        ("echo 1; exit 2", "echo 1; exit 2", "inconclusive", "exits with an error"),
        ("echo 0: no CUDA-capable device", "echo 0: no CUDA-capable device", "inconclusive", "no GPU"),
        ("echo 1", "echo hipErrorNoDevice; exit 1", "not_run", "no GPU"),
        ("./absent", "echo 1", "not_run", "can't be started"),
        ("echo 1", "./absent", "not_run", "can't be started"),
    ],
)
def test_verdicts(original, port, verdict, cause):
    result = compared(original, port)
    assert result.verdict == verdict and (cause or "") in (result.cause or "")


def test_a_program_is_not_compared_with_itself():
    assert porter.check_commands("echo 1", "echo  1").cause == "the two commands run the same program"


@pytest.mark.parametrize(
    ("code", "values", "verdict"),
    [
        ("f", (1.0, 1.0), "match"),
        ("f", (1.0, 1.000001), "inconclusive"),
        ("i", (7000001, 7000002), "mismatch"),
    ],
)
def test_binary_files(tmp_path, code, values, verdict):
    lay_out(
        tmp_path / "here", {name: struct.pack(code, value) for name, value in zip("ab", values, strict=True)}
    )
    assert compared("cp a out", "cp b out").verdict == verdict


def test_commands_run_in_a_copy_of_the_folder(tmp_path):
    lay_out(
        tmp_path, {"here/build/app": '#!/bin/sh\ncat ../in.txt; echo "$1" >../in.txt\n', "here/in.txt": "3\n"}
    )
    (tmp_path / "here/build/app").chmod(0o755)
    before = snapshot(tmp_path)
    result = compared("cd build && ./app", "cd build && sh app", arguments=["a b"])
    assert (result.verdict, result.original.stdout, snapshot(tmp_path)) == ("match", "3\n", before)
    assert "1 written file" in result.compared


@pytest.mark.parametrize("exists", [False, True])
def test_an_absolute_output_is_compared_and_left_alone(tmp_path, exists):
    lay_out(tmp_path, {"out/result": "old"} if exists else {"out/other": ""})
    before = snapshot(tmp_path)
    result = compared(f"echo 1 >{tmp_path}/out/result", f"echo 2 > '{tmp_path}/out/result'")
    assert (result.verdict, snapshot(tmp_path)) == ("mismatch", before)
    assert result.difference.place.endswith(f"{tmp_path}/out/result")


@pytest.mark.parametrize(
    "script", ["head -c 3000000 /dev/zero >big", 'head -c 3000000 /dev/zero >"$TMPDIR/big"; sleep 60']
)
def test_written_bytes_are_limited(script):
    result = compared(script, "echo 1", disk=1 << 20)
    assert (result.verdict, result.cause) == ("inconclusive", "the original passes the disk limit")


def test_a_long_run_reports_progress():
    lines = []
    compared("sleep 60", "true", timeout=1.6, progress=lines.append)
    assert lines and lines[0].startswith("the original: ")


def test_large_data_is_readable_but_cannot_be_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(sys.modules["porter.checker.staging"], "_COPIED_DATA_BYTES", 2)
    lay_out(tmp_path, {"far/away/set/.deep/n": "12345\n"})
    script = "cat set/.deep/n; (echo 0 >set/.deep/n) 2>/dev/null; true"
    result = compared(script, script, data=[tmp_path / "far/away/set"])
    assert result.original.stdout == (tmp_path / "far/away/set/.deep/n").read_text() == "12345\n"
