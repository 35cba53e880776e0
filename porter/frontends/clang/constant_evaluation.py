"""Warns of code whose result depends on whether the compiler or the device works it out."""

from __future__ import annotations

import re
from collections.abc import Iterator

from porter.diagnostics import Diagnostic
from porter.frontends.clang import codes
from porter.frontends.clang.sources import COMMENT, QUOTED, File
from porter.ir.reporting import diagnose
from porter.ir.types import Place

_QUESTION = rb"\b(?:__builtin_)?is_constant_evaluated\b|\bif\s*(?:!|not\s)?\s*consteval\b"
_IN_CODE = re.compile(rb"%s|%s|(?P<question>%s)" % (COMMENT, QUOTED, _QUESTION), re.DOTALL)
_MESSAGE = "device code takes this as false, even in a constant"


def warnings(file: File) -> Iterator[Diagnostic]:
    """From the text, since a function that only gives constants their values is never read."""
    if b"constant_evaluated" in file.content or b"consteval" in file.content:
        for found in _IN_CODE.finditer(file.active):
            if found["question"]:
                yield diagnose(codes.CONSTANT_EVALUATION, _MESSAGE, Place(file.path, *found.span()))
