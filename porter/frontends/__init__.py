"""Readers of CUDA source, shared by the targets."""
