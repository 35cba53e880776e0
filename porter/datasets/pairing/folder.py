"""Verified pairs as plain files, to read and to commit. docs/dataset-evidence.md has the form."""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path, PurePosixPath
from typing import Any

from porter.datasets.rows import SPLITS, Evidence, Row, Run, digest, unit_id
from porter.datasets.texts import inside, write_files
from porter.datasets.units import Origin
from porter.errors import PorterError

MARKER = "pairs.json"

_FORMAT = {"format": "porter_pairs", "version": 1}
_RECORD = "pair.json"
_HELPERS = "helpers"
_LISTS = ("translation_units", "arguments", "include_dirs", "defines", "flags")


def is_one(folder: Path) -> bool:
    return os.path.isfile(folder / MARKER)


def write(rows: Iterable[Row], folder: Path) -> int:
    """Of the verified ones, whose number it returns. `folder` may hold a README and hidden files already."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if taken := sorted(name for name in os.listdir(folder) if not name.startswith((".", "README"))):
            raise PorterError(f"{folder}: holds {taken[0]} already; empty it, or name another folder")
        with tempfile.TemporaryDirectory(dir=folder, prefix=".new-") as name:
            writer = _Writer(Path(name))
            count = sum(writer.add(row) for row in rows if row.tier == "verified")
            for entry in Path(name).iterdir():
                entry.rename(folder / entry.name)
        if not (folder / ".gitattributes").exists():  # other line ends would change the ids
            (folder / ".gitattributes").write_text("* -text\n")
        (folder / MARKER).write_text(json.dumps(_FORMAT) + "\n")
    except OSError as error:
        raise PorterError(f"{folder}: can't be written ({error.strerror})") from error
    return count


def read(folder: Path) -> Iterator[Row]:
    """Raises PorterError for what is damaged."""
    place = folder / MARKER
    try:
        if json.loads(place.read_bytes()) != _FORMAT:
            raise ValueError(f"this porter reads version {_FORMAT['version']} only")
        for place in sorted(folder.glob(f"*/*/{_RECORD}")):
            yield from list(_rows(folder, place.parent, json.loads(place.read_bytes())))
    except OSError as error:
        raise PorterError(f"{error.filename}: {error.strerror}") from error
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, PorterError) as error:
        why = f"{error} is missing" if isinstance(error, KeyError) else error
        raise PorterError(f"{place}: damaged ({why})") from error


class _Writer:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._homes: dict[str, Path] = {}

    def add(self, row: Row) -> int:
        key = unit_id(row.unit)
        if key not in self._homes:
            self._homes[key] = self._start(row, key)
        home = self._homes[key]
        record = json.loads((home / _RECORD).read_bytes())
        if row.target in record["ports"]:
            return 0
        own, shared = {}, {}
        for name, text in row.port_files.items():
            path = PurePosixPath(name)
            if path.name.startswith("porter_") and name != row.port_path:
                shared[name] = f"{_HELPERS}/{path.stem}.{digest(text)[:8]}{path.suffix}"
                write_files({shared[name]: text}, self._root)
            else:
                own[name] = text
        write_files(own, inside(home, _plain(row.target)))
        record["ports"][row.target] = {
            "id": row.id,
            "main": row.port_path,
            "files": list(own),
            "helpers": shared,
            "engine": row.engine,
            "model": row.model,
            "evidence": [_lasting(one) for one in row.evidence],
        }
        _save(record, home)
        return 1

    def _start(self, row: Row, key: str) -> Path:
        group = _plain(row.group)
        home = self._root / (f"{group}_" if group in (_HELPERS, MARKER) else group) / _plain(row.name)
        if any(one.as_posix().lower() == home.as_posix().lower() for one in self._homes.values()):
            home = home.with_name(f"{home.name}-{key[:8]}")
        write_files(row.cuda_files, home / "cuda")
        if row.spec is not None:
            write_files({"spec.toml": row.spec}, home)
        record = {
            **{name: getattr(row, name) for name in ("name", "kind", "group", "split", "unit_id")},
            "origin": {name: value for name, value in asdict(row.origin).items() if value is not None},
            "files": list(row.cuda_files),
            **{name: getattr(row, name) for name in _LISTS if getattr(row, name)},
            "ports": {},
        }
        _save(record, home)
        return home


def _plain(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name, flags=re.A)[:80] or "_"


def _save(record: Mapping[str, object], home: Path) -> None:
    (home / _RECORD).write_text(json.dumps(record, indent=1) + "\n")


def _lasting(evidence: Evidence) -> dict[str, Any]:
    """Without times, so that making the pairs again changes no file."""
    original, port = (run and replace(run, kernel_seconds=None) for run in (evidence.original, evidence.port))
    timeless = replace(evidence, original=original, port=port, timings={}, checked_at=None)
    return asdict(timeless, dict_factory=lambda items: {k: v for k, v in items if v not in (None, (), {})})


def _rows(root: Path, home: Path, record: dict[str, Any]) -> Iterator[Row]:
    originals = {name: _text(inside(home / "cuda", name)) for name in _texts(record["files"])}
    lists: dict[str, Any] = {name: _texts(record.get(name, [])) for name in _LISTS}
    name, group, unit, cuda_path = _texts(
        [*map(record.__getitem__, ("name", "group", "unit_id")), *originals][:4]
    )
    if record["kind"] not in ("kernel", "program") or record["split"] not in SPLITS:
        raise ValueError("its `kind` or `split` is unknown")
    for target, port in record["ports"].items():
        files = {name: _text(inside(home / _plain(target), name)) for name in _texts(port["files"])}
        if both := files.keys() & port["helpers"].keys():
            raise ValueError(f"{min(both)} is both a file and a helper")
        files |= {name: _text(inside(root, place)) for name, place in port["helpers"].items()}
        yield Row(
            id=str(port["id"]),
            unit_id=unit,
            name=name,
            kind=record["kind"],
            target=target,
            tier="verified",
            split=record["split"],
            group=group,
            cuda=originals[cuda_path],
            cuda_path=cuda_path,
            cuda_helpers={name: text for name, text in originals.items() if name != cuda_path},
            port=files[port["main"]],
            port_path=port["main"],
            port_helpers={name: text for name, text in sorted(files.items()) if name != port["main"]},
            spec=_text(home / "spec.toml") if (home / "spec.toml").exists() else None,
            origin=Origin(**record["origin"]),
            engine=port["engine"],
            model=port["model"],
            verdict="match",
            evidence=tuple(map(_evidence, port["evidence"])),
            **lists,
        )


def _evidence(record: dict[str, Any]) -> Evidence:
    fields = dict(record)
    fields |= {side: Run(**record[side]) for side in ("original", "port") if side in record}
    fields |= {name: _texts(record.get(name, [])) for name in ("compared", "caveats")}
    return Evidence(**fields)


def _texts(given: object) -> tuple[str, ...]:
    if not isinstance(given, list) or not all(isinstance(one, str) for one in given):
        raise ValueError(f"expected texts, not {given!r:.60}")
    return tuple(given)


def _text(path: Path) -> str:
    if not path.is_file():
        raise ValueError(f"the file {path.name} is missing")
    return path.read_bytes().decode()
