"""Builds that ask for C++20."""

import pytest
from clang_reading import diagnostics, nodes_of, read, read_cleanly

from porter.ir.nodes import Assign, Literal, Member


@pytest.mark.parametrize("standard", ["c++20", "gnu++2a", "c++23"])
def test_a_concept_chooses_the_overload(standard, tmp_path):
    source = """template <class T> concept Wide = sizeof(T) == 8;
    template <class T> __device__ int width(T) { return 4; }
    template <Wide T> __device__ int width(T) { return 88; }
    __global__ void k(int* out) { *out = width(1.0); }"""
    module = read_cleanly(tmp_path, source, standard=standard)
    assert {literal.value for literal in nodes_of(module, Literal)} == {1.0, 88}


def test_a_bit_field_gets_its_default_and_not_its_width(tmp_path):
    source = "struct B { int x : 4 = 3; int y : 5 {7}; int z : 6; };\n__global__ void k() { B b; }"
    module = read_cleanly(tmp_path, source, standard="c++20")
    assigned = [one for one in nodes_of(module, Assign) if isinstance(one.target, Member)]
    assert {one.target.field.name: one.value.value for one in assigned} == {"x": 3, "y": 7}


@pytest.mark.parametrize("value", ["w + 1", "(count++, 2)"])
def test_a_bit_fields_default_that_must_be_run_is_refused(value, tmp_path):
    source = (
        f"__device__ int count; struct B {{ int w; int x : 8 = {value}; }}; __global__ void k() {{ B b; }}"
    )
    assert [one.code for one in diagnostics(read(tmp_path, source, standard="c++20"))] == ["P0503"]


@pytest.mark.parametrize("question", ["(__builtin_is_constant_evaluated())", "consteval"])
def test_a_constant_that_depends_on_who_evaluates_it_is_warned_of(question, tmp_path):
    source = f"""// is_constant_evaluated, in a comment
    constexpr int who() {{ if {question} {{ return 1; }} else {{ return 2; }} }}
    constexpr int answer = who();
    __global__ void k(int* out) {{ *out = answer; }}"""
    found = diagnostics(read(tmp_path, source, standard="c++23"))
    assert [(one.code, one.line) for one in found] == [("P0509", 2)]
