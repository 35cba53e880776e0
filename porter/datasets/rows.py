"""One row of a dataset: a unit, its port to one target, and the evidence. Its fields are the columns."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from porter.datasets.units import Kind, Origin, Unit, Unusable

Tier = Literal["verified", "compiled", "rejected"]
Split = Literal["train", "test"]

TIERS: tuple[Tier, ...] = ("verified", "compiled", "rejected")
SPLITS: tuple[Split, ...] = ("train", "test")


@dataclass(frozen=True)
class Run:
    """Where one side of a pair ran."""

    executor: str
    device: str
    compiler: str | None = None
    kernel_seconds: float | None = None


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """One check of a pair."""

    verdict: str
    cause: str | None = None
    original: Run | None = None
    port: Run | None = None
    tools: Mapping[str, str] = field(default_factory=dict)  # versions, by name
    tolerance: Mapping[str, float] = field(default_factory=dict)
    largest_error: float | None = None
    compared: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()  # what the check did not show
    timings: Mapping[str, float] = field(default_factory=dict)  # seconds, by step
    checked_at: str | None = None  # ISO 8601, UTC


@dataclass(frozen=True, kw_only=True)
class Assembly:
    """What a real compiler made of one side."""

    side: Literal["original", "port"]
    file: str = ""  # the translation unit
    language: str  # ptx, sass or amdgcn
    architecture: str
    compiler: str | None = None
    flags: tuple[str, ...] = ()
    label: str | None = None  # what was verified, which is the source and not this text
    text: str | None = None
    error: str | None = None  # why there is no text


@dataclass(frozen=True, kw_only=True)
class Row:
    """Make one with `row_for`. `id` is stored, so a row that was edited no longer has its `content_id`."""

    id: str
    unit_id: str
    name: str
    kind: Kind
    target: str  # empty for a piece of a source that gave no unit
    tier: Tier
    split: Split = "train"  # the store gives a row its group's
    group: str

    cuda: str  # the main file
    cuda_path: str
    cuda_helpers: Mapping[str, str] = field(default_factory=dict)  # every other file, by relative name
    port: str | None = None  # the file with the ported kernels; a reject keeps its wrong port
    port_path: str | None = None
    port_helpers: Mapping[str, str] = field(default_factory=dict)

    spec: str | None = None
    translation_units: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()

    origin: Origin
    engine: str | None = None
    model: str | None = None

    verdict: str = "not_run"
    cause: str | None = None  # of a reject: short, and the same for all of its kind
    detail: str | None = None
    evidence: tuple[Evidence, ...] = ()  # the build's check, then those of `verify`
    assembly: tuple[Assembly, ...] = ()

    @property
    def cuda_files(self) -> dict[str, str]:
        return _files(self.cuda_path, self.cuda, self.cuda_helpers)

    @property
    def port_files(self) -> dict[str, str]:
        return _files(self.port_path, self.port, self.port_helpers)

    @property
    def unit(self) -> Unit:
        """The original, with the spec that it was checked with."""
        return Unit(
            self.kind,
            self.name,
            self.cuda_files,
            self.translation_units,
            self.origin,
            self.group,
            self.spec,
            self.arguments,
            self.include_dirs,
            self.defines,
            self.flags,
        )

    @property
    def content_id(self) -> str:
        """Of both sources, and of how they are run. A row with no source has its unit's."""
        if not self.cuda_path:
            return self.unit_id
        return digest(unit_id(self.unit), self.target, sorted(self.port_files.items()))


def row_for(
    unit: Unit,
    target: str,
    tier: Tier,
    *,
    port_files: Mapping[str, str] | None = None,
    port_path: str | None = None,
    **fields: Any,
) -> Row:
    """`port_path` names the main one of `port_files`. `fields` set others of `Row`, such as `spec`."""
    port_helpers = dict(sorted((port_files or {}).items()))
    port_path = port_path or next(iter(port_files or ()), None)
    port = None if port_path is None else port_helpers.pop(port_path)
    cuda_helpers = dict(sorted(unit.files.items()))
    cuda = cuda_helpers.pop(unit.compiled[0])
    values: dict[str, Any] = {
        "unit_id": unit_id(unit),
        "name": unit.name,
        "kind": unit.kind,
        "target": target,
        "tier": tier,
        "group": unit.group,
        "cuda": cuda,
        "cuda_path": unit.compiled[0],
        "cuda_helpers": cuda_helpers,
        "port": port,
        "port_path": port_path,
        "port_helpers": port_helpers,
        "spec": unit.spec,
        "translation_units": unit.compiled,
        "arguments": unit.arguments,
        "include_dirs": unit.include_dirs,
        "defines": unit.defines,
        "flags": unit.flags,
        "origin": unit.origin,
    } | fields
    return Row(id=Row(id="", **values).content_id, **values)


def row_for_unusable(piece: Unusable) -> Row:
    """A reject with no source and no target."""
    identity = digest(piece.origin.source, piece.origin.path, piece.name, piece.cause)
    return Row(
        id=identity,
        unit_id=identity,
        name=piece.name,
        kind="kernel",
        target="",
        tier="rejected",
        group="",
        cuda="",
        cuda_path="",
        origin=piece.origin,
        cause=piece.cause,
        detail=piece.detail or None,
    )


def unit_id(unit: Unit) -> str:
    """Of what is compiled and run, and not of where it came from."""
    how = (unit.compiled, unit.spec, unit.arguments, unit.include_dirs, unit.defines, *unit.flags)
    return digest(unit.kind, sorted(unit.files.items()), *how)


def digest(*values: object) -> str:
    # Bytes that were no text become `?`, as they do in a shard.
    content = json.dumps(values, ensure_ascii=False).encode(errors="replace")
    return hashlib.sha256(content).hexdigest()[:32]


def _files(path: str | None, text: str | None, helpers: Mapping[str, str]) -> dict[str, str]:
    main = {path: text} if path and text is not None else {}
    return {**main, **helpers, **main}  # it comes first, and no helper stands in for it
