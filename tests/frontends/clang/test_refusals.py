import re

import pytest
from clang_reading import diagnostics, nodes_of, read

from porter.ir.nodes import Assign

# Each comment names the diagnostic that its line must get.
CONSTRUCTS = """
struct Shape { virtual __device__ int area() { return 0; } int sides; };
struct Wide { __int128 unused; int used; };
struct Longer { long double unused; int used; };
struct Padded { __device__ Padded() {} double first; char second; };
struct Within : Padded { char third; };
struct Joined : virtual Shape {};
struct Noisy { int* out; __device__ ~Noisy() { ++*out; } };
struct Two { __device__ Two(float, float) {} __device__ Two(long, long) {} __device__ Two(char, int) {} };
__device__ int declared(int);
__device__ int any(int, ...) { return 0; }
__global__ void k(Shape* shape, Wide* wide, int* out) {
    *out = shape->area();                   // P0506
    *out = shape->Shape::area() + wide->used;
    *out = wide->unused;                    // P0504
    __int128 big = 1;                       // P0504
    *out = big;
    Within within;                          // P0504
    *out = ((Longer*)out)->used;            // P0504
    Joined joined;                          // P0504
    int* made = new int;                    // P0508
    *out = declared(1);                     // P0505
    *out = any(1, 2);                       // P0503
    *out = wide->*(&Wide::used);            // P0503
    Noisy{out};                             // P0503
    Two twos[1] = {{1.0, 2.0f}};            // P0503
    *out = ({ if (*out) return; 1; });      // P0503
}
"""

ERRORS = """
struct Broken { Unknown member; };          // P0501
Broken* broken_global;
__device__ Missing faulty;                  // P0501
__device__ int unreached() { return nothing; }
template <class T> __device__ int picky(T x) { return x.member; }   // P0501
__global__ void k(int* out) {
    out[0] = 1;
    out[1] = undeclared;                    // P0501
    out[2] = ;                              // P0501
    if (out[0]) out[3] = 1 +* 2;            // P0501
    out[6] = faulty.x;                      // P0501
    Broken local;                           // P0501
    out[4] = picky(1);
    out[5] = 1;
}
__global__ void bad_signature(Absent x) {}  // P0501
template <class T> __global__ void never() { int x = ; }   // P0501
__global__ void parent(int* out) { k<<<1, 1>>>(out); }     // P0507
template <class T> __device__ T start;
template <class T> __global__ void get(T* out) { *out = start<T>; }
void set() { struct Local {}; get<Local><<<1, 1>>>(0); cudaMemcpyToSymbol(start<Local>, "", 1); }  // P0503
int main() { host_only(); }                 // P0502
"""


def expected(source):
    lines = enumerate(source.splitlines(), 1)
    return {(number, found[1]) for number, line in lines if (found := re.search(r"// (P\d+)", line))}


@pytest.mark.parametrize("source", [CONSTRUCTS, ERRORS], ids=["constructs", "errors"])
def test_each_refusal_has_its_line_and_code(source, tmp_path):
    found = diagnostics(read(tmp_path, source))
    assert {(one.line, one.code) for one in found} == expected(source), "\n".join(
        one.render() for one in found
    )


def test_the_statements_around_an_error_are_kept(tmp_path):
    indices = [node.target.index.value for node in nodes_of(read(tmp_path, ERRORS), Assign)]
    assert indices == [0, 5]


def test_an_error_that_can_hide_no_launch_is_left_to_the_host_compiler(tmp_path):
    assert not diagnostics(read(tmp_path, "__global__ void k() {} int main() { unknown(); k<<<1, 1>>>(); }"))


@pytest.mark.parametrize(("kernels_only", "code"), [(False, "P0501"), (True, "P0502")])
def test_a_missing_header_is_reported(kernels_only, code, tmp_path):
    module = read(tmp_path, '#include "absent.h"\n__global__ void k() {}', kernels_only=kernels_only)
    assert [(found.code, found.line) for found in diagnostics(module)] == [(code, 1)]
    assert len(module.kernels) == 1


def test_a_refusal_in_the_library_is_shown_at_the_users_call(tmp_path):
    source = """#include <functional>
    struct Shape { virtual __device__ bool operator<(const Shape&) const { return true; } };
    __global__ void k(Shape* shapes, bool* out) { *out = std::less<Shape>()(shapes[0], shapes[1]); }"""
    (found,) = diagnostics(read(tmp_path, source))
    assert (found.code, found.path.name, found.line) == ("P0506", "main.cu", 3)


def test_an_error_elsewhere_does_not_cost_the_standard_library(tmp_path):
    source = """#include <algorithm>
    #include <array>
    __global__ void k(int* p) { p[0] = std::min({1, p[1]}) + std::array<int, 2>{1, 2}[p[2]]; }
    int main() { unknown(); }"""
    assert not diagnostics(read(tmp_path, source))
