"""The options of `translate --to opencl`, the description of kernels, and what the docs show."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from opencl_kernels import Kernels, run_program, translate

import porter
from porter.cli import main
from porter.targets.opencl import pipeline

ROOT = Path(__file__).parents[3]
TEMPLATE = "template <class T, int N> __global__ void fill(T* out) { out[threadIdx.x] = N; }\n"
REFUSED = '__global__ void odd(int* out) { asm("no.such.instruction;"); }\n'
PLAIN = "__global__ void plain(int* out) { *out = 1; }\n"


def kernel_names(translation, program="main"):
    return [kernel["name"] for kernel in json.loads(translation.files[f"{program}.kernels.json"])["kernels"]]


def documented(language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs/opencl.md").read_text(), re.S)[1]


@pytest.mark.opencl
def test_the_documented_reduction_is_what_porter_writes(tmp_path, pocl_environment):
    example = ROOT / "examples/reduction.cu"
    assert run_program(example, tmp_path, pocl_environment).stdout == "sum 87500.0\nmax 10006\n"
    assert documented("cuda") in example.read_text()
    assert documented("c") == (tmp_path / "port/reduction.cl").read_text()


@pytest.mark.opencl
def test_the_documented_use_of_pyopencl_works(tmp_path, pocl_environment):
    example = ROOT / "examples/reduction.cu"
    porter.translate(example, to="opencl", output=tmp_path / "kernels", kernels=["reduce<float, Max>"])
    command = [sys.executable, "-c", documented("python")]
    run = subprocess.run(command, cwd=tmp_path, env=pocl_environment, capture_output=True, text=True)
    assert run.stdout == "999.0\n", run.stderr


@pytest.mark.opencl
def test_the_description_is_enough_to_pass_every_kind_of_argument(tmp_path):
    source = """
        struct Empty {};
        struct Options { bool negate; float3 shift; short weights[2][2]; };
        struct Span { int* data; int size; };
        __constant__ float scale[2] = {0.5f, -2};
        __device__ int calls = 40;
        __global__ void apply(float* out, Empty, Options options, bool flag, bool flipped, Span span,
                              size_t wide, int** unused) {
            extern __shared__ float staged[];
            flipped = !flipped;
            staged[0] = options.shift.z * scale[flag] + options.weights[1][0];
            out[0] = options.negate ? -staged[0] : staged[0];
            out[1] = flipped + span.size + (wide >> 32) + (span.data || unused) + ++calls;
        }
    """
    kernels = Kernels(source, tmp_path)
    arguments = {argument["name"]: argument for argument in kernels.description["kernels"][0]["arguments"]}
    assert arguments["span"]["pointer_offsets"] == [0]
    options, span = (np.zeros((), as_dtype(arguments[name]["layout"])) for name in ("options", "span"))
    options["negate"], options["shift"]["z"], options["weights"][1, 0], span["size"] = True, 3, 10, 100
    out = np.zeros(2, np.float32)
    kernels.launch("apply", 1, 1, out, b"\0", options.tobytes(), True, False, span.tobytes(), 7 << 32, None)
    assert out.tolist() == [-4, 149]


def as_dtype(layout):
    if isinstance(layout, dict):
        return np.dtype({**layout, "formats": list(map(as_dtype, layout["formats"]))})
    return np.dtype((as_dtype(layout[0]), tuple(layout[1])) if isinstance(layout, list) else layout)


@pytest.mark.opencl
def test_threads_may_store_neighbouring_components_of_a_vector(tmp_path):
    source = """__global__ void split(float2* pair) { if (threadIdx.x) pair->y = 2; else pair->x = 1; }"""
    kernels = Kernels(source, tmp_path)
    assert "((global float*)pair)[1] = 2;" in kernels.text
    pair = np.zeros(2, np.float32)
    kernels.launch("split", 1, 2, pair)
    assert pair.tolist() == [1, 2]


@pytest.mark.opencl
def test_a_load_through_a_restricted_pointer_stays_after_its_barrier(tmp_path):
    source = """__global__ void last(int* __restrict__ cells, int* __restrict__ out) {
        cells[threadIdx.x] = 1;
        __syncthreads();
        if (threadIdx.x == 0) for (int i = 0; i < blockDim.x; ++i) cells[i] = 2;
        __syncthreads();
        out[threadIdx.x] = cells[threadIdx.x];
    }"""
    cells, out = np.zeros((2, 8), np.int32)
    Kernels(source, tmp_path).launch("last", 1, 8, cells, out)
    assert out.tolist() == [2] * 8


def test_a_template_needs_an_instantiation(tmp_path):
    (problem,) = translate(TEMPLATE, tmp_path, kernels_only=True).diagnostics
    assert (problem.code, problem.severity, problem.line) == ("P0565", "error", 1)
    assert "--kernel" in problem.help
    assert not translate(TEMPLATE + PLAIN, tmp_path, kernels_only=True).refused


def test_refusals_in_other_kernels_do_not_count(tmp_path):
    source = TEMPLATE + REFUSED + PLAIN
    chosen = translate(source, tmp_path, kernels=["fill<short, 3>", "plain"])
    assert not chosen.diagnostics
    assert (sorted(chosen.files), len(kernel_names(chosen))) == (["main.cl", "main.kernels.json"], 2)
    whole = translate(source, tmp_path, kernels_only=True)
    assert whole.refused
    assert re.search(r'^#error "main.cu:2: P\d{4}', whole.files["main.cl"].decode(), re.M)
    with pytest.raises(porter.PorterError, match="absent"):
        translate(source, tmp_path, kernels=["absent"])


def test_a_kernel_is_taken_from_the_programs_that_have_it(tmp_path):
    folder = tmp_path / "programs"
    folder.mkdir()
    for name, kernel in (("first", TEMPLATE), ("second", PLAIN)):
        (folder / f"{name}.cu").write_text(kernel + "int main() {}\n")
    assert sorted(translate(folder, tmp_path, kernels=["plain"]).files) == [
        "second.cl",
        "second.kernels.json",
    ]
    with pytest.raises(porter.PorterError, match="absent"):
        translate(folder, tmp_path, kernels=["plain", "absent"])


def test_a_fault_of_porters_own_costs_only_that_program(tmp_path, monkeypatch):
    folder = tmp_path / "programs"
    folder.mkdir()
    for name in ("first", "second"):
        (folder / f"{name}.cu").write_text(PLAIN + "int main() {}\n")
    lower = pipeline.lower
    monkeypatch.delenv("PORTER_TRACEBACK", raising=False)
    monkeypatch.setattr(pipeline, "lower", lambda module, how: {"second": lower}[module.name](module, how))
    port = translate(folder, tmp_path, kernels_only=True)
    assert [(found.code, found.path.name) for found in port.diagnostics] == [("P0569", "first.cu")]
    assert port.files["first.cl"].startswith(b"#error")
    assert kernel_names(port, "second") == ["plain"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_comments_in_any_encoding_become_utf8(tmp_path, encoding):
    source = tmp_path / "main.cu"
    source.write_bytes(("// 把结果写入数组\r\n" + PLAIN).encode(encoding))
    port = translate(source, tmp_path, kernels_only=True)
    assert not port.refused
    assert "// 把结果写入数组\nkernel void plain(" in port.files["main.cl"].decode()


@pytest.mark.opencl
def test_a_requested_instantiation_is_checked_alone(tmp_path, capsys):
    command = ["translate", str(ROOT / "examples/reduction.cu"), "--to", "opencl", "-o", str(tmp_path)]
    assert main([*command, "--kernel", "reduce<float, Max>", "--check", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["verdict"] == "match"


def test_the_command_prints_kernels_or_ir(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("main.cu").write_text(
        "__device__ void set(int& x) { x = 1; }\n__global__ void k(int* p) { set(*p); }"
    )
    shown = {}
    for flags in ("--kernel k -o -", "--emit ir", "--emit source-ir"):
        assert main(["translate", "main.cu", "--to", "opencl", *flags.split()]) == 0
        shown[flags] = capsys.readouterr().out
    assert "kernel void k(global int* p) {" in shown["--kernel k -o -"]
    assert "set(x: *global i32)" in shown["--emit ir"]
    assert "set(x: &i32)" in shown["--emit source-ir"]
    assert not Path("ported").exists()
    assert main(["translate", "main.cu", "--to", "hip", "--kernels-only"]) == 2
