"""What is kept for the reader: comments, names and spellings."""

import pytest
from clang_reading import nodes_of, read_cleanly

from porter.ir.nodes import Declare, Literal, Loop, Named

SOURCE = """
#define WIDTH 0x10u  // in cells
#define AREA (WIDTH * WIDTH)
#define AT(row) ((row) * WIDTH)
#define OPEN 4 + 1
typedef float Real;
enum Side { left, right };
constexpr Real GAIN = 1.5f;

// Scales a tile.
/* Twice. */
template <int N>
__global__ void scale(Real* out) {
    // first
    __shared__ __align__(32) Real tile[WIDTH][2];  // trailing

#if 0
    // inactive
#endif
    /* second */
    #pragma unroll 4
    for (int i = 0; i < N; ++i)
        out[AT(i)] = GAIN * AREA + right * OPEN + 1e-3f;
    // last
}
template __global__ void scale<8>(Real*);
"""


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    return read_cleanly(tmp_path_factory.mktemp("text"), SOURCE)


def test_comments_and_blank_lines_stay_with_their_statements(module):
    (function,) = module.functions
    declaration, loop = function.body.statements
    assert function.comments == ("// Scales a tile.", "/* Twice. */")
    assert (declaration.comments, declaration.trailing_comment) == (("// first",), "// trailing")
    assert loop.comments == ("", "/* second */")
    assert function.body.closing_comments == ("// last",)


def test_a_constant_is_named_only_where_it_is_a_whole_value(module):
    constants = {node.constant.name: node.constant for node in nodes_of(module, Named)}
    values = {name: constant.value.value for name, constant in constants.items()}
    assert values == {"WIDTH": 16, "AREA": 256, "GAIN": 1.5, "right": 1}
    assert (constants["WIDTH"].value.text, constants["WIDTH"].comments) == ("0x10u", ("// in cells",))
    assert {literal.text for literal in nodes_of(module, Literal)} == {"0", None, "4", "1", "1e-3f"}


def test_declarations_keep_their_typedefs_lengths_and_hints(module):
    tile = nodes_of(module, Declare)[0].variable
    assert (tile.type.length_name, tile.type.of.of.alias, tile.alignment) == ("WIDTH", "Real", 32)
    assert nodes_of(module, Loop)[0].unroll == 4


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932"])
def test_a_header_may_have_another_encoding(encoding, tmp_path):
    header = "// これは値の表\r\n__global__ void k(int* out) { *out = 1; }\r\n".encode(encoding)
    (function,) = read_cleanly(tmp_path, {"k.h": header, "main.cu": '#include "k.h"'}).functions
    assert function.comments == ("// これは値の表",)


def test_comments_in_headings_are_kept(tmp_path):
    source = """
    __global__ void k(int* out,  // the results
                      int n) {
        if (n)  // any at all
            *out = 1;  // one
        // otherwise
        else
            *out = max(n,  /* at least */ 2);
    }"""
    function = read_cleanly(tmp_path, source).kernels[0].function
    (branch,) = function.body.statements
    (then,), (otherwise,) = branch.then.statements, branch.otherwise.statements
    assert function.comments == ("// out: the results",)
    assert (then.comments, then.trailing_comment) == (("// any at all",), "// one")
    assert otherwise.comments == ("// otherwise", "/* at least */")
