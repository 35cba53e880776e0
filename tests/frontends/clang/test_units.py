import pytest
from clang_reading import nodes_of, program_of, read_cleanly

from porter.errors import PorterError
from porter.frontends.clang import read_program
from porter.ir.nodes import Assembly, Call, Declare, Literal, Named, Use

HEADER = """
struct Cell { int value; union { float real; int whole; }; };
static __device__ int own_count;
constexpr int table[] = {1, 2};
inline __device__ int same(Cell cell) { return table[cell.whole]; }
inline __device__ int scaled(int x) { return x * SCALE; }
inline __device__ int counted() { return own_count++; }
template <class T> __global__ void shared_kernel(T* out) { *out = same({}); }
extern __device__ int total;
__device__ int elsewhere(Cell cell, int extra = 2);
"""


def test_units_share_what_is_the_same_and_keep_the_rest_apart(tmp_path):
    unit = """#define SCALE {scale}
    #include "common.h"
    static __device__ int local() {{ return {scale}; }}
    __global__ void k{scale}(int* out) {{
        *out = same({{}}) + scaled(1) + counted() + local() + elsewhere({{}}) + total;
    }}
    void launch{scale}() {{ shared_kernel<int><<<1, 1>>>(0); }}
    """
    definitions = (
        "__device__ int total; __device__ int elsewhere(Cell cell, int extra) { return cell.whole; }"
    )
    files = {"common.h": HEADER, "a.cu": unit.format(scale=2), "b.cu": unit.format(scale=3) + definitions}
    module = read_cleanly(tmp_path, files)
    names = [function.name for function in module.functions]
    counts = {
        name: names.count(name)
        for name in ("same", "elsewhere", "shared_kernel", "scaled", "counted", "local")
    }
    assert counts == {"same": 1, "elsewhere": 1, "shared_kernel": 1, "scaled": 2, "counted": 2, "local": 2}
    assert sorted(one.variable.name for one in module.globals) == ["own_count", "own_count", "table", "total"]
    assert len({use.variable for use in nodes_of(module, Use) if use.variable.name == "total"}) == 1
    assert (
        len({call.arguments[0].type for call in nodes_of(module, Call) if call.function.name == "elsewhere"})
        == 1
    )
    (shared,) = [kernel for kernel in module.kernels if kernel.source_name == "shared_kernel"]
    assert shared.units == [str(tmp_path / "a.cu"), str(tmp_path / "b.cu")]
    assert sorted(module.files) == [str(tmp_path / name) for name in sorted(files)]


def test_the_flags_of_a_unit_and_the_device_pass_are_honoured(tmp_path):
    files = {
        "include/found.h": "#define FOUND 2",
        "forced.h": "#define FORCED 3",
        "main.cu": """#include <found.h>
        __global__ void k(int* out) {
            out[0] = GIVEN + FOUND + FORCED + __CUDA_ARCH__;
            assert(out[0] < 0);
        }""",
    }
    options = {"include_dirs": (tmp_path / "include",), "forced_includes": (tmp_path / "forced.h",)}
    module = read_cleanly(tmp_path, files, defines=("GIVEN=1", "NDEBUG"), **options)
    named = {node.constant.name: node.constant.value.value for node in nodes_of(module, Named)}
    assert named == {"GIVEN": 1, "FOUND": 2, "FORCED": 3}
    assert [literal.value for literal in nodes_of(module, Literal)] == [0, 800]


def test_what_only_nvcc_accepts_is_read(tmp_path):
    header = """
    __device__ unsigned lane() {
        unsigned id;
        asm volatile("mov.u32 %0, %laneid; // %%x $" : "=r"(id));
        return id;
    }
    template <class T> __device__ T twice(T x) { return 2 * x; }
    template float twice<float>(float);"""
    source = """#include "lane.h"
    struct Vec { float x; __device__ Vec() : x(1) {} };
    template <class T> __global__ void k(T* out, double wide) {
        static __shared__ Vec tile[8];
        register int narrowed{wide};
        #pragma unroll
        if (narrowed && out > 0) goto end;
        int skipped = 1;
        out[skipped] = tile[lane()].x * 0.5L;
    end:;
    }
    template void k<float>(float*, double);
    int main() { k<int> << <1, 1 >> >(nullptr, 0); }"""
    module = read_cleanly(tmp_path, {"lane.h": header, "main.cu": source})
    assert sorted(kernel.template_arguments for kernel in module.kernels) == [("float",), ("int",)]
    assert [node.template for node in nodes_of(module, Assembly)] == ["mov.u32 %0, %%laneid; // %%x $"]
    tiles = [node for node in nodes_of(module, Declare) if node.variable.name == "tile"]
    assert [(tile.variable.space, tile.value) for tile in tiles] == [("shared", None)] * 2


def test_a_function_has_the_qualifiers_of_all_its_declarations(tmp_path):
    source = """
    template <class T> struct Pair {
    public:
        __device__ Pair();
        __device__ T first();  // first; then second
        __host__ __device__ int second();
    };
    template <class T> Pair<T>::Pair() { __syncthreads(); }
    template <class T>
    T Pair<T>::first() { return __popc(1); }
    // The second.
    template <class T> __device__ int Pair<T>::second() { return 2; }
    extern "C" int plain(int);
    extern "C" __host__ __device__ int plain(int x) { return x; }
    __global__ void k(int* out) {
        extern __shared__ int sized[1];
        *out = Pair<int>().first() + Pair<int>().second() + plain(*sized);
    }"""
    module = read_cleanly(tmp_path, source)
    assert [function.name for function in module.functions] == ["Pair", "first", "second", "plain", "k"]
    assert nodes_of(module, Declare)[0].variable.type.length is None


def test_a_damaged_cache_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    program = program_of(tmp_path, "__global__ void k() {}")
    read_program(program)
    (prelude,) = (tmp_path / "cache").rglob("*.pch")
    prelude.write_bytes(b"damaged")
    assert [kernel.source_name for kernel in read_program(program).module.kernels] == ["k"]


def test_a_unit_that_is_missing_is_named(tmp_path):
    program = program_of(tmp_path, "")
    (tmp_path / "main.cu").unlink()
    with pytest.raises(PorterError, match=r"main\.cu: no such file"):
        read_program(program)


def test_an_anonymous_union_can_be_shared(tmp_path):
    source = "__global__ void k() { __shared__ union { int whole; float real; }; whole = 1; real = 2; }"
    uses = nodes_of(read_cleanly(tmp_path, source), Use)
    assert [use.variable.space for use in uses] == ["shared", "shared"]
    assert uses[0].variable is uses[1].variable
