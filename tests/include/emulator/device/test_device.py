"""Runs self-checking programs against the device library, in both dialects and with both compilers."""

from pathlib import Path

import pytest

HERE = Path(__file__).parent
PROGRAMS = ["scalars", "float16", "groups", "textures"]


@pytest.fixture
def complaints(emulate):
    def run(names, dialect, wave_size=32):
        files = {"expect.h": (HERE / "expect.h").read_text()}
        found = []
        for name in names:
            side = emulate((HERE / f"{name}.cu").read_text(), dialect, wave_size, files)
            if (side.exit_code, side.stdout) != (0, "done\n"):
                found.append(f"{name}.cu: {side.stdout[:2000]}{side.stderr}")
        return found

    return run


@pytest.mark.parametrize("dialect", ["cuda", "hip"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_program_finds_no_fault(complaints, name, dialect):
    assert complaints([name], dialect) == []


def test_groups_on_a_wavefront_of_64(complaints):
    assert complaints(["groups"], "hip", 64) == []


def test_inline_ptx(complaints):
    assert complaints(["ptx"], "cuda") == []


@pytest.mark.clang
@pytest.mark.parametrize(("dialect", "extra"), [("cuda", ["ptx"]), ("hip", [])])
def test_programs_built_by_clang(complaints, monkeypatch, dialect, extra):
    monkeypatch.setenv("CXX", "clang++-19")
    assert complaints(PROGRAMS + extra, dialect) == []


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("cooperative_groups::this_grid().sync();", "synchronising a whole grid"),
        ('asm volatile("wgmma.fence.sync.aligned;");', "wgmma.fence.sync.aligned"),
    ],
)
def test_what_the_library_lacks_leaves_the_check_undecided(judge, body, cause):
    rest = "__global__ void kernel() { %s }\nint main() { kernel<<<2, 1>>>(); }"
    result = judge(
        "#include <cooperative_groups.h>\n" + rest % body, "#include <hip/hip_runtime.h>\n" + rest % ""
    )
    assert result.exit_status == 3
    assert cause in result.render()
