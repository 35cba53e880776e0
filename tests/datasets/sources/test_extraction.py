import subprocess

import pytest

import porter
from porter.checker.kernels import spec
from porter.datasets.sources import read_units
from porter.datasets.sources.kernels import expansion
from porter.datasets.units import Unit, Unusable

HEADER = """\
// Copyright 2026 Someone
#pragma once
#include <iostream>
#include <stdint.h>
#define PASTE(a, b) a##b
#define GAIN_LOW 2
#define UNUSED_MACRO 7
#ifdef __CUDACC__
#define BOTH __host__ __device__
#else
#define BOTH
#endif
namespace geometry {
enum Axis { ACROSS, DOWN };
struct Unneeded { int i; };
struct Point {
  float x, y;
  // Only the host prints.
  void print() const { std::cout << x; }
  BOTH float along(Axis axis) const;
};
BOTH inline float Point::along(Axis axis) const { return axis == DOWN ? y : x; }
BOTH inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
}
BOTH inline float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
"""
MAIN = """\
#include "points.h"
#include "points.h"
using namespace std;
using namespace geometry;
int count;
__constant__ float bias[2] = {0.5f, 0.25f};
__device__ float halved(float);
static __device__ float step(float x) { return x + 1; }

#if MODE == 2
// Scales by the gain.
__device__ float scaled(float x) { return PASTE(GAIN_, LOW) * step(x); }  // exactly
#else
__device__ float scaled(float x) { return wrong_branch; }
#endif
#if __CUDA_ARCH__ >= 600
#define ROUND(x) (x)
#else
#define ROUND(x) floorf(x)
#endif

template <typename T, int TILE>
__global__ void project(const Point* points, T* out, uint32_t count) {
  extern __shared__ float staged[];
  int i = blockIdx.x * TILE + threadIdx.x;
  if (i < count) staged[threadIdx.x] = (points[i] + points[i]).along(DOWN);
  __syncthreads();
  if (i < count) out[i] = ROUND(halved(scaled(staged[threadIdx.x]))) + bias[1];
}

__global__ void clear(int* out) { out[threadIdx.x] = UNUSED_MACRO; }

template <typename Real>
void run(Real* out, int n) {
  const int tile = sizeof(Real) == 8 ? 32 : 64;
  dim3 block;
  block.x = tile;
  project<Real, tile><<<(n + block.x - 1) / block.x, block, tile * sizeof(float)>>>(nullptr, out, n);
}
int main(int argc, char** argv) {
  double* out;
  run(out, atoi(argv[1]));
}
"""
OTHER = """\
#include "points.h"
static __device__ float step(float x) { return x / 2; }
__device__ float halved(float x) { return step(x); }
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("program")
    for name, text in {"points.h": HEADER, "main.cu": MAIN, "other.cu": OTHER, "args": "main 100"}.items():
        (folder / name).write_text(text)
    units = [*read_units([folder], only="kernel", defines=["MODE=2"], args=folder / "args")]
    assert [unit.name for unit in units] == ["project", "clear"]
    return units[0]


@pytest.fixture
def extracted(tmp_path):
    def extract(source):
        (tmp_path / "main.cu").write_text(source)
        return [*read_units([tmp_path / "main.cu"], only="kernel")]

    return extract


def test_an_extracted_kernel_runs_alone_with_the_launch_of_its_program(project, tmp_path):
    (tmp_path / "project.cu").write_text(project.files["project.cu"])
    (tmp_path / "project.toml").write_text(project.spec)
    launch = spec.parse(project.spec, "spec").kernels["project"]
    assert (launch.template, launch.grid, launch.block) == (("double", "32"), (4,), (32,))
    assert (launch.shared_bytes, launch.arguments["count"].value) == (128, (100,))
    assert porter.check(tmp_path / "project.cu", to="hip").verdict == "match"


def test_it_keeps_comments_and_conditions_on_the_gpu_and_nothing_that_it_does_not_need(project):
    text = project.files["project.cu"]
    assert text.startswith("// Copyright 2026 Someone\n")
    for kept in ("// Scales by the gain.", "// exactly", "#if __CUDA_ARCH__ >= 600", "floorf", "step_2(x)"):
        assert kept in text
    for dropped in "UNUSED_MACRO Unneeded print iostream float3 wrong_branch MODE clear main std;".split():
        assert dropped not in text
    assert "int count;" not in text
    assert "template __global__ void project<double, 32>(const Point* points, double* out" in text


@pytest.mark.parametrize(
    "prelude",
    [
        "#define N 1\n#undef N\n#define N 5\nconst int v = N;",
        "#if 0\nconst int v = 1;\n#elif __CUDA_ARCH__ > 9\nconst int v = 2;\n#elif 1\n"
        "const int v = 5;\n#endif",
        "#ifndef GUARD\n#define GUARD\n#define A 2\n#endif\n#if A * 2 == 4 && !defined(B)\n"
        "enum { v = 5 };\n#endif",
        "#define A 9\n#if A / 3 == 3\nconst int v = 5;\n#else\nconst int v = 1;\n#endif",
        "void host() {\n#define v 5\n}",
        "#define MAKE(name, ...) constexpr int name() { return __VA_ARGS__; }\nMAKE(f, 1, 5)\n"
        "const int v = f();",
        "#define OPEN namespace a {\n#define CLOSE }\nOPEN const int w = 5; CLOSE\nusing a::w;\n"
        "const int v = w;",
        "template <int I> struct S { enum { n = 1 }; };\ntemplate <> struct S<2> { enum { n = 5 }; };\n"
        "typedef S<(1 << 1)> T;\nconst int v = T::n;",
        "#pragma pack(push, 1)\ntypedef struct { char c; int i; } P;\n#pragma pack(pop)\n"
        "const int v = sizeof(P);",
        "struct B { int a; constexpr B() : a{5} {} };\nstruct D : B {};\nconstexpr int u = 0, v = D().a;",
        'extern "C" {\ntypedef char (*Row)[5];\n}\nnamespace { const int v = sizeof(*Row()); }',
        'constexpr int operator""_k(long double x) { return 2 * x; }\n'
        'constexpr int operator"" _n(const char*, unsigned long n) { return n; }\n'
        'const int v = 1.5_k + "ab"_n;',
        "#include <bits/stdc++.h>\nusing namespace std;\nconst int v = numeric_limits<int8_t>::digits - 2;",
    ],
    ids="undef elif guard open-division inner-macro made-by-macro macro-namespace specialised packed base "
    "linkage literals std".split(),
)
def test_what_a_kernel_reaches_keeps_its_value(extracted, tmp_path, prelude):
    kernel = "__global__ void k(int* out) { static_assert(v == 5); }"
    (unit,) = extracted(f"{prelude}\n{kernel}\nint main() {{}}\n")
    (tmp_path / "cuda_runtime.h").write_text("#define __global__\n")
    command = ["c++", "-std=c++17", "-fsyntax-only", "-I", tmp_path, "-xc++", "-"]
    compiled = subprocess.run(command, input=unit.files["k.cu"], text=True, capture_output=True)
    assert not compiled.returncode, unit.files["k.cu"] + compiled.stderr


@pytest.mark.parametrize(
    ("host", "block"),
    [
        ("dim3 g(1), b(16, 8); k<<<g, b>>>(0, 1 << 20);", (16, 8)),
        ("const dim3 b = dim3(4, 2, 3); k<<<1, b>>>(0, n);", (4, 2, 3)),
        ("int t = 8; t = static_cast<int>(t << 2); k<<<1, std::min(t, 64)>>>(0, n);", (32,)),
        ("int t = 1; while (t < n) t *= 2; k<<<1, t>>>(0, n);", None),
        ("int t = 0; ask(&t); k<<<1, t>>>(0, n);", None),
        ("int t = t; k<<<1, t / 0>>>(0, n);", None),
        ("int b[2]; b[0] = 8; b[1] = b[0] / 2; k<<<1, dim3(b[0], b[1])>>>(0, n);", (8, 4)),
        ("k<<<1, 4096>>>(0, n);", None),
    ],
)
def test_only_what_follows_from_constants_goes_into_the_spec(extracted, host, block):
    (unit,) = extracted(f"__global__ void k(int* out, int n) {{}}\nint main(int n, char**) {{ {host} }}\n")
    launch = spec.parse(unit.spec, "spec").kernels["k"] if unit.spec else spec.KernelSpec()
    assert (launch.block, launch.grid, launch.arguments) == (block, None, {})


def test_the_grid_and_shared_memory_follow_a_size_that_the_check_chooses(extracted):
    (unit,) = extracted(
        "__global__ void k(float* out, int width) {}\n"
        "void run(int w) { dim3 grid((w + 63) / 64, 2); k<<<grid, 64, w * sizeof(float)>>>(0, w); }\n"
        "int main() { run(1 << 24); }\n"
    )
    launch = spec.parse(unit.spec, "spec").kernels["k"]
    assert (launch.grid, launch.shared_bytes) == (("max(1, (width + 63) / 64)", 2), "width * 4")
    assert not launch.arguments


def test_kernels_that_can_not_stand_alone_are_named_with_the_cause(extracted):
    units = extracted(
        "#define TWO __global__ void a() {} __global__ void b() {}\nTWO\n"
        "#define ONE(name) __global__ void name##_kernel() {}\nONE(made)\n"
        "template <class T> __global__ void child(T*) {}\n"
        "template <> __global__ void child<int>(int*) {}\n"
        "namespace outer { __global__ void parent(float* p) { child<<<1, 1>>>(p); } }\n"
    )
    assert [(unit.name, isinstance(unit, Unit)) for unit in units] == [
        ("a", False),
        ("b", False),
        ("made_kernel", True),
        ("child", True),
        ("child", False),
        ("outer::parent", False),
    ]
    assert units[-1].detail == "child"


@pytest.mark.parametrize(
    "source",
    [
        "/* never closed",
        "#if 1\n__global__ void k() {}",
        "#define F(x) x\nF(1",
        "".join(f"#define M{n} M{n + 1} M{n + 1} \n" for n in range(30)) + "M0",
        "namespace a {" * 2000,
        "int unrelated;",
        "binary\0file",
        "template <, > __global__ void k() {}\nint main() {}",
    ],
    ids="comment conditional call explosion nesting no-kernel binary template".split(),
)
def test_a_broken_file_is_unusable(extracted, tmp_path, monkeypatch, source):
    monkeypatch.setattr(expansion, "_MOST_TOKENS", 1000)
    (unit,) = extracted(source)
    assert isinstance(unit, Unusable)
    assert str(tmp_path) not in repr(unit)


def test_a_file_cut_off_anywhere_raises_nothing(extracted):
    whole = HEADER + MAIN.replace('#include "points.h"', "")
    assert all(extracted(whole[:end]) for end in range(1, len(whole), 37))


def test_macros_keep_their_values_through_stacks_and_pasted_conditions(tmp_path):
    (tmp_path / "m.cu").write_text("""#define S 5
#pragma push_macro("S")
#undef S
#define S 9
#pragma pop_macro("S")
#if S == 5
#define R 10
#endif
#define PASTE(a, b) a##b
#define FAST_1 3
#if PASTE(FAST_, 1) > 2
#define Q 100
#else
#define Q 200
#endif
__global__ void k(int* y) { *y = S + R + Q; }
int main() {}
""")
    (unit,) = read_units([tmp_path], only="kernel")
    text = unit.files["k.cu"].replace("#include <cuda_runtime.h>", "")
    assert "*y = 5 + 10 + 100;" in subprocess.check_output(["c++", "-E", "-xc++", "-"], input=text, text=True)
