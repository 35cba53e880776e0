"""The options of `dataset build` that ask for assembly."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from porter.cli.options import Parser
from porter.datasets import assembly


def add(parser: Parser) -> None:
    add_one = parser.add_argument_group("assembly").add_argument
    add_one("--with-asm", action="store_true", help="add PTX and SASS, and AMD's assembly of HIP ports")
    add_one("--asm-arch", metavar="ARCH,...", help="the GPUs to compile for (default: sm_80,gfx1100)")
    add_one("--nvcc-flags", metavar="FLAGS", default="", help="for the original: --nvcc-flags=-use_fast_math")
    add_one("--hipcc-flags", metavar="FLAGS", default="", help="for the HIP port: --hipcc-flags='-O2 -g'")


def keywords(flags: Namespace) -> dict[str, Any]:
    """As `porter.build_dataset` takes them."""
    return {
        "with_asm": flags.with_asm,
        "asm_arch": [] if flags.asm_arch is None else [name.strip() for name in flags.asm_arch.split(",")],
        "nvcc_flags": flags.nvcc_flags.split(),
        "hipcc_flags": flags.hipcc_flags.split(),
    }


def chosen(flags: Namespace) -> assembly.Options | None:
    return assembly.choose(**keywords(flags))
