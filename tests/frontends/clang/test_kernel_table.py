import subprocess

import pytest
from clang_reading import diagnostics, program_of, read, read_cleanly

from porter.errors import PorterError
from porter.frontends.clang import read_program

TEMPLATES = """
namespace ops {
enum class Mode { fast, exact };
struct Add {};
template <class T, int N = 1 + 1> __global__ void __launch_bounds__(N * 32, 2) fill(T* out) { *out = N; }
template <> __global__ void fill<char, 2>(char* out) { *out = 0; }
}
namespace { struct Hidden {}; }
template <class T> struct Box {};
typedef unsigned Count;
template <ops::Mode M, bool B, char C, long L, template <class> class Holder, class... Rest>
__global__ void mixed(const float* __restrict__ in, Count counts[4], Rest... rest) {}
template <class T> __global__ void never(T) {}
template __global__ void ops::fill<short>(short*);
template <class T> struct Runner { virtual void go() { ops::fill<T, 3><<<1, 1>>>(nullptr); } };
int main() {
    auto generic = [](auto* data) { ops::fill<<<1, 1>>>(data); };
    generic((double*)nullptr);
    Runner<float> runner;
    void (*table[])(int*) = {ops::fill<int, 4>};
    mixed<ops::Mode::exact, true, 'x', -5, Box><<<1, 1>>>(nullptr, nullptr, Hidden(), Box<ops::Add>());
}
"""


def instances(module):
    return {
        f"{kernel.source_name}<{', '.join(kernel.template_arguments)}>": kernel for kernel in module.kernels
    }


def test_every_instantiation_that_host_code_causes_is_found(tmp_path):
    reading = read_program(program_of(tmp_path, TEMPLATES))
    found = instances(reading.module)
    fills = ("char, 2", "short, 2", "float, 3", "double, 2", "int, 4")
    assert {name for name in found if "fill" in name} == {f"ops::fill<{arguments}>" for arguments in fills}
    assert found["ops::fill<float, 3>"].max_threads == 96
    (site,) = found["ops::fill<float, 3>"].launch_sites
    assert TEMPLATES[site.start : site.end] == "ops::fill<T, 3>"
    assert [name for name, _ in reading.uninstantiated] == ["never"]


def test_the_host_compiler_accepts_the_names_of_the_instantiations(tmp_path):
    module = read_cleanly(tmp_path, TEMPLATES)
    assert len(module.kernels) == 6
    text = TEMPLATES[: TEMPLATES.index("template <class T> struct Runner")]
    for index, (name, kernel) in enumerate(instances(module).items()):
        text += f"void (*pointer{index})({', '.join(kernel.parameter_types)}) = {name};\n"
    command = ["g++", "-fsyntax-only", "-D__global__=", "-D__launch_bounds__(...)=", "-x", "c++", "-"]
    subprocess.run(command, input=text, text=True, check=True)


def test_a_closure_or_a_local_class_has_no_name_for_the_host(tmp_path):
    source = """
    template <class F> __global__ void each(F body, int n) { body(n); }
    void run(float* data, int step) {
        each<<<1, 1>>>([=] __device__(int i) { data[i] = step; }, 1);
        struct Local { __device__ void operator()(int) {} };
        each<<<1, 1>>>(Local(), 1);
    }"""
    kernels = read_cleanly(tmp_path, source).kernels
    assert [(kernel.template_arguments, kernel.parameter_types) for kernel in kernels] == [
        ((None,), (None, "int"))
    ] * 2
    closure = kernels[0].function.parameters[0].type
    assert [(field.name, field.offset) for field in closure.fields] == [("data", 0), ("step", 8)]
    assert source[closure.place.start : closure.place.end] == "[=] __device__(int i) { data[i] = step; }"


def test_kernels_are_instantiated_on_request(tmp_path):
    module = read_cleanly(
        tmp_path, TEMPLATES, kernels=["fill<unsigned>", "ops::fill<long, (16)>", "never<Count>"]
    )
    assert set(instances(module)) == {
        "ops::fill<unsigned int, 2>",
        "ops::fill<long, 16>",
        "never<unsigned int>",
    }


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("absent", "the program has mixed, never, ops::fill"),
        ("never", "name it as never<arguments>"),
        ("never<Unknown>", "can't be instantiated"),
        ("never<int>; int x", "not the name of a kernel"),
    ],
)
def test_a_request_that_names_nothing_says_why(request_, message, tmp_path):
    with pytest.raises(PorterError, match=message):
        read(tmp_path, TEMPLATES, kernels=[request_])


def test_a_request_leaves_out_what_other_kernels_reach(tmp_path):
    source = """
    __device__ int used, unused;
    __global__ void good(int* out) { *out = used; }
    __global__ void bad(int* out) { *out = *new int(unused) + undeclared; }
    int main() { also_undeclared(); }"""
    module = read(tmp_path, source, kernels=["good"])
    assert not diagnostics(module)
    assert [function.name for function in module.functions] == ["good"]
    assert [one.variable.name for one in module.globals] == ["used"]


def test_device_variables_are_kept_for_the_host(tmp_path):
    source = """
    namespace state { __device__ int copied; __constant__ float weights[2] = {1, 2}; }
    __managed__ int both;
    __device__ int hidden = 1;
    template <class T, int N> static __device__ T start = N;
    __global__ void k() { static int calls; both = state::weights[calls++] + start<unsigned, 2>; }
    int main() {
        cudaMemcpyToSymbol(state::copied, &both, 4);
    #ifndef __CUDA_ARCH__
        cudaMemcpyToSymbol(hidden, &both, 4);
    #endif
    }"""
    found = {
        one.variable.name: (one.host_name, one.variable.space, one.is_used_by_host, one.is_managed)
        for one in read_cleanly(tmp_path, source).globals
    }
    assert found == {
        "copied": ("state::copied", "global", True, False),
        "weights": ("state::weights", "constant", False, False),
        "both": ("both", "global", True, True),
        "start": ("start<unsigned int, 2>", "global", False, False),
        "hidden": ("hidden", "global", True, False),
        "calls": (None, "global", False, False),
    }
