"""Reads CUDA text into source IR, for the front end's tests."""

from porter.frontends.clang import read_program
from porter.ir.nodes import Refused
from porter.ir.validation import validate
from porter.ir.walking import walk
from porter.program import Program, Unit


def program_of(folder, files, **unit_options):
    """`files` is the text of one unit, or texts by file name."""
    files = {"main.cu": files} if isinstance(files, str | bytes) else files
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    units = tuple(Unit(folder / name, "cuda", **unit_options) for name in files if name.endswith(".cu"))
    return Program("main", folder, units)


def read(folder, files, kernels=(), kernels_only=False, **unit_options):
    program = program_of(folder, files, **unit_options)
    module = read_program(program, kernels=kernels, kernels_only=kernels_only).module
    validate(module, "source")
    return module


def read_cleanly(folder, files, **options):
    module = read(folder, files, **options)
    assert not diagnostics(module), "\n".join(found.render() for found in diagnostics(module))
    return module


def nodes_of(module, kind):
    return [node for function in module.functions for node in walk(function.body) if isinstance(node, kind)]


def diagnostics(module):
    return list(dict.fromkeys(module.diagnostics + [node.diagnostic for node in nodes_of(module, Refused)]))
