"""Translates CUDA to OpenCL, and runs the result: a whole program, or one kernel through PyOpenCL."""

import json
import subprocess
from functools import cache
from pathlib import Path

import numpy as np

import porter


def translate(source, folder, **options):
    """`source` is CUDA text or a path. The port goes to FOLDER/port."""
    if isinstance(source, str):
        Path(folder, "main.cu").write_text(source)
        source = Path(folder, "main.cu")
    return porter.translate(source, to="opencl", output=Path(folder, "port"), **options)


def require_accepted(translation):
    assert not translation.refused, "\n".join(found.render() for found in translation.diagnostics)
    return translation


def build_program(source, folder, **options):
    port = require_accepted(translate(source, folder, **options)).output
    program = Path(folder, "program")
    command = ["g++", "-std=c++17", f"-I{port}", *sorted(port.glob("*.cpp")), "-o", program, "-lOpenCL"]
    built = subprocess.run(command, cwd=port, capture_output=True, text=True, timeout=300)
    assert built.returncode == 0, built.stderr
    return program


def run_program(source, folder, environment=None, **options):
    """Translates, builds and runs a program with a `main`. Returns the CompletedProcess."""
    program = build_program(source, folder, **options)
    streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    return subprocess.run([program], cwd=folder, env=environment, timeout=300, **streams)


@cache
def _context():
    """On the first device, which OCL_ICD_VENDORS can choose."""
    import pyopencl as cl

    return cl.Context(cl.get_platforms()[0].get_devices()[:1])


@cache
def _queue():
    import pyopencl as cl

    return cl.CommandQueue(_context())


class Kernels:
    """The kernels of a source without a `main`. `text` is their OpenCL C.

    Kernels(source, tmp_path).launch("scale", 2, 64, values, 3.0) changes the array `values` in place.
    """

    def __init__(self, source, folder, build_options=(), **options):
        import pyopencl as cl

        self.translation = require_accepted(translate(source, folder, kernels_only=True, **options))
        files = self.translation.files
        self.text = files[self.translation.main].decode()
        self.description = json.loads(files[self.translation.main.removesuffix(".cl") + ".kernels.json"])
        options = [*self.description["build_options"], *build_options]
        self._program = cl.Program(_context(), self.text).build(options, cache_dir=False)
        self._variables = {
            entry["name"]: _buffer(bytes.fromhex(entry["initial"] or "00" * entry["size"]))
            for entry in self.description["variables"]
        }

    def launch(self, name, grid, block, *arguments, shared_bytes=4):
        """A pointer is a NumPy array or None, and a value is a number or bytes."""
        import pyopencl as cl

        (described,) = [kernel for kernel in self.description["kernels"] if kernel["name"] == name]
        grid, block = (np.array([*np.atleast_1d(shape), 1, 1][:3]) for shape in (grid, block))
        given, passed, arrays = list(arguments), [], []
        for argument in described["arguments"]:
            if argument["kind"] == "variable":
                passed.append(self._variables[argument["variable"]])
            elif argument["kind"] == "dynamic_shared":
                passed.append(cl.LocalMemory(shared_bytes))
            elif argument["kind"] == "scratch":
                passed.append(cl.LocalMemory(argument["bytes_per_thread"] * -(-int(block.prod()) // 32) * 32))
            elif (value := given.pop(0)) is None:
                passed.append(None)
            elif argument["kind"] == "pointer":
                passed.append(_buffer(value))
                arrays.append((value, passed[-1]))
            else:
                passed.append(
                    value if isinstance(value, bytes) else np.array(value, argument["layout"]).tobytes()
                )
        assert not given
        cl.Kernel(self._program, name)(_queue(), (grid * block).tolist(), block.tolist(), *passed)
        for array, buffer in arrays:
            cl.enqueue_copy(_queue(), array, buffer)
        _queue().finish()


def _buffer(content):
    import pyopencl as cl

    return cl.Buffer(_context(), cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR, hostbuf=content)
