"""The source's comments, moved to another indentation."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable

from porter.printing.wrapping import INDENT


def comment_lines(comments: Iterable[str], depth: int) -> list[str]:
    lines = []
    for comment in comments:
        first, *others = _harmless(comment).split("\n")
        others = textwrap.dedent("\n".join(others)).split("\n") if others else []
        if first.startswith("//"):  # it went on after a backslash
            others = [line if line.startswith("//") else f"// {line}" for line in others]
        elif others and all(line.startswith("*") for line in others if line):
            others = [f" {line}" for line in others]
        else:
            others = [line if line == "*/" else f"   {line}" for line in others]
        lines += [(INDENT * depth + line).rstrip() for line in (first, *others)]
    return lines


def with_comment(line: str, comment: str) -> str:
    return "  ".join([line, " ".join(map(str.strip, comment_lines([comment], 0)))]) if comment else line


def _harmless(comment: str) -> str:
    """No line may end in a backslash, or its trigraph, which would take the next line into the comment."""
    text = re.sub(r"[\x00-\x08\x0b-\x1f]", "", comment.strip().expandtabs(len(INDENT)))
    return re.sub(r"(?:\\|\?\?/| )+$", "", text, flags=re.M)
