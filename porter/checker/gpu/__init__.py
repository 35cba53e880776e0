"""Executors that run a side on a real GPU. docs/executors.md says what they do, and where they have run."""

from porter.checker.gpu.devices import Unusable, device_nodes
from porter.checker.gpu.discovery import Finding, find, survey

__all__ = ["Finding", "Unusable", "device_nodes", "find", "survey"]
