import os
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from porter import process
from porter.process import Limits


def shell(script, cwd="/", **options):
    return process.run(["sh", "-c", script], cwd=cwd, **options)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_reports_streams_and_status(tmp_path):
    finished = shell('cat; echo "$WORD" >&2; exit 3', tmp_path, env={**os.environ, "WORD": "w"}, stdin=b"in")
    assert finished[:5] == (3, b"in", b"w\n", None, None)


def test_a_command_that_reads_gets_an_empty_input():
    assert shell("cat").ok


def test_names_the_signal_of_a_crash():
    finished = shell("kill -SEGV $$")
    assert (finished.signal, finished.stopped, finished.ok) == ("SIGSEGV", None, False)


def test_core_dumps_are_off_even_where_the_user_has_them_on():
    before = resource.getrlimit(resource.RLIMIT_CORE)
    resource.setrlimit(resource.RLIMIT_CORE, (before[1], before[1]))
    try:
        assert shell("ulimit -c").stdout == b"0\n"
        with pytest.raises(FileNotFoundError):
            process.run(["no-such-command"], cwd="/")
    finally:
        resource.setrlimit(resource.RLIMIT_CORE, before)


def test_the_time_limit_ends_the_whole_tree():
    finished = shell("sleep 600 & echo $!; sleep 600", limits=Limits(seconds=2))
    assert (finished.stopped, finished.signal) == ("time", None)
    assert eventually(lambda: has_ended(int(finished.stdout)))


def test_a_limit_can_spare_waiting_but_not_work_or_sleep():
    limits = Limits(seconds=0.4, spares_waiting=True)
    work = "import time\nwhile time.process_time() < 0.1: pass\ntime.sleep(0.4)"
    assert process.run([sys.executable, "-S", "-c", work], cwd="/", limits=limits).seconds > 0.5
    assert shell("sleep 600", limits=limits).stopped == "time"
    assert shell("while :; do :; done", limits=limits).stopped == "time"


def test_a_child_in_its_own_session_ends_too():
    child = "subprocess.Popen(['sleep', '600'], start_new_session=True)"
    script = f"import subprocess, time; print({child}.pid, flush=True); time.sleep(600)"
    finished = process.run([sys.executable, "-S", "-c", script], cwd="/", limits=Limits(seconds=3))
    assert eventually(lambda: has_ended(int(finished.stdout)))


def test_a_child_left_behind_neither_delays_nor_survives():
    finished = shell("sleep 600 & echo $!")
    assert finished.ok
    assert eventually(lambda: has_ended(int(finished.stdout)))


def test_memory_counts_what_children_touch():
    eater = f"{sys.executable} -S -c 'import time; kept = b\"x\" * (200 << 20); time.sleep(600)'; true"
    assert shell(eater, limits=Limits(memory_bytes=100 << 20)).stopped == "memory"


def test_memory_ignores_what_is_only_reserved():
    script = "import mmap, time; kept = mmap.mmap(-1, 1 << 30); time.sleep(0.3)"
    assert process.run([sys.executable, "-c", script], cwd="/", limits=Limits(memory_bytes=100 << 20)).ok


@pytest.mark.parametrize("script", ["yes", "head -c 1001 /dev/zero"])
def test_output_is_cut_at_its_limit(script):
    finished = shell(script, limits=Limits(output_bytes=1000))
    assert (finished.stopped, len(finished.stdout)) == ("output", 1000)


def test_threads_keep_their_results_apart():
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda number: shell(f"echo {number}; exit {number}")[:2], range(20))
    assert list(results) == [(number, b"%d\n" % number) for number in range(20)]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_commands_of_worker_threads(tmp_path, number):
    script = """
import signal
from concurrent.futures import ThreadPoolExecutor
from porter import process
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with process.interruptible(), ThreadPoolExecutor() as pool:
        pool.submit(process.run, ["sh", "-c", "echo $$ > new; mv new pid; sleep 600"], cwd=".").result()
except KeyboardInterrupt:
    print(process.run(["true"], cwd=".").ok)
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE) as runner:
        assert eventually((tmp_path / "pid").exists)
        runner.send_signal(number)
        assert runner.communicate(timeout=60)[0] == b"True\n"
    assert has_ended(int((tmp_path / "pid").read_text()))
