"""The argument parser, and the options that several commands share."""

from __future__ import annotations

import argparse
import re
from typing import NoReturn

from porter.errors import PorterError

_HELP_WIDTH = 100  # argparse would import shutil, which is slow, to ask the terminal
_UNITS = {"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str | None) -> None:
        super().__init__(
            command,
            description=description,
            allow_abbrev=False,  # an abbreviation would break when a later option shares it
            formatter_class=lambda prog: argparse.HelpFormatter(prog, width=_HELP_WIDTH),
        )

    def error(self, message: str) -> NoReturn:
        raise PorterError(f"{message} (see `{self.prog} --help`)")

    def add_json(self) -> None:
        self.add_argument("--json", action="store_true", help="print one JSON object")

    def add_build(self) -> None:
        self.add_argument(
            "-I",
            dest="include_dirs",
            action="append",
            default=[],
            metavar="DIR",
            help="add an include folder",
        )
        self.add_argument(
            "-D", dest="defines", action="append", default=[], metavar="NAME[=VALUE]", help="define a macro"
        )
        self.add_argument("-p", dest="build_dir", metavar="BUILD_DIR", help="where compile_commands.json is")

    def add_limits(self) -> None:
        self.add_argument(
            "--timeout", type=_seconds, metavar="SECONDS", help="limit for each run (default: 120)"
        )
        self.add_argument(
            "--memory",
            type=_size,
            metavar="SIZE",
            help="limit for each run, such as 512M (default: up to 6G)",
        )

    def accept_program_arguments(self) -> None:
        self.set_defaults(arguments=[])
        self.epilog = "Whatever follows `--` is passed to both programs."


def _seconds(text: str) -> float:
    found = re.fullmatch(r"(\d{0,9}\.?\d{1,9})s?", text)
    if not found or not float(found[1]):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number of seconds")
    return float(found[1])


def _size(text: str) -> int:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([kmgt])(?:i?b)?", text.lower())
    if not found or not float(found[1]):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size with a unit, such as 512M or 4G")
    return int(float(found[1]) * _UNITS[found[2]])
