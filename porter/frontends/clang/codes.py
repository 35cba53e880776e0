"""The front end's diagnostics. Each has a page in porter/pages."""

from __future__ import annotations

from porter.diagnostics import Kind
from porter.ir.types import Place

NOT_READ = Kind("P0501", "error", "check the -I and -D options; if nvcc accepts this, rewrite it for clang")
PASSED_OVER = Kind("P0502", "warning", "check that the port has every kernel that the program needs")
CONSTRUCT = Kind("P0503", "error", "rewrite this part in plainer C++")
TYPE = Kind("P0504", "error", "use a type that has the same layout on every device")
UNDEFINED = Kind("P0505", "error", "translate the folder or build that holds its definition")
VIRTUAL = Kind("P0506", "error", "choose the function with a template or a switch")
DEVICE_LAUNCH = Kind("P0507", "error", "launch the kernel from the host")
ALLOCATION = Kind("P0508", "error", "allocate on the host, and pass the kernel a pointer")
CONSTANT_EVALUATION = Kind("P0509", "warning", "check that both branches give the same result")


class Refusal(Exception):
    """Why something can't be read. One without a place takes that of the nearest expression."""

    def __init__(self, kind: Kind, message: str, place: Place | None = None) -> None:
        super().__init__(message)
        self.kind, self.message, self.place = kind, message, place


def unsupported(what: str) -> Refusal:
    return Refusal(CONSTRUCT, f"{what} can't be translated")
