"""Element types. Templates and operators are written for `float`, with `T` for the type, and retyped here."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

Domain = Literal["real", "signed", "bits"]

_REAL_FUNCTION = re.compile(
    r"\b(fmax|fmin|fabs|fma|exp|exp2|expm1|log|log2|log1p|sqrt|rsqrt|tanh|erf|sin|cos|atan|asinh|hypot|pow"
    r"|copysign|fdim)f\("
)
_AS_INTEGER = {"fmax": "max", "fmin": "min", "fabs": "abs"}


@dataclass(frozen=True)
class Element:
    """A kernel computes in `computed`, which may be wider than what it reads and writes."""

    computed: str
    read: str
    written: str
    domain: Domain
    lowest: str
    highest: str
    widen: str = ""
    narrow: str = ""

    @property
    def is_real(self) -> bool:
        return self.domain == "real"

    @property
    def span(self) -> tuple[float, float]:
        """Of inputs. No graph of signed operators can overflow from these."""
        return {"real": (-2.0, 2.0), "signed": (-100, 100), "bits": (0, 2**32 - 1)}[self.domain]

    def retype(self, text: str) -> str:
        for word, meaning in (("T", self.computed), ("LOWEST", self.lowest), ("HIGHEST", self.highest)):
            text = re.sub(rf"\b{word}\b", meaning, text)
        if self.computed == "float":
            return text
        if self.is_real:
            text = re.sub(r"\b__(exp|log)f\(", r"\1f(", text)
            return re.sub(r"\b(\d+\.\d+|1e-\d+)f\b", r"\1", _REAL_FUNCTION.sub(r"\1(", text))
        text = _REAL_FUNCTION.sub(lambda call: _AS_INTEGER[call[1]] + "(", text)
        return re.sub(r"\b(\d+)\.0f\b", r"\1u" if self.domain == "bits" else r"\1", text)


_FLOAT: tuple[Domain, str, str] = ("real", "-INFINITY", "INFINITY")
_INT: tuple[Domain, str, str] = ("signed", "INT_MIN", "INT_MAX")

# How often each is drawn. `double` is rare, since Metal lacks it.
WEIGHTS = {
    Element("float", "float", "float", *_FLOAT): 60,
    Element("float", "__half", "__half", *_FLOAT, "__half2float", "__float2half"): 6,
    Element("float", "__half", "float", *_FLOAT, "__half2float"): 4,
    Element("double", "double", "double", *_FLOAT): 6,
    Element("int", "int", "int", *_INT): 16,
    Element("int", "short", "int", *_INT): 3,
    Element("int", "signed char", "int", *_INT): 3,
    Element("unsigned", "unsigned", "unsigned", "bits", "0u", "UINT_MAX"): 10,
}
