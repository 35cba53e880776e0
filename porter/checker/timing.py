"""Sums up the times in a trace."""

from __future__ import annotations

import statistics
from collections import defaultdict

from porter.checker.trace import Trace
from porter.timings import KernelTime, Transfers


def kernel_times(trace: Trace) -> tuple[KernelTime, ...]:
    """In the order of their first launches."""
    launches: dict[str, list[tuple[float, int, bool]]] = defaultdict(list)
    for _, kernel, nanoseconds, how, size in trace.timings:
        launches[kernel].append((nanoseconds / 1e9, size, how == "events"))
    return tuple(_sum_up(kernel, timed) for kernel, timed in launches.items())


def transfers(trace: Trace) -> tuple[Transfers, ...]:
    found = []
    for direction in ("to_device", "to_host"):
        if copies := [(size, nanoseconds) for way, size, nanoseconds in trace.transfers if way == direction]:
            size, nanoseconds = map(sum, zip(*copies, strict=True))
            found.append(Transfers(direction, len(copies), size, nanoseconds / 1e9))
    return tuple(found)


def _sum_up(kernel: str, launches: list[tuple[float, int, bool]]) -> KernelTime:
    warm = launches[1:] or launches
    seconds = [duration for duration, _, _ in warm]
    quartiles = statistics.quantiles(seconds, method="inclusive") if len(seconds) > 1 else None
    rates = [size / duration for duration, size, _ in warm if size and duration]
    return KernelTime(
        kernel=kernel,
        launches=len(launches),
        how="events" if launches[0][2] else "clock",
        first_seconds=launches[0][0],
        median_seconds=statistics.median(seconds),
        spread_seconds=quartiles[2] - quartiles[0] if quartiles else None,
        bytes=statistics.median_low(size for _, size, _ in warm),
        bytes_per_second=statistics.median(rates) if rates else None,
    )
