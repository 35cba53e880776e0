"""Dataset jobs with small batches, and with faults on cue.

`python scripted_job.py porter ...` and `python scripted_job.py dask_worker ...` are those commands. Kernels
are really checked unless SCRIPTED is set; then a kernel's name says what befalls its worker.
"""

import errno
import itertools
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil

# Each is another computation, so that none is a near duplicate.
OPERATIONS = "fabsf sinf cosf expf tanhf floorf ceilf atanf erff cbrtf truncf rintf".split()


def kernel(name, operation, prelude=""):
    return (
        f"__global__ void {name}(const float* x, float* y) {{\n"
        f"    {prelude}y[threadIdx.x] = {operation}(x[threadIdx.x]);\n}}\n"
    )


def table_row(name, source):
    spec = (
        f"version = 1\n[kernels.{name}]\ngrid = [1]\nblock = [32]\n[kernels.{name}.arguments]\n"
        'x = { shape = [32], direction = "in" }\ny = { shape = [32], direction = "out" }\n'
    )
    return json.dumps({"name": name, "source": source, "spec": spec, "family": "maps", "licence": "MIT"})


def write_table(folder, names):
    rows = [table_row(name, kernel(name, one)) for name, one in zip(names, OPERATIONS, strict=False)]
    path = folder / "kernels.jsonl"
    path.write_text("\n".join(rows) + "\n")
    return path


def small_batches(units):
    units = iter(units)
    while batch := list(itertools.islice(units, 2)):
        yield batch


def scripted_rows(units, targets):
    from porter.datasets.rows import row_for

    cues = Path(os.environ["SCRIPTED"])
    for unit in units:
        with open(cues / "calls", "a") as calls:
            calls.write(f"{unit.name}\n")
        is_cured = (cues / "cured").exists()
        if unit.name == "dies_once" and not is_cured:
            (cues / "cured").write_text(str(subprocess.Popen(["sleep", "600"], start_new_session=True).pid))
            time.sleep(2)
            os.kill(os.getpid(), signal.SIGKILL)
        if (unit.name == "kills" and "hip" in targets) or (cues / "broken").exists():
            os.kill(os.getpid(), signal.SIGSEGV)
        if unit.name == "raises":
            raise KeyError("a fault of porter's")
        while unit.name == "spins":
            pass
        if unit.name == "fills_disk" and not is_cured:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), "a.out")
        if unit.name == "needs_server" and not is_cured:
            from porter.datasets.pairing import MachineFailure

            raise MachineFailure("the model's server is down")
        if unit.name == "waits" and not is_cured:
            sleeper = subprocess.Popen(["sleep", "600"], start_new_session=True)
            (cues / "waiting").touch()
            sleeper.wait()
        if unit.name == "has_busy_child":
            subprocess.run([sys.executable, "-Sc", "import time\nwhile time.process_time() < 0.5: pass"])
    made = {"port_files": {"port": "ported"}, "verdict": "match", "model": os.environ.get("MACHINE")}
    return [row_for(unit, target, "verified", **made) for unit in units for target in targets]


def held_rows(units, targets, settings):
    """The batch that starts with `c` never ends, so that a test can kill the job at a known point."""
    from porter.datasets.pairing import make_rows

    if units[0].name == "c":
        Path(os.environ["HELD"]).touch()
        time.sleep(600)
    return make_rows(units, targets, settings)


def scripted_lacks(targets):
    return {target: "no such device" for target in targets if target in os.environ.get("LACKS", "").split()}


def patch(assign=setattr):
    from porter.datasets.job import driver, worker

    assign(driver, "batches", small_batches)
    if "HELD" in os.environ:
        assign(worker, "make_rows", held_rows)
    if "SCRIPTED" in os.environ:
        assign(worker, "make_rows", scripted_rows)
        assign(worker, "_lacks", scripted_lacks)
        # Without the settings, a worker needn't load the checker.
        assign(worker, "partial", lambda function, *arguments: partial(function, *arguments[:-1]))


@contextmanager
def started(*words, **variables):
    process = subprocess.Popen(
        [sys.executable, __file__, *map(str, words)],
        env={**os.environ, "HIPCC": "none", **{name: str(value) for name, value in variables.items()}},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    with process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, process=None):
    deadline = time.monotonic() + 300
    while not (value := condition()):
        assert process is None or process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return value


def family(process):
    return psutil.Process(process.pid).children(recursive=True)


def have_ended(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


def contents(folder):
    """All that must not depend on how the job went."""
    from porter.datasets.store import Dataset

    return sorted(Dataset(folder).columns(["name", "target", "tier", "split", "id", "cause"]))


def count_pairs(folder):
    from porter.datasets.store import Dataset, is_dataset

    return Dataset(folder).count("verified") if is_dataset(folder) else 0


def main():
    command = sys.argv.pop(1)
    if command != "dask_scheduler":
        patch()
    if "OTHER_VERSION" in os.environ:
        sys.modules["porter"].__version__ = os.environ["OTHER_VERSION"]
    if command == "porter":
        from porter.cli import entry_point

        signal.signal(signal.SIGINT, signal.default_int_handler)  # tests run in the background ignore it
        sys.exit(entry_point())
    __import__(f"distributed.cli.{command}", fromlist=["main"]).main()


if __name__ == "__main__":
    import scripted_job  # under its own name, by which workers find its functions

    scripted_job.main()
