import pytest

from porter.checker.kernels import enclosing
from porter.program import Program, Unit

KERNEL = "__global__ void k(float* x) { x[0] = 1; }\n"


def enclosed(folder, text, language="cuda", header=None):
    folder.mkdir(exist_ok=True)
    (folder / "k.cu").write_text(text)
    if header:
        (folder / "help.h").write_text(header)
    return enclosing.enclosed(Program("k", folder, (Unit(folder / "k.cu", language),)))


def test_every_name_at_file_scope_is_found(tmp_path):
    source = enclosed(
        tmp_path,
        """#include <cuda_fp16.h>
        #define TILE 16
        #define real float
        using namespace std;
        namespace cg = cooperative_groups;
        typedef float pair[2];
        using count = unsigned;
        enum Mode { fast = 1, slow };
        struct __align__(8) Point { float x, y; };
        constexpr int width = TILE * 2;
        const float third = 1.0f / 3;
        namespace ops { __device__ float inner(float x) { return x; } }
        template <class T, int N = (3 > 2)> __device__ real twice(T x) { return 2 * x; }
        struct Last final {};
        __global__ void __launch_bounds__(TILE) k(float* x) { // int hidden;
            using namespace cg;
            extern __shared__ __align__(16) float y1[];
            x[0] = twice(x[1]);
        }
        """,
    )
    names = "cg pair count Mode fast slow Point width third ops twice Last y1 k"
    assert set(source.names) - {"final"} == set(names.split())
    assert (source.macros, source.imports) == (("TILE", "real"), ("std", "cg"))
    assert source.can_offer("k<float>") and not source.can_offer("k<real>")


@pytest.mark.parametrize(
    "more",
    [
        "__constant__ float taps[3];",
        "__device__ float4 operator+(float4 a, float4 b) { return a; }",
        "#define DECLARE(name) __device__ int name() { return 1; }\nDECLARE(max)",
        "#define OPEN }\n",
        "#pragma pack(1)",
        'extern "C" __device__ float shared_name(float);',
        "const int started = atexit(0);",
        "Timer timer(1);",
        "__device__ Number (max)(float a) { return a; }",
        "constexpr int a = 1 << 2, max = 3;",
        "struct Timer {} timer;",
        "typedef float (*function)(float);",
        "constexpr int id = __COUNTER__;",
        "int early;\n#include <cfloat>",
        "#if 1\n",
        "namespace { int hidden(); }",
        "}",
        "template <class T> __device__ int w(T v) { return g(v); }\n__device__ int g(int2) { return 1; }",
        "__device__ int f() { return 1\n#define K 1 /*\n*/ + 1\n; }",
    ],
)
def test_what_reaches_beyond_a_namespace_stays_alone(tmp_path, more):
    assert enclosed(tmp_path, KERNEL) is not None
    assert enclosed(tmp_path, f"{more}\n{KERNEL}") is None


def test_only_those_with_the_same_includes_and_headers_go_together(tmp_path):
    def company(*given):
        return enclosed(tmp_path / str(len([*tmp_path.iterdir()])), *given).company

    assert company(KERNEL) == company(f"// a remark\n#include <cuda_runtime.h>\n{KERNEL}")
    assert company(KERNEL) != company(f"#include <cfloat>\n{KERNEL}")
    assert company(f"#include <cmath>\n{KERNEL}") != company(f"#define NDEBUG\n#include <cmath>\n{KERNEL}")
    port = f'#include <hip/hip_runtime.h>\n#include "help.h"\n{KERNEL}'
    one, other = "constexpr int a = 1;", "constexpr int a = 2;"
    assert company(port, "sycl", one) == company(port, "sycl", one) != company(port, "sycl", other)
    assert company(port, "hip", one) == company(port, "hip", other)  # each goes into its own namespace
    assert company(port, "hip", one) != company(port, "hip", f"#include <cfloat>\n{one}")
