"""Recognises a program's report that its own test failed."""

from __future__ import annotations

import re

_FAILURE = re.compile(
    r"\bFAIL(?:ED|URE|S)?\b|(?i:^\W*(?:fail(?:ed|ure)?|mismatch|incorrect)\b"
    r"|\b(?:tests?|verification|validation|check|comparison|results?)"
    r"\W+(?:has |is |are )?(?:fail(?:ed)?|incorrect)\b"
    r"|\b(?:do not|does not|don't|doesn't) match\b)"
)
_NO_FAILURES = re.compile(
    r"(?i)\b(?:0|no|zero)\s+(?:\w+\s+)?fail|(?:fail|mismatch|incorrect)[\w ]*\W+0(?![\w.])|as expected"
)


def reported_failure(output: str) -> str | None:
    """The first such line."""
    for line in output.splitlines():
        if _FAILURE.search(line) and not _NO_FAILURES.search(line):
            return line.strip()[:200]
    return None
