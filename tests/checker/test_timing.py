from pathlib import Path
from types import SimpleNamespace

import pytest

from porter import timings
from porter.checker import timing
from porter.checker.trace import Trace


def trace_of(launches, transfers=(), how="events"):
    trace = Trace(Path())
    trace.timings = [(at, kernel, time, how, 4000) for at, (kernel, time) in enumerate(launches)]
    trace.transfers = list(transfers)
    return trace


def side(device, trace, peak=None):
    times = {"kernel_times": timing.kernel_times(trace), "transfers": timing.transfers(trace)}
    return SimpleNamespace(device=device, peak_bytes_per_second=peak, **times)


def test_the_first_launch_is_set_apart():
    times = [9_000_000, 1000, 5000, 2000, 4000, 3000]
    (time,) = timing.kernel_times(trace_of(("add", one) for one in times))
    assert (time.launches, time.first_seconds, time.median_seconds) == (6, 9e-3, 3e-6)
    assert time.spread_seconds == pytest.approx(2e-6)
    assert time.bytes_per_second == pytest.approx(4000 / 3e-6)


def test_a_launch_too_short_to_time_has_no_bandwidth():
    (time,) = timing.kernel_times(trace_of([("add", 0)]))
    assert (time.median_seconds, time.spread_seconds, time.bytes_per_second) == (0, None, None)


def test_each_side_is_shown_under_its_device():
    copies = [("to_device", 1500, 2000), ("to_host", 8, 999_700), ("to_device", 500, 1000)]
    on_gpu = trace_of([("add", 9000), ("sum", 500), ("add", 1000), ("add", 3000)], copies)
    emulated = trace_of([("add", 5e9), ("add", 2e9)], how="clock")
    assert timings.render(side("A GPU", on_gpu, 3e12), side("the CPU", emulated)) == [
        "original, on A GPU (measured peak 3 TB/s)",
        "  add  2 us, median of 2 after a warm-up, spread 1 us; 2.67 GB/s",
        "  sum  500 ns, one launch with no warm-up; 8 GB/s",
        "  2 copies to the device: 2 kB in 3 us",
        "  1 copy to the host: 8 B in 1 ms",
        "candidate, on the CPU (this says nothing of a GPU's speed)",
        "  add  2 s, one launch after a warm-up; 2 kB/s",
    ]


def test_only_the_costliest_kernels_are_shown():
    lines = timings.render(side("A", trace_of((f"k{n}", n) for n in range(10))), side("B", trace_of([])))
    assert [line.split()[0] for line in lines[1:]] == [*(f"k{n}" for n in range(2, 10)), "and"]
