"""The JSONL file that `synth` writes and `build` reads."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from porter import files
from porter.errors import PorterError

VERSION = 1


@dataclass(frozen=True)
class Kernel:
    name: str
    family: str
    variant: str  # the template, or the prompt
    source: str
    spec: str | None = None
    licence: str | None = None
    generator: str | None = None  # the model that wrote it

    def line(self) -> str:
        fields = {key: value for key, value in asdict(self).items() if value is not None}
        return json.dumps({"synth_version": VERSION, **fields}) + "\n"


def write(kernels: Iterable[Kernel], path: Path, force: bool = False) -> int:
    """All or nothing, and returns how many. Without `force` an existing file may only grow."""
    _check_place(path)
    staged, count = None, 0
    try:
        if not path.parent.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
        staged = files.stage(path, b"")
        with staged.open("wb") as new, open(path if path.exists() and not force else os.devnull, "rb") as old:
            for kernel in kernels:
                line = kernel.line().encode()
                if old.read(len(line)) not in (line, b""):
                    raise _occupied(path)
                new.write(line)
                count += 1
            if old.read(1):
                raise _occupied(path)
        if count:
            os.replace(staged, path)
    except OSError as error:
        raise PorterError(f"{path}: {error.strerror}") from error
    finally:
        if staged:
            files.discard(staged)
    return count


def _check_place(path: Path) -> None:
    if path.suffix != ".jsonl" or (os.path.exists(path) and not path.is_file()):
        raise PorterError(f"{path}: name a file that ends in .jsonl, as in -o kernels.jsonl")


def _occupied(path: Path) -> PorterError:
    return PorterError(f"{path} holds something that this run would lose; name another file, or pass --force")
