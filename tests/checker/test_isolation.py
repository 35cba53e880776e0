"""The guards are tried only on files and a loopback server that these tests make."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest
from scaffold import porter

from porter.checker import isolation
from porter.errors import PorterError
from porter.process import Limits

METHODS = ["namespaces", pytest.param("bubblewrap", marks=pytest.mark.bwrap), "none"]


@pytest.fixture(params=METHODS)
def sandbox(request, monkeypatch):
    """Where a system forbids a method, programs must run all the same, and be told apart as not isolated."""
    monkeypatch.setenv("PORTER_ISOLATION", request.param)
    try:
        return isolation.find()
    except PorterError:
        assert subprocess.run(["sh", "-c", "unshare -Urnpm true"], capture_output=True).returncode
        return isolation.Sandbox("none")


@pytest.fixture
def run(sandbox, tmp_path):
    (tmp_path / "scratch").mkdir()

    def start(*command, stdin=None, **limits):
        place, env = tmp_path / "scratch", {"PATH": os.environ["PATH"], "WORD": "a b"}
        return sandbox.run(command, writable=place, cwd=place, env=env, limits=Limits(**limits), stdin=stdin)

    return start


def alive(marker):
    return [one for one in psutil.process_iter(["cmdline"]) if marker in (one.info["cmdline"] or ())]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_only_the_scratch_folder_can_be_written(run, sandbox, tmp_path):
    (tmp_path / "mine").write_text("kept")
    finished = run(
        "sh", "-c", "cat ../mine >copy; echo x >/dev/null && echo null; echo lost >../mine; >../new"
    )
    assert ((tmp_path / "scratch/copy").read_text(), finished.stdout) == ("kept", b"null\n")
    assert ((tmp_path / "mine").read_text() == "kept") == sandbox.isolates
    assert (tmp_path / "new").exists() != sandbox.isolates


def test_a_server_outside_cannot_be_reached(run, sandbox):
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f"import socket; socket.create_connection({server.getsockname()}, 5)"
        finished = run(sys.executable, "-c", script)
    assert (b"ConnectionRefusedError" in finished.stderr) == sandbox.isolates
    assert finished.ok != sandbox.isolates


def test_a_run_keeps_its_own_loopback(run):
    script = (
        "import socket; s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(s.getsockname())"
    )
    assert run(sys.executable, "-c", script).ok


@pytest.mark.parametrize(
    ("script", "code", "name"),
    [("exit 139", 139, None), ("kill -SEGV $$", -11, "SIGSEGV"), ("kill -PIPE $$", -13, "SIGPIPE")],
)
def test_signals_and_statuses_are_told_apart(run, script, code, name):
    finished = run("sh", "-c", script)
    assert (finished.exit_code, finished.signal) == (code, name)


def test_input_and_variables_arrive_as_given(run):
    assert run("cat", "/dev/stdin", stdin=b"\0in").stdout == b"\0in"
    assert sorted(run("env").stdout.decode().splitlines())[-1] == "WORD=a b"
    assert b"PORTER" not in run("env").stdout


def test_a_missing_program_is_an_error(run):
    with pytest.raises(FileNotFoundError):
        run("./absent")


def test_memory_is_the_programs_and_not_the_sandboxs(run):
    assert run("sleep", "0.4", memory_bytes=5 << 20).ok
    hog = "import time; kept = b'x' * (200 << 20); time.sleep(60)"
    assert run(sys.executable, "-c", hog, memory_bytes=100 << 20).stopped == "memory"


def test_children_end_with_the_run(run, sandbox):
    marker = f"600.{os.getpid()}"
    escape = "setsid" * sandbox.isolates  # which only namespaces can follow
    assert run("sh", "-c", f"({escape} sleep {marker} &); sleep 0.1").ok
    assert eventually(lambda: not alive(marker))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_children_end_with_porter(sandbox, tmp_path, number):
    marker = f"601.{os.getpid()}"
    command = [
        sys.executable,
        "-m",
        "porter",
        "check",
        "--run-original",
        f"sleep {marker}",
        "--run-port",
        "true",
    ]
    env = {**os.environ, "PORTER_ISOLATION": sandbox.method, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdin=subprocess.DEVNULL) as child:
        assert eventually(lambda: alive(marker))
        child.send_signal(number if sandbox.isolates else signal.SIGTERM)
    assert eventually(lambda: not alive(marker))
    if child.returncode != -signal.SIGKILL:
        assert (child.returncode, list(tmp_path.iterdir())) == (130, [])


def test_the_result_and_doctor_say_when_there_is_no_isolation(tmp_path):
    flags = "check", "--run-original", "echo 1", "--run-port", "echo  1 | cat"
    record = json.loads(porter(*flags, "--json", cwd=tmp_path, PORTER_ISOLATION="none").stdout)
    assert record["original"]["isolation"] == record["candidate"]["isolation"] == "none"
    assert "isolation" in porter(*flags, cwd=tmp_path, PORTER_ISOLATION="none").stdout
    found = json.loads(porter("doctor", "--json", cwd=tmp_path, PORTER_ISOLATION="none", CXX="none").stdout)
    assert not found["capabilities"]["isolate"]["available"]


def test_a_method_that_fails_is_passed_over_unless_it_was_asked_for(tmp_path, monkeypatch):
    (tmp_path / "refuse.py").write_text("raise SystemExit('unshare: Operation not permitted')")
    monkeypatch.setattr(isolation.confine, "__file__", str(tmp_path / "refuse.py"))
    (tmp_path / "sh").symlink_to(shutil.which("sh"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("PORTER_ISOLATION", raising=False)
    assert not isolation.find().isolates and "not permitted" in isolation.find().obstacle
    monkeypatch.setenv("PORTER_ISOLATION", "namespaces")
    with pytest.raises(PorterError, match="asks for namespaces"):
        isolation.find()
