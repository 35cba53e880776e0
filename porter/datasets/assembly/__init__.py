"""`--with-asm`: what the vendors' compilers make of a verified pair."""

from porter.datasets.assembly.adding import LABEL, add, why_unable
from porter.datasets.assembly.options import Options, choose

__all__ = ["LABEL", "Options", "add", "choose", "why_unable"]
