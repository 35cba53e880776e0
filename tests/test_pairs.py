"""The project's own pairs."""

import json
from pathlib import Path

import pytest

from porter.cli import main

PAIRS = Path(__file__).parents[1] / "pairs"
TARGETS = [
    "hip",
    "cpu",
    "metal",
    pytest.param("opencl", marks=pytest.mark.opencl),
    pytest.param("sycl", marks=pytest.mark.sycl),
]


def test_there_are_hundreds_in_little_space():
    ports = [path for path in PAIRS.glob("*/*/*") if path.is_dir() and path.name != "cuda"]
    assert len(ports) >= 300
    assert sum(path.stat().st_size for path in PAIRS.rglob("*") if path.is_file()) < 5_000_000


@pytest.mark.parametrize("target", TARGETS)
def test_a_sample_still_matches(target, capsys):
    status = main(["dataset", "verify", str(PAIRS), "--to", target, "--sample", "2", "--json"])
    report = json.loads(capsys.readouterr().out)
    assert (status, report["problems"], report["matched"]) == (0, [], {target: 2})
