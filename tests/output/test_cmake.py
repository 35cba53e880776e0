import os
import subprocess
from pathlib import Path

import pytest
from scaffold import lay_out

from porter.output import cmake
from porter.program import Program, Unit

SOURCES = {
    "src dir/main é.hip": """
#include <hip/hip_runtime.h>
#include <cassert>
#include <cstdio>
#include "value.h"
extern "C" int from_c();
__device__ int twice(int);
__global__ void kernel(int* value) { *value = twice(*value); }
int main() {
    int asserted = 0;
    assert(++asserted);
    std::printf("%s %d %d %d %d\\n", TEXT, SUM(VALUE, 1), FORCED, from_c(), asserted);
}
""",
    "twice.hip": "#include <hip/hip_runtime.h>\n__device__ int twice(int value) { return 2 * value; }\n",
    "plain.c": "int from_c(void) { int class = OWN; return class; }\n",
    "my headers/value.h": "#define VALUE 4\n",
    "my headers/forced.h": "#define FORCED 6\n",
    "kernels.hip": "#include <hip/hip_runtime.h>\n__global__ void alone() {}\n",
}


@pytest.mark.hipcc
@pytest.mark.cmake
def test_builds_each_program_with_its_own_flags(tmp_path):
    port = lay_out(tmp_path / "a port", SOURCES)
    main = Unit(
        Path("src dir/main é.hip"),
        "hip",
        (Path("my headers"),),
        ('TEXT="a b"', "SUM(a,b)=(a+b)"),
        (Path("my headers/forced.h"),),
    )
    units = (main, Unit(Path("twice.hip"), "hip"), Unit(Path("plain.c"), "c", defines=("OWN=7",)))
    programs = [
        Program("test", Path(), units, openmp=True, libraries=("cudart", "m"), relocatable_device_code=True),
        Program("kernels", Path(), (Unit(Path("kernels.hip"), "hip"),)),
    ]
    (port / cmake.NAME).write_bytes(cmake.render(programs, executables={"test"}))
    plain = {name: value for name, value in os.environ.items() if not name.startswith("HIP")}
    for command in (
        ["cmake", "-S", ".", "-B", "build", "-DGPU_TARGETS=gfx90a"],
        ["cmake", "--build", "build"],
    ):
        step = subprocess.run(command, cwd=port, env=plain, capture_output=True, text=True)
        assert step.returncode == 0, step.stdout + step.stderr
    assert subprocess.check_output([port / "build/test"], cwd="/") == b"a b 5 6 7 1\n"
    assert (port / "build/libkernels.a").is_file()
