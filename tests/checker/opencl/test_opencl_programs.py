"""Whole programs against their OpenCL ports, with faults planted in the kernels and in the host."""

import re
import shutil
from pathlib import Path

import pytest

import porter

pytestmark = pytest.mark.opencl

ORIGINAL = Path(__file__).with_name("mirror.cu")
SQUARE = """
#include <cstdio>
__global__ void square(int* squares) { squares[threadIdx.x] = threadIdx.x * threadIdx.x; }
int main() {
    int* squares;
    cudaMallocManaged(&squares, 32);
    square<<<1, 8>>>(squares);
    cudaDeviceSynchronize();
    printf("%d\\n", squares[7]);
}
"""


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    folder = tmp_path_factory.mktemp("port")
    assert not porter.translate(ORIGINAL, to="opencl", output=folder).refused
    return folder


@pytest.fixture
def edited(port, tmp_path):
    def edit(name, pattern, replacement):
        folder = shutil.copytree(port, tmp_path / "edited", dirs_exist_ok=True)
        text, count = re.subn(pattern, replacement, (folder / name).read_text())
        assert count
        (folder / name).write_text(text)
        return folder

    return edit


def check(candidate, original=ORIGINAL, **options):
    (result,) = porter.check(original, candidate, to="opencl", **options).results.values()
    return result


def stages_of(result):
    return {stage.name: stage.verdict for stage in result.stages}


@pytest.mark.oclgrind
def test_a_right_port_passes_every_stage_that_a_device_can_play(port):
    result = check(port, thorough=True)
    assert (result.verdict, result.partial, result.warnings) == ("match", None, ()), result.render()
    passed = {name for name, verdict in stages_of(result).items() if verdict == "match"}
    assert passed == {"default", "seeds", "poison", "guards", "oclgrind", "repeat"}
    assert result.candidate.stdout == result.original.stdout
    assert result.compared[2:] == ("3 device buffers", "1 copy to the host")
    assert result.never_launched == ("unused",)
    (time,) = result.candidate.kernel_times
    assert (time.kernel, time.launches, time.how) == ("mirror", 3, "events") and time.median_seconds > 0
    assert [(one.copies, one.bytes) for one in result.candidate.transfers] == [(2, 260), (1, 240)]


@pytest.mark.intel_opencl
def test_a_part_is_checked_on_intels_runtime(port):
    result = check(port, max_launches=2)
    assert (result.verdict, result.partial) == ("match", "the first 2 launches"), result.render()
    assert "Intel" in result.candidate.device


def test_a_fault_in_the_kernels_is_placed(edited):
    result = check(edited("mirror.cl", "1234", "1235"))
    assert (result.verdict, result.cause) == ("mismatch", "device memory differs")
    assert (result.difference.kernel, result.difference.buffer, result.difference.launch) == (
        "mirror",
        "result",
        1,
    )


def test_a_fault_in_the_host_is_a_mismatch(edited):
    result = check(edited("mirror.cpp", "twice = 2", "twice = 3"))
    assert (result.verdict, result.cause) == ("mismatch", "device memory differs")


def test_a_write_past_a_buffer_is_a_mismatch(edited):
    result = check(edited("mirror.cl", "at < count", "at <= count"))
    assert (result.verdict, result.cause) == ("mismatch", "the candidate writes out of bounds")


@pytest.mark.oclgrind
def test_oclgrind_finds_a_race_that_changes_no_result(edited):
    harmless = (
        r"\g<0> if (count > 0) *(local int*)tile = *(local int*)tile ^ (get_local_id(0) & count >> 20);"
    )
    result = check(edited("mirror.cl", r"barrier\(.*\);", harmless), thorough=True)
    assert (result.verdict, result.cause) == ("mismatch", "the candidate races, with Oclgrind watching")
    assert result.difference.kernel == "mirror" and "local memory" in result.difference.candidate


@pytest.mark.parametrize("name, word", [("mirror.cl", "1234"), ("mirror.cpp", "100")])
def test_a_port_that_does_not_build(edited, name, word):
    result = check(edited(name, word + r"(\.0f)?", "missing"))
    assert (result.verdict, result.exit_status) == ("not_run", 1)
    assert re.fullmatch(r"the candidate does not build [^/]*missing[^/]*", result.cause)


def test_a_device_that_lacks_a_feature_decides_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("PORTER_OPENCL_MEMORY", "buffers")
    source = tmp_path / "chase.cu"
    source.write_text("""
        __global__ void chase(int** table) { **table = 1; }
        int main() {
            int *cell, **table;
            cudaMalloc(&cell, 4);
            cudaMalloc(&table, 8);
            cudaMemcpy(table, &cell, 8, cudaMemcpyHostToDevice);
            chase<<<1, 1>>>(table);
        }""")
    result = check(None, source)
    assert (result.verdict, result.exit_status) == ("not_run", 3)
    assert re.match("the device lacks a feature: .*(svm|SVM|shared virtual)", result.cause)


@pytest.mark.parametrize("power, verdict", [("at * at", "inconclusive"), ("at + at", "mismatch")])
def test_a_host_with_no_hook_is_compared_by_its_output(tmp_path, power, verdict):
    (tmp_path / "square.cu").write_text(SQUARE)
    (folder := tmp_path / "port").mkdir()
    shutil.copy(ORIGINAL.with_name("by_hand.cpp"), folder)
    kernel = f"kernel void square(global int* out) {{ int at = get_global_id(0); out[at] = {power}; }}"
    (folder / "square.cl").write_text(kernel)
    result = check(folder, tmp_path / "square.cu")
    assert (result.verdict, result.compared) == (verdict, ("exit status", "output"))
    assert result.warnings == ("only output was compared, because of a host with no trace hook",)


def test_what_kernels_print_is_an_effect_and_may_come_in_any_order(tmp_path):
    (source := tmp_path / "greet.cu").write_text("""
        #include <cstdio>
        __global__ void greet() { printf("thread %d\\n", int(threadIdx.x + 0x10)); }
        int main() { greet<<<1, 4>>>(); cudaDeviceSynchronize(); }""")
    porter.translate(source, to="opencl", output=tmp_path / "port")
    kernels = tmp_path / "port/greet.cl"
    kernels.write_text(kernels.read_text().replace("get_local_id(0)", "(get_local_id(0) ^ 1)"))
    result = check(tmp_path / "port", source)
    assert (result.verdict, result.compared) == ("match", ("exit status", "output, its lines in any order"))


def test_kernels_alone_are_no_port_of_a_program(port):
    result = check(port / "mirror.cl")
    assert (result.verdict, result.cause) == ("not_run", "the candidate has no main")


def test_either_side_can_be_recorded(port, edited, tmp_path):
    porter.record(ORIGINAL, tmp_path / "original.porter", to="opencl")
    assert porter.check_against(port, tmp_path / "original.porter").verdict == "match"
    porter.record(
        edited("mirror.cl", "1234", "1235"), tmp_path / "port.porter", to="opencl", side="candidate"
    )
    assert porter.check_against(ORIGINAL, tmp_path / "port.porter").cause == "device memory differs"
