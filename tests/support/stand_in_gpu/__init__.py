"""A GPU for tests: a library in place of the vendor's, which runs kernels that the host's compiler built.

The lowest layer that can be replaced is the runtime library. Below it, NVIDIA's runtime and driver talk
through undocumented tables, and AMD's hands over machine code that nothing here can run.
"""

import shutil
import subprocess
from pathlib import Path

from porter.checker import compiler
from porter.checker.gpu import devices, vendors

HERE = Path(__file__).parent
GPUS = {"cuda": devices.Gpu("", "sm_80", 0), "hip": devices.Gpu("", "gfx90a", 0)}
NAMES = {"cuda": ["libcudart.so.13", "libcudart.so.12", "libcuda.so.1"], "hip": ["libamdhip64.so.5"]}
VERSIONS = {"cuda": NAMES["cuda"][:2], "hip": ["hip_4.2", "hip_4.3", "hip_4.5", "hip_5.0", "hip_5.1"]}
PROBE = "__global__ void porter_probe(int* answer) { *answer = 42; }"


def install(folder, dialect, source, kernels):
    """With `folder` on LD_LIBRARY_PATH there is a GPU, which runs `kernels` as `source` defines them."""
    folder.mkdir(exist_ok=True)
    offers = " && ".join(f"offer({kernel})" for kernel in [*kernels, "porter_probe"])
    text = f"{(HERE / 'twin.h').read_text()}\n{PROBE}\n{source}\nstatic bool offered = {offers};\n"
    twin = _library(text, [])
    headers = [f"-I{one}" for one in vendors.find(dialect, GPUS[dialect]).headers]
    flags = headers + ["-D__HIP_PLATFORM_AMD__"] * (dialect == "hip")
    library = _library((HERE / "library.cpp").read_text(), flags, VERSIONS[dialect])
    first, *others = (folder / name for name in NAMES[dialect])
    shutil.copy(library, first)
    for name in others:
        name.unlink(missing_ok=True)
        name.symlink_to(first)
    for name in (first, *others):
        shutil.copy(twin, f"{name}.twin")


def _library(text, flags, versions=()):
    cxx = compiler.find()

    def make(folder):
        (folder / "library.cpp").write_text(text)
        (folder / "versions").write_text("".join(f"{name} {{}};" for name in versions) or "{ global: *; };")
        linking = ["-shared", "-fPIC", "-Wl,-Bsymbolic,--version-script=versions", "-o", "library.so"]
        subprocess.run(["c++", "-std=c++17", "-w", *flags, "library.cpp", *linking], cwd=folder, check=True)

    return cxx.cached(("stand-in", text, flags, versions), make) / "library.so"
