"""Real worker processes, with scripted checks."""

import json
import signal
import tempfile
from contextlib import suppress

import psutil
import pytest
import scaffold
import scripted_job
from scripted_job import contents, count_pairs, family, have_ended, started, wait_until, write_table

import porter
from porter.datasets.job import driver, processes, worker
from porter.datasets.store import durable


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.setenv("SCRIPTED", str(tmp_path))
    scripted_job.patch(monkeypatch.setattr)

    def run(names, **options):
        options = {"to": "hip", "output": tmp_path / "out", "jobs": 1, **options}
        return porter.build_dataset(write_table(tmp_path, names.split()), **options)

    return run


def calls(folder):
    return (folder / "calls").read_text().split()


def rejects(folder):
    return {(name, target): cause for name, target, tier, *_, cause in contents(folder) if tier == "rejected"}


def test_a_worker_that_dies_is_replaced_and_its_batch_is_kept(build, tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "_POLLS_A_CENSUS", 1)
    built = build("first dies_once last")
    assert (built.pairs, built.rejects) == (3, 0)
    assert "SIGKILL" in built.notes[0]
    with suppress(psutil.NoSuchProcess):
        orphan = psutil.Process(int((tmp_path / "cured").read_text()))
        wait_until(lambda: have_ended([orphan]))


def test_only_the_unit_and_target_that_kill_workers_are_rejected(build, tmp_path):
    built = build("harmless kills", to="hip,cpu")
    assert built.pairs == 3 and built.notes[-1].startswith("there is no test split")
    assert rejects(tmp_path / "out") == {("kills", "hip"): "it ends the worker's process"}


@pytest.mark.parametrize(("name", "cause"), [("raises", "failed with KeyError"), ("spins", "takes too long")])
def test_a_fault_of_porter_costs_one_unit(build, monkeypatch, name, cause):
    monkeypatch.setattr(worker, "_CPU_SECONDS_A_CALL", 0.2)
    monkeypatch.setattr(worker, "_CPU_SECONDS_A_ROW", 0)
    monkeypatch.setattr(worker, "_TRIES_ALONE", 1)
    built = build(name)
    assert built.exit_status == 1 and cause in next(iter(built.causes))


def test_no_unit_is_blamed_where_every_unit_kills_workers(build, tmp_path):
    (tmp_path / "broken").touch()
    with pytest.raises(porter.PorterError, match=r"even on the simplest kernel.*SIGSEGV"):
        build("harmless")
    assert contents(tmp_path / "out") == []


@pytest.mark.parametrize(("name", "message"), [("fills_disk", "No space left"), ("needs_server", "is down")])
def test_a_failure_of_the_machine_stops_the_job_and_is_no_reject(build, tmp_path, name, message):
    with pytest.raises(porter.PorterError, match=message):
        build(f"a b {name} c")
    assert [row[:3] for row in contents(tmp_path / "out")] == [(one, "hip", "verified") for one in "ab"]
    (tmp_path / "cured").touch()
    built = build(f"a b {name} c")
    assert (built.pairs, built.new_pairs, built.rejects) == (4, 2, 0)
    assert calls(tmp_path).count("a") == 1


def test_a_full_disk_under_the_dataset_loses_no_finished_pair(build, tmp_path, monkeypatch):
    sync = durable.os.fsync

    def fill_after_a_batch(descriptor):
        if count_pairs(tmp_path / "out"):
            raise OSError(28, "No space left on device")
        sync(descriptor)

    with monkeypatch.context() as full:
        full.setattr(durable.os, "fsync", fill_after_a_batch)
        with pytest.raises(porter.PorterError, match="No space left"):
            build("a b c d")
    assert count_pairs(tmp_path / "out") == 2
    assert build("a b c d").new_pairs == 2
    assert [row[0] for row in contents(tmp_path / "out")] == list("abcd")


def test_a_target_that_cannot_run_is_refused_before_anything_is_written(build, tmp_path, monkeypatch):
    monkeypatch.setenv("LACKS", "metal")
    with pytest.raises(porter.PorterError, match="metal can't be checked here: no such device"):
        build("a", to="hip,metal")
    assert not (tmp_path / "out").exists()


def test_the_driver_reads_only_a_little_ahead_of_its_workers(build, tmp_path, monkeypatch):
    def one_by_one(units):
        for position, unit in enumerate(units):
            leads.append(position - count_pairs(tmp_path / "out"))
            yield [unit]

    leads = []
    monkeypatch.setattr(driver, "batches", one_by_one)
    assert build("a b c d e f g h i j k l").pairs == 12
    assert max(leads) <= 4


def test_idle_workers_share_the_targets_of_a_last_batch(build, tmp_path):
    assert build("a", to="hip,cpu,metal", jobs=2).pairs == 3
    assert calls(tmp_path) == ["a", "a"]


def test_costs_count_children_and_add_up_over_runs(build):
    reports = []
    first = build("has_busy_child a b", progress=reports.append)
    assert first.targets["hip"].cpu_seconds > 0.5
    assert (reports[-1].done, reports[-1].total, reports[-1].seconds_left) == (3, 3, 0)
    second = build("has_busy_child a b c")
    hip = second.targets["hip"]
    assert hip.cpu_seconds > first.total.cpu_seconds and hip.worker_seconds > first.total.worker_seconds
    assert hip.pairs_per_cpu_hour == pytest.approx(4 * 3600 / hip.cpu_seconds, rel=0.02)
    assert hip.pairs_per_worker_hour == pytest.approx(4 * 3600 / hip.worker_seconds, rel=0.02)
    again = build("has_busy_child a b c")
    assert (again.new_pairs, again.total) == (0, second.total)
    with pytest.raises(porter.PorterError, match="--seed 0, not 1"):
        build("a", seed=1)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_driver_leaves_nothing_running_and_can_be_resumed(build, tmp_path, name):
    out, table = tmp_path / "out", write_table(tmp_path, ["a", "b", "waits"])
    with tempfile.TemporaryDirectory() as scratch:
        words = "porter", "dataset", "build", table, "--to", "hip", "-o", out, "-j", 2
        with started(*words, TMPDIR=scratch) as job:
            wait_until(lambda: (tmp_path / "waiting").exists() and count_pairs(out) == 2, job)
            with pytest.raises(porter.PorterError, match="another porter is writing"):
                build("a b waits")
            children = family(job)
            job.send_signal(signal.Signals[name])
            _, said = job.communicate(timeout=60)
        wait_until(lambda: have_ended(children))
        assert len(children) >= 3 and not list(tmp_path.joinpath(scratch).iterdir())
    if name != "SIGKILL":
        assert job.returncode == 130 and "the same command resumes" in said and "Traceback" not in said
    (tmp_path / "cured").touch()
    built = build("a b waits")
    assert (built.pairs, built.new_pairs, built.rejects) == (3, 1, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to": "cuda"}, "its port to one of these"),
        ({"to": "hip,vulkan"}, "'vulkan' is unknown"),
        ({"jobs": 0}, "at least 1"),
        ({"wait": 3}, "is for --scheduler"),
        ({"exclude": "folder"}, "list"),
    ],
)
def test_bad_options_are_refused(build, tmp_path, options, message):
    with pytest.raises(porter.PorterError, match=message):
        build("a", **options)
    assert not (tmp_path / "out").exists()


def test_a_source_without_cuda_is_an_error(tmp_path):
    scaffold.lay_out(tmp_path, {"empty/notes.txt": "nothing"})
    finished = scaffold.porter(
        "dataset", "build", "empty", "--to", "hip", "-o", "out", "--json", cwd=tmp_path
    )
    assert finished.returncode == 2 and "empty" in json.loads(finished.stdout)["error"]
    assert not (tmp_path / "out").exists()
