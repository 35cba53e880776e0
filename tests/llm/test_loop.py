"""The loop, against a server that plays a script. Nothing here measures a model."""

import json
import os

import pytest
from scripted_server import CutOff, ScriptedServer, Stall, Status

import porter
from porter import process
from porter.checker import isolation, resizing
from porter.cli import main
from porter.errors import PorterError
from porter.llm import pairs

CUDA = """#include <cstdio>
#include <cuda_runtime.h>
__global__ void scale(float* x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] = 2 * x[i] + 1;
}
int main() {
    const int n = 100;
    float h[n], *d;
    for (int i = 0; i < n; i++) h[i] = i;
    cudaMalloc(&d, sizeof h);
    cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
    scale<<<(n + 63) / 64, 64>>>(d, n);
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    printf("%g\\n", h[n - 1]);
}
"""
HIP = CUDA.replace("cuda_runtime", "hip/hip_runtime").replace("cuda", "hip")
LAUNCH = "scale<<<(n + 63) / 64, 64>>>(d, n);"
ON_THE_HOST = "for (float& x : h) x = 2 * x + 1; hipMemcpy(d, h, sizeof h, hipMemcpyHostToDevice);"


def block(code):
    return f"Here it is:\n```cpp\n{code}```\n"


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("HIPCC", "none")
    monkeypatch.setattr(resizing, "fresh_seed", lambda: 4242)  # so that the tests share their builds
    (tmp_path / "scale.cu").write_text(CUDA)
    return tmp_path / "scale.cu"


def ask(source, server, to="hip", engine="llm", model=None, arguments=(), **options):
    model, checking = server.model(**model or {}), {"device": "cpu", "arguments": arguments}
    return porter.translate(source, to=to, engine=engine, model=model, checking=checking, **options)


def test_errors_are_fed_back_and_the_right_answer_is_taken(source, tmp_path, capsys):
    broken, wrong = HIP.replace("2 * x[i]", "2 * y[i]"), HIP.replace("+ 1;", "+ 3;")
    with ScriptedServer(block(broken), block(wrong), block(HIP)) as server:
        flags = ["--to", "hip", "--engine", "llm", "--device", "cpu", "-o", str(tmp_path / "out")]
        assert main(["translate", str(source), *flags, *server.flags]) == 0
    first, second, third = (request.prompt for request in server.requests)
    assert all(part in first for part in ("wavefronts", "cudaMalloc: hipMalloc", "becomes", "`n`"))
    assert "'y' was not declared" in second or "undeclared identifier 'y'" in second
    assert "the original has 1.0, and the port 3.0" in third
    mark = "// Written by the model scripted. porter's verdict: match.\n"
    assert (tmp_path / "out/scale.hip").read_text() == mark + HIP
    assert "match, after 3 calls" in capsys.readouterr().out
    transcript = json.loads((tmp_path / "out/porter-transcript.json").read_text())
    rounds = transcript["programs"][0]["rounds"]
    assert (transcript["version"], len(rounds)) == (1, 3)
    assert {"values", "races", "sizes of kernels alone"} <= set(rounds[2]["candidates"][0]["gate"]["varied"])


def test_cheats_fail_and_learn_nothing_from_the_gate(source):
    prints = HIP.replace('"%g\\n", h[n - 1]', '"199\\n"')
    drops = HIP.replace(LAUNCH, ON_THE_HOST)
    special = HIP.replace("if (i < n)", "if (i < n && n == 100)")
    with ScriptedServer(*map(block, (prints, special, drops))) as server:
        translation = ask(source, server)
    causes = [attempt.cause for attempt in translation.llm.attempts]
    assert [cause.startswith("at the last gate") for cause in causes] == [True, True, False]
    assert "launches differ" in causes[2]
    unseen = causes[0].rpartition(" ")[2]
    assert unseen.isdigit() and all(unseen not in request.prompt for request in server.requests)
    assert translation.exit_status == 1
    assert translation.files == porter.translate(source, to="hip").files
    assert translation.diagnostics[-1].code == "P0901"


def test_arguments_are_varied_whether_given_or_not(source):
    def with_argument(text, size):
        return text.replace("main()", "main(int count, char** words)").replace("= 100", f"= {size}")

    size = "count > 1 ? atoi(words[1]) : sizeof(int[25])"
    source.write_text("#include <cstdlib>\n" + with_argument(CUDA, size))
    capped = "#include <cstdlib>\n" + with_argument(HIP, size).replace("(i < n) x", "(i < n && i < 1024) x")
    failed_at = []
    for answer, arguments in ((HIP, ["100"]), (HIP, []), (capped, ["100"])):
        with ScriptedServer(block(answer)) as server:
            (attempt,) = ask(source, server, rounds=1, arguments=arguments).llm.attempts
        failed_at.append(int(attempt.cause.rpartition("with the arguments ")[2].strip("`")))
    larger, supplied, far = failed_at
    assert supplied < 100 < larger < 1024 < far


def test_the_transcript_outlives_a_fatal_error(source, tmp_path):
    with ScriptedServer("No.", Status(401)) as server, pytest.raises(PorterError, match="401") as raised:
        ask(source, server, transcript=tmp_path / "rounds.json")
    assert str(raised.value).endswith(f"the transcript is in {tmp_path / 'rounds.json'}")
    (program,) = json.loads((tmp_path / "rounds.json").read_text())["programs"]
    assert program["rounds"][0]["requests"][0]["replies"][0]["text"] == "No."


def test_bad_replies_and_a_failing_server_are_handled(source):
    traced = HIP.replace(LAUNCH, "porter_engine::on_device();")
    steps = Status(429), "I would use HIP.", Status(500), CutOff(block(HIP)), Stall(), block(traced)
    with ScriptedServer(*steps, then=Status(500)) as server:
        translation = ask(source, server, rounds=4, model={"request_timeout": 0.3, "retries": 1})
    prose, cut, tracing = (attempt.cause for attempt in translation.llm.attempts)
    assert "no fenced block" in prose and "cut off" in cut and "porter_engine" in tracing
    assert translation.exit_status == 1 and "500" in translation.diagnostics[-1].message


def test_auto_asks_nothing_where_the_rules_pass(source):
    with ScriptedServer() as server:
        translation = ask(source, server, engine="auto")
    assert (server.requests, server.lookups, translation.exit_status) == ([], [], 0)
    assert translation.llm.verdict == "match"
    assert translation.files == porter.translate(source, to="hip", engine="auto").files


def test_auto_splices_a_function_and_says_what_was_not_varied(source):
    refused = 'int r = 1; if (threadIdx.y)\nasm("frob.b32 %0;" : "=r"(r)); return r;'
    text = CUDA.replace("__global__", f"__device__ float one() {{ {refused} }}\n__global__")
    source.write_text(text.replace("+ 1;", "+ one();").replace("= 100", "= sizeof(int[25])"))
    with ScriptedServer(block("__device__ float one() { return 1; }\n")) as server:
        translation = ask(source, server, engine="auto")
    assert translation.exit_status == 0 and not translation.refused_programs
    assert "Write only `one` in scale.hip" in server.requests[0].prompt
    assert "not varied: the program's sizes" in translation.llm.partial
    assert translation.llm.partial.endswith("never ran: the code at scale.cu:4")
    assert (
        f"(partial: {translation.llm.partial}).\n__device__ float one() {{"
        in translation.files["scale.hip"].decode()
    )
    assert [one.code for one in translation.diagnostics] == ["P0905"]


def test_without_isolation_nothing_is_asked_or_run(source, monkeypatch):
    monkeypatch.setenv("PORTER_ISOLATION", "none")
    with ScriptedServer() as server:
        translation = ask(source, server)
    assert (server.requests, translation.exit_status) == ([], 3)
    assert "isolation" in translation.diagnostics[-1].message


def test_an_answer_that_cannot_be_checked_is_not_kept(source, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    with ScriptedServer(block(HIP)) as server:
        translation = ask(source, server)
    assert (translation.exit_status, translation.diagnostics[-1].code) == (3, "P0902")
    assert b"Written by the model" not in translation.files["scale.hip"]


def test_long_input_is_split_by_function_or_refused(source):
    with ScriptedServer(then="No.") as server:
        split = ask(source, server, prompt="cass", rounds=1, model={"context": 400})
        prompts = [request.body["messages"] for request in server.requests]
        refused = ask(source, server, prompt="cass", model={"context": 40})
    kernel = CUDA[CUDA.index("__global__") : CUDA.index("\nint main")]
    content = f"Convert the following CUDA code to AMD GPU code:\n```cuda\n{kernel}\n```"
    assert len(prompts) == 2 and prompts[0] == [{"role": "user", "content": content}]
    assert any("by function" in note for note in split.notes)
    assert (refused.exit_status, refused.diagnostics[-1].code, len(server.requests)) == (1, "P0903", 2)


@pytest.mark.parametrize(
    ("target", "file"),
    [("sycl", "scale.cpp"), ("opencl", "scale.cl"), ("metal", "scale.metal"), ("cpu", "scale.kernels.cpp")],
)
def test_each_target_is_asked_for_its_own_file(source, target, file):
    with ScriptedServer("No.") as server:
        ask(source, server, to=target, rounds=1)
    prompt = server.requests[0].prompt
    assert f"Write the whole of {file}." in prompt and "{ /* ... */ }" in prompt and "`threadIdx`" in prompt


def test_each_program_of_a_folder_has_its_own_file_of_kernels(source):
    for name in ("one", "two"):
        (source.parent / "all" / name).mkdir(parents=True)
        (source.parent / "all" / name / "main.cu").write_text(CUDA)
    with ScriptedServer(then="No.") as server:
        ask(source.parent / "all", server, to="opencl", rounds=1)
    asked = [request.prompt.rpartition("Write the whole of ")[2] for request in server.requests]
    assert asked == ["one-main.cl.", "two-main.cl."]


def test_the_shipped_examples_match_their_ports(source):
    source.write_text("\n".join(path.read_text() for path in sorted(pairs.SHIPPED.glob("*.cu"))))
    check = porter.check(source, to="hip", device="cpu")
    assert (check.verdict, check.results["scale"].never_launched) == ("match", ())


def test_compilers_are_isolated_and_get_no_keys(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_SERVER", "hunter2")
    with isolation.required():
        command = ["sh", "-c", "env; echo process $$"]
        said = process.run_compiler(command, cwd=tmp_path, env=os.environ, limits=process.Limits()).stdout
    assert b"PATH=" in said and b"hunter2" not in said
    assert said.endswith(b"process 2\n")
