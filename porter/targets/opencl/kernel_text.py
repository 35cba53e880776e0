"""A program's .cl file: what it needs of a device, the helpers that it uses, then its own code."""

from __future__ import annotations

from porter.ir.images import initial_bytes
from porter.ir.module import Module
from porter.ir.reporting import Unsupported
from porter.printing.doubles import narrow_doubles
from porter.printing.modules import PrintedModule, print_module
from porter.targets.opencl import device_helpers, intrinsics
from porter.targets.opencl.addresses import address_components, drop_restrict_at_barriers
from porter.targets.opencl.aliasing import allow_aliasing
from porter.targets.opencl.coordinates import simplify_coordinates
from porter.targets.opencl.dialect import OPENCL_C
from porter.targets.opencl.parameters import adapt_parameters

_EXTENSIONS = {
    "double": ("cl_khr_fp64",),
    "int64_atomics": ("cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"),
}
_ADAPTATIONS = (
    intrinsics.adapt,
    narrow_doubles,
    drop_restrict_at_barriers,
    address_components,
    allow_aliasing,
    adapt_parameters,
    simplify_coordinates,
)


def print_kernels(module: Module) -> PrintedModule:
    """Changes the lowered module, which is good for describing afterwards but not for printing again."""
    for adapt in _ADAPTATIONS:
        adapt(module)
    _require_initial_bytes(module)
    printed = print_module(module, OPENCL_C)
    pragmas = [
        f"#pragma OPENCL EXTENSION {extension} : enable"
        for feature, extensions in _EXTENSIONS.items()
        for extension in extensions * (feature in printed.features)
    ]
    parts = [
        f"// OpenCL C 1.2. {module.name}.kernels.json describes each kernel's arguments.",
        "\n".join(pragmas),
        device_helpers.text(printed.helpers).strip(),
        printed.text.strip(),
    ]
    return printed._replace(text="\n\n".join(filter(None, parts)) + "\n")


def _require_initial_bytes(module: Module) -> None:
    passed = {argument.variable for kernel in module.kernels for argument in kernel.arguments}
    for entry in module.globals:
        try:
            if entry in passed and entry.value:
                initial_bytes(entry)
        except Unsupported as problem:
            module.diagnostics.append(problem.diagnostic)
