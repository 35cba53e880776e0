"""What a user asks of a check, and the ways in which a check varies a run."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from porter.checker.standard_input import StandardInput
from porter.process import Limits

Device = Literal["auto", "cpu", "gpu"]


@dataclass(frozen=True)
class Options:
    arguments: Sequence[str] = ()
    limits: Limits = field(default_factory=Limits)
    stdin: bytes | StandardInput | None = None
    environment: Mapping[str, str] = field(default_factory=dict)  # all that a program gets of the user's
    data: Sequence[Path] = ()  # folders that a program may read
    thorough: bool = False
    max_launches: int | None = None
    kernels: Sequence[str] = ()  # if any, only these are checked
    device: Device = "auto"
    seed: int = 0  # moves the seeds of a thorough check, so that its inputs can't be known beforehand
    only_inputs: bool = False  # a thorough check then varies the inputs, and nothing else
    frees_sizes: bool = False  # kernels alone don't keep the sizes that their file launches them with
    same_launches: bool = False  # a port must launch each of the original's kernels, as often
    seeks_races: bool = False  # the original runs in another order of threads too, however slow it is
    progress: Callable[[str], None] | None = None  # called from any thread, with a line on the work in hand

    def for_kernels_alone(self, seed: int) -> Options:
        """To try a program's kernels on sizes and inputs that the program doesn't give them."""
        return replace(
            self,
            arguments=(),
            max_launches=None,
            seed=seed,
            thorough=True,
            only_inputs=True,
            frees_sizes=True,
        )


@dataclass(frozen=True, eq=False)
class Trial:
    """One input for both sides. A program has one, and a kernel without a program may have many."""

    stage: str = "default"
    label: str = ""  # such as "n = 33"
    arguments: Sequence[str] = ()  # after those of the options
    files: Mapping[str, Path] = field(default_factory=dict)  # put in the working folder under these names
    tolerance: Mapping[str, float] = field(default_factory=dict)  # replaces the defaults, by type

    @property
    def is_case(self) -> bool:
        """Whether it is one of the inputs made for a kernel without a program."""
        return bool(self.files)


class Probe(NamedTuple):
    """A way to run a side differently, to learn what its results depend on."""

    order: int = 0  # of threads and blocks: 0 is ascending, 1 descending, and others seed a shuffle
    poison_fresh: bool = False  # new device and shared memory holds no zeros
    poison_guards: bool = False  # nor does the memory around each buffer
    seed: int = 0  # changes rand, time and random_device
    vary_clocks_and_properties: bool = False
    reported_wave_size: int = 0
    poison_shared: bool = False  # as `poison_fresh`, but device memory keeps its zeros
    nudge_math: bool = False  # runs a build in which kernels' math functions are off by an ulp or two
    unfused: bool = False  # a device's multiply-adds
    threads: int = 0  # of the processor, for the kernels of a C++ port
    find_races: bool = False  # runs a build that watches every access to memory
    watch_every_launch: bool = False
    max_launches: int = 0
    repetition: int = 0  # changes nothing, but asks for a run of its own
    capture: tuple[str, ...] = ()  # the kernels whose launches to save in the run's folder; "*" is all
    stop_when_captured: bool = False
    replay: Path | None = None  # a saved launch to run in place of `main`

    def uses_only(self, fields: Collection[str]) -> bool:
        return all(name in fields for name, value in self._asdict().items() if value)

    def environment(self) -> dict[str, str]:
        """As PORTER_ORDER=1, for each field that is set."""
        return {
            f"PORTER_{name.upper()}": _as_text(value)
            for name, value in self._asdict().items()
            if value and name != "repetition"
        }


NO_PROBE = Probe()


def _as_text(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(value)
    return str(int(value)) if isinstance(value, bool) else str(value)
