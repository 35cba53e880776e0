"""A folder stands in for conda-forge, so that these tests download nothing."""

import hashlib
import io
import json
import tarfile

import pytest
from scaffold import lay_out, porter

from porter.api import setup
from porter.errors import PorterError
from porter.runners import install, toolchains

pytestmark = pytest.mark.hipcc  # like hipcc, installing is for Linux only

WORKING = '#!/bin/sh\necho "HIP version: 9.9"\n'
BROKEN = WORKING + '[ "$1" = --version ]\n'


def make_channel(folder, packages):
    records = {}
    (folder / "noarch").mkdir(parents=True)
    for name, scripts in packages.items():
        index = {
            "name": name,
            "version": "1",
            "build": "0",
            "build_number": 0,
            "subdir": "noarch",
            "depends": [],
        }
        paths = {"paths_version": 1, "paths": [{"_path": path, "path_type": "hardlink"} for path in scripts]}
        members = {"info/index.json": json.dumps(index), "info/paths.json": json.dumps(paths), **scripts}
        package = folder / "noarch" / f"{name}-1-0.tar.bz2"
        with tarfile.open(package, "w:bz2") as archive:
            for path, text in members.items():
                member = tarfile.TarInfo(path)
                member.size, member.mode = len(text), 0o755
                archive.addfile(member, io.BytesIO(text.encode()))
        records[package.name] = index | {"sha256": hashlib.sha256(package.read_bytes()).hexdigest()}
    lay_out(folder, {"noarch/repodata.json": json.dumps({"packages": records})})
    return folder.as_uri()


def install_hip(tmp_path, monkeypatch, packages):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PORTER_CONDA_CHANNEL", make_channel(tmp_path / "channel", packages))
    monkeypatch.setenv("HIPCC", str(tmp_path / "cache/porter/toolchains/hip/bin/hipcc"))
    monkeypatch.setitem(setup._NEEDS, "hip", setup._NEEDS["hip"][1:])
    (capability,) = setup.set_up("hip", announce=print)
    return capability, (tmp_path / "cache/porter/toolchains/hip").exists()


def offering(script):
    return {"hipcc": {"bin/hipcc": script}, "hip-devel": {}, "rocm-device-libs": {}}


def test_an_installed_compiler_is_found_afterwards(tmp_path, monkeypatch):
    capability, is_kept = install_hip(tmp_path, monkeypatch, offering(WORKING))
    monkeypatch.delenv("HIPCC")
    assert capability.available and is_kept
    assert toolchains.find_hipcc().version == "hipcc 9.9"


def test_a_compiler_that_does_not_work_is_removed(tmp_path, monkeypatch):
    capability, is_kept = install_hip(tmp_path, monkeypatch, offering(BROKEN))
    assert not capability.available and not is_kept


def test_a_toolchain_is_kept_when_a_variable_hides_it(tmp_path, monkeypatch):
    install_hip(tmp_path, monkeypatch, offering(WORKING))
    monkeypatch.setenv("HIPCC", "none")
    assert not setup.set_up("hip", announce=print)[0].available
    assert (tmp_path / "cache/porter/toolchains/hip/bin/hipcc").exists()


def test_says_what_the_channel_lacks_and_where_else_to_get_it(tmp_path, monkeypatch):
    capability, is_kept = install_hip(tmp_path, monkeypatch, {"rocm-device-libs": {}})
    assert not is_kept and "hip-devel" in capability.detail and "apt-get" in capability.remedy


def test_an_unknown_target_is_refused(tmp_path):
    finished = porter("setup", "vulkan", cwd=tmp_path)
    assert finished.returncode == 2 and "is unknown" in finished.stderr


def test_a_channel_that_fails_leaves_an_installed_toolchain_alone(tmp_path, monkeypatch):
    install_hip(tmp_path, monkeypatch, offering(WORKING))
    monkeypatch.setenv("PORTER_CONDA_CHANNEL", (tmp_path / "missing").as_uri())
    with pytest.raises(PorterError, match="can't install hipcc"):
        install.install("hip", ["hipcc"])
    assert (tmp_path / "cache/porter/toolchains/hip/bin/hipcc").exists()
