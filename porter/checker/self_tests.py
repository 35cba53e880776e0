"""Recognises a program's report that its own test failed."""

from __future__ import annotations

import re

_NOUNS = r"(?:errors?|mismatch(?:es)?|failures?)"
_FAILURE = re.compile(r"\bFAIL(?:ED|URE|S)?\b")
_PASS = re.compile(r"\bPASS(?:ED)?\b")
_COMPLAINT = re.compile(
    rf"""\b(?:failed|incorrect|mismatch\s+(?:at|found|detected)|wrong\s+(?:result|answer|value|output)s?)\b
      | (?:\bnot|n't)\s+(?:correct|pass(?:ed)?|match)\b
      | (?<![\w.])[1-9]\d*\s+{_NOUNS}\b
      | \b(?:errors|mismatches|failures)\s*[:=]\s*[1-9]\d*(?![\w.])
      | (?:^|:)\W*(?:fail|failure|mismatch)\W*$""",
    re.I | re.X,
)
_HARMLESS = re.compile(
    r"""(?<![\w.])(?:0|no|zero)\s+(?:tests?\s+)?(?:fail|incorrect)\w*
      | \b(?:fail|incorrect)\w*(?:\s+(?:tests?|count))?\s*[:=]\s*0(?![\w.])
      | \bpass\w*\s*(?:/|or)\s*fail\w*
      | \bfail\w*\s+as\s+expected""",
    re.I | re.X,
)


def reported_failure(output: str) -> str | None:
    """FAIL always counts. A complaint in other words counts unless a PASS follows it."""
    complaint = None
    for line in output.splitlines():
        words = _HARMLESS.sub("", line[:1000])
        if _FAILURE.search(words):
            return line.strip()[:200]
        if _COMPLAINT.search(words):
            complaint = complaint or line.strip()[:200]
        elif _PASS.search(words):
            complaint = None
    return complaint
