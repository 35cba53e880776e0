"""From units to rows: translate, check and grade. docs/dataset-evidence.md has the rules."""

from porter.datasets.pairing.grouping import batches
from porter.datasets.pairing.making import make_rows, reject
from porter.datasets.pairing.settings import MachineFailure, Settings, why_unable

__all__ = ["MachineFailure", "Settings", "batches", "make_rows", "reject", "why_unable"]
