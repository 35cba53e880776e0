"""How ports read, and which diagnostics they come with."""

import os
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import porter
from porter.checker import run_program
from porter.errors import PorterError
from porter.output import manifest

RUNTIME = "#include <hip/hip_runtime.h>\n"


def translate(folder, text, output=None):
    path = folder / "a.cu"
    path.write_text(text)
    return porter.translate(path, to="hip", output=output)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/* Licence */\n\n// Adds.\nint a;\n", f"/* Licence */\n\n{RUNTIME}\n// Adds.\nint a;\n"),
        ("// Copyright\nint a;\n", f"// Copyright\n{RUNTIME}\nint a;\n"),
        ("// A\n#ifdef X\n#include <cuda.h>\n#endif\n", f"// A\n{RUNTIME}\n#ifdef X\n{RUNTIME}#endif\n"),
        (
            "#ifndef A\n#define A\n#include <x>\n#endif",
            f"#ifndef A\n#define A\n{RUNTIME}#include <x>\n#endif",
        ),
        ("#pragma once", f"#pragma once\n{RUNTIME}"),
        ('#include <x>\n#include <cuda.h>\n#include "cuda_runtime.h"\n', f"#include <x>\n{RUNTIME}"),
    ],
)
def test_the_runtime_is_included_once_ahead_of_the_code(tmp_path, text, expected):
    assert translate(tmp_path, text).files["a.hip"].decode() == expected


@pytest.mark.parametrize(
    "text",
    [
        "struct cuComplex { float r, i; };\ncuComplex zero = {0};\n",
        "int cudaScale(int hlog) { return hlog; }\nint umin = cudaScale(1);\n",
        "#if defined(__CUDACC__) || defined(__HIPCC__)\n#endif\n",
        "#ifdef __HIPCC__\nint a = __shfl(1, warpSize);\n#endif\n",
        '#define NAME(x) cuda##x##Count\nint NAME(Free);\n#pragma message "cudaFree"\n',
        "template <class T> Out& operator<< <T>(Out&, A<B<C<T>>>);\n",
        "#define EACH for (;;)\nvoid f() {\n#pragma unroll 4\nEACH {} }\n",
        'void f() { asm volatile("pause" ::: "memory"); }\n',
        "struct V { V operator+(float4); };\nV operator*(V, V);\n",
        "namespace mine { int warpSize; }\nint f() { using mine::warpSize; return warpSize; }\n",
        "__global__ void k(float* p, int n) { float v[] = {p[0], p[n] * 2}; *p = rsqrtf(sqrt(v[1])); }\n",
        "struct P { int a, b; };\nP f(int n) { void* all[] = {&n}; long w[] = {n}; return {n, 1}; }\n",
        "struct S { float v; S() {} static const int n = 2; };\n__global__ void k() { __shared__ S s[2]; }\n",
        "void f(float x, int i) { float v[] = {x + i, 2.0f * i}; int same[] = {x == i}; }\n",
        "void unnamed(float4) { return; }\n",
    ],
)
def test_text_that_is_not_cuda_s_stays(tmp_path, text):
    assert translate(tmp_path, RUNTIME + text).files["a.hip"].decode() == RUNTIME + text


def test_errors_are_recorded_only_where_they_could_be_lost(tmp_path):
    text = """\
#define CHECK(call) if (call) exit(1)
#define CHECK_LAUNCH() CHECK(cudaGetLastError())
void f(void** p) { CHECK(cudaMalloc(p, 4)); k<<<1, 1>>>(); CHECK_LAUNCH(); }
"""
    assert translate(tmp_path, RUNTIME + text).files["a.hip"].decode() == RUNTIME + text.replace(
        "cuda", "hip"
    )


def test_properties_need_no_helper_unless_their_warp_size_is_read(tmp_path):
    text = "int lanes = warpSize;\nvoid g(cudaDeviceProp* p) { cudaGetDeviceProperties(p, 0); }"
    assert "hipGetDeviceProperties(p, 0)" in translate(tmp_path, text).files["a.hip"].decode()


def test_cuda_names_in_defines_are_translated(tmp_path):
    (tmp_path / "a.cu").write_text(
        '__global__ void k() { printf("%d %s", LANES, NAME); }\nint main() { k<<<1, 1>>>(); WAIT(); }\n'
    )
    defines = ["LANES=warpSize", 'NAME="warpSize"', "WAIT=cudaDeviceSynchronize"]
    out = tmp_path / "out"
    porter.translate(tmp_path / "a.cu", to="hip", defines=defines, output=out)
    (program,) = manifest.read(out).programs_in(out)
    assert run_program(program, dialect="hip", wave_size=64).stdout == "32 warpSize"


DIAGNOSED = [
    ("P0104", "warning", '#include "elsewhere.h"'),
    ("P0201", "error", "cudaGraphConditionalHandle handle;"),
    ("P0201", "error", "namespace cg = cooperative_groups; auto group = cg::this_cluster();"),
    ("P0201", "warning", "#ifdef USE_IT\ncudaGraphConditionalHandle handle;\n#endif"),
    ("P0201", "error", "auto tile = cooperative_groups::tiled_partition<64>(block);"),
    ("P0202", "error", "#include <npp.h>"),
    ("P0203", "error", '__device__ void f() { asm volatile("wgmma.fence.sync.aligned;"); }'),
    ("P0204", "error", "__global__ void child() {}\n__global__ void parent() { child<<<1, 1>>>(); }"),
    ("P0301", "warning", "int attribute = cudaDevAttrComputeCapabilityMajor;"),
    ("P0301", "warning", "float4 v{unknown()};"),
    ("P0302", "warning", "int limit = cudaLimitStackSize;"),
    ("P0303", "warning", "void f() { cudaSomethingNew(1); }"),
    ("P0304", "warning", "#define API(name) cuda##name"),
    ("P0305", "warning", "bool f(cudaDeviceProp* p) { return p->major >= 7; }"),
    ("P0305", "warning", 'void f(cudaDeviceProp p) { printf("%d", cores(p.major)); }'),
    ("P0306", "warning", "void f(volatile int* v) { __shared__ int t; v[t] += v[t + 2]; v[t] += v[t + 1]; }"),
    ("P0307", "warning", "#ifndef __HIP_PLATFORM_AMD__\n#define LANES 32\n#else\n#define LANES 64\n#endif"),
    ("P0308", "warning", "#ifdef __CUDACC_EXTENDED_LAMBDA__\n#endif"),
    ("P0309", "warning", "float2 operator*(float2 a, float s) { return {a.x * s, a.y}; }"),
    ("P0309", "warning", "float2 v; template <class T> T operator+(const T& a, const T& b);"),
    ("P0310", "warning", "#define RUN(k) k<<<1, 1>>>\nint status = cudaGetLastError();"),
    (
        "P0310",
        "warning",
        "#define API(n) cuda##n\nvoid f() { API(Free)(p); k<<<1, 1>>>(); g(); API(GetLastError)(); }",
    ),
    (
        "P0301",
        "warning",
        "template <class T> T one() { T v{1}, zero{0}; return v; }\nauto v = one<float4>();",
    ),
    ("P0311", "warning", "#if __CUDA_ARCH__ >= 700\n#define THREADS 1024\n#endif"),
    ("P0301", "warning", "__global__ void k(int* x) {\n#ifdef _OPENMP\n*x = 1;\n#endif\n}"),
    (
        "P0301",
        "warning",
        "#if _OPENMP\nconst int n = 2;\n#else\nconst int n = 1;\n#endif\n#define N n\n"
        "__device__ int f() { return N; }",
    ),
    ("P0301", "warning", "#ifndef _OPENMP\n#define N 1\n#endif\n__device__ int f() { return N; }"),
    ("P0104", "warning", "#include <helper_cuda.h>"),
    ("P0201", "error", "surface<void, 2> image;"),
    ("P0201", "error", "double quantile(double p) { return normcdfinv(p); }"),
    ("P0201", "error", "void second(CUdeviceptr base) { cuMemFree(base + 4); }"),
    ("P0301", "warning", "template <class T> void set(T* v, float x) { *v = T{x}; }\nfloat4* v;"),
    ("P0301", "warning", "int lanes() { return current_properties()->warpSize; }"),
    ("P0301", "warning", "int warps = 256 / C10_WARP_SIZE;"),
    ("P0301", "warning", "void f(int* v) { cudaDeviceGetAttribute(v, (cudaDeviceAttr)10, 0); }"),
    ("P0301", "warning", 'void f(int* v) { cudaMemcpyFromSymbol(v, "table", 4); }'),
    ("P0301", "warning", "void check(cudaError_t e, int line) {}\nvoid check(CUresult r, int line) {}"),
    ("P0312", "warning", "__device__ void lock(int* m) { while (atomicCAS(m, 0, 1) != 0); }"),
    (
        "P0312",
        "warning",
        "void f() { if (lane < 4) { a = __any_sync(~0u, 1); } else b = __any_sync(~0u, 0); }",
    ),
    ("P0401", "note", "__global__ void __launch_bounds__(Size<1, 2>::value, warpSize) k() {}"),
]


@pytest.mark.parametrize(("code", "severity", "text"), DIAGNOSED)
def test_diagnostics(tmp_path, code, severity, text):
    assert [(found.code, found.severity) for found in translate(tmp_path, text).diagnostics] == [
        (code, severity)
    ]


@pytest.mark.parametrize(
    "text",
    [
        'void f(cudaDeviceProp p) { printf("%d.%d", p.major, p.minor); std::cout << p.major; }',
        "void f(volatile int* v) { __shared__ int t; v[t] += v[t + 2]; __syncwarp(); v[t] += v[t + 1]; }",
        "#if 0\nint attribute = cudaDevAttrComputeCapabilityMajor;\n#endif",
        "void f(int* m) { if (threadIdx.x == 0) while (atomicCAS(m, 0, 1)); }",
        "void f(int* m) { do { seen = *m; } while (atomicCAS(m, seen, 1) != seen); }",
        "void f() { if (wide) a = __any_sync(~0u, 1); else b = __any_sync(~0u, 0); }",
        "template <class T> T copy(T a) { T b{a}, zero{0}; return b; }\nfloat4 v;",
        "#ifdef _OPENMP\n#define N 4\nint f(int n) { int i = n; return i; }\n#endif\nint g() { return N; }\n"
        "__device__ int h(int n) { int i = n; return i; }",
        "void check(cudaError_t e) {}\nvoid check_driver(CUresult r) {}",
        "struct Mine { int deviceOverlap; } mine; int a = mine.deviceOverlap;",
    ],
)
def test_harmless_code_gets_no_diagnostic(tmp_path, text):
    assert translate(tmp_path, text).diagnostics == ()


@pytest.mark.hipcc
def test_each_refused_place_fails_to_compile(tmp_path):
    refused = [text for _, severity, text in DIAGNOSED if severity == "error"]
    unused = "template <class T> __device__ void never_instantiated(T p) { __cvta_generic_to_shared(p); }"
    out = tmp_path / "out"
    translate(tmp_path, "\n".join([unused, *sorted(refused, key=lambda text: "#include" in text)]), out)
    command = ["hipcc", "--offload-arch=gfx90a", "--cuda-host-only", "-fsyntax-only", "a.hip"]
    environment = {**os.environ, "HIP_PLATFORM": "amd"}
    log = subprocess.run(command, cwd=out, env=environment, capture_output=True, text=True).stderr
    errors = [line for line in log.splitlines() if "error:" in line and "porter explain" in line]
    assert len(errors) == len(refused) + 1, log


WORDS = """\
cudaMalloc cudaFree cudaGetLastError cuda warpSize __shfl atomicMax __CUDA_ARCH__ __CUDACC__ __HIPCC__
__launch_bounds__ __global__ __device__ __shared__ asm volatile register unroll float4 dim3 half2 operator
struct namespace using typedef template enum int const auto for threadIdx threadIdx.x printf major F x 0 1
cudaDeviceProp cooperative_groups cudaGraphConditionalHandle CUDART_CB defined <<< >>> << < > ( ( ) ) { } [ ]
, , ; ; = + * & . -> :: : ## " ' \\ // /* */ "=r" <cuda.h> "a.cu" <mma.h>""".split()
DIRECTIVES = ["\n#" + word for word in "define if ifdef elif else endif include pragma undef".split()]
PHRASES = [text for _, _, text in DIAGNOSED] + ["#define F(x)", "float4 v = {1}", "dim3 d{x}", "k<<<1,1>>>()"]
SOUP = st.lists(st.sampled_from([*WORDS, *DIRECTIVES, *PHRASES, "\n", "\\\n"]), min_size=1, max_size=40)


@settings(
    max_examples=1000,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.builds(str.join, st.sampled_from([" ", ""]), SOUP).map(str.encode) | st.binary(max_size=80))
def test_no_input_gives_a_traceback(tmp_path, content):
    path = tmp_path / "a.cu"
    path.write_bytes(content)
    try:
        result = porter.translate(path, to="hip")
    except PorterError as error:
        assert "a.cu" in str(error)
    else:
        assert all(found.code in found.render() for found in result.diagnostics)
        assert result.main in result.files
