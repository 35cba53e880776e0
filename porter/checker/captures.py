from pathlib import Path
from typing import NamedTuple


class Capture(NamedTuple):
    path: Path
    kernel: str
    launch: int


def saved(run_folder: Path) -> list[Capture]:
    return []


def varied(capture: Capture, kind: str, seed: int, folder: Path) -> Capture | None:
    return None
