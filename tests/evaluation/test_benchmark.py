import json
import re
from pathlib import Path

import pytest
from scaffold import lay_out, porter
from scripted_server import ScriptedServer, Status
from small_program import hip

from porter import PorterError
from porter.cli import main
from porter.evaluation import datasets, suite, tables
from porter.llm import gate, pairs

BENCHMARK = Path(__file__).parents[2] / "evals" / "benchmark"
RIGHT = hip((BENCHMARK / "grayscale.cu").read_text())
EVAL = ("eval", BENCHMARK, "--to", "hip", "--jobs", "1")


def fenced(code):
    return f"Here it is.\n```cpp\n{code}```\n"


def kernels_of(path):
    """Each one's text, without white space."""
    found = re.finditer(r"^__global__.*?(?:^}|}\n\n)", path.read_text(), re.M | re.S)
    return ["".join(kernel[0].split()) for kernel in found]


def test_the_index_describes_every_program():
    entries = datasets.with_index(suite.find_entries(BENCHMARK), BENCHMARK)
    rows = list(tables.read_tsv(BENCHMARK / "index.tsv"))
    assert [row.name for row in rows] == [entry.name for entry in entries] and len(rows) >= 60
    assert len({entry.domain for entry in entries}) >= 12
    assert {entry.level for entry in entries} == {"1", "2", "3"}
    assert sum(row.values["beyond_rules"] != "-" for row in rows) >= 10
    assert all(f"atoi(argv[1]) : {entry.size};" in entry.path.read_text() for entry in entries)


def test_no_benchmark_program_can_be_an_example():
    shipped = "".join("".join(path.read_text().split()) for path in pairs.SHIPPED.iterdir())
    for path in BENCHMARK.glob("*.cu"):
        assert kernels_of(path) and not any(kernel in shipped for kernel in kernels_of(path))
    with pytest.raises(PorterError, match="can't serve as examples"):
        pairs.Pairs(BENCHMARK, "hip")


def test_predictions_are_judged_on_unseen_input_and_a_missing_one_fails(tmp_path):
    fitted = RIGHT.replace("argc > 1 ? atoi(argv[1]) : 500", "500")
    answers = [{"id": "grayscale", "text": [fenced(RIGHT), fitted]}, {"id": "grayscale.cu", "text": None}]
    lay_out(tmp_path, {"answers.jsonl": "\n".join(map(json.dumps, answers))})
    flags = "--only grayscale,sobel --predictions answers.jsonl --columns prediction=text --json"
    record = json.loads(porter(*EVAL, *flags.split(), cwd=tmp_path).stdout)
    grayscale, sobel = record["programs"]
    assert (grayscale["outcome"], grayscale["samples"], grayscale["samples_matched"]) == ("matched", 3, 1)
    assert (grayscale["speedup"], sobel["cause"]) == (None, "no answer was given")
    assert record["scores"][0]["pass_at"] == pytest.approx({"1": 1 / 6, "3": 0.5})


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"name": "nothing", "prediction": "x"}, "there is no program called 'nothing'"),
        ({"name": "sobel", "prediction": 3}, "'prediction' must be text"),
        ({"name": "sobel", "prediction": {"../a.hip": "x"}}, "'../a.hip' is not the relative name"),
        ({"name": "sobel", "prediction": "x", "target": "rocm"}, "the target 'rocm' is unknown"),
    ],
)
def test_a_malformed_prediction_is_named(tmp_path, capsys, row, cause):
    lay_out(tmp_path, {"answers.jsonl": json.dumps(row)})
    assert main([*map(str, EVAL), "--predictions", str(tmp_path / "answers.jsonl")]) == 2
    assert f"answers.jsonl:1: {cause}" in capsys.readouterr().err


def test_predictions_never_run_without_isolation(tmp_path):
    lay_out(tmp_path, {"answers.jsonl": json.dumps({"name": "grayscale", "prediction": RIGHT})})
    finished = porter(*EVAL, "--predictions", "answers.jsonl", cwd=tmp_path, PORTER_ISOLATION="none")
    assert finished.returncode == 2 and "isolation" in finished.stderr


def test_a_repair_is_scored_apart_and_no_prompt_shows_another_program(monkeypatch, capsys):
    monkeypatch.setenv("HIPCC", "none")
    monkeypatch.setattr(gate.Gate, "run", lambda *_: gate.Passage())  # slow, and tested with the loop
    with ScriptedServer("I can't.", "Nor can I.", then=fenced(RIGHT)) as server:
        flags = "--only grayscale --engine llm --samples 2 --temperature 0.7 --no-reply-cache --json"
        assert main([*map(str, EVAL), *flags.split(), *server.flags]) == 0
    record = json.loads(capsys.readouterr().out)
    whole = record["scores"][0]
    assert (whole["compiled"], whole["matched_at_once"], whole["matched_after_repair"]) == (1, 0, 1)
    assert whole["pass_at"] == {"1": 0, "2": 0} and whole["prompt_tokens"] > whole["reply_tokens"] > 0
    assert (record["settings"]["temperature"], record["settings"]["samples"]) == (0.7, 2)
    sent = "".join("".join(request.prompt.split()) for request in server.requests)
    shown = [path.stem for path in BENCHMARK.glob("*.cu") if any(one in sent for one in kernels_of(path))]
    assert shown == ["grayscale"]


def test_a_server_that_never_answers_is_no_score(capsys):
    with ScriptedServer(then=Status(503)) as server:
        assert main([*map(str, EVAL), "--engine", "llm", "--retries", "0", *server.flags]) == 2
    said = capsys.readouterr()
    assert len(server.requests) == 1 and "503" in said.err and not said.out


def test_a_prediction_for_a_table_must_hold_at_sizes_that_the_program_does_not_use(tmp_path):
    program = (
        "__global__ void fill(int* x, int n) { int i = blockIdx.x * 8 + threadIdx.x; if (i < n) x[i] = 7; }\n"
        "int main() { int* x; cudaMalloc(&x, 20); fill<<<1, 8>>>(x, 5); cudaFree(x); }\n"
    )
    row = {"source": program, "prediction": hip(program).replace("i < n", "i < 5")}
    lay_out(tmp_path, {"set.jsonl": json.dumps(row)})
    flags = "set.jsonl --to hip --predictions set.jsonl --json"
    (found,) = json.loads(porter("eval", *flags.split(), cwd=tmp_path).stdout)["programs"]
    assert found["outcome"] == "mismatched" and "unseen sizes" in found["cause"]


def test_auto_asks_only_for_what_the_rules_miss_and_a_wrong_key_is_no_score(tmp_path):
    with ScriptedServer(then=Status(401)) as server:
        flags = "--only grayscale,ptx_gcd --engine auto --no-reply-cache --json"
        finished = porter(*EVAL, *flags.split(), *server.flags, cwd=tmp_path)
    record = json.loads(finished.stdout)
    assert [(row["outcome"], row["model_calls"]) for row in record["programs"]] == [("matched", 0)]
    assert finished.returncode == 2 and record["interrupted"] and "401" in finished.stderr
