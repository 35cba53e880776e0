import shutil

import pytest
from scaffold import lay_out

from porter.program import Program, Unit
from porter.runners import hipcc, toolchains

KERNEL = '#include <hip/hip_runtime.h>\n#include "value.h"\n__global__ void k(int* p) { *p = VALUE; }\n'


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("HIPCC", raising=False)


def program_in(folder, *names, **flags):
    units = (Unit(folder / name, "c" if name.endswith(".c") else "hip", **flags) for name in names)
    return Program("p", folder, tuple(units))


def test_without_hipcc_there_is_no_result(tmp_path, monkeypatch):
    monkeypatch.setenv("HIPCC", "none")
    assert hipcc.compile_program(program_in(tmp_path, "a.hip")) is None


def test_a_named_compiler_is_the_only_one_tried(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert toolchains.find_cxx() is None
    monkeypatch.setenv("CXX", "c++ -O1")
    assert toolchains.find_cxx().command == (shutil.which("c++"), "-O1")


@pytest.mark.hipcc
def test_links_c_as_c_and_reports_what_is_undefined(tmp_path):
    files = {
        "main.hip": 'extern "C" int f();\nint main() { return f() + sizeof TEXT; }\n',
        "f.c": "int f(void) { int class = 0; return class; }\n",
    }
    folder = lay_out(tmp_path / "a b é", files)
    assert hipcc.compile_program(program_in(folder, *files, defines=('TEXT="a (b)"',))).ok
    alone = hipcc.compile_program(program_in(folder, "main.hip", defines=("TEXT",)))
    assert not alone.ok and "undefined" in alone.cause


@pytest.mark.hipcc
def test_the_cache_follows_content_even_in_one_gpus_branch(tmp_path, monkeypatch):
    header = "#ifdef __gfx1030__\n#define VALUE {}\n#else\n#define VALUE 1\n#endif\n"
    first = lay_out(tmp_path / "first", {"k.hip": KERNEL, "value.h": header.format(2)})
    assert hipcc.compile_program(program_in(first, "k.hip")).ok

    moved = first.rename(tmp_path / "moved")
    with monkeypatch.context() as patch:
        patch.setattr(hipcc._Build, "run", lambda _: pytest.fail("compiled again"))
        assert hipcc.compile_program(program_in(moved, "k.hip")).ok

    lay_out(moved, {"value.h": header.format("missing")})
    broken = hipcc.compile_program(program_in(moved, "k.hip"))
    assert (broken.ok, broken.cause) == (False, "use of undeclared identifier 'missing'")
    assert f"{moved}/k.hip:3:" in broken.log


@pytest.mark.hipcc
@pytest.mark.parametrize("new", ["sub/value.h", "early/sub/value.h", "early/stddef.h", "late/optional.h"])
def test_a_header_that_appears_misses_the_cache(tmp_path, monkeypatch, new):
    source = '#include <stddef.h>\n#include "sub/value.h"\n'
    source += "#if __has_include(<optional.h>)\n#error new\n#endif\n"
    folder = lay_out(tmp_path / "p", {"k.c": source, "late/sub/value.h": "", "early/sub/other.h": ""})
    program = program_in(folder, "k.c", include_dirs=(folder / "early", folder / "late"))
    assert hipcc.compile_program(program).log == ""

    lay_out(folder, {"unrelated.h": ""})
    with monkeypatch.context() as patch:
        patch.setattr(hipcc._Build, "run", lambda _: pytest.fail("compiled again"))
        assert hipcc.compile_program(program).ok

    lay_out(folder, {new: "#error new\n"})
    assert hipcc.compile_program(program).cause == "new"


@pytest.mark.hipcc
def test_a_macro_or_an_edit_during_the_compile_misses_the_cache(tmp_path, monkeypatch):
    folder = lay_out(tmp_path / "p", {"k.c": '#include "value.h"\nint x = VALUE;\n', "value.h": ""})
    assert hipcc.compile_program(program_in(folder, "k.c", defines=("VALUE=1",))).ok
    assert not hipcc.compile_program(program_in(folder, "k.c", defines=("VALUE=missing",))).ok

    def run_and_edit(build, run=hipcc._Build.run):
        compiled = run(build)
        lay_out(folder, {"value.h": "#error edited\n"})
        return compiled

    monkeypatch.setattr(hipcc._Build, "run", run_and_edit)
    program = program_in(folder, "k.c", defines=("VALUE=2",))
    assert [hipcc.compile_program(program).ok for _ in range(2)] == [True, False]


@pytest.mark.hipcc
def test_a_unit_of_the_hosts_is_not_built_as_hip(tmp_path):
    source = "#include <hip/hip_runtime_api.h>\n#ifdef __HIPCC__\n#error\n#endif\n"
    source += "int main() { return hipFree(0); }\n"
    lay_out(tmp_path, {"host.cpp": source})
    compiled = hipcc.compile_program(Program("p", tmp_path, (Unit(tmp_path / "host.cpp", "c++"),)))
    assert (compiled.ok, compiled.log) == (True, "")
