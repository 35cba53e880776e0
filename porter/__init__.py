"""Port CUDA to other GPUs, and show that the port computes the same. docs/api.md has the details.

Only the names in `__all__` are public. Each loads on first use, to keep the command quick to start.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from porter.api.checking import Check, check
    from porter.api.commands import check_commands
    from porter.api.kernels import check_kernel
    from porter.api.records import Recording, check_against, record
    from porter.api.translation import Translation
    from porter.datasets.job.building import build_dataset
    from porter.datasets.job.summary import DatasetBuild
    from porter.engines import translate
    from porter.errors import PorterError
    from porter.reports.model import Report
    from porter.reports.reporting import report

__version__ = "0.1.0"
__all__ = [
    "Check",
    "DatasetBuild",
    "PorterError",
    "Recording",
    "Report",
    "Translation",
    "build_dataset",
    "check",
    "check_against",
    "check_commands",
    "check_kernel",
    "record",
    "report",
    "translate",
]

_MODULES = {
    "Check": "porter.api.checking",
    "DatasetBuild": "porter.datasets.job.summary",
    "PorterError": "porter.errors",
    "Recording": "porter.api.records",
    "Report": "porter.reports.model",
    "Translation": "porter.api.translation",
    "build_dataset": "porter.datasets.job.building",
    "check": "porter.api.checking",
    "check_against": "porter.api.records",
    "check_commands": "porter.api.commands",
    "check_kernel": "porter.api.kernels",
    "record": "porter.api.records",
    "report": "porter.reports.reporting",
    "translate": "porter.engines",
}

if not TYPE_CHECKING:  # so that type checkers still catch a misspelt name

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'porter' has no attribute {name!r}")
        __import__(_MODULES[name])
        return getattr(sys.modules[_MODULES[name]], name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
