"""`porter dataset export`: a dataset as examples to train on, or as files to read."""

from porter.datasets.exporting.examples import for_prompts
from porter.datasets.exporting.writing import FORMATS, Export, export

__all__ = ["FORMATS", "Export", "export", "for_prompts"]
