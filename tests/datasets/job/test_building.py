"""Real checks, locally and on a Dask cluster on loopback."""

import json
import socket
from contextlib import ExitStack, contextmanager

from scripted_job import (
    contents,
    count_pairs,
    family,
    have_ended,
    kernel,
    started,
    table_row,
    wait_until,
    write_table,
)

import porter
from porter.datasets.store import Dataset

LOOPBACK_ONLY = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
QUIET = {"DASK_LOGGING__DISTRIBUTED": "error", "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False"}


def building(table, output, *words, to="hip", **variables):
    return started("porter", "dataset", "build", table, "--to", to, "-o", output, *words, **variables)


def finish(job, status=0):
    out, said = job.communicate(timeout=600)
    assert job.returncode == status and "Traceback" not in said, said
    return out, said


@contextmanager
def cluster(folder):
    """Its address, its scheduler, and a function that adds a worker."""
    card = folder / "scheduler.json"
    with ExitStack() as stack:
        words = "dask_scheduler", *LOOPBACK_ONLY, "--port", 0, "--scheduler-file", card
        scheduler = stack.enter_context(started(*words, **QUIET))
        wait_until(lambda: card.exists() and card.read_text().rstrip().endswith("}"), scheduler)
        address = json.loads(card.read_text())["address"]

        def add_worker(**variables):
            words = "dask_worker", address, *LOOPBACK_ONLY, "--nthreads", 1, "--no-nanny"
            return stack.enter_context(started(*words, "--local-directory", folder, **QUIET, **variables))

        yield address, scheduler, add_worker


def test_killing_the_driver_or_a_dask_worker_changes_no_pair(tmp_path):
    table = write_table(tmp_path, ["a", "b", "c"])
    with table.open("a") as rows:
        rows.write('{"name": "cut short", "sour\n' + table_row("twin", kernel("twin", "fabsf")) + "\n")

    with building(table, tmp_path / "unbroken", "-j", 2, "--json") as job:
        out, said = finish(job)
    summary, expected = json.loads(out), contents(tmp_path / "unbroken")
    assert (summary["schema"], summary["pairs"], summary["rejects"]) == (1, 3, 2)
    assert summary["targets"]["hip"]["pairs_per_cpu_hour"] > 0 and " s left" in said

    resumed, held = tmp_path / "resumed", tmp_path / "held"
    with building(table, resumed, "-j", 1, HELD=held) as job:
        wait_until(held.exists, job)
        job.kill()
    held.unlink()
    assert count_pairs(resumed) == 2
    with building(table, resumed, "-j", 1) as job:
        assert "3 verified pairs, 1 new" in finish(job)[0]
    assert contents(resumed) == expected

    spread = tmp_path / "spread"
    with cluster(tmp_path) as (address, _, add_worker):
        doomed = add_worker(HELD=held)
        with building(table, spread, "--scheduler", address, "--wait", 100) as job:
            wait_until(held.exists, job)
            orphans = family(doomed)
            doomed.kill()
            wait_until(lambda: orphans and have_ended(orphans))
            assert count_pairs(spread) == 2
            add_worker()
            assert "has gone" in finish(job)[1]
    assert contents(spread) == expected


def test_a_hanging_kernel_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("HIPCC", "none")
    hangs = kernel("hangs", "sinf", "while (*(volatile const float*)x < 100) {}\n    ")
    table = tmp_path / "kernels.jsonl"
    table.write_text(f"{table_row('hangs', hangs)}\n{table_row('ends', kernel('ends', 'cosf'))}\n")
    porter.build_dataset(table, to="hip", output=tmp_path / "out", timeout=1.5, jobs=1)
    ends, hangs = contents(tmp_path / "out")
    assert (ends[2], hangs[2]) == ("verified", "rejected") and "time" in hangs[-1]


def test_each_check_goes_to_a_worker_that_has_its_device(tmp_path, monkeypatch):
    monkeypatch.setenv("SCRIPTED", str(tmp_path))
    table, out = write_table(tmp_path, ["a", "b", "c"]), tmp_path / "out"
    with cluster(tmp_path) as (address, scheduler, add_worker):
        amd = add_worker(MACHINE="amd", LACKS="metal sycl")
        add_worker(MACHINE="old", OTHER_VERSION="0.0.1")
        with building(table, out, "--scheduler", address, "--wait", 100, to="hip,metal") as job:
            notes = ""
            while "it has porter 0.0.1" not in notes or "no work for metal: no such device" not in notes:
                assert job.poll() is None, notes
                notes += job.stderr.readline()
            add_worker(MACHINE="mac", LACKS="hip sycl")
            finish(job)
        places = sorted(Dataset(out).columns(["target", "model"]))
        assert places == [("hip", "amd")] * 3 + [("metal", "mac")] * 3

        with building(table, out, "--scheduler", address, "--wait", 0, to="sycl") as job:
            error = finish(job, 2)[1].splitlines()[-1]
        assert "can check sycl" in error and "no such device" in error

        table = write_table(tmp_path, ["a", "b", "c", "waits"])
        with building(table, out, "--scheduler", address) as job:
            wait_until((tmp_path / "waiting").exists, job)
            sleepers = [one for one in family(amd) if one.name() == "sleep"]
        wait_until(lambda: sleepers and have_ended(sleepers))

        (tmp_path / "waiting").unlink()
        with building(table, out, "--scheduler", address) as job:
            wait_until((tmp_path / "waiting").exists, job)
            scheduler.kill()
            assert "lost the Dask scheduler" in finish(job, 2)[1]
    assert (count_pairs(out), Dataset(out).count("rejected")) == (6, 0)


def test_an_unreachable_scheduler_is_a_clear_error(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with building(
            write_table(tmp_path, ["a"]), tmp_path / "out", "--scheduler", address, "--wait", 0
        ) as job:
            assert f"can't reach a Dask scheduler at {address}" in finish(job, 2)[1]
    assert not (tmp_path / "out").exists()
