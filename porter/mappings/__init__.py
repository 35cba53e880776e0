"""What each CUDA name becomes on each target. The facts are rows of the .tsv files in this package."""

from porter.mappings.explanation import explain
from porter.mappings.table import OLDEST_ROCM, Row, hip_fields, hip_group_names, hip_headers, hip_table

__all__ = ["OLDEST_ROCM", "Row", "explain", "hip_fields", "hip_group_names", "hip_headers", "hip_table"]
