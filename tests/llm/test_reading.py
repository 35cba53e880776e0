"""Reading answers, templates and sources, with nothing compiled."""

import pytest

from porter.errors import PorterError
from porter.llm import constants, functions, statements
from porter.llm.pairs import Pairs
from porter.llm.prompts import Template
from porter.llm.replies import code_in
from porter.llm.screening import objection


def test_the_port_is_taken_from_among_other_blocks():
    assert (
        code_in("```cuda\nthe long original\n```\n```amd\nport;```\n```sh\nhipcc a.hip -o a\n```")
        == "port;\n"
    )
    assert code_in("```cpp\nint never_closed") is None


@pytest.mark.parametrize(
    "code",
    [
        '#include "/outside/file"',
        "#include <../../outside>",
        "#define NAME <a>\n#include NAME",
        '# 1 "x.h" 3',
        "#undef PORTER_TRACED",
        "void f() { porter_\\\ntrace::stop(); }",
        "#define GLUE(a, b) a##b",
        'asm(".incbin \\"x\\"");',
        'auto f = fopen(name, "r");',
        "namespace porter { int x; }",
        "#if defined(__gfx90a__)\n#endif",
        "#ifndef __HIP_DEVICE_COMPILE__\n#define __HIP_DEVICE_COMPILE__\n#endif",
    ],
)
def test_an_answer_cannot_reach_the_tracing_or_other_files(code):
    assert objection(code, "int main() {}", "#ifdef PORTER_TRACED\n#endif")


def test_an_answer_may_do_what_the_original_does():
    code = '#include <vector>\n#pragma unroll\nauto f = fopen("/data/in", "r"); int write = 1; // system\n'
    assert objection(code, 'FILE* g = fopen("/data/in", "rb");') is None


def test_an_answer_may_have_guards_and_the_original_s_conditions():
    code = "#ifndef A_H\n#define A_H\n#if defined(__HIP_DEVICE_COMPILE__) && !FAST\n#endif\n#endif\n"
    assert objection(code, "#ifdef __CUDA_ARCH__\n#elif FAST\n#endif\n") is None


def test_each_stretch_that_may_not_run_is_found():
    text = """void f() { a(); int t[] = {1, 2}; if (x) return; b();
        if (y) c(); else if (z) { d(); e(); } else g([] { h(); });
        do i(); while (x); switch (x) { case A::B: j(); break; default: k(); }
    #ifdef X
        l();
    #endif
        if (copied) m(); }"""
    (function,) = functions.find(text)
    found = statements.find(text, function, lambda start, _: text.startswith("if (copied)", start))
    firsts = [text[one.start : one.end].partition("(")[0].strip() for one in sorted(found)]
    assert firsts == ["a", "b", "c", "if", "d", "g", "do i", "i", "switch", "j", "k", "l", "if"]
    assert [text[one.start] for one in sorted(found) if one.needs_braces] == ["c", "i", "g", "i"]


def test_functions_are_found_in_every_scope():
    text = """namespace a { struct S { int x; public: S() : x{1} {} int operator()(int) { return '}'; } }; }
    int table[] = {1, 2};
    template <class T = int> __global__ void __launch_bounds__(64) k(T* p) { if (p) { } }"""
    found = functions.find(text)
    assert [one.name for one in found] == ["S", "operator()", "k"]
    assert text[found[2].start : found[2].end] == text[text.index("template") :]


def test_constants_change_only_where_they_are_defined():
    text = "#define N (1u << 10)\n#define BLOCK 256\nint w = 30, h = argc > 1 ? atoi(a) : 20; if (w == 30) {}"
    size, width, height = constants.named([text])
    assert (size, width, height) == (("N", 1024), ("w", 30), ("h", 20))
    changed = height.changed(width.changed(size.changed(text, 5), 6), 7)
    assert changed == text.replace("(1u << 10)", "5u").replace("w = 30", "w = 6").replace("20", "7")


def test_a_template_may_have_any_line_ends_and_stray_spaces(tmp_path):
    (tmp_path / "prompt").write_bytes(b"[system] \rBe exact.\r\n[user]\r\n{rules}\r\n \r\n{source}\r\n")
    sections = Template(tmp_path / "prompt").sections
    assert (sections["system"], sections["user"]) == ("Be exact.", "{rules}\n\n{source}")


def test_bad_templates_and_examples_are_refused(tmp_path):
    (tmp_path / "prompt").write_text("Port this.")
    with pytest.raises(PorterError, match="a prompt needs"):
        Template(tmp_path / "prompt")
    (tmp_path / "evals/benchmark").mkdir(parents=True)
    with pytest.raises(PorterError, match="benchmark's programs"):
        Pairs(tmp_path / "evals/benchmark", "hip")
