"""The shell that make gets while porter reads a Makefile. Runs as a script, with the standard library only.

Even `make -n` runs `$(shell ...)`, recipes marked `+`, and the recipes that remake included files. This
shell runs the few commands that only look around, such as `pwd` and `find`, and recursive makes. It logs
any other command and answers it with no output.
"""

from __future__ import annotations

import os
import re
import shlex
import sys

LOG_VARIABLE = "PORTER_SKIPPED_COMMANDS"

_HARMLESS = frozenset(
    {"[", "basename", "cat", "cd", "cut", "dirname", "echo", "expr", "false", "find", "grep", "head", "ls"}
    | {
        "make",
        "gmake",
        "printf",
        "pwd",
        "readlink",
        "realpath",
        "sort",
        "tail",
        "test",
        "tr",
        "true",
        "uname",
    }
    | {"wc", "which"}
)
_WRITING_OPTIONS = {
    "find": r"-(delete|exec|ok|fprint|fls)",
    "sort": r"-\w*o|--",
    "make": r"-\w*t|--(t|ev)|.*(SHELL|MAKEFLAGS)",
}
_DISCARDED_OUTPUT = re.compile(r"\d?>\s*/dev/null|2>&1")
_SEPARATORS = frozenset({"|", "||", "&&", ";"})


def split_commands(line: str) -> list[list[str]]:
    """The simple commands in a line of shell. Raises ValueError if a quote is left open."""
    if not re.search(r"""["'\\;&|#]""", line):  # most lines, and shlex is slow
        return [line.split()] if line.strip() else []
    lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|")
    lexer.whitespace_split = True
    lexer.commenters = ""
    commands: list[list[str]] = [[]]
    for word in lexer:
        if word.startswith("#"):
            break
        if word in _SEPARATORS:
            commands.append([])
        else:
            commands[-1].append(word)
    return [words for words in commands if words]


def only_looks(line: str) -> bool:
    line = _DISCARDED_OUTPUT.sub("", line)
    if re.search(r"[<>`$\n#]|(?<!&)&(?!&)|;[;&|]|\|&", line):
        return False
    try:
        commands = split_commands(line)
    except ValueError:
        return False
    for name, *arguments in commands:
        tool = os.path.basename(name) if os.path.isabs(name) and name.endswith("make") else name
        writing = _WRITING_OPTIONS.get(tool.replace("gmake", "make"))
        if tool not in _HARMLESS or (writing and any(re.match(writing, word) for word in arguments)):
            return False
    return True


def main(line: str) -> None:
    if only_looks(line):
        os.execv("/bin/sh", ["sh", "-c", line])
    with open(os.environ[LOG_VARIABLE], "ab") as log:
        log.write(os.fsencode(" ".join(line.split())) + b"\n")


if __name__ == "__main__":
    main(sys.argv[-1])
