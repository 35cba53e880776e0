"""Transformations of the IR, one job each."""
