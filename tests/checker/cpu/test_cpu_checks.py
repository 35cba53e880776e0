"""Whole programs against their C++ ports, with faults planted in the kernels."""

import re

import pytest
from edited_ports import MIRROR, Port, matched_stages
from scaffold import DOUBLER, lay_out

import porter
from porter.checker import compiler
from porter.checker.cpu import executor, survey

KERNELS = "mirror.kernels.cpp"
CONSTANT = r"1234\.0f"


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    return Port("cpu", tmp_path_factory)


def test_a_right_port_passes_every_stage_and_is_timed(port):
    result = port.check(thorough=True)
    assert (result.verdict, result.partial, result.warnings) == ("match", None, ()), result.render()
    assert matched_stages(result) == {"default", "seeds", "poison", "guards", "threads", "address", "repeat"}
    assert result.candidate.stdout == result.original.stdout and result.caveat is None
    (time,) = result.candidate.kernel_times
    assert (time.kernel, time.launches, time.how) == ("mirror", 3, "clock") and time.median_seconds > 0
    assert [(one.copies, one.bytes, one.seconds > 0) for one in result.candidate.transfers] == [
        (2, 260, True),
        (1, 240, True),
    ]


def test_kernels_are_checked_with_the_flags_that_the_port_ships_with(port):
    cmake = (port.folder / "CMakeLists.txt").read_text()
    level = re.findall(r"CMAKE_CXX_FLAGS_RELEASE (\S+)", cmake)
    always, without_openmp = re.findall(r"compile_options\(porter_kernel_options INTERFACE (-.*)\)", cmake)
    assert (*level, *always.split()) == executor._AS_SHIPPED
    assert tuple(without_openmp.split()) == executor._WITHOUT_OPENMP


def test_a_fault_is_placed_here_and_from_a_record(port, tmp_path):
    wrong = port.edited(KERNELS, CONSTANT, "1235.0f")
    result = port.check(wrong)
    assert (result.verdict, result.cause) == ("mismatch", "device memory differs")
    assert (result.difference.kernel, result.difference.buffer) == ("mirror", "result")
    porter.record(MIRROR, tmp_path / "original.porter", to="cpu")
    assert porter.check_against(port.folder, tmp_path / "original.porter").verdict == "match"
    porter.record(wrong, tmp_path / "port.porter", to="cpu", side="candidate")
    assert porter.check_against(MIRROR, tmp_path / "port.porter").cause == "device memory differs"


def test_a_result_that_depends_on_the_number_of_threads_is_a_mismatch(port, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    folder = port.edited(KERNELS, CONSTANT, "(1234.0f + (omp_get_max_threads() == 3))")
    (folder / KERNELS).write_text(
        'extern "C" int omp_get_max_threads() noexcept;\n' + (folder / KERNELS).read_text()
    )
    result = port.check(folder, thorough=True)
    assert (result.verdict, result.cause) == ("mismatch", "device memory differs, with 3 threads")


def test_the_sanitizer_finds_a_stray_read_that_changes_no_result(port):
    stray = "(1234.0f + (((const volatile float*)input)[64 + 200] == 0.125f))"
    result = port.check(port.edited(KERNELS, CONSTANT, stray), thorough=True)
    assert result.cause == "the candidate reads out of bounds, with AddressSanitizer watching", (
        result.render()
    )
    assert result.verdict == "mismatch" and KERNELS in result.difference.candidate


def test_kernels_that_do_not_build(port):
    result = port.check(port.edited(KERNELS, CONSTANT, "missing"))
    assert (result.verdict, result.exit_status) == ("not_run", 1) and "missing" in result.cause


@pytest.mark.parametrize("printed, verdict", [("2 4 6", "inconclusive"), ("2 4 7", "mismatch")])
def test_a_program_with_no_hook_is_never_a_match(tmp_path, printed, verdict):
    by_hand = f'#include <stdio.h>\nint main() {{ puts("{printed}"); }}\n'
    lay_out(tmp_path, {"doubler.cu": DOUBLER, "port/doubler.cpp": by_hand})
    (result,) = porter.check(tmp_path / "doubler.cu", tmp_path / "port", to="cpu").results.values()
    assert (result.verdict, result.compared) == (verdict, ("exit status", "output"))
    assert result.warnings == ("only output was compared, because of a host with no trace hook",)


def test_a_compiler_without_openmp_runs_one_thread(port, monkeypatch):
    assert survey.survey()[0].remedy is None
    accepts = compiler.Cxx.accepts
    monkeypatch.setattr(
        compiler.Cxx, "accepts", lambda cxx, flag, **how: flag != "-fopenmp" and accepts(cxx, flag, **how)
    )
    (finding,) = survey.survey()
    assert finding.available and "OpenMP" in finding.remedy
    result = port.check()
    assert result.verdict == "match" and result.candidate.device.endswith(", 1 thread")
