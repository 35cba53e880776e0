"""Which of a build's `-l` libraries a port still links."""

from __future__ import annotations

from porter.program import Program

_CUDA_PREFIXES = (
    *("cuda", "cublas", "cudnn", "cufft", "culibos", "cupti", "curand", "cusolver", "cusparse", "cutensor"),
    *("nccl", "npp", "nvidia-ml", "nvjpeg", "nvrtc", "nvToolsExt"),
)
_OPENMP = ("gomp", "omp", "iomp5")  # each compiler links its own


def kept_libraries(program: Program) -> list[str]:
    return [name for name in program.libraries if not name.startswith(_CUDA_PREFIXES) and name not in _OPENMP]
