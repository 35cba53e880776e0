"""The architectures and flags that assembly is wanted for."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from porter.api.inputs import require_lists
from porter.errors import PorterError
from porter.runners import listings, nvcc

DEFAULT_ARCHITECTURES = (nvcc.ARCHITECTURE, listings.RDNA3)

_ARCHITECTURE = re.compile(r"sm_\d{2,3}[af]?|gfx[0-9a-f]{3,4}", re.A)
# Flags are stored, go to other machines, and pass through the compilers' shells.
_PLAIN = re.compile(r"[\w=,.+:-]+", re.A)
_CHOOSES_ARCHITECTURE = re.compile(
    r"--?(?:arch|gencode|code|gpu-architecture|gpu-code|generate-code|offload-arch|amdgpu-target|mcpu)(?:=|$)"
)


@dataclass(frozen=True)
class Options:
    architectures: tuple[str, ...] = DEFAULT_ARCHITECTURES
    nvcc_flags: tuple[str, ...] = ()
    hipcc_flags: tuple[str, ...] = ()

    @property
    def nvidia(self) -> tuple[str, ...]:
        return tuple(name for name in self.architectures if name.startswith("sm_"))

    @property
    def amd(self) -> tuple[str, ...]:
        return tuple(name for name in self.architectures if name.startswith("gfx"))


def choose(
    with_asm: bool,
    asm_arch: Sequence[str] = (),
    nvcc_flags: Sequence[str] = (),
    hipcc_flags: Sequence[str] = (),
) -> Options | None:
    """None if no assembly is wanted. An option that would be ignored is an error."""
    require_lists(asm_arch=asm_arch, nvcc_flags=nvcc_flags, hipcc_flags=hipcc_flags)
    given = {"--asm-arch": asm_arch, "--nvcc-flags": nvcc_flags, "--hipcc-flags": hipcc_flags}
    if not with_asm:
        if unused := [name for name, value in given.items() if value]:
            raise PorterError(f"{unused[0]} goes with --with-asm")
        return None
    for name in asm_arch:
        if not _ARCHITECTURE.fullmatch(name):
            raise PorterError(f"--asm-arch: {name!r} is no architecture, such as sm_90 or gfx1100")
    chosen = tuple(dict.fromkeys(asm_arch)) or DEFAULT_ARCHITECTURES
    options = Options(chosen, tuple(nvcc_flags), tuple(hipcc_flags))
    for option, architectures in (("--nvcc-flags", options.nvidia), ("--hipcc-flags", options.amd)):
        if given[option] and not architectures:
            raise PorterError(f"{option}: --asm-arch names no GPU that this compiler is for")
        for flag in given[option]:
            if not _PLAIN.fullmatch(flag):
                raise PorterError(f"{option}: {flag!r} may hold no path, space or character of the shell's")
            if _CHOOSES_ARCHITECTURE.match(flag):
                raise PorterError(f"{option}: choose the architecture with --asm-arch, not with {flag}")
    return options
