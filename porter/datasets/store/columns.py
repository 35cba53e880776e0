"""Rows as Arrow columns. The schema follows from the fields of `Row`, so the two can't drift apart."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from porter.datasets.rows import Evidence, Row, Run
from porter.errors import PorterError

FORMAT_VERSION = 1
VERSION_COLUMN = "format_version"


@dataclass(frozen=True)
class _Summary:
    """Plain columns that repeat the licence and the first check, for filtering. porter never reads them."""

    licence: str | None
    original_executor: str | None
    original_device: str | None
    port_executor: str | None
    port_device: str | None
    tool_versions: Mapping[str, str]
    tolerance: Mapping[str, float]
    largest_error: float | None
    timings: Mapping[str, float]
    format_version: int


@dataclass(frozen=True)
class _Codec:
    type: Any
    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]  # raises ValueError for what the field can't hold


def arrow() -> Any:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise PorterError(
            f"datasets need pyarrow, which can't be loaded ({error}); install it again"
        ) from error
    return pyarrow


@cache
def schema() -> Any:
    return arrow().schema([*_codec(Row).type, *_codec(_Summary).type])


def to_table(rows: Sequence[Row]) -> Any:
    records = [_codec(Row).encode(row) | _codec(_Summary).encode(_summary(row)) for row in rows]
    return arrow().Table.from_pylist(records, schema=schema())


def to_row(record: Mapping[str, Any]) -> Row:
    row: Row = _codec(Row).decode(record)
    return row


def _summary(row: Row) -> _Summary:
    first = row.evidence[0] if row.evidence else Evidence(verdict=row.verdict)

    def place(run: Run | None) -> tuple[str | None, str | None]:
        return (run.executor, run.device) if run else (None, None)

    return _Summary(
        row.origin.licence,
        *place(first.original),
        *place(first.port),
        first.tools,
        first.tolerance,
        first.largest_error,
        first.timings,
        FORMAT_VERSION,
    )


@cache
def _codec(hint: Any) -> _Codec:
    pa, origin, arguments = arrow(), get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        (inner,) = (_codec(argument) for argument in arguments if argument is not NoneType)
        return _Codec(
            inner.type,
            lambda value: None if value is None else inner.encode(value),
            lambda value: None if value is None else inner.decode(value),
        )
    if origin is Literal:
        return _Codec(pa.string(), str, lambda value: _checked(value, value in arguments))
    if origin is tuple:
        item = _codec(arguments[0])
        return _Codec(
            pa.list_(item.type),
            lambda values: [item.encode(value) for value in values],
            lambda values: tuple(map(item.decode, _checked(values, isinstance(values, list)))),
        )
    if origin is Mapping:
        return _mapping_codec(_codec(arguments[1]))
    if is_dataclass(hint):
        return _record_codec(hint)
    if hint is str:
        return _Codec(pa.string(), valid_text, lambda value: _checked(value, isinstance(value, str)))
    return _Codec({int: pa.int64(), float: pa.float64(), bool: pa.bool_()}[hint], hint, hint)


def _mapping_codec(item: _Codec) -> _Codec:
    """As a list of names and values, since not every reader has Arrow's maps."""
    pa = arrow()
    return _Codec(
        pa.list_(pa.struct([("name", pa.string()), ("value", item.type)])),
        lambda values: [{"name": valid_text(name), "value": item.encode(values[name])} for name in values],
        lambda entries: {entry["name"]: item.decode(entry["value"]) for entry in entries},
    )


def _record_codec(record_type: Any) -> _Codec:
    codecs = {name: _codec(hint) for name, hint in get_type_hints(record_type).items()}
    required = {
        field.name
        for field in fields(record_type)
        if field.default is MISSING and field.default_factory is MISSING
    }

    def decode(record: Any) -> Any:
        _checked(record, isinstance(record, Mapping))
        values = {}
        for name, codec in codecs.items():
            if name in required or record.get(name) is not None:
                try:
                    values[name] = codec.decode(record.get(name))
                except (ValueError, TypeError, KeyError) as error:
                    raise ValueError(f"`{name}`: {error}") from error
        return record_type(**values)

    return _Codec(
        arrow().struct([(name, codec.type) for name, codec in codecs.items()]),
        lambda value: {name: codec.encode(getattr(value, name)) for name, codec in codecs.items()},
        decode,
    )


def valid_text(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


def _checked(value: Any, is_valid: bool) -> Any:
    if not is_valid:
        raise ValueError("no value" if value is None else f"unexpected value {value!r:.40}")
    return value
