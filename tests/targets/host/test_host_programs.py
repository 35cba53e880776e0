"""Programs that check themselves, translated, built with g++ and run."""

import re
import subprocess
from pathlib import Path

import pytest
from opencl_kernels import build_program, require_accepted, translate
from scaffold import lay_out

import porter
from porter.mappings.host import host_table
from porter.targets.opencl.host import LIBRARY

PROGRAMS = Path(__file__).with_name("programs")
MEMORY_OUTPUT = "before\nafter the launch\ndevice 1\nPASS\nfreed 0\n"

pytestmark = pytest.mark.opencl


def run(*command, environment=None, cwd=None, **settings):
    environment = {**environment, **settings} if environment else None
    streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    return subprocess.run(command, env=environment, cwd=cwd, timeout=600, **streams)


@pytest.fixture(scope="module")
def memory_program(tmp_path_factory):
    return build_program(PROGRAMS / "memory.cu", tmp_path_factory.mktemp("memory"))


@pytest.fixture(scope="module")
def syntax_program(tmp_path_factory):
    return build_program(PROGRAMS / "syntax.cu", tmp_path_factory.mktemp("syntax"))


@pytest.mark.parametrize("memory", ["", "coarse", "buffers"])
def test_memory_streams_and_errors(memory_program, pocl_environment, memory):
    result = run(memory_program, environment=pocl_environment, PORTER_OPENCL_MEMORY=memory)
    assert (result.returncode, result.stdout, result.stderr) == (0, MEMORY_OUTPUT, "")


@pytest.mark.intel_opencl
def test_the_same_on_intels_runtime(memory_program, intel_environment):
    result = run(memory_program, environment=intel_environment)
    assert (result.returncode, result.stdout) == (0, MEMORY_OUTPUT)


def test_ways_of_writing_kernels_and_launches(syntax_program, pocl_environment):
    assert run(syntax_program, environment=pocl_environment).stdout == "PASS\n"


def test_declarations_that_mix_host_and_device(tmp_path, pocl_environment):
    assert (
        run(build_program(PROGRAMS / "declarations.cu", tmp_path), environment=pocl_environment).stdout
        == "PASS\n"
    )


def test_device_code_leaves_the_hosts_text(syntax_program):
    text = (syntax_program.parent / "port/syntax.cpp").read_text()
    assert not re.search(r"__(device|global|shared|sync)|threadIdx|<<<|cg::|Doubles it|struct Shared", text)
    assert "struct Counts { int cudaMalloc; };" in text
    assert "porter::launch(Plain, 1, 1)(out, FACTOR)" in text
    helpers = (syntax_program.parent / "port/porter_opencl.h").read_text()
    assert "porterMalloc(" in helpers
    assert not re.search("porterEventRecord|TextureObject|Float16|capture_output", helpers)


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ({"PORTER_OPENCL_MEMORY": "buffers"}, "shared virtual memory"),
        ({"PORTER_OPENCL_DEVICE": "9"}, "names none"),
    ],
)
def test_a_device_that_lacks_something_stops_the_program(
    syntax_program, pocl_environment, setting, complaint
):
    result = run(syntax_program, environment=pocl_environment, **setting)
    assert (result.returncode, result.stdout) == (77, "")
    assert complaint in result.stderr


@pytest.mark.nvcc
def test_host_numbers_and_constants_are_nvccs(tmp_path):
    table = host_table("opencl")
    parts = {
        name: LIBRARY.names[row.ported][0].text
        for name, row in table.items()
        if name.startswith("cuda") and row.ported
    }
    enumerators = [
        name
        for name, text in parts.items()
        if re.search(rf"(?:[{{,]\s*|constexpr int ){table[name].ported}\b", text) and "(" not in text
    ]
    shown = "".join(f'    printf("{name} %d\\n", int({name}));\n' for name in enumerators)
    source = (PROGRAMS / "numbers.cu").read_text().replace("int main() {\n", "int main() {\n" + shown)
    ported = build_program(source, tmp_path)
    built = run("nvcc", "-std=c++17", "main.cu", "-o", "original", cwd=tmp_path)
    assert built.returncode == 0, built.stderr
    assert len(enumerators) > 150
    assert run(ported).stdout == run(tmp_path / "original").stdout


def test_the_table_the_helpers_and_the_front_end_have_the_same_names():
    table = host_table("opencl")
    ported = {row.ported for row in table.values() if row.ported and not row.kind}
    assert ported <= LIBRARY.names.keys()
    headers = Path(porter.__file__).with_name("include").glob("frontend/runtime*.h")
    declared = {
        name for path in headers for name in re.findall(r"\b(?:make_)?cuda[A-Z]\w*", path.read_text())
    }
    mapped = {name for name in table if re.fullmatch(r"(?:make_)?cuda[A-Z]\w*", name)}
    assert declared ^ mapped == {"cudaConfigureCall", "cudaResourceViewDesc"}


PROJECT = {
    "Makefile": "app:\n\tnvcc -DSTEP=2 -Iinclude main.cpp sub/a.cu sub/b.cu -o app\n",
    "include/common.h": """#pragma once
#include <cuda_runtime.h>
#ifdef __CUDACC__
#define DEVICE __device__
static __global__ void put(int* out, int value) {
#include "body.inc"
}
#else
#define DEVICE
#endif
#ifndef EXTRA
#define EXTRA 100
#endif
constexpr int extra = EXTRA;
DEVICE inline int stepped(int x) { return x + STEP; }
void a(int*), b(int*);
""",
    "include/body.inc": "__syncthreads(); *out += value;\n",
    "sub/a.cu": """#include "common.h"
__device__ int own = 1;
static __global__ void step(int* out) { *out = stepped(own) + extra; }
void a(int* out) { step<<<1, 1>>>(out); put<<<1, 1>>>(out, 10); }
""",
    "sub/b.cu": """#include "common.h"
__device__ int own = 2;
static __global__ void step(int* out) { *out *= own; }
void b(int* out) {
    step<<<1, 1>>>(out);
    put<<<1, 1>>>(out, 1);
#ifdef VERBOSE
    printf("b\\n");
#endif
}
""",
    "main.cpp": """#include <cstdio>
#include <common.h>
int max(int, int) { return 7; }
int main() {
    int *out, value;
    cudaMalloc(&out, 4);
    a(out), b(out);
    cudaMemcpy(&value, out, 4, cudaMemcpyDeviceToHost);
    printf("%d %d\\n", value, stepped(max(1, 2)));
}
""",
}


@pytest.fixture(scope="module")
def project_port(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    lay_out(folder / "app", PROJECT)
    return require_accepted(translate(folder / "app", folder)).output


@pytest.mark.cmake
def test_cmake_builds_several_units_and_rebuilds_when_kernels_change(
    project_port, tmp_path, pocl_environment
):
    def built_and_run():
        built = run("cmake", "--build", tmp_path)
        assert built.returncode == 0, built.stdout + built.stderr
        return run(tmp_path / "app", environment=pocl_environment)

    assert run("cmake", "-S", project_port, "-B", tmp_path, "-DCMAKE_BUILD_TYPE=Debug").returncode == 0
    assert built_and_run().stdout == "227 9\n"
    assert not (project_port / "include/body.inc").exists()
    with (project_port / "app.cl").open("a") as kernels:
        kernels.write("a mistake\n")
    result = built_and_run()
    assert result.returncode == 1
    assert re.search(r"app.cl does not build.*unknown type name 'a'", result.stderr, re.DOTALL)


@pytest.mark.parametrize(
    ("option", "builds"), [("-DSTEP=3", False), ("-DEXTRA=5", False), ("-DVERBOSE", True)]
)
def test_an_option_that_the_kernels_depend_on_cant_change(project_port, option, builds):
    built = run("g++", "-std=c++17", "-fsyntax-only", "-Iinclude", option, "sub/b.cpp", cwd=project_port)
    assert (built.returncode == 0) == builds
    assert builds or "translate again" in built.stderr


def test_a_unit_of_two_programs_has_a_table_and_options_for_each(tmp_path, pocl_environment):
    source = """#include <cstdio>
#ifndef BASE
#define BASE 0
#endif
struct Sum {
    static constexpr int base = BASE;
    __device__ static int get() { return base + STEP; }
};
__managed__ int result;
__global__ void compute() { result = Sum::get(); }
int main() { compute<<<1, 1>>>(); cudaDeviceSynchronize(); printf("%d", result); }
"""
    rules = "all:\n\tnvcc -DSTEP=1 main.cu -o one\n\tnvcc -DSTEP=2 main.cu -o two\n"
    lay_out(tmp_path / "app", {"Makefile": rules, "main.cu": source})
    port = require_accepted(translate(tmp_path / "app", tmp_path)).output
    command = ("g++", "-std=c++17", "-DPORTER_PROGRAM_two", "main.cpp", "-lOpenCL")
    assert "-DPORTER_PROGRAM_two" in (port / "CMakeLists.txt").read_text()
    assert run(*command, cwd=port).stderr == ""
    assert run(port / "a.out", environment=pocl_environment).stdout == "2"
    assert "translate again" in run(*command, "-E", "-DBASE=1", cwd=port).stderr


def test_unknown_properties_and_lambdas_that_the_host_needs_are_reported(tmp_path):
    source = """
struct Own { int integrated, luid; } own;
template <class F> __global__ void call(F function) { function(); }
int main() {
    cudaDeviceProp device;
    int sum = own.integrated + own.luid + device.multiProcessorCount;
    sum += device.memoryBusWidth;
    sum += device.uuid.bytes[0];
    cudaDeviceGetAttribute(&sum, cudaDevAttrMemoryClockRate, 0);
    auto both = [=] __host__ __device__() { return sum; };
    call<<<1, 1>>>(both);
    return both();
}
"""
    found = {(d.code, d.line) for d in translate(source, tmp_path).diagnostics if d.code.startswith("P057")}
    assert found == {("P0575", 7), ("P0570", 8), ("P0575", 9), ("P0574", 12)}


def test_a_file_may_have_quotes_in_its_name(tmp_path):
    (source := tmp_path / 'my "new" app.cu').write_text("__global__ void idle() {}\nint main() {}\n")
    assert b"void idle(" in build_program(source, tmp_path).read_bytes()


def test_what_the_host_lacks_is_refused_and_fails_to_compile(tmp_path):
    source = """
#include <cuda_runtime.h>
#ifdef USE_BLAS
#include <cublas_v2.h>
#endif
template <class T> __global__ void take(T) {}
void capture() { cudaGraph_t graph; }
#define KERNEL(name, body) __global__ void name(int* out) body
KERNEL(hidden, { *out = 1; })
int main() {
    struct Local { int x; };
    take<<<1, 1>>>(Local{1});
}
"""
    translation = translate(source, tmp_path)
    found = {(d.code, d.severity, d.line) for d in translation.diagnostics if d.code.startswith("P057")}
    assert found == {
        ("P0571", "warning", 4),
        ("P0570", "error", 7),
        ("P0573", "error", 9),
        ("P0574", "error", 12),
    }
    log = run("g++", "-std=c++17", "-fsyntax-only", "main.cpp", cwd=translation.output).stderr
    assert "porter refused this;" in log
    assert "porter explain P0574" in log
