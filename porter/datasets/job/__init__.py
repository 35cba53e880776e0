"""Building a dataset: a driver that reads and writes, and workers that translate and check."""
