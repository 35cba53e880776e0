"""`porter dataset stats`: yield, diversity and causes of rejection."""

from porter.datasets.stats.counting import measure
from porter.datasets.stats.model import Stats

__all__ = ["Stats", "measure"]
