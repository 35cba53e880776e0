"""Where things lie in a dataset's folder.

pandas reads every file below a folder, so no layout gives it the rejects in their folder and only the pairs
at the top. There it trips over the README instead, which says where to point it. `datasets` learns of the
tiers from a hidden file.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

from porter.datasets.rows import SPLITS, TIERS, Split, Tier, digest
from porter.datasets.store.columns import FORMAT_VERSION
from porter.datasets.store.shards import require_version
from porter.errors import PorterError

MANIFEST = "_dataset.json"
CONFIGURATIONS = ".huggingface.yaml"
README = "README.md"
PRIVATE = ".porter"

# Where `datasets` guesses at splits, it takes every file with the word `train` or `test` in its name.
_STEMS: dict[Tier, str] = {"verified": "data/{}", "compiled": "compiled/{}set", "rejected": "rejects/{}set"}
_CONFIGURATION_NAMES: dict[Tier, str] = {"verified": "default", "compiled": "compiled", "rejected": "rejects"}


def is_dataset(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def shards_of(folder: Path, tier: Tier, split: Split) -> list[Path]:
    return sorted(folder.glob(_pattern(tier, split)), key=lambda path: (len(path.name), path.name))


def shard_after(folder: Path, tier: Tier, split: Split, last: Path | None) -> Path:
    digits = last.stem.rpartition("-")[2] if last else ""
    number = int(digits) + 1 if digits.isdecimal() else 0
    while (path := folder / f"{_STEMS[tier].format(split)}-{number:05}.parquet").exists():
        number += 1
    return path


def configurations(folder: Path) -> bytes:
    """Only the splits that have rows, since `datasets` refuses an empty one. JSON is YAML too."""
    listed = []
    for tier in TIERS:
        found = {split: paths for split in SPLITS if (paths := shards_of(folder, tier, split))}
        if tier == "verified":  # with no pairs, loading must fail and not fall back on the rejects
            found = found or {"train": []}
        # `datasets` keys its cache by this text and the folder's name, so the text must change with the rows.
        states = (path.stat() for paths in found.values() for path in paths)
        state = digest([(state.st_size, state.st_mtime_ns) for state in states])
        if found:
            listed.append(
                {
                    "config_name": _CONFIGURATION_NAMES[tier],
                    "description": f"porter's {tier} rows, in state {state}",
                    "data_files": [{"split": split, "path": _pattern(tier, split)} for split in found],
                }
            )
    return _json({"configs": listed})


def readme() -> bytes:
    return Path(__file__).with_name("readme.md").read_bytes()


def manifest(settings: Mapping[str, object]) -> bytes:
    return _json({"format_version": FORMAT_VERSION, "settings": dict(settings)})


def read_settings(folder: Path) -> dict[str, object]:
    path = folder / MANIFEST
    if not is_dataset(folder):
        cause = f"not a dataset (it has no {MANIFEST})" if folder.exists() else "no such folder"
        raise PorterError(f"{folder}: {cause}")
    try:
        content = json.loads(path.read_bytes())
        require_version(path, content["format_version"])
        return dict(content["settings"])
    except OSError as error:
        raise PorterError(f"{path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise PorterError(f"{path}: damaged ({error}); restore it") from error


def _pattern(tier: Tier, split: Split) -> str:
    return f"{_STEMS[tier].format(split)}-*.parquet"


def _json(value: object) -> bytes:
    return json.dumps(value, indent=2).encode() + b"\n"
