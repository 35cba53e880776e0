import subprocess
import sys

import pytest
from scaffold import DOUBLER, lay_out, snapshot

import porter


def test_every_public_name_loads():
    assert all(callable(getattr(porter, name)) for name in porter.__all__)
    assert not hasattr(porter, "no_such_name")


def test_translate_writes_only_where_it_is_told(tmp_path, monkeypatch):
    monkeypatch.chdir(lay_out(tmp_path, {"k.cu": DOUBLER}))
    in_memory = porter.translate("k.cu", to="hip")
    assert (in_memory.main, in_memory.output, list(snapshot(tmp_path))) == ("k.hip", None, ["k.cu"])
    porter.translate("k.cu", to="hip", output="out")
    assert in_memory.files.items() <= snapshot(tmp_path / "out").items()


def test_check_translates_when_it_has_no_candidate(tmp_path, monkeypatch):
    monkeypatch.setenv("HIPCC", "none")
    result = porter.check(lay_out(tmp_path, {"k.cu": DOUBLER}) / "k.cu", to="hip", arguments=["4"])
    assert (result.verdict, result.exit_status, result.translation.main) == ("match", 0, "k.hip")
    assert result.results["k"].candidate.stdout == "8 10 12\n"


def test_a_string_is_not_mistaken_for_a_list():
    with pytest.raises(porter.PorterError, match="defines takes a list"):
        porter.translate("k.cu", to="hip", defines="N=1")


def test_on_windows_translation_works_and_checking_points_to_wsl(tmp_path):
    """A pretence: the platform's name changes, and the modules that Windows lacks can't be imported."""
    script = """
import numpy, shutil, subprocess, sys, tempfile, porter
sys.platform = "win32"
sys.modules.update(fcntl=None, resource=None)
print(porter.translate(".", to="hip").main)
porter.check("k.cu", to="hip")
"""
    lay_out(tmp_path, {"k.cu": DOUBLER, "Makefile": "k:\n\tnvcc k.cu\n"})
    finished = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert finished.stdout == "k.hip\n" and "WSL" in finished.stderr.splitlines()[-1]
