"""How pairs are made and checked, and whether this machine can do so."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from porter.api.settings import make_options
from porter.checker import executors, isolation
from porter.checker.checking import DIALECTS
from porter.checker.executors import NoExecutor
from porter.checker.options import Device, Options
from porter.datasets import assembly
from porter.engines import ENGINES
from porter.errors import PorterError
from porter.llm.models import DEFAULT_MODEL, ModelOptions, open_model
from porter.program import Program, Unit

TARGETS = ("hip", "sycl", "opencl", "metal", "cpu")

_KEPT = ("match", "compiled")
_FOR_MODELS = ("api", "api_key_env", "temperature", "max_reply_tokens")
_SEEDS = range(2**31)
_NO_ROOM = re.compile(r"No space left on device|Disk quota exceeded|File too large|File size limit|SIGXFSZ")


class MachineFailure(PorterError):
    """Something that says nothing about a unit, and so must not become a reject."""


@dataclass(frozen=True)
class Settings:
    engine: str = "rules"
    model: str | None = None
    base_url: str | None = None
    api: str | None = None
    api_key_env: str | None = None
    temperature: float | None = None
    max_reply_tokens: int | None = None
    rounds: int = 3
    keep: Literal["match", "compiled"] | str = "match"
    seed: int = 0
    thorough: bool = False
    timeout: float | None = None
    max_launches: int | None = None
    device: Device = "auto"
    assembly: assembly.Options | None = None

    @property
    def asks_model(self) -> bool:
        return self.engine == "llm" or self.model is not None or self.base_url is not None

    @property
    def model_name(self) -> str | None:
        """As rows have it: never a path."""
        if self.model and self.base_url is None and os.path.isdir(self.model):
            return os.path.basename(os.path.abspath(self.model))
        return (self.model or DEFAULT_MODEL) if self.asks_model else None

    @property
    def model_options(self) -> ModelOptions:
        given = {name: value for name in _FOR_MODELS if (value := getattr(self, name)) is not None}
        return ModelOptions(model=self.model, base_url=self.base_url, sampling_seed=self.seed, **given)

    def options(self) -> Options:
        """A row must not depend on how busy the machine is."""
        usual = make_options(
            timeout=self.timeout, thorough=self.thorough, max_launches=self.max_launches, device=self.device
        )
        return replace(usual, limits=usual.limits._replace(spares_waiting=True), seeks_races=True)

    def validate(self) -> None:
        """Raises PorterError."""
        if self.engine not in ENGINES:
            raise PorterError(f"the engine {self.engine!r} is unknown; available: {', '.join(ENGINES)}")
        if self.engine == "rules" and self.asks_model:
            raise PorterError("the engine `rules` asks no model; choose --engine auto or --engine llm")
        if self.keep not in _KEPT:
            raise PorterError(f"--keep takes {' or '.join(_KEPT)}, not {self.keep!r}")
        if type(self.seed) is not int or self.seed not in _SEEDS:
            raise PorterError(f"--seed must be from 0 to {_SEEDS[-1]}, not {self.seed}")
        if type(self.rounds) is not int or self.rounds < 1:
            raise PorterError(f"--rounds must be 1 or more, not {self.rounds}")
        self.options()
        if self.asks_model:
            open_model(self.model_options)
        elif given := [name for name in _FOR_MODELS if getattr(self, name) is not None]:
            raise PorterError(f"--{given[0].replace('_', '-')} is for --engine llm, or auto with --model")

    def identity(self) -> dict[str, object]:
        """What all rows of a dataset must agree on, by option. Each row names its own device."""
        return {
            "--engine": self.engine if self.asks_model else "rules",
            "--model": self.model_name,
            "--rounds": self.rounds if self.asks_model else None,
            "--temperature": self.temperature,
            "--max-reply-tokens": self.max_reply_tokens,
            "--keep": self.keep,
            "--seed": self.seed,
            "--thorough": self.thorough,
            "--timeout": self.timeout,
            "--max-launches": self.max_launches,
            "--with-asm": self.assembly and asdict(self.assembly),
        }


def why_unable(target: str, settings: Settings) -> str | None:
    """None if this machine can make rows for `target`."""
    if target not in TARGETS:
        return f"datasets are for {', '.join(TARGETS)}"
    # OpenCL's kernels need more than its programs do.
    bare = Program("", Path(), (Unit(Path("kernel.cl"), "opencl"),)) if target == "opencl" else None
    try:
        executors.choose("cuda", settings.device)
        executors.choose(DIALECTS[target], settings.device, bare)
    except NoExecutor as lack:
        return ": ".join(lack.args)
    if settings.asks_model and not (sandbox := isolation.find()).isolates:
        return f"a model's code is only built and run in isolation, and {sandbox.obstacle}"
    return assembly.why_unable(settings.assembly, target) if settings.assembly else None


def require_room(*messages: str | None) -> None:
    """A tool that finds the disk full fails as it would for a faulty source."""
    if found := _NO_ROOM.search("\n".join(filter(None, messages))):
        raise MachineFailure(f"a tool can't write its files ({found[0]}); make room in TMPDIR and the cache")


@contextmanager
def blaming_the_machine() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MachineFailure(f"{error.filename or 'a check fails'}: {error.strerror or error}") from error
