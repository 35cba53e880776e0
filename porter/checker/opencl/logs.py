"""The log of an OpenCL compiler, which names a temporary file or none."""

from __future__ import annotations

import re

_PLACE = r"(?:\S*\.cl|\d+|<\w+>):(\d+):\d+: "


def tidy(log: str) -> str:
    """Each message then reads `line 3 of the .cl: error: ...`."""
    log = re.sub(rf"^(error|warning): {_PLACE}", r"line \2 of the .cl: \1: ", log, flags=re.M)
    log = re.sub(rf"^{_PLACE}", r"line \1 of the .cl: ", log, flags=re.M)
    return re.sub(r"\s*^\(options: .*", "", log, flags=re.M)  # which pyopencl adds
