from pathlib import Path

import pytest

ORDERS = range(6)


@pytest.fixture(scope="module")
def run(build):
    return build(Path(__file__).parent / "probes.cu")


def test_each_order_runs_every_thread_once_and_repeats(run):
    orders = [run("tickets", 350, order=order).numbers for order in ORDERS]
    assert orders[0] == orders[1][::-1] == list(range(350))
    assert all(sorted(order) == orders[0] for order in orders)
    assert len({tuple(order) for order in orders}) == len(ORDERS)
    assert run("tickets", 350, order=2).numbers == orders[2]


@pytest.mark.parametrize("order", ORDERS)
def test_right_code_stays_right(run, order):
    assert run("sum", 16, order=order).numbers == [8128 + 128 * block for block in range(16)]
    assert run("chain", 6, order=order).numbers == [2, 6, 12, 20, 30, 42]


def test_waves_that_run_ahead_expose_a_missing_barrier(run):
    right = run("sum", 16).numbers
    assert run("racing_sum", 16).numbers == right != run("racing_sum", 16, order=3).numbers


def test_fresh_memory_is_poisoned_for_every_block(run):
    assert run("fresh", 41, poison_fresh=True).numbers == [-1] * 41
    assert run("fresh", 41).numbers == [0, 0, *[5] * 38, 0]


@pytest.mark.parametrize(
    ("case", "shift", "side"),
    [("copy", 1, "past the end"), ("copy", -1, "before the start"), ("clear", 1000, "past the end")],
)
def test_guards_show_copied_and_zero_writes(run, case, shift, side):
    ran = run(case, shift, poison_guards=True)
    assert ran.all("hazard", "what") == [f"something writes {side} of a device buffer"]
    assert ran.all("hazard", "where") == [f"buffer 'to' of kernel {case}"]
    assert run(case, 0, poison_guards=True).all("hazard", "what") == []


def test_a_seed_changes_every_source_of_chance(run):
    plain, seeded, again = (run("seeds", 0, seed=seed).numbers for seed in (0, 1, 1))
    assert seeded == again
    assert [one != other for one, other in zip(plain, seeded, strict=True)] == [True] * 5


def test_every_launch_can_be_watched(run):
    assert run("count", 0).all("contents", "when").count("launch") == 1
    assert run("count", 0, watch_every_launch=True).all("contents", "when").count("launch") == 3 * 2


def test_a_run_stops_only_at_a_launch_beyond_the_limit(run):
    stopped = run("count", 1, max_launches=2)
    assert [event["event"] for event in stopped.events[-4:]] == ["stop", "contents", "contents", "end"]
    assert (len(stopped.all("launch", "kernel")), stopped.stdout) == (2, "")
    assert run("count", 1, max_launches=3).numbers == [6]


def test_only_atomics_whose_result_is_used_are_reported(run):
    assert run("tickets", 0).all("atomics", "kernel") == ["take_tickets"]
    assert run("count", 0).all("atomics", "kernel") == []


def test_idle_kernels_timings_and_transfers(run):
    ran = run("idle", 0)
    assert ran.all("idle", "kernel") == ["nothing"]
    assert ran.all("timing", "how") == ["clock"] * 3
    assert ran.all("transfer", "direction") == ["to_device", "to_host"]
    assert ran.all("transfer", "bytes") == [8, 2048]
