import json
import shutil
from dataclasses import replace

import pytest

from porter.datasets.rows import row_for
from porter.datasets.similarity import Benchmark, Filter
from porter.datasets.store import Store
from porter.datasets.units import Origin, Unit
from porter.errors import PorterError

SMALL = "__global__ void NAME(float* x, int n) { int i = threadIdx.x; if (i < n) x[i] = CALL(x[i]); }\n"
LARGE = """
__global__ void NAME(const float* in, float* out, int width, int height) {
    __shared__ float tile[18][18];
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    tile[threadIdx.y][threadIdx.x] = x < width && y < height ? in[y * width + x] : 0;
    __syncthreads();
    float sum = 0;
    for (int dy = 0; dy < 3; ++dy)
        for (int dx = 0; dx < 3; ++dx) sum += tile[threadIdx.y + dy][threadIdx.x + dx] / (1 + dx * dy);
    if (threadIdx.x % 2 == 0 && x < width - 1) atomicAdd(&out[y * width + x / 2], CALL(sum));
}
"""
MAIN = """
int main() {
    float* x; cudaMallocManaged(&x, 64 * sizeof(float));
    for (int i = 0; i < 64; i++) x[i] = i * 0.5f;
    NAME<<<1, 64>>>(x, 64); cudaDeviceSynchronize();
    for (int i = 0; i < 64; i++) printf("%f", x[i]);
    cudaFree(x);
}
"""


def unit(name, call, group="a", text=SMALL):
    files = {"main.cu": text.replace("NAME", name).replace("CALL", call)}
    return Unit(
        "program" if "main" in text else "kernel", name, files, ("main.cu",), Origin("s", name), group
    )


# The third group to come, c, is the test split.
STREAM = [
    (unit("sine", "sinf"), None),
    (unit("sine", "sinf", "b"), "duplicate"),
    (unit("renamed", "sin"), "near duplicate"),
    (unit("cosine", "cosf", "b"), None),
    (unit("blur", "sinf", text=LARGE), None),
    (unit("tangent", "tanf", "c"), None),
    (unit("blur_exp", "expf", "c", LARGE), "relative in the other split"),
    (unit("blur_exp_again", "expf", "b", LARGE), None),
    (unit("holds_tangent", "tanf", "a", SMALL + MAIN), "relative in the other split"),
    (unit("holds_sine", "sinf", "a", SMALL + MAIN), None),
    (
        unit("chatty", "sinf", "a", SMALL + MAIN.replace("cudaFree", 'puts("done"); cudaFree')),
        "near duplicate",
    ),
    (
        unit("other_host", "sinf", "a", SMALL + "int main() { while (more()) NAME<<<2, 2>>>(next(), 1); }"),
        None,
    ),
]


def decisions(folder, units, exclude=()):
    with Benchmark(exclude) as benchmark, Store(folder, {}) as store, Filter(store, benchmark) as gate:
        return [gate.admit(unit) for unit in units]


def causes(*arguments):
    return [dropped and dropped.cause for dropped in decisions(*arguments)]


def commit(folder, units):
    with Store(folder, {}) as store:
        store.commit(row_for(unit, "hip", "verified") for unit in units)


def test_each_unit_gets_its_cause(tmp_path):
    assert causes(tmp_path, [unit for unit, _ in STREAM]) == [cause for _, cause in STREAM]


@pytest.mark.parametrize("finished", [slice(2), slice(2, None), slice(None, None, -2), slice(None)], ids=str)
def test_a_resumed_build_decides_the_same_whichever_rows_were_finished(tmp_path, finished):
    units = [unit for unit, _ in STREAM]
    unbroken = decisions(tmp_path, units)
    commit(tmp_path, [unit for unit, cause in STREAM if not cause][finished])
    assert decisions(tmp_path, units) == unbroken


def test_a_later_build_is_held_to_the_shards_alone(tmp_path):
    commit(tmp_path, [unit for unit, cause in STREAM if not cause])
    shutil.rmtree(tmp_path / ".porter")
    later = [unit("again", "cosf", "d"), unit("blur_log", "logf", "c", LARGE), unit("new", "logf", "c")]
    assert causes(tmp_path, later) == ["near duplicate", "relative in the other split", None]


@pytest.fixture
def benchmark(tmp_path):
    folder = tmp_path / "benchmark"
    (folder / "one").mkdir(parents=True)
    (folder / "one/main.cu").write_text('#define CALL sinf\n#include "kernels.cuh"\n' + MAIN, "utf-16")
    (folder / "one/kernels.cuh").write_text(SMALL + "#ifdef OPTION\n" + LARGE + "#endif\n")
    (folder / "library.cu").write_text("int main() { thrust::sort(v.begin(), v.end()); }")
    (folder / "results.jsonl").write_text('{"score": 1}\n')
    return folder


def test_a_benchmark_is_kept_out_in_any_guise(tmp_path, benchmark):
    inside = SMALL.replace("NAME", "other").replace("CALL", "expf") + SMALL + "int main() {}"
    excluded = [
        unit("renamed", "sinf"),
        unit("program", "sinf", text=SMALL + MAIN),
        unit("inside", "sinf", text=inside),
        unit("hidden", "sinf", text="#if 0\n" + SMALL + "#endif\nint main() { return 1; }"),
        unit("edited", "expf", text=LARGE),
        unit("no_kernel", "", text="int main() { thrust::sort(w.begin(), w.end()); }"),
    ]
    kept = [unit("cosine", "cosf"), unit("same_host", "tanf", text=SMALL + MAIN)]
    assert causes(tmp_path / "out", excluded + kept, [benchmark]) == ["excluded"] * 6 + [None] * 2


def test_a_kernel_is_kept_out_with_what_it_calls_in_another_file(tmp_path, benchmark):
    helper = "__device__ float twice(float v) { return v + v; }\n"
    (benchmark / "two/lib").mkdir(parents=True)
    (benchmark / "two/lib/HELPER.CU").write_text(helper)
    (benchmark / "two/main.cu").write_text((SMALL + MAIN).replace("CALL", "twice"))
    units = [unit("k", "twice", text=text + SMALL) for text in (helper, helper.replace("+", "*"))]
    assert causes(tmp_path / "out", units, [benchmark]) == ["excluded", None]


def test_a_table_or_a_dataset_can_be_the_benchmark(tmp_path):
    units = [unit("sine", "sinf"), unit("cosine", "cosf"), unit("tangent", "tanf")]
    commit(tmp_path / "earlier", [replace(units[0], name="before")])
    (tmp_path / "table.jsonl").write_text(json.dumps({"source": units[1].files["main.cu"]}))
    exclude = [tmp_path / "earlier", tmp_path / "table.jsonl"]
    assert causes(tmp_path / "out", units, exclude) == ["excluded", "excluded", None]


def test_every_kernel_of_a_table_is_kept_out(tmp_path):
    units = [unit("k", call) for call in ("sinf", "cosf", "tanf", "expf")]
    sine, cosine, tangent, _ = (one.files["main.cu"] for one in units)
    rows = [{"source": f'#include "../absent.h"\n{sine}'}, {"source": f"#ifdef X\n{cosine}#endif\n"}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "b.jsonl").write_text(json.dumps({"answers": [{"text": tangent}]}))
    assert causes(tmp_path / "out", units, [tmp_path]) == ["excluded"] * 3 + [None]
    (tmp_path / "b.jsonl").write_text('{"source": "__global__ void cut(')
    with pytest.raises(PorterError, match=r"b\.jsonl:1: is not JSON"):
        Benchmark([tmp_path])


def test_a_benchmark_is_known_by_its_code(tmp_path, benchmark):
    def identity(folder):
        with Benchmark([folder]) as found:
            return found.identity

    moved = shutil.copytree(benchmark, tmp_path / "moved")
    assert identity(moved) == identity(benchmark)
    (moved / "library.cu").unlink()
    assert identity(moved) != identity(benchmark)


def test_excluding_nothing_is_an_error(tmp_path):
    with pytest.raises(PorterError, match="no kernel or program"):
        Benchmark([tmp_path])
    with pytest.raises(PorterError, match="no such file"):
        Benchmark([tmp_path / "missing"])
