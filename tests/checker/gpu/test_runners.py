"""The real compilers and the real CuPy, from end to end, on a stand-in for the vendor's library."""

import os

import pytest
import stand_in_gpu

from porter.checker import Options, check_programs, gpu
from porter.checker.kernels import check_kernels

KERNELS = """
struct Particle { float speed; int cell; double mass; };
struct View { int count; Particle* items; };
__constant__ float factor;
__device__ int visits[2];
namespace ops {
template <class T> __global__ void scale(const T* in, T* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i] * factor;
}
}
extern "C" __global__ void weigh(View view, Particle* heavy, const float* speeds) {
    int i = threadIdx.x;
    view.items[i].cell = i;
    heavy[i].speed = speeds[i], heavy[i].mass = 2.0 * view.count;
    if (i == 0) visits[1] += 1;
}
"""
HOST = """
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
int main(int argc, char**) {
    srand(time(nullptr));
    auto began = std::chrono::steady_clock::now();
    float host[100], *in, *out, two = 2, elapsed;
    for (float& value : host) value = rand() % 100;
    View view{8};
    Particle* heavy;
    cudaEvent_t start, stop;
    cudaEventCreate(&start), cudaEventCreate(&stop);
    cudaMalloc(&in, sizeof host), cudaMalloc(&out, sizeof host);
    cudaMallocManaged(&view.items, 8 * sizeof(Particle)), cudaMalloc(&heavy, 9 * sizeof(Particle));
    cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(factor, &two, sizeof two);
    cudaEventRecord(start);
    for (int round = 0; round < 4; ++round) ops::scale<<<4, 32>>>(in, out, argc == 2 ? 101 : 100);
    cudaEventRecord(stop), cudaEventSynchronize(stop), cudaEventElapsedTime(&elapsed, start, stop);
    weigh<<<1, 8>>>(view, argc == 3 ? nullptr : heavy, out);
    ops::scale<<<1, 4096>>>(in, out, 1);
    printf("a block too large is %s\\n", cudaGetLastError() ? "refused" : "taken");
    cudaMemcpy(host, out + 10, 8, cudaMemcpyDeviceToHost);
    printf("%d\\n", __FILE__[0]);
    size_t pitch;
    char* rows;
    cudaMallocPitch((void**)&rows, &pitch, 10, 3);
    cudaMemcpy2D(host + 2, 10, rows, pitch, 10, 3, cudaMemcpyDeviceToHost);
    double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    printf("%d %g in %g ms and %g s\\n", view.items[7].cell, host[0], elapsed, seconds);
    return cudaFree(in);
}
"""
LAUNCHED = ["ops::scale<float>", "weigh"]
WRONG = KERNELS.replace("2.0 * view.count", "2.5 * view.count")

BARE = """
namespace ops {
__constant__ int shift;
template <class T> __device__ T twice(T value) { return value + value; }
__global__ void saxpy(int n, float a, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * twice(x[i]) + shift;
}
}
"""

CUDA = pytest.param("cuda", marks=pytest.mark.nvcc)
HIP = pytest.param("hip", marks=pytest.mark.hipcc)


def as_hip(source):
    return "#include <hip/hip_runtime.h>\n" + source.replace("cuda", "hip")


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    """Gives the machine a GPU of one vendor."""
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path / "driver"))
    monkeypatch.setenv("PYTHONPATH", str(stand_in_gpu.HERE))
    monkeypatch.setenv("HIPCC", "none")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def install(dialect, source=KERNELS, kernels=LAUNCHED):
        if dialect == "hip":
            monkeypatch.delenv("HIPCC", raising=False)
        stand_in_gpu.install(tmp_path / "driver", dialect, source, kernels)

    return install


@pytest.fixture
def check(make_program):
    def run(original=KERNELS + HOST, candidate=KERNELS + HOST, **options):
        sides = make_program(original), make_program(as_hip(candidate), "hip")
        return check_programs(*sides, target="hip", options=Options(**options))

    return run


@pytest.fixture
def check_bare(make_program):
    def run(original=BARE, candidate=BARE):
        sides = make_program(original), make_program(as_hip(candidate), "hip")
        return check_kernels(*sides, target="hip", options=Options(), spec=None)

    return run


@pytest.mark.cupy
def test_a_bare_kernel_runs_through_cupy_with_no_nvcc(plug_in, check_bare, monkeypatch):
    plug_in("cuda", BARE, ["ops::saxpy"])
    monkeypatch.setenv("NVCC", "none")
    result = check_bare()
    assert result.verdict == "match", result.render()
    assert (result.original.executor, result.original.compiler[:19]) == ("cupy", "NVRTC, through CuPy")
    (time,) = result.original.kernel_times
    assert (time.kernel, time.launches, time.how) == ("saxpy", 21, "events")
    assert (time.median_seconds, time.spread_seconds) == pytest.approx((2.5e-4, 0), abs=1e-8)

    wrong = check_bare(candidate=BARE.replace("+ shift", "- 1 - shift"))
    assert (wrong.verdict, wrong.original.executor, wrong.difference.buffer) == ("mismatch", "cupy", "y")


@pytest.mark.nvcc
def test_nvcc_builds_a_bare_kernel_that_nvrtc_cannot(plug_in, check_bare):
    plug_in("cuda", BARE, ["ops::saxpy"])
    result = check_bare("#include <unistd.h>\n" + BARE)
    assert result.verdict == "match", result.render()
    assert (result.original.executor, result.original.kernel_times[0].launches) == ("nvcc", 21)


@pytest.mark.hipcc
def test_a_bare_kernel_runs_through_hipcc(plug_in, check_bare):
    plug_in("hip", BARE, ["ops::saxpy"])
    result = check_bare()
    assert result.verdict == "match", result.render()
    assert (result.candidate.executor, result.candidate.kernel_times[0].launches) == ("hipcc", 21)


@pytest.mark.parametrize("dialect", [CUDA, HIP])
def test_a_gpu_is_checked_against_the_emulator(plug_in, check, dialect):
    plug_in(dialect)
    result = check()
    assert result.verdict == "match", result.render()
    executors = result.original.executor, result.candidate.executor
    assert executors == (("nvcc", "hip-emulator") if dialect == "cuda" else ("cuda-emulator", "hipcc"))
    assert {"7 device buffers", "2 copies to the host"} <= set(result.compared)
    assert result.original.stdout == result.candidate.stdout
    assert "refused\n109\n7 " in result.original.stdout

    side = result.original if dialect == "cuda" else result.candidate
    assert side.device in ("Stand-in for NVIDIA (sm_80)", "Stand-in for AMD (gfx90a)")
    scale, weigh = side.kernel_times
    assert (scale.kernel, scale.launches, scale.how, scale.bytes) == ("scale", 4, "events", 800)
    assert (scale.first_seconds, scale.median_seconds) == pytest.approx((5e-3, 2.5e-4), rel=1e-4)
    assert (weigh.kernel, weigh.bytes) == ("weigh", 8 * 16 + 9 * 16 + 400)
    assert [(one.copies, one.bytes) for one in side.transfers] == [(2, 404), (2, 38)]
    assert side.peak_bytes_per_second == pytest.approx(2e11, rel=1e-2)


@pytest.mark.nvcc
@pytest.mark.hipcc
def test_two_gpus_show_a_wrong_port_by_field(plug_in, check):
    plug_in("cuda")
    plug_in("hip", WRONG)
    result = check(candidate=WRONG + HOST, device="gpu")
    assert (result.verdict, result.original.executor, result.candidate.executor) == (
        "mismatch",
        "nvcc",
        "hipcc",
    )
    assert result.difference.place.startswith("heavy[0] at byte 8 (float64), after launch 5 (weigh)")
    assert (float(result.difference.original), float(result.difference.candidate)) == (16, 20)


@pytest.mark.nvcc
def test_a_gpu_does_the_stages_that_it_can(plug_in, check):
    plug_in("cuda")
    result = check(thorough=True)
    assert result.verdict == "match", result.render()
    verdicts = {stage.name: stage.verdict for stage in result.stages}
    assert [verdicts[name] for name in ("seeds", "poison", "repeat")] == ["match"] * 3


@pytest.mark.nvcc
def test_a_gpu_stops_at_the_launch_limit(plug_in, check):
    plug_in("cuda")
    result = check(max_launches=2)
    assert (result.verdict, result.partial, result.original.launches) == ("match", "the first 2 launches", 2)


@pytest.mark.nvcc
def test_an_overrun_and_a_fault_on_a_gpu_are_named(plug_in, check):
    plug_in("cuda")
    faulting = check(arguments=["a", "b"])
    assert (faulting.verdict, faulting.cause) == ("inconclusive", "the original crashes")
    assert "an illegal memory access was encountered (in kernel weigh)" in faulting.detail
    assert "writes past the end" in check(arguments=["a"], thorough=True).render()


@pytest.mark.nvcc
def test_only_the_output_counts_where_the_tracer_cannot_follow(plug_in, check):
    plug_in("cuda")
    source = KERNELS + HOST.replace(
        "return cudaFree", "if (argc > 9) cudaGraphLaunch(0, 0);\nreturn cudaFree"
    )
    result = check(original=source)
    assert result.verdict == "inconclusive"
    assert "only output" in result.render() and "it launches graphs (cudaGraphLaunch)" in result.render()


@pytest.mark.nvcc
def test_a_program_that_nvcc_refuses_is_not_run(plug_in, check):
    plug_in("cuda")
    result = check(original="int main() { return missing; }")
    assert result.verdict == "not_run"
    assert result.cause.startswith("the original does not build with nvcc") and '"missing"' in result.cause


@pytest.mark.nvcc
def test_doctor_says_why_a_gpu_is_not_used(plug_in, check, monkeypatch):
    plug_in("cuda")
    assert gpu.survey()[0].available
    monkeypatch.setenv("NVCC", "none")
    assert "Stand-in for NVIDIA can't run programs: there is no nvcc" in gpu.survey()[0].detail
    assert check().original.executor == "cuda-emulator"
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert check(device="gpu").detail.startswith("cuInit fails with error 100")


def test_with_no_gpu_nothing_is_started(check, monkeypatch):
    monkeypatch.setattr(gpu.devices, "_NODES", {"cuda": (), "hip": ()})
    monkeypatch.setattr(gpu.devices, "process", None)
    monkeypatch.setitem(os.environ, "LD_LIBRARY_PATH", "")
    result = check(device="gpu")
    assert (result.verdict, result.cause, result.exit_status) == ("not_run", "there is no NVIDIA GPU", 3)
