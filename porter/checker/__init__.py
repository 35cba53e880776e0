"""Runs a CUDA program and a port of it, and compares what they do.

Nothing here uses the translator's parser or mappings: a fault that both shared would pass on both sides.
"""

from porter.checker.checking import check_programs, run_program
from porter.checker.options import Options

__all__ = ["Options", "check_programs", "run_program"]
