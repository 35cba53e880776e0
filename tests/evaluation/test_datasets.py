import json
import sys

import pyarrow
import pyarrow.parquet
import pytest
from scaffold import MAIN, lay_out

from porter import PorterError
from porter.evaluation import datasets, suite, tables

ROWS = [
    {"id": "../up", "text": MAIN + "// \u2028\n", "level": 2, "args": "5 'a b'"},
    {"id": "a/up.cu", "text": MAIN, "level": None, "args": None},
]


@pytest.mark.parametrize("name", ["set.jsonl", "set.parquet"])
def test_both_formats_give_the_same_programs_inside_the_scratch_folder(tmp_path, name):
    lay_out(tmp_path, {"set.jsonl": "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS)})
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), tmp_path / "set.parquet")
    entries = suite.with_arguments(datasets.unpack(tmp_path / name, {"source": "text"}, tmp_path, ".cu"), {})
    assert [(one.name, one.level, one.arguments) for one in entries] == [
        ("../up", "2", ("5", "a b")),
        ("a/up.cu", None, ()),
    ]
    assert [one.path.read_text("utf-8") for one in entries] == [row["text"] for row in ROWS]
    assert all(one.path.resolve().parent.parent == tmp_path.resolve() for one in entries)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"name": "b"', "is not JSON"),
        ("[1]", "must be a JSON object"),
        ('{"name": "b", "text": "x"}', "no column 'source' among name, text; name it with --columns"),
        ('{"name": "b", "source": null}', "'source' must be text, not null"),
        ('{"name": "b", "source": " "}', "'source' is empty"),
        ('{"name": "b", "source": "\\ud800"}', "'source' is not valid UTF-8"),
        ('{"name": "a", "source": "x"}', "an earlier row is called 'a'"),
        ('{"source": "x"}', "has no 'name', which other rows have"),
        ('{"name": [], "source": "x"}', "'name' must be text"),
        ('{"name": "b", "source": "x", "args": "\'"}', "'args': no closing"),
    ],
)
def test_a_malformed_row_is_named(tmp_path, line, cause):
    lay_out(tmp_path, {"set.jsonl": '{"name": "a", "source": "x"}\n\n' + line})
    with pytest.raises(PorterError, match=f"set.jsonl:3: {cause}"):
        datasets.unpack(tmp_path / "set.jsonl", {}, tmp_path, ".cu")


def test_faults_of_a_parquet_file_are_named(tmp_path, monkeypatch):
    path = tmp_path / "set.parquet"
    pyarrow.parquet.write_table(pyarrow.table({"source": ["x", None]}), path)
    with pytest.raises(PorterError, match="row 2: 'source' must be text"):
        datasets.unpack(path, {}, tmp_path, ".cu")
    path.write_text("version https://git-lfs")
    with pytest.raises(PorterError, match="can't be read as Parquet"):
        tables.read(path, {})
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(PorterError, match="needs pyarrow"):
        tables.read(path, {})


@pytest.mark.parametrize("heading", ["name,level", '"name"\t"level"', "My programs\n\nname\tlevel"])
def test_an_index_in_another_form_is_not_passed_over(tmp_path, heading):
    lay_out(tmp_path, {"index.tsv": f"{heading}\na\t1\n"})
    with pytest.raises(PorterError, match="the first line must be"):
        datasets.with_index([], tmp_path)


def test_an_index_may_have_capitals_in_its_heading(tmp_path):
    entries = suite.find_entries(lay_out(tmp_path, {"a.cu": MAIN, "index.tsv": "Name\t Level\na\t2\n"}))
    assert datasets.with_index(entries, tmp_path)[0].level == "2"


def test_an_index_about_something_else_is_left_alone(tmp_path):
    entries = suite.find_entries(lay_out(tmp_path, {"a.cu": MAIN, "index.tsv": "x\n1\t2\n"}))
    assert datasets.with_index(entries, tmp_path) == entries
