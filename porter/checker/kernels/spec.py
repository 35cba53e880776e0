"""The launch spec: what a user says of each kernel. Whatever it leaves out is inferred."""

from __future__ import annotations

import difflib
import math
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from porter.checker.kernels.expressions import Expression, names_in
from porter.checker.values import TOLERANCE
from porter.errors import PorterError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

VERSION = 1
ONLY_KERNEL = ""  # stands for the name in a file that has one kernel

TYPES = {  # with their codes in a layout
    **{f"float{8 * size}": f"f{size}" for size in (2, 4, 8)},
    "bfloat16": "b2",
    **{f"{sign}int{8 * size}": f"{sign or 'i'}{size}" for sign in ("", "u") for size in (1, 2, 4, 8)},
    "bool": "u1",
}
SPECIAL_VALUES = ("zero", "negative", "large", "tiny", "nan", "infinity")

_DIRECTIONS = ("in", "out", "inout")
_LARGEST_FILE = 1 << 20
_DEEPEST = 8
_TEMPLATE_ARGUMENT = re.compile(r"[\w:<>,*&+\-/(). ]+", re.A)

Number = int | float
Scalar = Number | str  # a text is an expression


@dataclass(frozen=True)
class Size:
    value: int
    vary: bool = True
    multiple_of: int = 1
    min: int = 1


@dataclass(frozen=True, eq=False)
class Argument:
    """A parameter or a device variable. At most one of `value`, `range` and `array` is set."""

    type: str | None = None
    shape: tuple[Expression, ...] | None = None
    direction: str | None = None
    value: tuple[Scalar, ...] | None = None  # one for all, or one for each field or element
    range: tuple[Scalar, Scalar] | None = None
    array: NDArray[Any] | None = None
    sorted: bool = False
    offset: Expression = 0
    special_values: tuple[str, ...] | None = None

    @property
    def has_contents(self) -> bool:
        return not (self.value is None and self.range is None and self.array is None)


@dataclass(frozen=True)
class Scratch:
    """Zeros that only a reference gets."""

    elements: Expression


@dataclass(frozen=True)
class ReferenceSpec:
    """How a C function stands for the kernel."""

    function: str | None = None
    arguments: Mapping[str, Scalar | Scratch] = field(default_factory=dict)  # a text may name a parameter
    result: str | None = None  # the kernel's pointer that gets the returned value; "" for none
    unchecked: tuple[str, ...] = ()  # buffers that the kernel may leave as it likes


@dataclass(frozen=True)
class KernelSpec:
    template: tuple[str, ...] | None = None
    grid: tuple[Expression, ...] | None = None
    block: tuple[Expression, ...] | None = None
    shared_bytes: Expression | None = None
    sizes: Mapping[str, Size] = field(default_factory=dict)
    arguments: Mapping[str, Argument] = field(default_factory=dict)
    variables: Mapping[str, Argument] = field(default_factory=dict)
    tolerance: Mapping[str, float] = field(default_factory=dict)
    reference: ReferenceSpec = ReferenceSpec()
    seed: int | None = field(default=None, compare=False)  # of the random values
    frees_sizes: bool = field(default=False, compare=False)  # from the values that a launch in the file gives


@dataclass(frozen=True)
class Spec:
    origin: str  # for messages
    kernels: Mapping[str, KernelSpec]
    origins: Mapping[str, str] = field(default_factory=dict)  # by kernel, in a spec made of several files

    def place(self, kernel: str) -> Place:
        origin = self.origins.get(kernel, self.origin)
        return Place(origin, () if kernel == ONLY_KERNEL else ("kernels", kernel))


@dataclass(frozen=True)
class Place:
    """A field of a spec, to name in an error."""

    origin: str
    keys: tuple[str, ...] = ()

    def __truediv__(self, key: str) -> Place:
        return Place(self.origin, (*self.keys, key))

    def refuse(self, cause: str) -> NoReturn:
        raise PorterError(f"{self.origin}: {'.'.join(map(as_key, self.keys))}: {cause}")

    def refuse_unknown(self, given: Collection[str], known: Collection[str], what: str = "key") -> None:
        for key in given:
            if key not in known:
                close = difflib.get_close_matches(str(key), known, 1)
                hint = f"did you mean `{close[0]}`?" if close else f"known: {', '.join(known) or 'none'}"
                (self / str(key)).refuse(f"there is no such {what}; {hint}")


def as_key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.A) else f'"{name}"'


def load(path: Path) -> Spec:
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE + 1)
        if len(content) > _LARGEST_FILE:
            raise PorterError(f"{path}: this is too large for a launch spec; put data in .npy files")
        is_wide = content[:2] in (b"\xff\xfe", b"\xfe\xff")  # as PowerShell saves it
        text = content.decode("utf-16" if is_wide else "utf-8-sig")
    except OSError as error:
        raise PorterError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise PorterError(f"{path}: this is not UTF-8 text; save it as that") from error
    return parse(text, str(path), path.parent)


def parse(text: str, origin: str, folder: Path | None = None) -> Spec:
    """Only a spec that lies in a `folder` may name files."""
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise PorterError(f"{origin}: this is not valid TOML: {error}") from error
    top = Place(origin)
    version = document.get("version")
    if type(version) is not int or version != VERSION:
        found = "it is missing" if version is None else f"this porter can't read version {version!r}"
        (top / "version").refuse(f"{found}; a launch spec starts with `version = {VERSION}`")
    top.refuse_unknown(document, ("version", "kernels"))
    tables = _table(document.get("kernels", {}), top / "kernels")
    if not tables or ONLY_KERNEL in tables:
        (top / "kernels").refuse("name at least one kernel, as in [kernels.NAME]")
    kernels = {name: kernel_from(one, top / "kernels" / name, folder) for name, one in tables.items()}
    return Spec(origin, kernels)


def load_all(paths: Sequence[Path]) -> Spec:
    kernels: dict[str, KernelSpec] = {}
    origins: dict[str, str] = {}
    for spec in map(load, paths):
        for name, kernel in spec.kernels.items():
            if name in kernels:
                spec.place(name).refuse(f"{origins[name]} has a table for this kernel already")
            kernels[name], origins[name] = kernel, spec.origin
    return Spec(str(paths[0]), kernels, origins)


def kernel_from(given: object, place: Place, folder: Path | None) -> KernelSpec:
    """From a kernel's table. An argument may also be a NumPy array."""
    table = _table(_plain(given, place), place)
    place.refuse_unknown(table, list(KernelSpec.__dataclass_fields__))
    sizes, arguments, variables, tolerance = (
        _table(table.get(key, {}), place / key) for key in ("sizes", "arguments", "variables", "tolerance")
    )
    (place / "tolerance").refuse_unknown(
        tolerance, [name for name in TOLERANCE if name in TYPES], "float type"
    )
    for name, limit in tolerance.items():
        if isinstance(limit, bool) or not isinstance(limit, int | float) or not 0 <= limit < 1:
            (place / "tolerance" / name).refuse(f"expected a number from 0 to below 1, not {limit!r}")
    for name in sizes:
        if not name.isidentifier():
            (place / "sizes" / name).refuse("a size's name must be an identifier")
    shared, seed = table.get("shared_bytes"), table.get("seed")
    if seed is not None and (type(seed) is not int or seed < 0):
        (place / "seed").refuse(f"expected a whole number of 0 or more, not {seed!r}")
    return KernelSpec(
        _template(table["template"], place / "template") if "template" in table else None,
        _extents(table["grid"], place / "grid", most=3) if "grid" in table else None,
        _extents(table["block"], place / "block", most=3) if "block" in table else None,
        None if shared is None else _expression(shared, place / "shared_bytes", least=0),
        {name: _size(one, place / "sizes" / name) for name, one in sizes.items()},
        {name: _argument(one, place / "arguments" / name, folder) for name, one in arguments.items()},
        {name: _argument(one, place / "variables" / name, folder) for name, one in variables.items()},
        tolerance,
        _reference(table.get("reference", {}), place / "reference"),
        seed,
    )


def _reference(given: object, place: Place) -> ReferenceSpec:
    def name(text: object, key: str) -> str:
        if not isinstance(text, str):
            (place / key).refuse(f"expected a name, not {text!r}")
        return text

    def argument(value: object, here: Place) -> Scalar | Scratch:
        if isinstance(value, dict):
            here.refuse_unknown(value, ["scratch"])
            return Scratch(_expression(value.get("scratch"), here / "scratch", least=1))
        if not isinstance(value, str | int | float):
            here.refuse(f"expected a parameter's name, a number or an expression, not {value!r}")
        return value

    table = _table(given, place)
    place.refuse_unknown(table, list(ReferenceSpec.__dataclass_fields__))
    arguments = _table(table.get("arguments", {}), place / "arguments")
    return ReferenceSpec(
        name(table["function"], "function") if "function" in table else None,
        {key: argument(value, place / "arguments" / key) for key, value in arguments.items()},
        name(table["result"], "result") if "result" in table else None,
        tuple(name(one, "unchecked") for one in _list(table.get("unchecked", []))),
    )


def _plain(given: object, place: Place, depth: int = 0) -> object:
    """With Python's own types in place of NumPy's, but for the array that is an argument."""
    if depth > _DEEPEST:
        place.refuse("this is nested too deeply")
    if isinstance(given, Mapping):
        if not all(isinstance(key, str) for key in given):
            place.refuse("expected names as keys")
        return {key: _plain(one, place / key, depth + 1) for key, one in given.items()}
    is_argument = depth == 2 and place.keys[-2:-1] in (("arguments",), ("variables",))
    if isinstance(given, np.ndarray | np.void) and is_argument:
        return given
    if isinstance(given, np.ndarray | np.generic):
        given = float(given) if isinstance(given, np.floating) else given.tolist()
    if isinstance(given, list | tuple | range):
        return [_plain(one, place, depth + 1) for one in given]
    if isinstance(given, int) and abs(given) > sys.float_info.max:
        place.refuse("this number is too large for any type")
    return given


def is_template_argument(text: str) -> bool:
    return bool(_TEMPLATE_ARGUMENT.fullmatch(text)) and "//" not in text and "/*" not in text


def _template(given: object, place: Place) -> tuple[str, ...]:
    words = tuple(str(one).lower() if isinstance(one, bool) else one for one in _list(given))
    for word in words:
        if not isinstance(word, str | int) or not is_template_argument(str(word)):
            place.refuse(f'expected C++ types and constants, as in ["float", 16], not {word!r}')
    return tuple(map(str, words))


def _size(given: object, place: Place) -> Size:
    table = given if isinstance(given, dict) else {"value": given}
    place.refuse_unknown(table, list(Size.__dataclass_fields__))
    for key, value in {"value": None, **table}.items():
        if key == "vary":
            _flag(value, place / key)
        elif type(value) is not int or value < 1:
            where = place / key if table is given else place
            where.refuse(f"expected a whole number of 1 or more, not {value!r}")
    size = Size(**table)
    if size.value % size.multiple_of or size.value < size.min:
        (place / "value").refuse(f"{size.value} goes against the size's own `multiple_of` or `min`")
    return size


def _argument(given: object, place: Place, folder: Path | None) -> Argument:
    if isinstance(given, np.ndarray | np.void):
        return Argument(array=_checked_array(np.asarray(given), place))
    if not isinstance(given, dict):
        return Argument(value=_scalars(given, place))
    keys = "type shape direction value range file sorted offset special_values".split()
    place.refuse_unknown(given, keys)
    if len(sources := [key for key in ("value", "range", "file") if key in given]) > 1:
        (place / sources[1]).refuse(f"give only one of `{sources[0]}` and `{sources[1]}`")
    if "sorted" in given and sources[:1] in (["value"], ["file"]):
        (place / "sorted").refuse("only random values can be sorted")
    bounds = _scalars(given["range"], place / "range") if "range" in given else None
    if bounds and (
        len(bounds) != 2 or any(isinstance(one, float) and not math.isfinite(one) for one in bounds)
    ):
        (place / "range").refuse("expected two finite bounds, as in [-1.0, 1.0]")
    special = _list(given["special_values"]) if "special_values" in given else None
    return Argument(
        _choice(given["type"], TYPES, place / "type") if "type" in given else None,
        _extents(given["shape"], place / "shape", most=32) if "shape" in given else None,
        _choice(given["direction"], _DIRECTIONS, place / "direction") if "direction" in given else None,
        _scalars(given["value"], place / "value") if "value" in given else None,
        (bounds[0], bounds[1]) if bounds else None,
        _array(given["file"], place / "file", folder) if "file" in given else None,
        _flag(given.get("sorted", False), place / "sorted"),
        _expression(given.get("offset", 0), place / "offset", least=0),
        None
        if special is None
        else tuple(_choice(x, SPECIAL_VALUES, place / "special_values") for x in special),
    )


def _array(name: object, place: Place, folder: Path | None) -> NDArray[Any]:
    if folder is None:
        place.refuse("this spec has no folder for files; give a `value` or a `range`")
    if not isinstance(name, str):
        place.refuse(f"expected the name of a .npy file, not {name!r}")
    try:
        # Mapping it, unlike reading it, takes no pickle and checks the length that the header claims.
        array = np.lib.format.open_memmap(folder / name, mode="r")  # type: ignore[no-untyped-call, unused-ignore]
    except OSError as error:
        place.refuse(f"{folder / name}: {error.strerror}")
    except Exception as error:  # a damaged header reaches Python's tokenizer, with errors of many kinds
        place.refuse(f"{folder / name} is not a .npy file of plain values: {error}")
    return _checked_array(array, place)


def _checked_array(array: NDArray[Any], place: Place) -> NDArray[Any]:
    if array.dtype.hasobject or array.dtype.kind not in "biufcV":
        place.refuse(f"expected an array of numbers, not of {array.dtype}")
    if not array.nbytes:
        place.refuse("the array is empty")
    return np.asarray(array, array.dtype.newbyteorder("<") if array.dtype.kind != "V" else None, order="C")


def _scalars(given: object, place: Place) -> tuple[Scalar, ...]:
    values = _list(given)
    if not values:
        place.refuse("expected at least one value")
    for value in values:
        if isinstance(value, str):
            _expression(value, place, least=0)
        elif not isinstance(value, int | float):
            place.refuse(f"expected a number or an expression, not {value!r}")
    return tuple(values)


def _extents(given: object, place: Place, most: int) -> tuple[Expression, ...]:
    extents = _list(given)
    if len(extents) > most:
        place.refuse(f"expected at most {most} extents, not {len(extents)}")
    return tuple(_expression(one, place, least=1) for one in extents) or (1,)


def _expression(given: object, place: Place, least: int) -> Expression:
    if isinstance(given, str):
        try:
            names_in(given)
        except ValueError as error:
            place.refuse(str(error))
        return given
    if isinstance(given, bool) or not isinstance(given, int) or given < least:
        place.refuse(f"expected a whole number of {least} or more, or an expression, not {given!r}")
    return given


def _choice(given: object, choices: Collection[str], place: Place) -> str:
    if not isinstance(given, str) or given not in choices:
        place.refuse(f"expected one of {', '.join(choices)}, not {given!r}")
    return given


def _flag(given: object, place: Place) -> bool:
    if not isinstance(given, bool):
        place.refuse(f"expected true or false, not {given!r}")
    return given


def _table(given: object, place: Place) -> dict[str, Any]:
    if not isinstance(given, dict):
        place.refuse(f"expected a table, not {given!r}")
    return given


def _list(given: object) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]
