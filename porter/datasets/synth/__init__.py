"""New CUDA kernels, from seeded families or from a model."""
