"""Lets the checks of many kernels share builds, and those for several targets share the original's runs."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from porter.checker.building import Built
from porter.checker.executors import Executor
from porter.checker.options import Options
from porter.checker.running import Runner, runner_for
from porter.checker.sources import Live
from porter.program import Program

Made = TypeVar("Made")


class Kept:
    """What was made from programs, by their paths. So their files must not change while it is in use."""

    def __init__(self, folders: ExitStack | None = None) -> None:
        """Runs are kept only with `folders`, which then holds their files."""
        self._folders = folders
        self._made: dict[Hashable, Any] = {}
        self._originals: list[tuple[Built, Options, Live]] = []

    def once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        if key not in self._made:
            self._made[key] = make()
        made: Made = self._made[key]
        return made

    def original(self, program: Program, runner: Runner, executor: Executor, built: Built) -> Live:
        if self._folders is None:
            return Live(runner, executor, built)
        for known, options, source in self._originals:
            if known is built and options == runner.options:
                return source
        source = Live(self._folders.enter_context(runner_for(program, runner.options)), executor, built)
        self._originals.append((built, runner.options, source))
        return source


_in_use: ContextVar[Kept | None] = ContextVar("kept", default=None)


def kept() -> Kept:
    return _in_use.get() or Kept()


@contextmanager
def reusing(*, runs: bool = True) -> Iterator[None]:
    """For checks that this thread starts. A run is found again by its `Trial` object, and equal options.

    Within another such block, it changes nothing.
    """
    with ExitStack() as stack:
        if _in_use.get() is None:
            stack.callback(_in_use.reset, _in_use.set(Kept(stack if runs else None)))
        yield
