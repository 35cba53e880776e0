"""Which units are copies or relatives of others."""

from porter.datasets.similarity.benchmark import Benchmark
from porter.datasets.similarity.filtering import Dropped, Filter
from porter.datasets.similarity.fingerprints import computation, normalised

__all__ = ["Benchmark", "Dropped", "Filter", "computation", "normalised"]
