"""Which of CUDA's features a source uses, by the names in its code."""

from __future__ import annotations

import re
from pathlib import Path

_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"', re.S)
_ROWS = (line.split("\t") for line in Path(__file__).with_name("features.tsv").read_text().splitlines())
_FEATURES = {name: re.compile(rf"\b(?:{pattern})") for name, pattern in _ROWS}


def features_of(text: str) -> list[str]:
    code = _COMMENT_OR_STRING.sub(" ", text)
    return [name for name, pattern in _FEATURES.items() if pattern.search(code)]
