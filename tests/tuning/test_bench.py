from contextlib import ExitStack

import pytest

from porter.api import inputs, targets
from porter.checker import Options
from porter.tuning import workloads
from porter.tuning.bench import PROGRAM, Bench
from porter.tuning.knobs import find_constants
from porter.tuning.variants import PLAIN, Edit, Rejected, Rewrite, Sources, Variant

REPEATING = """
#define TIMES 4
__global__ void fill(int* x) { x[threadIdx.x] = 7; }
int main() {
    int* x;
    cudaMalloc(&x, 32 * sizeof(int));
    for (int turn = 0; turn < TIMES; ++turn) fill<<<1, 32>>>(x);
    cudaFree(x);
}
"""


def test_the_same_results_from_fewer_launches_are_rejected(tmp_path):
    path = tmp_path / "fill.cu"
    path.write_text(REPEATING)
    sources = Sources(path, inputs.given(path).find_programs().programs[0])
    (times,) = (knob for knob in find_constants(sources.codes, sources.program) if knob.name == "TIMES")
    with ExitStack() as stack, pytest.raises(Rejected, match="2 launches of fill, not 4"):
        bench = Bench(sources, targets.find("cpu"), Options(), stack, tmp_path)
        bench.check(PLAIN.with_value(times, 2), workloads.of_program(()), PROGRAM)


def test_a_kernel_that_skips_what_an_earlier_launch_did_is_rejected(tmp_path):
    path, text = tmp_path / "fill.cu", REPEATING.replace("= 7", "|= 7")
    path.write_text(text)
    sources = Sources(path, inputs.given(path).find_programs().programs[0])
    at = text.index("x[threadIdx.x]")
    skipping = Variant(
        rewrite=Rewrite("a model", 1, ("fill",), (Edit(path, at, at, "if (!x[threadIdx.x]) "),))
    )
    with ExitStack() as stack, pytest.raises(Rejected, match="with its kernels alone, device memory differs"):
        Bench(sources, targets.find("cpu"), Options(), stack, tmp_path).check_alone(skipping)
