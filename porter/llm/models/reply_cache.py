"""Replies on disk, one file each, named by a hash of all that decides them. Prompts are not stored."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from porter import cache, files
from porter.errors import PorterError
from porter.llm.models.exchange import Reply, Sampling

VERSION = 1
_FOLDER = "replies"
_FIELDS = {"text": str, "prompt_tokens": int, "reply_tokens": int, "is_cut_off": bool}


def load(request: object) -> tuple[Reply, set[str]] | None:
    """With the settings that it was made without. A damaged entry, or another version's, counts as absent."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(_path(request).read_bytes())
        if stored["version"] == VERSION and all(type(stored[name]) is kind for name, kind in _FIELDS.items()):
            reply = Reply(**{name: stored[name] for name in _FIELDS}, is_cached=True)
            return reply, set(stored.get("rejected", ())) & set(Sampling._fields)
    return None


def store(request: object, reply: Reply, rejected: Collection[str]) -> None:
    stored = {"version": VERSION, **{name: getattr(reply, name) for name in _FIELDS}}
    stored["rejected"] = sorted(rejected)
    with suppress(OSError, PorterError):  # a full disk must not lose a reply that was paid for
        cache.directory(_FOLDER).chmod(0o700)  # replies hold the user's code
        files.write_atomically(_path(request), json.dumps(stored).encode())


def _path(request: object) -> Path:
    digest = hashlib.sha256(json.dumps([VERSION, request]).encode()).hexdigest()
    return cache.root() / _FOLDER / f"{digest}.json"
