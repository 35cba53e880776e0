from pathlib import Path

import pytest


@pytest.mark.parametrize("cxx", ["c++", pytest.param("clang++-19", marks=pytest.mark.clang)])
def test_only_unordered_accesses_are_races(build, monkeypatch, cxx):
    monkeypatch.setenv("CXX", cxx)
    ran = build(Path(__file__).parent / "races.cu", finds_races=True)(find_races=True)
    assert ran.numbers == [65]
    assert list(zip(ran.all("race", "kernel"), ran.all("race", "place"), strict=True)) == [
        ("racing_histogram", "buffer 1"),
        ("racing_blocks", "total"),
        ("racing_neighbours", "shared memory"),
        ("racing_reuse", "shared memory"),
    ]
    assert ran.all("race", "what")[0].startswith("thread 0 of block 0 writes byte 0 and thread 4 ")
