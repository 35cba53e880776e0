"""Runs self-checking programs against the runtime API of both dialects."""

from pathlib import Path

import pytest

import porter

HERE = Path(__file__).parent
EMULATOR = Path(porter.__file__).parent / "include" / "emulator"
DIALECTS = ["cuda", "hip"]


@pytest.fixture
def output_of(emulate):
    def run(name, dialect, wave_size=32):
        files = {"expect.h": (HERE / "expect.h").read_text()}
        side = emulate((HERE / name).read_text(), dialect, wave_size, files)
        assert side.exit_code == 0, side.stderr
        return side.stdout.splitlines()

    return run


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("name", ["memory.cu", "streams.cu"])
def test_program_finds_no_fault(output_of, name, dialect):
    assert output_of(name, dialect) == ["0 failures"]


@pytest.mark.parametrize(
    ("dialect", "wave_size", "kept_error"),
    [
        ("cuda", 32, "version 12 keeps cudaErrorInvalidDevice: invalid device ordinal"),
        ("hip", 32, "version 7 keeps hipErrorInvalidDevice: invalid device ordinal"),
        ("hip", 64, "version 6 keeps hipSuccess: no error"),
    ],
)
def test_launch_limits_and_error_state_follow_the_vendor(output_of, dialect, wave_size, kept_error):
    sizes = f"{wave_size} lanes, 4 processors, 49152 shared bytes"
    assert output_of("launches.cu", dialect, wave_size) == [sizes, kept_error, "0 failures"]


@pytest.mark.parametrize(("dialect", "header"), [("cuda", "cuda_runtime.h"), ("hip", "hip/hip_runtime.h")])
def test_every_header_compiles_and_host_units_can_call_the_api(emulate, dialect, header):
    folder = EMULATOR / dialect
    includes = "".join(f"#include <{path.relative_to(folder)}>\n" for path in sorted(folder.rglob("*.h")))
    in_c = f"""#include <{header}>
        int* allocate(void) {{ void* value; {dialect}Malloc(&value, 4); return value; }}"""
    in_cxx = f"""#include <{header}>
        __global__ void answer(int*);
        int fetch(int* at) {{ int to; {dialect}Memcpy(&to, at, 4, {dialect}MemcpyDefault); return to; }}"""
    main = """
        extern "C" int* allocate();
        int fetch(int*);
        __global__ void answer(int* value) { *value = 42; }
        int main() { int* value = allocate(); answer<<<1, 1>>>(value); printf("%d", fetch(value)); }"""
    side = emulate(includes + main, dialect, files={"in_c.c": in_c, "in_cxx.cpp": in_cxx})
    assert side.stdout == "42"


def test_loading_a_module_leaves_the_check_undecided(judge):
    cuda = '#include <cuda.h>\nint main() { CUmodule module; cuModuleLoad(&module, "k.ptx"); }'
    hip = '#include <hip/hip_runtime.h>\nint main() { hipModule_t module; hipModuleLoad(&module, "k.co"); }'
    result = judge(cuda, hip)
    assert result.exit_status == 3
    assert "module of compiled device code" in result.render()


def test_an_ignored_error_that_only_the_port_meets_prevents_a_match(judge):
    cuda = """#include <cuda_runtime.h>
        __global__ void answer(int* value) { *value = 42; }
        int main() {
            int* value;
            cudaMallocManaged(&value, 4);
            cudaSetDevice(0);
            answer<<<1, 1>>>(value);
            cudaDeviceSynchronize();
            printf("%d", *value);
        }"""
    hip = cuda.replace("cuda_runtime", "hip/hip_runtime").replace("cuda", "hip")
    assert judge(cuda, hip).verdict == "match"
    result = judge(cuda, hip.replace("hipSetDevice(0)", "hipSetDevice(1)"))
    assert result.verdict == "inconclusive"
    assert "invalid device ordinal" in result.render()
