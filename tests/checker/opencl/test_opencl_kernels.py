"""Kernels without a program, and how a device's own arithmetic and order of threads are judged."""

import numpy as np
import pytest

import porter

pytestmark = pytest.mark.opencl

PAIRS = {
    "cancel": ("out[at] = x[at] * x[at] - y[at];",) * 2,
    "amplify": (
        "out[at] = (sinf(x[at]) - y[at]) * 1e3f;",
        "out[at] = (nextafter(sin(x[at]), 2) - y[at]) * 1e3f;",
    ),
    "rank": ("out[atomicAdd(count, 1)] = x[at];", "out[atomic_inc(count)] = x[255 - at];"),
    "total": ("atomicAdd(out, y[at]);", "if (at == 0) for (int i = 0; i < 256; ++i) *out += y[i * 7 % 256];"),
    "stale": (
        "__shared__ float tile[8]; out[at] = x[at] + tile[at % 8];",
        "out[at] = x[at] + 5;  // as if local memory had held that",
    ),
}
X = np.linspace(1.01, 1.4, 256, dtype=np.float32)


def check_pair(folder, name, y=X, change=("", "")):
    """One of PAIRS, with `change` made to the port."""
    cuda, opencl = PAIRS[name]
    head = "void {0}({1} const float* x, {1} const float* y, {1} float* out, {1} int* count)"
    (original := folder / "pair.cu").write_text(
        f"__global__ {head.format(name, '')} {{ int at = threadIdx.x; {cuda} }}"
    )
    body = f"int at = get_local_id(0); {opencl.replace(*change)}\n"
    (port := folder / "pair.cl").write_text(f"kernel {head.format(name, 'global')} {{ {body} }}")
    arguments = {"x": X, "y": y, "out": np.zeros_like(X), "count": np.zeros(1, np.int32)}
    check = porter.check_kernel(original, port, to="opencl", arguments=arguments, grid=1, block=256)
    (result,) = check.results.values()
    return result


def test_fused_multiply_adds_are_no_fault_and_excuse_none(tmp_path):
    nearly = X * X - np.float32(1e-4)
    result = check_pair(tmp_path, "cancel", nearly)
    assert (result.verdict, result.partial, result.largest_error) == ("match", None, 0), result.render()
    assert any("with multiply-adds fused" in warning for warning in result.warnings)
    # This error is no larger than that of fusing.
    assert check_pair(tmp_path, "cancel", nearly, (";", " + 3e-8f;")).verdict == "mismatch"


def test_a_result_that_fusing_changes_wholly_is_only_a_partial_match(tmp_path):
    result = check_pair(tmp_path, "cancel", X * X - np.float32(2e-7))
    assert (result.verdict, result.partial) == ("match", "a build without fused multiply-adds")


def test_another_math_library_gets_as_much_room_as_it_can_explain(tmp_path):
    nearly = np.sin(X) - np.float32(1e-3)
    result = check_pair(tmp_path, "amplify", nearly)
    assert result.verdict == "match" and result.largest_error > 1e-5, result.render()
    assert {finding.kind for finding in result.findings} == {"rounding"}
    assert check_pair(tmp_path, "amplify", nearly, ("1e3f", "1.002e3f")).verdict == "mismatch"
    loose = check_pair(tmp_path, "amplify", np.sin(X) - np.float32(2e-5), ("1e3f", "1.012e3f"))
    assert loose.verdict == "match" and "moves with rounding" in loose.partial, loose.render()


def test_a_buffer_that_atomics_fill_is_compared_sorted(tmp_path):
    result = check_pair(tmp_path, "rank", change=("255 - at", "(at + 9) % 256"))
    assert (result.verdict, result.partial) == ("match", "some buffers' values, but not their places")
    assert check_pair(tmp_path, "rank", change=("255 - at", "at / 2")).verdict == "mismatch"


def test_a_sum_by_atomics_may_round_differently(tmp_path):
    terms = np.where(np.arange(256) < 128, X * 300, 0.1 - X[::-1] * 300).astype(np.float32)
    result = check_pair(tmp_path, "total", terms)
    assert result.verdict == "match" and result.largest_error > 1e-5, result.render()
    assert [finding.kind for finding in result.findings] == ["order"]


def test_shared_memory_that_the_original_never_writes_decides_nothing(tmp_path):
    result = check_pair(tmp_path, "stale")
    assert (result.verdict, result.cause) == ("inconclusive", "the original's results are not fixed")
    assert [finding.kind for finding in result.findings] == ["uninitialised"]


def test_another_signature_is_no_mismatch(tmp_path):
    (tmp_path / "set.cu").write_text("__global__ void set(float* out, int value) { *out = value; }")
    (tmp_path / "set.cl").write_text("kernel void set(global float* out, long value) { *out = value; }")
    check = porter.check(tmp_path / "set.cu", tmp_path / "set.cl", to="opencl")
    assert check.verdict == "inconclusive" and "signature differs" in check.cause


def test_a_broken_pyopencl_is_no_mismatch(tmp_path, monkeypatch):
    (tmp_path / "pyopencl.py").write_text("raise ImportError('built for another NumPy')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    result = check_pair(tmp_path, "cancel")
    assert result.verdict == "not_run" and "pyopencl (built for another NumPy)" in result.cause


def test_bare_kernels_can_be_recorded_and_checked_later(tmp_path):
    (source := tmp_path / "set.cu").write_text("__global__ void set(int* out) { out[threadIdx.x] = 7; }")
    (port := tmp_path / "set.cl").write_text("kernel void set(global int* out) { out[get_local_id(0)] = 8; }")
    porter.record(source, tmp_path / "set.record", to="opencl")
    assert porter.check_against(port, tmp_path / "set.record", to="opencl").verdict == "mismatch"


def test_each_instantiation_is_ported_alone_with_its_hidden_arguments(tmp_path):
    (source := tmp_path / "scale.cu").write_text("""
        __constant__ float weights[4];
        __device__ int calls = 5;
        struct Range { char unused; float low, high; };
        template <class T, unsigned Step = 1 + 1> __global__ void scale(T* values, Range range, bool adds) {
            extern __shared__ float tile[];
            tile[threadIdx.x] = values[threadIdx.x] * weights[threadIdx.x % 4];
            __syncthreads();
            values[threadIdx.x] = __shfl_xor_sync(~0u, tile[threadIdx.x ^ Step], 1) + (adds ? range.high : 0);
            if (threadIdx.x == 0) ++calls;
        }
        __device__ int refused(int n) { asm volatile("trap.unknown;"); return n; }
        """)
    check = porter.check(source, to="opencl")
    (result,) = check.results.values()
    assert (check.verdict, check.exit_status) == ("match", 0), check.render()
    assert (result.candidate.executor, result.compared[2]) == ("pyopencl", "3 device buffers")

    porter.translate(source, to="opencl", output=tmp_path / "port", kernels=["scale<int, 4>"])
    other = porter.check(source, tmp_path / "port", to="opencl")
    assert other.verdict == "inconclusive" and "--kernel 'scale<float" in other.render()


@pytest.mark.oclgrind
def test_a_thorough_check_finds_a_stray_read_that_changes_nothing(tmp_path):
    (tmp_path / "copy.cu").write_text(
        "__global__ void copy(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x]; }"
    )
    (tmp_path / "copy.cl").write_text("""kernel void copy(global const volatile int* in, global int* out) {
        int unused = in[get_local_id(0) + 1];
        out[get_local_id(0)] = in[get_local_id(0)];
    }""")
    check = porter.check_kernel(
        tmp_path / "copy.cu",
        tmp_path / "copy.cl",
        to="opencl",
        grid=1,
        block=8,
        thorough=True,
        arguments={"in": np.arange(8, dtype=np.int32), "out": np.zeros(8, np.int32)},
    )
    assert (check.verdict, check.cause) == (
        "mismatch",
        "the candidate reads out of bounds, with Oclgrind watching",
    )
