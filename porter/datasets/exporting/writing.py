"""Chooses the rows, and writes them aside, so that an export that fails leaves what was there."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO

from porter.api import targets
from porter.datasets import opening
from porter.datasets.exporting import card
from porter.datasets.exporting.examples import Example, Made, with_examples
from porter.datasets.pairing import folder as readable
from porter.datasets.rows import SPLITS, Row, Tier
from porter.datasets.store import is_dataset
from porter.errors import PorterError
from porter.llm.models.exchange import as_plain_text
from porter.llm.prompts import Template

FORMATS = ("chat", "completion", "folder")

_CARD = "README.md"
_TRAINING_FILES = (*(f"{split}.jsonl" for split in SPLITS), _CARD)


@dataclass(frozen=True)
class Export:
    output: str
    format: str
    pairs: Mapping[str, int]  # by split
    examples: Mapping[str, int]  # by split; none in a readable folder
    left_out: Mapping[str, int]  # by cause

    @property
    def exit_status(self) -> int:
        return 0 if self.pairs else 1

    def to_json(self) -> dict[str, object]:
        return {"schema": 1, **asdict(self)}


def export(
    folder: Path,
    output: Path,
    *,
    form: str = "chat",
    to: Sequence[str] = (),
    prompt: str | None = None,
    keep_compiled: bool = False,
    force: bool = False,
    jobs: int = 1,
    progress: Callable[[int, int], None] | None = None,
) -> Export:
    """Nothing is written if no pair is left."""
    if form == "folder" and (prompt is not None or keep_compiled):
        raise PorterError("--prompt and --keep compiled are for --format chat or completion")
    template = Template(prompt)
    wanted = {targets.find(name).name for name in to}
    if template.only_target:
        if wanted - {template.only_target}:
            raise PorterError(f"--prompt {template.name} is for {template.only_target}")
        wanted = {template.only_target}
    tiers: tuple[Tier, ...] = ("verified", "compiled") if keep_compiled else ("verified",)
    rows = opening.rows_in(folder, *tiers)
    _require_place(output, folder)
    if not force:
        _require_free(output, _visible_in(output) if form == "folder" else _TRAINING_FILES)
    if progress:
        rows = _shown(rows, opening.count(folder, *tiers), progress)
    left_out: Counter[str] = Counter()
    pairs: Counter[str] = Counter()
    examples: Counter[str] = Counter()
    chosen = _trusted((row for row in rows if not wanted or row.target in wanted), left_out)
    with _staging(output) as staged:
        if form == "folder":
            readable.write(_counted(chosen, pairs), staged)
        else:
            contents = _write_examples(with_examples(chosen, template, jobs), staged, form, left_out)
            for (_, split), count in contents.pairs.items():
                pairs[split] += count
            examples = contents.examples
            if pairs:
                (staged / _CARD).write_bytes(card.render(contents, form, template).encode())
        if pairs:
            _remove_earlier(output, form)
            _publish(staged, output)
    return Export(str(output), form, dict(pairs), dict(examples), dict(left_out))


def _shown(rows: Iterable[Row], total: int, progress: Callable[[int, int], None]) -> Iterator[Row]:
    for done, row in enumerate(rows):
        progress(done, total)
        yield row


def _trusted(rows: Iterable[Row], left_out: Counter[str]) -> Iterator[Row]:
    for row in rows:
        if doubt := opening.doubt(row):
            left_out[doubt] += 1
        else:
            yield row


def _counted(rows: Iterable[Row], pairs: Counter[str]) -> Iterator[Row]:
    for row in rows:
        pairs[row.split] += 1
        yield row


def _write_examples(
    made: Iterable[tuple[Row, Made]], folder: Path, form: str, left_out: Counter[str]
) -> card.Contents:
    contents = card.Contents()
    with ExitStack() as stack:
        files: dict[str, IO[bytes]] = {}
        for row, examples in made:
            if not isinstance(examples, list):
                left_out[f"no prompt can be made ({examples.cause})"] += 1
                continue
            if row.split not in files:  # `datasets` refuses an empty file
                files[row.split] = stack.enter_context((folder / f"{row.split}.jsonl").open("wb"))
            files[row.split].writelines(_line(row, example, form) for example in examples)
            contents.add(row, len(examples))
    return contents


def _line(row: Row, example: Example, form: str) -> bytes:
    record: dict[str, object]
    if form == "chat":
        request = [message._asdict() for message in example.request]
        record = {"messages": [*request, {"role": "assistant", "content": example.answer}]}
    else:
        record = {"prompt": as_plain_text(example.request), "completion": example.answer}
    record |= {"id": row.id, "target": row.target, "file": example.file, "tier": row.tier}
    record |= {"source": row.origin.source, "licence": opening.licence(row)}
    return json.dumps(record).encode() + b"\n"


def _require_place(output: Path, folder: Path) -> None:
    opening.require_outside(output, folder)
    if os.path.lexists(output) and not output.is_dir():
        raise PorterError(f"{output}: not a folder")
    if is_dataset(output):
        raise PorterError(f"{output}: holds a dataset; give another folder")


def _visible_in(output: Path) -> list[str]:
    """A readable folder may have a README of its owner's."""
    names = os.listdir(output) if output.is_dir() else []
    return sorted(name for name in names if not name.startswith((".", "README")))


def _require_free(output: Path, names: Iterable[str]) -> None:
    for name in names:
        if os.path.lexists(output / name):
            raise PorterError(f"{output / name}: exists; give another folder, or --force")


@contextmanager
def _staging(output: Path) -> Iterator[Path]:
    was_there = output.is_dir()
    try:
        output.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".porter-", dir=output) as name:
            yield Path(name)
    except OSError as error:
        raise PorterError(f"{output}: can't write the export ({error.strerror})") from error
    finally:
        if not was_there:
            with suppress(OSError):  # it stays if it has files
                output.rmdir()


def _remove_earlier(output: Path, form: str) -> None:
    """An earlier export's pairs must not stay beside these, in what may be another split."""
    if form != "folder":
        for name in _TRAINING_FILES:
            (output / name).unlink(missing_ok=True)
    elif readable.is_one(output):
        for path in (output / name for name in _visible_in(output)):
            if not path.is_symlink() and (path.name == "helpers" or any(path.glob("*/pair.json"))):
                shutil.rmtree(path)


def _publish(staged: Path, output: Path) -> None:
    for path in sorted(staged.rglob("*")):
        place = output / path.relative_to(staged)
        if path.is_dir():
            place.mkdir(exist_ok=True)
        elif not (place.parent == output and place.name.startswith(".") and place.exists()):
            path.replace(place)
