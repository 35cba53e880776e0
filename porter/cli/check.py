"""Run a CUDA program or kernel and its port, and compare what they compute."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import porter
from porter.api.checking import Check
from porter.cli import console, running
from porter.cli.options import RUN_FLAGS, SCOPE_FLAGS, Parser, refuse
from porter.cli.translate import log_findings
from porter.errors import PorterError

Progress = Callable[[str], None] | None

_BUILD_FLAGS = ("include_dirs", "defines", "build_dir")
_RECORD_FLAGS = ("record", "side", "against")
_WHOLE_FLAGS = ("reference", "double_as_float", "single_source")  # of a check that runs both sides


def add_options(parser: Parser) -> None:
    parser.add_argument("original", metavar="ORIGINAL", nargs="?", help="a CUDA file or folder")
    parser.add_argument(
        "candidate", metavar="CANDIDATE", nargs="?", help="anyone's port of it (default: translate it first)"
    )
    parser.add_argument(
        "--to",
        metavar="TARGET",
        help="hip, sycl, opencl, metal, cpu, or cuda for HIP (default: that of a folder that porter wrote, "
        "or else hip); --reference alone judges CUDA",
    )
    parser.add_single_source()
    parser.add_double_as_float()
    parser.add_build()
    parser.add_checking()
    halves = parser.add_argument_group("a check on two machines").add_argument
    halves("--record", metavar="FILE", help="run one side, and save it in FILE")
    halves(
        "--side",
        type=lambda word: "candidate" if word == "port" else word,
        choices=("original", "candidate"),
        help="the side to record (default: original); `port` means candidate",
    )
    halves("--against", metavar="FILE", help="run the other side, the only path given, and compare")
    own = parser.add_argument_group("your own builds, in place of ORIGINAL and CANDIDATE").add_argument
    own("--run-original", metavar="CMD", help="a shell command that runs the original")
    own("--run-port", metavar="CMD", help="a shell command that runs the port")
    parser.add_argument("--force", action="store_true", help="let --record or --init-spec replace a file")
    parser.add_json()
    parser.accept_program_arguments()


def run(options: Namespace) -> int:
    _validate(options)
    if options.init_spec:
        place = running.write_spec(options.original, options)
        if options.json and place:
            console.print_json({"schema": 1, "spec": str(place)})
        return 0
    with running.status_line() as progress:
        result = _record(options, progress) if options.record is not None else _check(options, progress)
    console.log_notes(dict.fromkeys(result.notes))
    if isinstance(result, Check) and result.translation:
        log_findings(result.translation)
    if options.json:
        console.print_json(result.to_json())
    else:
        print(result.render())
    return result.exit_status


def _validate(options: Namespace) -> None:
    if options.run_original is not None or options.run_port is not None:
        if options.run_original is None or options.run_port is None:
            raise PorterError("--run-original and --run-port go together")
        if options.original is not None:
            raise PorterError(
                f"{options.original}: --run-original takes no sources; quote each command as one word"
            )
        flags = (*SCOPE_FLAGS, *_BUILD_FLAGS, *_RECORD_FLAGS, "device", *_WHOLE_FLAGS)
        refuse(
            options, flags, "has no use with --run-original, whose programs porter neither builds nor traces"
        )
    elif options.original is None:
        raise PorterError("a file or folder to check is needed (see `porter check --help`)")
    elif options.init_spec:
        refuse(
            options,
            (*_RECORD_FLAGS, *RUN_FLAGS, *_WHOLE_FLAGS, "thorough", "max_launches"),
            "has no use with --init-spec",
        )
        if options.json and options.spec == "-":
            raise PorterError("--spec - and --json both need stdout; choose one")
    elif options.against is not None:
        refuse(
            options,
            ("record", "side", "spec", *_WHOLE_FLAGS),
            "has no use with --against, as the record settles it",
        )
        if options.candidate is not None:
            raise PorterError("--against takes one path: the side that the record lacks")
    elif options.record is None:
        refuse(options, ("side",), "is for --record")
    else:
        refuse(options, _WHOLE_FLAGS, "has no use with --record, which runs one side as it is")


def _build(options: Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in _BUILD_FLAGS}


def _check(options: Namespace, progress: Progress) -> Check:
    if options.run_original is not None:
        return porter.check_commands(
            options.run_original,
            options.run_port,
            to=options.to or "hip",
            **running.run_options(options, progress),
        )
    how = running.check_options(options, progress)
    if options.against is not None:
        return porter.check_against(
            options.original, options.against, to=options.to, **_build(options), **how
        )
    what = {name: getattr(options, name) for name in ("to", "spec", *_WHOLE_FLAGS)}
    return porter.check(options.original, options.candidate, **what, **_build(options), **how)


def _record(options: Namespace, progress: Progress) -> porter.Recording | Check:
    """Given both sides, it goes on to check the other one against the record."""
    how, build = running.check_options(options, progress), _build(options)
    is_port = options.side == "candidate"
    path, other = options.original, options.candidate
    if is_port and other is not None:
        path, other = other, path
    if other is not None and os.path.realpath(other) == os.path.realpath(options.record):
        raise PorterError(f"{options.record}: is one of the sources; name another file for the record")
    recording = porter.record(
        path,
        options.record,
        to=options.to or "hip",
        side="candidate" if is_port else "original",
        original=other if is_port else None,
        spec=options.spec,
        force=options.force,
        **build,
        **how,
    )
    if other is None or recording.path is None:
        return recording
    build["build_dir"] = build["build_dir"] if is_port else None
    check = porter.check_against(other, recording.path, **build, **how)
    return replace(check, notes=(recording.render(), *recording.notes, *check.notes[1:]))
