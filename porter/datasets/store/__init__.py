"""A dataset's folder: Parquet shards of rows, which are the only truth."""

from porter.datasets.store.columns import FORMAT_VERSION
from porter.datasets.store.layout import is_dataset
from porter.datasets.store.reading import Dataset
from porter.datasets.store.writing import Store

__all__ = ["FORMAT_VERSION", "Dataset", "Store", "is_dataset"]
