"""On the processor. The only real times that decide anything here are far apart; evals/tuning measures."""

import json

import pytest
from scripted_server import CutOff, ScriptedServer, Status

from porter.cli import main
from porter.tuning.bench import Bench

KERNEL = "__global__ void triple(int* x, int n) {{ int i = blockIdx.x * blockDim.x + threadIdx.x; {} }}"
SLOW = "if (i < n) { volatile int kept = x[i]; for (int k = 0; k < 5000; ++k) kept = kept; x[i] = 3 * kept; }"
HOST = """
#include <cstdlib>
int main(int, char** words) {
    int n = atoi(words[1]), *x;
    cudaMallocManaged(&x, n * sizeof(int));
    for (int i = 0; i < n; ++i) x[i] = rand() % 100;
    triple<<<(n + 63) / 64, 64>>>(x, n);
    cudaDeviceSynchronize();
}
"""
SPEC = """
version = 1
[kernels.triple]
block = [1]
grid = ["n"]
sizes = { n = { value = 64, min = 32, multiple_of = 32 } }
arguments = { x = { shape = ["n"], value = 5 } }
"""


@pytest.fixture
def tune(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.chdir(tmp_path)

    def run(text, *words, to="cpu"):
        (tmp_path / "triple.cu").write_text(text)
        status = main(["tune", "triple.cu", "--to", to, "--json", *words])
        assert (tmp_path / "triple.cu").read_text() == text
        return status, json.loads(capsys.readouterr().out)

    return run


def answer(body):
    return f"```cuda\n{KERNEL.format(body)}\n```"


def test_of_a_models_answers_only_the_right_one_wins(tune, tmp_path, monkeypatch):
    real = Bench.time
    monkeypatch.setattr(  # the cheat is made the fastest, so that it must meet the held-out size
        Bench, "time", lambda self, one, *rest: 1e-9 if "answer 5" in one.label else real(self, one, *rest)
    )
    monkeypatch.setattr(Bench, "check_alone", lambda *_: False)  # slow, and tested with the bench
    answers = (
        "Use more threads.",
        CutOff("```cuda\n__global__"),
        answer("static int calls; if (!calls++) x[i] *= 3;"),
        answer("if (i < n) x[i] *= 3;"),
        answer("if (i < n && n == 301) x[i] *= 3;"),
        Status(401),
    )
    with ScriptedServer(*answers) as server:
        how = "--rounds", "6", "--param", "block=64", "--repeats", "11", "--held-out", "277", "--", "301"
        status, found = tune(KERNEL.format(SLOW) + HOST, *server.flags, *how)
    assert (status, found["outcome"]) == (2, "tuned") and "check the key" in found["warnings"][0]
    assert [one["status"] for one in found["variants"]] == ["refused", "refused", "refused", "won", "wrong"]
    assert "can't be checked alone" in found["warnings"][1]
    assert "277" in found["variants"][4]["reason"]
    assert [race["size"] for race in found["variants"][3]["races"]] == ["arguments 301", "arguments 277"]
    prompts = [request.prompt for request in server.requests]
    assert "of the device's peak" in prompts[0] and "no fenced code block" in prompts[1]
    assert not any("arguments 277" in prompt for prompt in prompts)
    kernels = (tmp_path / "tuned/cpu/triple.kernels.cpp").read_text()
    assert "written by the model scripted" in kernels.splitlines()[0] and "5000" not in kernels
    assert "+" + KERNEL.format("if (i < n) x[i] *= 3;") in found["patch"]


def test_a_kernels_block_must_be_right_at_every_size(tune, tmp_path, monkeypatch):
    def time(_, variant, *__):
        return 1 / max((launch.block[0] for _, launch in variant.launches), default=1)

    monkeypatch.setattr(Bench, "time", time)
    (tmp_path / "triple.toml").write_text(SPEC)
    status, found = tune(KERNEL.format("x[i] *= 3;"), "--param", "block=32,64")
    assert status == 0
    assert [(one["status"], one["variant"]) for one in found["variants"]] == [
        ("won", "triple: block 32"),
        ("wrong", "triple: block 64"),
    ]
    assert [(one["name"], one["after"]) for one in found["changes"]] == [("block", "32"), ("grid", "2")]
    assert json.loads((tmp_path / "tuned/cpu/tuning.json").read_text())["changes"] == found["changes"]


@pytest.mark.parametrize("target", ["hip", pytest.param("metal", marks=pytest.mark.off_mac)])
def test_an_emulator_is_refused(tune, tmp_path, target):
    status, found = tune(KERNEL.format(SLOW) + HOST, to=target)
    assert (status, found["outcome"]) == (3, "not_run") and "emulator" in found["cause"]
    assert not (tmp_path / "tuned").exists()


def test_a_model_is_not_asked_without_isolation(tune, monkeypatch):
    monkeypatch.setenv("PORTER_ISOLATION", "none")
    with ScriptedServer() as server:
        status, found = tune(KERNEL.format(SLOW) + HOST, *server.flags)
    assert status == 2 and "isolation" in found["error"] and not server.requests


@pytest.mark.parametrize("words", [("--repeats", "6"), ("--rounds", "2"), ("--one-size", "--held-out", "3")])
def test_options_that_cannot_be_met_are_errors(tune, words):
    status, found = tune(KERNEL.format(SLOW) + HOST, *words)
    assert status == 2 and words[0] in found["error"]
