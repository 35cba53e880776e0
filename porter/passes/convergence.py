"""Makes all threads of a block reach each barrier and warp function together."""

from __future__ import annotations

from porter.ir.module import Module


def make_convergent(module: Module) -> None:
    """Runs on lowered IR, before names are made unique."""
