from pathlib import Path

import pytest


@pytest.mark.parametrize("cxx", ["c++", pytest.param("clang++-19", marks=pytest.mark.clang)])
def test_fast_paths_change_no_result(build, monkeypatch, cxx):
    monkeypatch.setenv("CXX", cxx)
    assert build(Path(__file__).parent / "fast_paths.cu")().stdout == "done"
