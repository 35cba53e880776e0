"""CUDA to OpenCL: device code through the typed IR, and host code by span edits."""
