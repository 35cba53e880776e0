import codecs
from pathlib import Path

import pytest

import porter
from porter import source
from porter.errors import PorterError
from porter.frontends.code import MAX_NESTING

PROGRAM = """\
// {remark}
#include <cuda_runtime.h>
const char* label = "{remark}"; void drop(void* p) {{ cudaFree(p); }}
// {remark}
__global__ void lanes(int* out) {{ *out = warpSize; }}
"""
PORT = """\
// {remark}
#include <hip/hip_runtime.h>
#include "porter_hip.h"
const char* label = "{remark}"; void drop(void* p) {{ hipFree(p); }}
// {remark}
__global__ void lanes(int* out) {{ *out = porter::warp_size; }}
"""


def port_of(folder: Path, content: bytes):
    path = folder / "mon café.cu"
    path.write_bytes(content)
    return porter.translate(path, to="hip")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "remark"),
    [
        ("utf-8", "größer 计算"),
        ("utf-8-sig", "größer"),
        ("latin-1", "déjà trouvé"),
        ("gbk", "计算矩阵的乘积 運算錦"),  # the last byte is a backslash
        ("shift_jis", "計算結果の一覧表"),  # here too
    ],
)
def test_encoding_and_line_ends_are_kept(tmp_path, encoding, remark, newline):
    def spell(template):
        return template.format(remark=remark).replace("\n", newline).encode(encoding)

    assert port_of(tmp_path, spell(PROGRAM)).files["mon café.hip"] == spell(PORT)


def test_a_second_byte_that_is_a_backslash_gets_a_warning_that_quotes_the_line(tmp_path):
    (warning,) = port_of(tmp_path, PROGRAM.format(remark="計算の一覧表").encode("shift_jis")).diagnostics
    assert (warning.code, warning.line, warning.column) == ("P0103", 1, 9)
    assert warning.source_line == "// 計算の一覧表"


def test_a_second_byte_that_is_a_letter_does_not_start_a_name(tmp_path):
    text = "// これは説明です\nint ツudaFree;\n".encode("shift_jis")
    assert b"cudaFree" in text
    assert port_of(tmp_path, text).files["mon café.hip"].endswith(text)


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "utf-16-le")],
)
def test_utf16_becomes_utf8_with_a_note(tmp_path, mark, encoding):
    result = port_of(tmp_path, mark + PROGRAM.format(remark="größer").encode(encoding))
    assert result.files["mon café.hip"] == PORT.format(remark="größer").encode()
    assert [(found.code, found.severity) for found in result.diagnostics] == [("P0102", "note")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (codecs.BOM_UTF8 + b" \n", "is empty"),
        (b"\x7fELF\2\1\1\0\0\0main", "binary"),
        (codecs.BOM_UTF16_LE + b"a\0b", "not valid UTF-16"),
        (b"int a;\n/* open\n", ":2: this comment is never closed"),
        (b'auto text = R"x(a)";\n', ":1: this raw string is never closed"),
        (b"int a = " + b"(" * (MAX_NESTING + 1) + b")" * (MAX_NESTING + 1), "nest deeper than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_the_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(PorterError, match=rf"mon café\.cu.*{cause}"):
        port_of(tmp_path, content)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    path = tmp_path / "huge.cu"
    with path.open("wb") as file:
        file.truncate(source.MAX_FILE_BYTES + 1)
    with pytest.raises(PorterError, match=r"huge\.cu: is larger than the limit of 64 MiB"):
        source.read_bytes(path)
