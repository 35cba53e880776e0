"""Installed as a user would, far from the checkout, the main job runs and no package data is missing."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from scaffold import snapshot

ROOT = Path(__file__).parents[1]


def run(*command, cwd, **variables):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("GIT_D", "PYTHON"))
    }
    finished = subprocess.run(command, cwd=cwd, env=environment | variables, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def as_wheel(project):
    run(sys.executable, "-m", "build", cwd=project)  # by way of the source archive, which tests that too
    return next(project.glob("dist/*.whl"))


def as_git_url(project):
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for step in (("init",), ("add", "."), (*author, "commit", "--no-verify", "-m", "Snapshot")):
        run("git", *step, cwd=project)
    return f"git+{project.as_uri()}"


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_the_main_job_runs_once_installed(tmp_path, package):
    project, venv = tmp_path / "project", tmp_path / "venv"
    shutil.copytree(ROOT / "porter", project / "porter", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, project)
    shipped = set(snapshot(project / "porter"))

    run(sys.executable, "-m", "venv", "--without-pip", venv, cwd=tmp_path)
    pip = (sys.executable, "-m", "pip", "--python", venv / "bin/python")
    run(*pip, "install", "--no-deps", package(project), cwd=tmp_path)
    shutil.rmtree(project)
    (site_packages,) = venv.glob("lib/python*/site-packages")
    assert shipped <= set(snapshot(site_packages / "porter"))

    # The dependencies come from this environment, which saves downloading them again.
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    shutil.copy(ROOT / "examples/warp_filter.cu", tmp_path)
    job = ("translate", "warp_filter.cu", "--to", "hip", "--check", "--json")
    assert json.loads(run(venv / "bin/porter", *job, cwd=tmp_path, HIPCC="none"))["verdict"] == "match"
