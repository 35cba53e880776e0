"""The argument parser, and the options that several commands share."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterable
from typing import NoReturn

from porter.errors import PorterError

SCOPE_FLAGS = ("thorough", "max_launches", "kernel", "spec", "init_spec", "reference")
RUN_FLAGS = ("device", "env", "data", "stdin", "timeout", "memory", "disk")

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

    def add_double_as_float(self) -> None:
        self.add_argument(
            "--double-as-float",
            action="store_true",
            help="for metal: convert double, in the host's buffers too",
        )

    def add_single_source(self) -> None:
        self.add_argument(
            "--single-source", action="store_true", help="for hip: one tree that builds with nvcc and hipcc"
        )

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

    def add_checking(self) -> None:
        """Each is None unless it is given."""
        what = self.add_argument_group("what to check").add_argument
        what("--thorough", action="store_true", default=None, help="add the stages that take longer")
        what("--max-launches", type=count, metavar="N", help="check only the first N launches")
        what("--kernel", action="append", metavar="NAME", help="only this kernel, or NAME<ARGS>; repeatable")
        what("--spec", metavar="FILE", help="how to launch kernels that have no main (default: NAME.toml)")
        what("--init-spec", action="store_true", default=None, help="write a spec to edit, and check nothing")
        what(
            "--reference",
            metavar="FILE[:FUNCTION]",
            help="judge kernels against a C function; or a folder, with NAME.c for each NAME.cu",
        )
        self.add_running()

    def add_running(self) -> None:
        how = self.add_argument_group("how to run each side").add_argument
        how("--device", choices=("auto", "cpu", "gpu"), help="the default, auto, takes a GPU if there is one")
        how("--env", action="append", metavar="NAME[=VALUE]", help="pass on a variable; may be repeated")
        how("--data", action="append", metavar="DIR", help="let programs read DIR; may be repeated")
        how("--stdin", metavar="FILE", help="the programs' standard input; - waits for all of porter's own")
        how("--timeout", type=seconds, metavar="SECONDS", help="limit on time (default: 120)")
        how("--memory", type=_size, metavar="SIZE", help="limit on memory, such as 512M (default: up to 8G)")
        how("--disk", type=_size, metavar="SIZE", help="limit on written files (default: 4G)")

    def accept_program_arguments(self) -> None:
        self.set_defaults(arguments=[])
        self.epilog = "Whatever follows `--` is passed to both programs."


def refuse(flags: argparse.Namespace, names: Iterable[str], reason: str) -> None:
    """A flag that would be ignored is an error."""
    for name in names:
        if getattr(flags, name) not in (None, False, []):
            spelling = {"include_dirs": "-I", "defines": "-D", "build_dir": "-p", "arguments": "`--`"}
            raise PorterError(f"{spelling.get(name, '--' + name.replace('_', '-'))} {reason}")


def count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,15}", text) or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def seconds(text: str) -> float:
    found = re.fullmatch(r"(\d{0,9}\.?\d{1,9})s?", text)
    if not found or not float(found[1]):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number of seconds")
    return float(found[1])


def _size(text: str) -> int:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([kmgt])(?:i?b)?", text.lower())
    if not found or not float(found[1]):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size with a unit, such as 512M or 4G")
    return int(float(found[1]) * _UNITS[found[2]])
