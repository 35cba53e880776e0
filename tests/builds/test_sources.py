import os

import pytest
from scaffold import MAIN, lay_out

from porter import PorterError
from porter.builds import find_programs, sources


def units_by_program(folder, **options):
    programs = find_programs(folder, **options).programs
    return {program.name: [unit.path.name for unit in program.units] for program in programs}


def test_included_files_are_not_units(tmp_path):
    files = {
        "main.cu": '#include "kernels.cu"\n// #include "host.cpp"\n' + MAIN,
        "kernels.cu": "",
        "host.cpp": "",
    }
    assert units_by_program(lay_out(tmp_path, files)) == {"main": ["main.cu", "host.cpp"]}


def test_each_main_gets_the_units_whose_headers_it_uses(tmp_path):
    files = {
        "a/a.cu": '#include "timer.h"\n' + MAIN,
        "a/own.cu": "",
        "b/b.cu": MAIN,
        "common/timer.h": "",
        "common/timer.cpp": "",
    }
    assert units_by_program(lay_out(tmp_path, files)) == {"a": ["a.cu", "own.cu", "timer.cpp"], "b": ["b.cu"]}
    assert find_programs(tmp_path).programs[0].units[0].include_dirs == (tmp_path / "common",)


def test_system_headers_are_not_taken_from_the_users_folders(tmp_path):
    files = {
        "m.cu": "#include <math.h>\n#include <lib/a.h>\n" + MAIN,
        "util/math.h": "",
        "include/lib/a.h": "",
    }
    (program,) = find_programs(lay_out(tmp_path, files)).programs
    assert program.units[0].include_dirs == (tmp_path / "include",)


def test_an_original_and_its_renamed_twin_may_share_a_folder(tmp_path):
    lay_out(tmp_path, {"a.cu": MAIN, "a.cu.hip": MAIN, "ported/porter-manifest.json": "", "ported/b.cpp": ""})
    assert units_by_program(tmp_path) == {"a": ["a.cu"]}
    assert units_by_program(tmp_path, dialect="hip") == {"a": ["a.cu.hip"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("int\nmain (int argc,\n char** argv) // entry\n{}", True),
        ("auto main() -> int {}", True),
        ('#include "entry.h"', True),
        (MAIN.encode("utf-16"), True),
        ("char quote = '\"'; int main() {}", True),
        ("/* int main() {} */ int domain() {}", False),
        ('const char* text = "int main() {}";', False),
        ("/*\nint main() {}\n*/", False),
        ("/* a\n */ // int main() {}\n", False),
        ("// /*\nint main() {}", True),
        ("/*\n' */ int main() {}", True),
        ("int main(); int App::main() {}", False),
    ],
)
def test_finds_main(tmp_path, text, expected):
    lay_out(tmp_path, {"a.cu": text, "entry.h": MAIN})
    assert sources.has_main(find_programs(tmp_path / "a.cu").programs[0]) is expected


@pytest.mark.parametrize(("text", "language"), [("__global__ void k() {}", "cuda"), ("// __global__", "c++")])
def test_a_cpp_file_is_cuda_if_it_has_device_code(tmp_path, text, language):
    lay_out(tmp_path, {"a.cpp": text})
    assert find_programs(tmp_path / "a.cpp").programs[0].units[0].language == language


def test_bad_input_is_named(tmp_path):
    os.mkfifo(tmp_path / "pipe.cu")
    for path, options, cause in [
        (tmp_path / "absent.cu", {}, "absent.cu: No such file"),
        (tmp_path / "pipe.cu", {}, "pipe.cu: not a regular file"),
        (tmp_path, {}, "no CUDA or C.. source files"),
        (tmp_path, {"include_dirs": [tmp_path / "gone"]}, "gone: no such include folder"),
        (tmp_path, {"defines": ["1 = 2"]}, "NAME=VALUE"),
    ]:
        with pytest.raises(PorterError, match=cause):
            find_programs(path, **options)
