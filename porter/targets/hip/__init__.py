"""CUDA to HIP, by span edits that leave every other byte as it was."""

from porter.targets.hip.pipeline import translate

__all__ = ["translate"]
