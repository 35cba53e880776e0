"""What is built again, counted by a wrapper around the compiler."""

import os
import shlex

import pytest
from scaffold import DOUBLER, lay_out

import porter
from porter.checker import compiler
from porter.runners import toolchains

SOURCE = '#include "outer.h"\n' + DOUBLER


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """The commands that a check gave the compiler, apart from preprocessing, and what it printed."""
    lay_out(tmp_path, {"k.cu": SOURCE, "outer.h": "#include <inner.h>\n", "far/inner.h": "\n"})
    monkeypatch.setenv("HIPCC", "none")
    monkeypatch.chdir(tmp_path)
    commands, run = [], compiler.Cxx.run

    def counting(self, arguments, *rest, **options):
        commands.append(list(map(str, arguments)))
        return run(self, arguments, *rest, **options)

    monkeypatch.setattr(compiler.Cxx, "run", counting)

    def check(*defines):
        commands.clear()
        result = porter.check("k.cu", to="hip", include_dirs=["far"], defines=defines, device="cpu")
        assert result.verdict == "match"
        return [one for one in commands if "-E" not in one], int(
            result.results["k"].original.stdout.split()[0]
        )

    return check


def test_a_repeat_builds_nothing_and_any_change_builds_again(builds, tmp_path):
    first = int.from_bytes(os.urandom(3), "big")  # values that no earlier run has cached
    builds()
    assert builds() == ([], 2)

    commands, printed = builds(f"FACTOR={first}")
    assert commands and printed == first

    header = tmp_path / "far/inner.h"
    for value in (first + 1, first + 2):  # the second keeps the header's size and date
        header.write_text(f"#define FACTOR {value:9}\n")
        os.utime(header, (0, 0))
        commands, printed = builds()
        assert commands and printed == value

    (tmp_path / "k.cu").write_text(SOURCE.replace("= FACTOR *", "= 1 + FACTOR *"))
    commands, printed = builds()
    assert commands and printed == first + 3


def test_another_compiler_misses_the_cache(tmp_path, monkeypatch):
    log, wrapper = tmp_path / "log", tmp_path / "cxx"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    script = f'#!/bin/sh\necho "$*" >>{log}\nexec {shlex.join(toolchains.find_cxx().command)} "$@"\n'
    lay_out(tmp_path, {"k.cpp": "int answer() { return 42; }\n"})

    def compilations(text, *flags):
        if text:
            wrapper.write_text(text)
            wrapper.chmod(0o755)
        monkeypatch.setenv("CXX", shlex.join([str(wrapper), *flags]))
        cxx = compiler.find()
        cxx.cached(["k.cpp"], lambda folder: cxx.run(["-c", tmp_path / "k.cpp"], folder))
        return log.read_text().count("k.cpp")

    assert [compilations(script), compilations(None)] == [1, 1]
    assert compilations(script + "# upgraded in place\n") == 2
    assert compilations(None, "-DOTHER") == 3
