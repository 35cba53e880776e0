"""Datasets of verified pairs."""
