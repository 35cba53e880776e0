"""A program's standard and link settings as the words that a row stores, and back."""

from __future__ import annotations

import re
from collections.abc import Sequence

from porter.errors import PorterError
from porter.program import Program

LIBRARY = re.compile(r"\w[\w.+-]*", re.A)

_OPENMP = "-fopenmp"
_RELOCATABLE = "-rdc=true"
_STANDARD = re.compile(r"(?:c|gnu)\+\+(?:\d\d|[0-2][a-z])", re.A)


def of(program: Program) -> tuple[str, ...]:
    """The standard is that of the first unit that names one for C++."""
    standards = [one.standard for one in program.units if _STANDARD.fullmatch(one.standard or "")]
    return (
        *(f"-std={standard}" for standard in standards[:1]),
        *[_OPENMP] * program.openmp,
        *[_RELOCATABLE] * program.relocatable_device_code,
        *(f"-l{name}" for name in program.libraries if LIBRARY.fullmatch(name)),
    )


def for_kernels(program: Program) -> tuple[str, ...]:
    """Only a standard after C++17, which the others are raised to. Kernels without flags share builds."""
    return tuple(flag for flag in of(program) if flag.startswith(("-std=c++2", "-std=gnu++2")))


def applied(flags: Sequence[str], program: Program) -> Program:
    """A row may be a stranger's, so any other flag raises PorterError and reaches no compiler."""
    for flag in flags:
        if flag == _OPENMP:
            program = program._replace(openmp=True)
        elif flag == _RELOCATABLE:
            program = program._replace(relocatable_device_code=True)
        elif flag.startswith("-l") and LIBRARY.fullmatch(flag[2:]):
            program = program._replace(libraries=(*program.libraries, flag[2:]))
        elif flag.startswith("-std=") and _STANDARD.fullmatch(flag[5:]):
            units = (one if one.language == "c" else one._replace(standard=flag[5:]) for one in program.units)
            program = program._replace(units=tuple(units))
        else:
            raise PorterError(f"the original can't give its compiler {flag!r}")
    return program
