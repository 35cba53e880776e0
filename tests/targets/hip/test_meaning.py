"""Ports run on the emulator at both wavefront widths, and are compiled by the real hipcc."""

from pathlib import Path

import pytest

import porter

PROGRAMS = Path(__file__).with_name("programs")
OUTPUT = {
    "own_names": "31 1030 -32 103 8 1 63 32 15 1 32\n",
    "vectors": "-2.5 5 11 0 1 8 0 0 3 0 0 0 1 2 5 \n",
    "macros": "131 8 800 1 1\n1 1 1 1\n",
}


@pytest.mark.hipcc
@pytest.mark.parametrize("name", OUTPUT)
def test_port_compiles_and_prints_what_the_original_does(name):
    check = porter.check(PROGRAMS / f"{name}.cu", to="hip")
    (result,) = check.results.values()
    assert check.verdict == "match", check.render()
    assert result.compiled.ok
    assert [side.stdout for side in (result.original, *result.candidate_runs)] == [OUTPUT[name]] * 3
    assert not check.translation.refused
