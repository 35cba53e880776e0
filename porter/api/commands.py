"""`porter.check_commands`: compare an original and a port that the user has built."""

from __future__ import annotations

from typing import TYPE_CHECKING

from porter import process
from porter.api import settings, targets
from porter.api.checking import Check
from porter.checker import commands
from porter.errors import PorterError

if TYPE_CHECKING:
    from typing_extensions import Unpack


def check_commands(original: str, port: str, *, to: str = "hip", **how: Unpack[settings.RunOptions]) -> Check:
    """Run two shell commands, and compare their output, exit status and written files."""
    if unknown := how.keys() - settings.RunOptions.__optional_keys__:
        raise TypeError(f"check_commands() got an unexpected keyword argument {min(unknown)!r}")
    if not (isinstance(original, str) and isinstance(port, str)):
        raise PorterError("each command is one string, as a shell would take it")
    target, options = targets.find(to), settings.make_options(**how)
    with process.interruptible():
        result, notes = commands.check_commands(original, port, options)
    return Check(target.name, {"commands": result}, None, (*notes, *settings.notes_on(options)))
