"""The `porter` command. Only the chosen command's module is loaded, to keep start-up short."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence
from types import ModuleType

import porter
from porter.cli import console, options
from porter.errors import PorterError

COMMANDS = {
    "translate": "port a CUDA file or folder",
    "check": "run an original and its port, and compare them",
    "report": "say what will port, what blocks it, and where to start",
    "tune": "search for a faster port, on a real device",
    "eval": "score a folder of programs",
    "dataset": "build, verify and export datasets of verified pairs",
    "hipify": "convert files to HIP, with the options of hipify-perl",
    "explain": "show the page for a diagnostic code or a CUDA name",
    "doctor": "say what can be translated, compiled and run on this machine",
    "setup": "install a toolchain, without root",
}
SUMMARY = "Port CUDA to other GPUs, and show that the port computes the same."
START = "porter translate kernel.cu --to hip --check"

_BAD_USAGE = 2
_BROKEN_PIPE = 141


def entry_point() -> int:
    """`main` for a process that is porter's alone, which may spare itself the garbage collector's work."""
    if sys.argv[1:2] in (["translate"], ["report"], ["hipify"]) and "--check" not in sys.argv:
        gc.disable()  # translation makes next to no cycles
    status = main()
    if status == console.INTERRUPTED:
        # If the interrupt landed in an `exec`, as imports have, Python would end by the signal after all.
        os._exit(status)
    gc.freeze()  # or Python collects once more on its way out
    return status


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    split = words.index("--") if "--" in words else len(words)
    console.prepare_streams()
    try:
        status = _run_reporting_errors(words[:split], words[split + 1 :])
        sys.stdout.flush()
    except OSError as error:  # the streams themselves have failed
        if not isinstance(error, BrokenPipeError):
            console.log(f"error: can't write the result ({error.strerror})")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again at exit
        return _BROKEN_PIPE if isinstance(error, BrokenPipeError) else _BAD_USAGE
    return status


def _run_reporting_errors(words: list[str], program_arguments: list[str]) -> int:
    status = _BAD_USAGE
    try:
        return _run(words, program_arguments)
    except BrokenPipeError:
        raise
    except PorterError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    except MemoryError:
        message = "out of memory"
    except KeyboardInterrupt:
        message, status = "interrupted", console.INTERRUPTED
    console.log(f"error: {message}")
    if "--json" in words:
        console.print_json({"schema": 1, "error": message})
    return status


def _run(words: list[str], program_arguments: list[str]) -> int:
    if words[:1] in (["-V"], ["--version"]):
        print(f"porter {porter.__version__}")
        return 0
    command = sys.modules[__name__]
    path: list[str] = []
    while hasattr(command, "COMMANDS"):
        name, *words = words or [""]
        if name in ("-h", "--help", "help"):
            print(_overview(command, path))
            return 0
        if name not in command.COMMANDS:
            problem = f"{name!r} is not a command" if name else "a command is needed"
            raise PorterError(f"{problem}\n\n{_overview(command, path)}")
        path.append(name)
        module = f"porter.cli.{'_'.join(path)}"
        __import__(module)
        command = sys.modules[module]
    if path == ["hipify"]:
        return int(command.run_words(words, program_arguments))
    parser = options.Parser(" ".join(["porter", *path]), command.__doc__)
    command.add_options(parser)
    is_intermixed = path in (["check"], ["dataset", "build"])
    chosen = parser.parse_intermixed_args(words) if is_intermixed else parser.parse_args(words)
    if program_arguments and "arguments" not in chosen:
        parser.error("this command takes no arguments after --")
    chosen.arguments = program_arguments
    status: int = command.run(chosen)
    return status


def _overview(group: ModuleType, path: Sequence[str]) -> str:
    return "\n".join(
        [
            f"usage: {' '.join(['porter', *path])} COMMAND ...",
            "",
            group.SUMMARY,
            "",
            *(f"  {name:10} {summary}" for name, summary in group.COMMANDS.items()),
            "",
            f"Start with `{group.START}`. Each command has a --help.",
        ]
    )
