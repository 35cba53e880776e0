import pytest
from scaffold import MAIN, lay_out

from porter import PorterError
from porter.evaluation import suite


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_reads_a_list_as_people_write_it(tmp_path, encoding):
    text = "# sizes\r\n[core] # it's small\r\n\r\n a\t1  'x # y' #2 isn't read\r\nb/ --tag=c#d\r\nnone\r\n"
    listed = suite.read_arguments(lay_out(tmp_path, {"list": text.encode(encoding)}) / "list")
    assert listed == {"a": ("1", "x # y"), "b": ("--tag=c#d",), "none": ()}


@pytest.mark.parametrize(("text", "cause"), [("a 'open", "list:1: no closing"), ("a 1\na 2", "list:2: a is")])
def test_a_doubtful_line_is_named(tmp_path, text, cause):
    with pytest.raises(PorterError, match=cause):
        suite.read_arguments(lay_out(tmp_path, {"list": text}) / "list")


def test_an_included_file_is_no_program_and_an_exact_name_wins(tmp_path):
    lay_out(tmp_path, {"a.cu": '#include "part.cu"\n' + MAIN, "part.cu": "", "a-cuda/m.cu": MAIN})
    entries = suite.with_arguments(suite.find_entries(tmp_path), {"a": ("1",), "a-cuda": ("2",)})
    assert [(entry.name, entry.arguments) for entry in entries] == [("a", ("1",)), ("a-cuda", ("2",))]
