import re
from pathlib import Path

import pytest

from porter import diagnostics
from porter.diagnostics import Kind
from porter.source import Source

SOURCES = [path.read_text() for path in Path(diagnostics.__file__).parent.rglob("*.py")]
CODES = sorted({code for text in SOURCES for code in re.findall(r'Kind\(\s*"(P\d{4})"', text)})
KIND = Kind("P0201", "error", "use float")


@pytest.mark.parametrize("code", CODES)
def test_each_code_has_a_page(code):
    assert diagnostics.page(code.lower()).startswith(f"# {code}: ")


def test_each_page_has_one_code():
    pages = Path(diagnostics.__file__).with_name("pages").glob("*.md")
    assert sorted(page.stem for page in pages) == sorted(CODES)


@pytest.mark.parametrize("code", ["P9999", "../README", ""])
def test_there_is_no_page_for_other_text(code):
    assert diagnostics.page(code) is None


def test_carets_stand_under_the_place_after_tabs_and_wide_characters():
    source = Source(Path("solver/jacobi.cu"), "int a;\n\t/* 残差 */ double residual;\n".encode())
    start = source.text.index("double")
    assert source.diagnose(KIND, start, start + 6, "no double").render().splitlines() == [
        "error[P0201]: no double",
        " --> solver/jacobi.cu:2:11",
        "  |",
        "2 |     /* 残差 */ double residual;",
        "  |                ^^^^^^",
        "  = help: use float",
    ]


def test_a_huge_line_is_cut_and_control_characters_are_not_printed():
    source = Source(Path("a.cu"), b"x, " * 10_000 + b"\x1b[2J place" + b", y" * 10_000)
    start = source.text.index("place")
    found = source.diagnose(KIND, start, start + 5, "here")
    assert found.column == start + 1
    assert found.source_line[slice(*found.marked)] == "place"
    assert len(found.render()) < 400
    assert "\x1b" not in found.render()
