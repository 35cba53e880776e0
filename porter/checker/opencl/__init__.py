"""Runs a port on an OpenCL device. docs/executors.md says what it does, and where it has run."""

from porter.checker.opencl.executor import EXECUTORS, OpenClExecutor, kernels_of
from porter.checker.opencl.logs import tidy

__all__ = ["EXECUTORS", "OpenClExecutor", "kernels_of", "tidy"]
