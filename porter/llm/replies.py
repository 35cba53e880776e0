"""Finds the code in a model's reply."""

from __future__ import annotations

import re

_THOUGHTS = re.compile(r"\A.*</think>", re.S)
_BLOCK = re.compile(r"^[ \t]*(`{3,}|~{3,})[ \t]*([^\s`]*)[^\n`]*\n(.*?)^[ \t]*\1[`~]*[ \t]*$", re.M | re.S)
_NOT_CODE = frozenset("sh bash shell console text txt output cmake make makefile json diff".split())


def code_in(reply: str, holding: str = "") -> str | None:
    """The longest closed block of code that has `holding` in it. Of two as long, the later one."""
    text = _THOUGHTS.sub("", reply.replace("\r\n", "\n"))
    text = re.sub(r"(?<=[;}])(```+)[ \t]*$", r"\n\1", text, flags=re.M)
    blocks = [one for one in _BLOCK.finditer(text) if one[2].lower() not in _NOT_CODE and one[3].strip()]
    blocks = [one for one in blocks if holding in one[3]]
    ported = [one for one in blocks if one[2].lower() not in ("cuda", "cu")]  # a reply may quote its input
    return max((one[3] for one in reversed(ported or blocks)), key=len, default=None)
