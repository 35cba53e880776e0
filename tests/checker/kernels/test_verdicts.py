import json

import numpy as np
import pytest
from scaffold import lay_out, porter

from porter.api.kernels import check_kernel
from porter.checker import Options, kernels
from porter.errors import PorterError
from porter.runners import hipcc

KERNELS = """
#define count 2
__constant__ float gain;
template <class T> __global__ void clamp(const T* in, T* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = fmaxf(in[i] * gain, 0.f);
}
__global__ void ramp(int* steps) { steps[threadIdx.x] = count * threadIdx.x; }
"""
IN_HIP = "#include <hip/hip_runtime.h>\n" + KERNELS


@pytest.fixture
def check(make_program, monkeypatch):
    monkeypatch.setenv("HIPCC", "none")

    def run(candidate, **options):
        sides = make_program(KERNELS), make_program(candidate, "hip")
        return kernels.check_kernels(*sides, target="hip", options=Options(device="cpu", **options))

    return run


def test_a_file_of_kernels_matches_with_the_spec_that_is_written_for_it(tmp_path):
    lay_out(tmp_path, {"k.cu": KERNELS})
    assert porter("check", "k.cu", "--to", "hip", "--init-spec", cwd=tmp_path).returncode == 0
    result = json.loads(porter("check", "k.cu", "--to", "hip", "--json", cwd=tmp_path).stdout)
    assert (result["verdict"], result["original"]["launches"], result["never_launched"]) == ("match", 2, [])
    assert result["assumptions"] == ["clamp: grid 4"]


def test_a_mismatch_names_the_kernel_the_parameter_and_the_index(check):
    result = check(IN_HIP.replace("count * threadIdx.x", "count * (threadIdx.x & 127)"))
    place = result.difference
    assert (result.verdict, place.kernel, place.buffer, place.index) == ("mismatch", "ramp", "steps", 128)
    assert "clamp: match" in result.detail


def test_a_fault_that_only_nan_shows_needs_a_thorough_check(check):
    candidate = IN_HIP.replace("fmaxf(in[i] * gain, 0.f)", "in[i] * gain < 0 ? 0 : in[i] * gain")
    result = check(candidate, thorough=True, kernels=["clamp"])
    stages = {stage.name: stage.verdict for stage in result.stages}
    assert [stages[name] for name in ("default", "seeds", "sizes", "values")] == [*["match"] * 3, "mismatch"]
    assert (result.verdict, result.partial, result.never_launched) == ("mismatch", "clamp alone", ("ramp",))


def test_a_port_with_another_signature_does_not_match(check):
    result = check(IN_HIP.replace("int* steps", "int* steps, int more"), kernels=["ramp"])
    assert (result.verdict, result.detail) == ("inconclusive", "it has more parameters")
    assert result.cause == "in the candidate, the kernel's signature differs from the original's"


def test_a_port_that_can_not_be_launched_is_a_mismatch(check):
    result = check(IN_HIP.replace("void ramp", "void __launch_bounds__(64) ramp"), kernels=["ramp"])
    assert (result.verdict, result.cause) == ("mismatch", "in the candidate, the launch fails")


def test_faults_that_the_plainest_launch_hides_are_found(make_program, monkeypatch):
    monkeypatch.setenv("HIPCC", "none")
    source = """
    __global__ void stride(int* y, int n) {
        for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) y[i] = i;
    }
    template <class T> __global__ void copy(const T* x, T* y) { T v = x[threadIdx.x]; y[threadIdx.x] = v; }
    template __global__ void copy<float>(const float*, float*);
    template __global__ void copy<double>(const double*, double*);
    """
    wrong = "#include <hip/hip_runtime.h>\n" + source.replace("+= ", "+= 2 * ").replace("T v", "float v")
    sides = make_program(source), make_program(wrong, "hip")
    result = kernels.check_kernels(*sides, target="hip", options=Options(device="cpu"))
    assert (result.verdict, result.difference.kernel, result.difference.index) == ("mismatch", "stride", 768)
    assert "copy: match" in result.detail and "copy<double>: mismatch" in result.detail


def test_kernels_in_several_units_are_all_launched(make_program, monkeypatch):
    monkeypatch.setenv("HIPCC", "none")
    first, second = (f"static __global__ void {name}(int* out) {{ *out = 1; }}\n" for name in ("one", "two"))
    original = make_program(first, files={"other.cu": second + "int main() { return 3; }"})
    candidate = make_program(second + first, "hip")
    result = kernels.check_kernels(original, candidate, target="hip", options=Options(device="cpu"))
    assert (result.verdict, result.candidate.launches) == ("match", 2)


def test_the_api_takes_arrays(tmp_path, monkeypatch):
    monkeypatch.setenv("HIPCC", "none")
    lay_out(tmp_path, {"k.cu": KERNELS, "k.hip": IN_HIP.replace("0.f)", "-1.f)")})
    values = np.array([3, 0, 1, 0, -4, 0], np.float32)[::2]
    given = {"in": values, "out": np.zeros(3, np.float32), "n": np.int32(3)}
    how = {"to": "hip", "kernel": "clamp", "variables": {"gain": 2.0}, "device": "cpu"}
    how |= {"block": np.array([2, 1]), "tolerance": {"float32": np.float32(1e-3)}}
    (result,) = check_kernel(tmp_path / "k.cu", tmp_path / "k.hip", arguments=given, **how).results.values()
    assert (result.difference.index, result.difference.original, result.difference.candidate) == (
        2,
        "0.0",
        "-1.0",
    )
    with pytest.raises(PorterError, match=r"arguments\.in: the kernel takes float32 here, not float64"):
        check_kernel(tmp_path / "k.cu", tmp_path / "k.hip", arguments={"in": np.zeros(3)}, **how)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"kernel": 3}, "kernel: expected a kernel's name"),
        ({"arguments": {"a": 10**400}}, "arguments.a: this number is too large"),
        ({"grid": [10**5000]}, "grid: this number is too large"),
        ({"grid": np.array([1.5])}, "grid: expected a whole number"),
        ({"arguments": {3: 1}}, "arguments: expected names"),
    ],
)
def test_the_api_refuses_values_of_the_wrong_kind(given, message):
    with pytest.raises(PorterError, match=message):
        check_kernel("k.cu", to="hip", **given)


@pytest.mark.hipcc
def test_hipcc_builds_the_harness(make_program, tmp_path):
    entry = {"name": "clamp", "template": ["float"], "variables": ["gain"]}
    wrapped = kernels.wrap(make_program(IN_HIP, "hip"), {"version": 1, "kernels": [entry]}, tmp_path)
    compiled = hipcc.compile_program(wrapped)
    assert compiled.ok, compiled.log
