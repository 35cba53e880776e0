import re

import pytest

import porter
from porter.datasets import assembly
from porter.datasets.rows import row_for
from porter.datasets.units import Origin, Unit
from porter.errors import PorterError
from porter.program import Unit as TranslationUnit
from porter.runners import listings

TEMPLATE = """#include <cassert>
#include "scale.h"
namespace {
template <typename T, int STEP>
__global__ void scale(T* x, int n) {
    assert(n > 0);
    x[threadIdx.x * STEP] *= FACTOR;
}
}
"""
SPEC = 'version = 1\n[kernels.scale]\ntemplate = ["double", 3]\n'
HEADER = "#define FACTOR (BASE + 0.25)\n"


def row_of(files, target, port_files, kind="kernel", tier="verified", **fields):
    compiled = tuple(name for name in files if name.endswith(".cu"))
    unit = Unit(kind, "scale", files, compiled, Origin("own", "scale.cu"), "own", **fields)
    return row_for(unit, target, tier, port_files=port_files)


@pytest.mark.asm
def test_both_sides_of_a_template_are_compiled_with_no_local_path(tmp_path):
    files = {"it's $HOME.cu": TEMPLATE, "inc/scale.h": HEADER}
    (tmp_path / "scale.cu").write_text(TEMPLATE)
    (tmp_path / "scale.h").write_text(HEADER)
    porter.translate(tmp_path / "scale.cu", to="hip", defines=["BASE=7"], output=tmp_path / "port")
    port = {path.name: path.read_text() for path in (tmp_path / "port").iterdir()}
    row = row_of(files, "hip", port, spec=SPEC, include_dirs=("inc",), defines=("BASE=7",))
    options = assembly.choose(True, ["sm_90", "gfx1100"], ["-lineinfo"], ["-gline-tables-only"])

    added = assembly.add(row, options)

    assert added.id == added.content_id == row.id
    ptx, sass, amd = added.assembly
    assert [one.error for one in added.assembly] == [None] * 3
    assert ".target sm_90" in ptx.text and "mul.f64" in ptx.text and "-lineinfo" in ptx.flags
    assert re.search(r"DMUL .*7\.25", sass.text) and "nvdisasm 1" in sass.compiler
    assert (amd.side, amd.file) == ("port", "scale.hip")
    assert "gfx1100" in amd.text and "v_mul_f64" in amd.text and "s_delay_alu" in amd.text
    for one in added.assembly:
        assert "5scaleIdLi3E" in one.text and one.label == assembly.LABEL
        assert not re.search(r'porter-asm-|"/(?:tmp|home|root|work)\b', one.text)


@pytest.mark.asm
def test_a_listing_is_the_same_in_any_folder(tmp_path):
    texts = []
    for name in ("here", "elsewhere"):
        path = tmp_path / name / "k.cu"
        path.parent.mkdir()
        path.write_text("namespace { __global__ void k(int* x) { *x = 1; } }\nvoid* p = (void*)k;\n")
        texts.append(listings.ptx(TranslationUnit(path, "cuda"), "sm_80", ()).text)
    assert texts[0] == texts[1] and "_GLOBAL__N_" in texts[0]


@pytest.mark.asm
def test_a_program_has_a_listing_for_each_unit_and_a_rejected_unit_says_why():
    files = {
        "a.cu": "__device__ int twice(int);\n__global__ void k(int* x) { *x = twice(*x); }\n",
        "b.cu": "__device__ int twice(int x) { return missing; }\n",
    }
    row = row_of(files, "cpu", {"a.kernels.cpp": ""}, kind="program")
    linked, _, broken, _ = assembly.add(row, assembly.Options()).assembly
    assert linked.file == "a.cu" and "-rdc=true" in linked.flags and ".entry" in linked.text
    assert (broken.file, broken.text, broken.label) == ("b.cu", None, None) and "missing" in broken.error


@pytest.mark.asm
def test_a_listing_is_of_the_branches_that_the_programs_flags_choose():
    text = "__global__ void k(int* x) {\n#if _OPENMP && defined __CUDACC_RDC__\n*x = 1111;\n#endif\n}\n"
    row = row_of({"a.cu": text}, "cpu", {"a.cpp": ""}, kind="program", flags=("-fopenmp", "-rdc=true"))
    ptx, sass = assembly.add(row, assembly.Options()).assembly
    assert "1111" in ptx.text and "STG" in sass.text


@pytest.mark.asm
def test_a_wrong_flag_is_found_before_the_job():
    assert "sm_12" in assembly.why_unable(assembly.Options(("sm_12",)), "cpu")
    assert "--fastest" in assembly.why_unable(assembly.Options(("sm_80",), ("--fastest",)), "cpu")


def test_a_missing_tool_is_named(monkeypatch):
    monkeypatch.setenv("NVCC", "none")
    monkeypatch.setenv("HIPCC", "none")
    assert ".[asm]" in assembly.why_unable(assembly.Options(("sm_86",)), "cpu")
    assert "porter setup asm" in assembly.why_unable(assembly.Options(("gfx1101",)), "hip")


def test_what_was_not_verified_gets_no_listing():
    row = row_of({"k.cu": TEMPLATE}, "hip", {"k.hip": ""}, tier="compiled")
    assert assembly.add(row, assembly.Options()).assembly == ()


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ((False, ["sm_90"]), "goes with --with-asm"),
        ((True, ["rdna3"]), "is no architecture"),
        ((True, "sm_90"), "takes a list"),
        ((True, [], ["-I/home/me"]), "no path"),
        ((True, [], ["-arch=sm_90"]), "with --asm-arch"),
        ((True, ["sm_90"], [], ["-O1"]), "names no GPU"),
    ],
)
def test_bad_options_are_refused(given, said):
    with pytest.raises(PorterError, match=said):
        assembly.choose(*given)
