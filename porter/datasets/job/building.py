"""`porter.build_dataset`."""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Literal

from porter import process
from porter.api import inputs, targets
from porter.api.inputs import StrPath
from porter.checker.options import Device
from porter.codebases import workers
from porter.datasets import assembly
from porter.datasets.job import cluster, local
from porter.datasets.job.driver import Driver
from porter.datasets.job.progress import Counting, Meter, Progress
from porter.datasets.job.summary import DatasetBuild, note_on_splits, summarise
from porter.datasets.job.tasks import Pool
from porter.datasets.job.worker import loads_model
from porter.datasets.pairing import Settings
from porter.datasets.similarity import Benchmark, Filter
from porter.datasets.sources import count_rows, read_units
from porter.datasets.store import Store
from porter.datasets.store.columns import arrow
from porter.datasets.units import Kind, Unit, Unusable
from porter.errors import PorterError

_PATIENCE_SECONDS = 30.0


def build_dataset(
    sources: StrPath | Sequence[StrPath],
    *,
    to: str | Sequence[str],
    output: StrPath,
    columns: str | None = None,
    args: StrPath | None = None,
    licence: str | None = None,
    only: Kind | None = None,
    include_dirs: Sequence[StrPath] = (),
    defines: Sequence[str] = (),
    exclude: Sequence[StrPath] = (),
    keep: Literal["match", "compiled"] = "match",
    seed: int = 0,
    thorough: bool = False,
    timeout: float | None = None,
    max_launches: int | None = None,
    device: Device = "auto",
    engine: str = "rules",
    model: str | None = None,
    base_url: str | None = None,
    api: str | None = None,
    api_key_env: str | None = None,
    temperature: float | None = None,
    max_reply_tokens: int | None = None,
    rounds: int = 3,
    with_asm: bool = False,
    asm_arch: Sequence[str] = (),
    nvcc_flags: Sequence[str] = (),
    hipcc_flags: Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    wait: float | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> DatasetBuild:
    """Translate and check the CUDA in `sources`, and store the pairs in the folder `output`.

    What the folder already holds is not done again, so the same call resumes a job that was stopped.
    Raises PorterError for bad options, and if a machine fails. docs/datasets.md has the options.
    """
    if not process.SUPPORTED:
        raise PorterError(process.USE_WSL)
    inputs.require_lists(include_dirs=include_dirs, defines=defines, exclude=exclude)
    names, folder, paths = _target_names(to), inputs.as_path(output), _paths(sources)
    settings = Settings(
        engine=engine,
        model=model,
        base_url=base_url,
        api=api,
        api_key_env=api_key_env,
        temperature=temperature,
        max_reply_tokens=max_reply_tokens,
        rounds=rounds,
        keep=keep,
        seed=seed,
        thorough=thorough,
        timeout=timeout,
        max_launches=max_launches,
        device=device,
        assembly=assembly.choose(with_asm, asm_arch, nvcc_flags, hipcc_flags),
    )
    settings.validate()
    meter = Meter(progress)
    opening = _choose_pool(names, settings, jobs, scheduler, wait, meter)
    arrow()
    read = partial(
        read_units,
        paths,
        columns=columns,
        args=args,
        licence=licence,
        only=only,
        include_dirs=include_dirs,
        defines=defines,
        leave_out=[folder],
    )
    with process.interruptible(), ExitStack() as stack:
        pieces = _require_some(read(), paths)
        benchmark = stack.enter_context(Benchmark([inputs.as_path(path) for path in exclude]))
        open_store = partial(Store, folder, {**settings.identity(), "--exclude": benchmark.identity})
        # A folder that can't be used is refused at once, and a new one is made only when work can begin.
        store = stack.enter_context(open_store()) if folder.exists() else None
        pool = stack.enter_context(opening)
        store = store or stack.enter_context(open_store())
        if progress:
            meter.expect(count_rows(paths), len(names))
            stack.enter_context(closing(Counting(read, partial(meter.expect, targets=len(names))))).start()
        driver = Driver(store, stack.enter_context(Filter(store, benchmark)), pool, names, meter)
        before = meter.pairs
        driver.run(pieces)
        if note := note_on_splits(store):
            meter.note(note)
        return summarise(store, names, driver.usage.costs, before, meter.notes)


def _paths(sources: StrPath | Sequence[StrPath]) -> list[Path]:
    given = [sources] if isinstance(sources, str | os.PathLike) else sources
    if not given:
        raise PorterError("a source is needed")
    return [inputs.as_path(source) for source in given]


def _target_names(to: str | Sequence[str]) -> list[str]:
    names = [targets.find(name.strip()).name for name in (to.split(",") if isinstance(to, str) else to)]
    if not names or "cuda" in names:
        available = ", ".join(name for name in targets.TARGETS if name != "cuda")
        raise PorterError(f"a pair is CUDA and its port to one of these: {available}")
    return list(dict.fromkeys(names))


def _choose_pool(
    names: Sequence[str],
    settings: Settings,
    jobs: int | None,
    scheduler: str | None,
    wait: float | None,
    meter: Meter,
) -> AbstractContextManager[Pool]:
    if scheduler is not None:
        if jobs is not None:
            raise PorterError(
                "--jobs has no use with --scheduler, where each thread of a worker takes a batch"
            )
        if wait is not None and not 0 <= wait <= math.inf:
            raise PorterError(f"--wait takes a number of seconds, not {wait}")
        patience = _PATIENCE_SECONDS if wait is None else wait
        return cluster.open_pool(scheduler, names, settings, patience, meter.note)
    if wait is not None:
        raise PorterError("--wait is for --scheduler")
    if jobs is None:
        jobs = 1 if loads_model(settings) else workers.default_count()  # each would load its own copy
    if not isinstance(jobs, int) or jobs < 1:
        raise PorterError(f"--jobs must be at least 1, not {jobs}")
    return local.open_pool(jobs, names, settings)


def _require_some(pieces: Iterator[Unit | Unusable], paths: Sequence[Path]) -> Iterator[Unit | Unusable]:
    if (first := next(pieces, None)) is None:
        raise PorterError(f"{', '.join(map(str, paths))}: no CUDA programs or kernels to build from")
    return itertools.chain([first], pieces)
