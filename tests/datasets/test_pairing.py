"""From units to rows, and `porter dataset verify`."""

import json
import tempfile
from dataclasses import replace

import pytest
from scripted_server import ScriptedServer, Status

from porter.checker.kernels import enclosing
from porter.cli import main
from porter.datasets.pairing import MachineFailure, Settings, batches, folder, make_rows, porting
from porter.datasets.rows import row_for
from porter.datasets.sources import read_units
from porter.datasets.store import Dataset, Store
from porter.datasets.units import Origin, Unit
from porter.llm.models import reply_cache

SETTINGS = Settings(device="cpu", timeout=20, seed=7)
HEAD = "(float* y, const float* x, int n) {\n    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
SPEC = """version = 1
[kernels.NAME]
grid = [2]
block = [64]
sizes = { n = 100 }
arguments = { y = { shape = ["n"], direction = "out" }, x = { shape = ["n"], range = [1.0, 2.0] } }
"""
PROGRAM = """#include <cstdio>
#include <cstdlib>
#include "step.h"
__global__ void add(int* x) { x[threadIdx.x] += STEP + threadIdx.x; }
int main(int, char** words) {
    int h[4] = {}, *d;
    cudaMalloc(&d, sizeof h);
    cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
    for (int i = 0; i < atoi(words[1]); i++) add<<<1, 4>>>(d);
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    printf("%d\\n", h[3]);
}
"""


def kernel(name, value, before="", spec=SPEC):
    text = f"{before}\n__global__ void {name}{HEAD}    if (i < n) y[i] = {value};\n}}\n"
    given = spec and spec.replace("NAME", name)
    return Unit("kernel", name, {f"{name}.cu": text}, (f"{name}.cu",), Origin("test", name), "maps", given)


def helper(body):
    return f"#define K 3\n__device__ float f(float x) {{ return {body}; }}"


SOUND = [
    kernel("first", "f(x[i])", helper("x * K")),
    kernel("second", "f(x[i])", helper("x * warpSize - K").replace("K 3", "K 2"), spec=None),
]


def lasting(row):
    """All but the times."""
    evidence = [
        (one.verdict, one.largest_error, one.compared, one.caveats, one.tools) for one in row.evidence
    ]
    return replace(row, evidence=()), evidence


@pytest.fixture(scope="module", autouse=True)
def without_hipcc():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HIPCC", "none")
        yield


@pytest.fixture(scope="module")
def rows(without_hipcc):
    return make_rows(SOUND, ["hip", "cpu"], SETTINGS)


@pytest.fixture
def joins(monkeypatch):
    """How many sources each shared compilation has."""
    sizes, joined = [], enclosing.joined
    monkeypatch.setattr(enclosing, "joined", lambda *given: sizes.append(len(given[0])) or joined(*given))
    return sizes


def verify(capsys, path, *flags):
    status = main(["dataset", "verify", str(path), "--device", "cpu", "--json", *flags])
    return status, json.loads(capsys.readouterr().out)


def test_a_row_holds_standalone_texts_and_a_complete_spec(rows):
    assert [(row.name, row.target, row.tier) for row in rows] == [
        (name, target, "verified") for name in ("first", "second") for target in ("hip", "cpu")
    ]
    assert [list(row.port_files) for row in rows[::2]] == [["first.hip"], ["second.hip", "porter_hip.h"]]
    assert all(
        part in rows[2].spec for part in ("grid = [4]", "seed = 7", 'shape = [1000], direction = "out"')
    )
    assert "hipcc has not compiled the port" in rows[0].evidence[0].caveats


def test_neighbours_change_no_row(rows, joins):
    others = {
        "the original does not build": kernel("borrows", "f(x[i]) * K"),  # which only its neighbours have
        "the original goes out of bounds": kernel("strays", "x[i + 5000]"),
        "the original races": kernel("races", "y[0] = i", spec=SPEC.replace('"out"', '"inout"')),
        "the original shifts by a count that is out of range": kernel("shifts", "x[i] + (~0u >> i)"),
        "the original writes only zeros": kernel("idle", "0 * x[i]"),
        "the row is malformed": kernel("damaged", "x[i]", spec="version ="),
    }
    made = make_rows([SOUND[0], *others.values(), SOUND[1]], ["hip"], SETTINGS)
    assert joins[-2:] == [6, 3]  # the originals that build, and the ports
    assert [(row.tier, row.cause) for row in made[1:-1]] == [("rejected", cause) for cause in others]
    assert not any(
        word in row.detail for row in made[1:-1] for word in ("porter_unit", tempfile.gettempdir())
    )
    assert lasting(made[0]) == lasting(rows[0])
    assert lasting(made[-1]) == lasting(rows[2]) == lasting(make_rows(SOUND[1:], ["hip"], SETTINGS)[0])


def test_a_name_that_would_hide_a_global_one_is_judged_alone(joins):
    # In a namespace, this `ldexpf` would hide the library's, and so be called in its place.
    before = "__device__ float ldexpf(double x, long by) { return x; }"
    made = make_rows([kernel("hides", "ldexpf(x[i], 1)", before), SOUND[0]], ["hip"], SETTINGS)
    assert [row.tier for row in made] == ["verified"] * 2
    assert joins == [2]  # which the compiler refused, so that the ports were not tried together


def test_wrong_ports_and_warnings_are_rejects_that_keep_the_port(monkeypatch):
    by_rules = porting.by_rules

    def spoiled(bench, number, target):
        ported = by_rules(bench, number, target)
        if number:
            return ported._replace(warning=porting.Objection("the translation warns: P0301", ""))
        files = {name: text.replace("x * K", "x + K") for name, text in ported.texts.files.items()}
        return ported._replace(texts=ported.texts._replace(files=files))

    monkeypatch.setattr(porting, "by_rules", spoiled)
    wrong, warned = make_rows(SOUND, ["hip"], replace(SETTINGS, keep="compiled"))
    assert (wrong.tier, wrong.verdict, wrong.cause) == ("rejected", "mismatch", "device memory differs")
    assert "x + K" in wrong.port and "first at" in wrong.detail
    assert (warned.tier, warned.verdict) == ("rejected", "inconclusive")


def test_a_port_that_saturates_as_a_gpu_does_is_not_called_wrong():
    (row,) = make_rows(
        [kernel("saturates", "(unsigned)(x[i] - 9)")], ["cpu"], replace(SETTINGS, keep="compiled")
    )
    assert (row.tier, row.verdict) == ("rejected", "inconclusive")
    assert row.cause == "the original casts a float that is out of range"
    assert "and the port 0" in row.detail


def test_a_models_port_that_shifts_as_a_gpu_does_is_not_called_wrong(monkeypatch):
    monkeypatch.setattr(reply_cache, "load", lambda _: None)
    original = kernel("shifts", "x[i] + (5u << i)")
    answer = original.files["shifts.cu"].replace("(5u << i)", "(i < 32 ? 5u << i : 0u)")
    with ScriptedServer(f"```cpp\n#include <hip/hip_runtime.h>{answer}```") as server:
        how = {"engine": "llm", "model": "scripted", "base_url": server.url, "rounds": 1}
        (row,) = make_rows([original], ["hip"], replace(SETTINGS, keep="compiled", **how))
    assert (row.tier, row.verdict) == ("rejected", "inconclusive")
    assert row.cause == "the original shifts by a count that is out of range"


def test_a_last_writer_that_real_threads_keep_only_by_chance_is_not_verified():
    text = PROGRAM.replace("x[threadIdx.x] += STEP + threadIdx.x", "atomicExch(x, threadIdx.x + 1)")
    files = {"main.cu": text, "step.h": ""}
    unit = Unit("program", "last", files, ("main.cu",), Origin("test", "last"), "own", arguments=("1",))
    (row,) = make_rows([unit], ["cpu"], SETTINGS)
    assert (row.tier, row.cause) == ("rejected", "the match is partial")
    assert "depends on the order of its atomics" in row.detail


def test_an_order_that_real_threads_keep_only_by_chance_is_not_verified():
    text = "__global__ void gather(int* count, int* out) { out[atomicAdd(count, 1)] = threadIdx.x + 1; }"
    spec = """version = 1
    [kernels.gather]
    grid = [1]
    block = [64]
    arguments = { count = { shape = [1], value = 0 }, out = { shape = [64], direction = "out" } }
    """
    unit = replace(kernel("gather", ""), files={"gather.cu": text}, spec=spec)
    emulated, real = make_rows([unit], ["hip", "cpu"], SETTINGS)
    assert (emulated.tier, real.tier, real.cause) == ("verified", "rejected", "the match is partial")
    assert "only the order" in real.detail  # one block runs in order on a CPU, so the sides did agree


def test_a_program_keeps_the_standard_and_link_settings_of_its_build(tmp_path, capsys):
    (source := tmp_path / "source").mkdir()
    (source / "Makefile").write_text(
        "app: main.cu step.cu\n\tnvcc -std=c++20 -rdc=true -Xcompiler -fopenmp main.cu step.cu -o app -lm\n"
    )
    (source / "step.h").write_text(
        "#ifndef __CUDA_ARCH__\nstatic_assert(__cplusplus >= 202002 && _OPENMP);\n#endif\n"
        "__device__ int step();\n#define STEP step()\n"
    )
    (source / "step.cu").write_text("__device__ int step() { return 2; }\n")
    (source / "main.cu").write_text(PROGRAM.replace("atoi(words[1])", "2"))
    (row,) = make_rows([*read_units([source], only="program")], ["hip"], SETTINGS)
    assert (row.tier, row.detail) == ("verified", None)
    with Store(tmp_path / "data", {}) as store:
        store.commit([row])
    (stored,) = Dataset(tmp_path / "data").rows()
    assert stored.flags == ("-std=c++20", "-fopenmp", "-rdc=true", "-lm")
    assert replace(stored, flags=()).content_id != stored.id
    folder.write([stored], tmp_path / "pairs")
    assert verify(capsys, tmp_path / "pairs")[1]["matched"] == {"hip": 1}


def test_a_kernel_keeps_a_newer_standard_of_its_build(tmp_path):
    (tmp_path / "Makefile").write_text("app: main.cu\n\tnvcc -std=c++20 main.cu -o app -lm\n")
    (tmp_path / "step.h").write_text("consteval int step() { return 2; }\n#define STEP step()\n")
    (tmp_path / "main.cu").write_text(PROGRAM.replace("atoi(words[1])", "2"))
    made = make_rows([*read_units([tmp_path], only="kernel")], ["hip", "cpu"], SETTINGS)
    assert [(row.tier, row.detail, row.flags) for row in made] == [("verified", None, ("-std=c++20",))] * 2


def test_programs_and_the_compiled_tier(tmp_path, capsys):
    files = {"main.cu": PROGRAM, "include/step.h": "#define STEP 2\n"}
    unit = Unit(
        "program", "add", files, ("main.cu",), Origin("test", "add"), "add", None, ("3",), ("include",)
    )
    whole, part, kept = (
        make_rows([unit], ["hip"], replace(SETTINGS, **given))[0]
        for given in ({}, {"max_launches": 2}, {"max_launches": 2, "keep": "compiled"})
    )
    assert (whole.tier, whole.port_path) == ("verified", "main.hip")
    assert (part.tier, kept.tier, part.cause) == ("rejected", "compiled", "the match is partial")
    folder.write([whole], tmp_path)
    assert verify(capsys, tmp_path)[1]["matched"] == {"hip": 1}


def test_a_models_port_goes_through_the_loop(rows, monkeypatch):
    monkeypatch.setattr(reply_cache, "load", lambda _: None)  # a later server may get an earlier one's port

    def with_answers(*answers):
        with ScriptedServer(*answers) as server:
            how = {"engine": "llm", "model": "scripted", "base_url": server.url, "rounds": 1}
            return make_rows(SOUND[:1], ["hip"], replace(SETTINGS, **how))[0]

    right = with_answers(f"```cpp\n{rows[0].port}```")
    assert (right.tier, right.engine, right.model) == ("verified", "llm", "scripted")
    special = with_answers(f"```cpp\n{rows[0].port.replace('i < n', 'i < 100')}```")
    assert (special.tier, special.cause) == ("rejected", "no answer of the model passes")
    assert "last gate" in special.detail and "i < 100" in special.port
    with pytest.raises(MachineFailure):
        with_answers(Status(401))


@pytest.mark.sycl
def test_sycl_ports_share_a_compilation(joins):
    made = make_rows([SOUND[0], kernel("third", "f(x[i])", helper("x - K"))], ["sycl"], SETTINGS)
    assert [row.tier for row in made] == ["verified"] * 2 and joins == [2, 2]


def test_batches_are_bounded_and_keep_every_unit():
    units = [kernel(f"k{at}", "__saturatef(x[i])" if at % 3 else "x[i]") for at in range(200)]
    made = list(batches(iter(units)))
    assert sorted(unit.name for batch in made for unit in batch) == sorted(unit.name for unit in units)
    assert max(map(len, made)) <= 48 and len(made) <= 7


def test_verify_adds_evidence_and_runs_the_stored_text(rows, tmp_path, capsys):
    good = rows[2]
    files = {name: text.replace("x * K", "x + K") for name, text in rows[0].port_files.items()}
    forged = row_for(rows[0].unit, "hip", "verified", port_files=files, verdict="match")  # its id fits
    with Store(tmp_path, {}) as store:
        store.commit([good, forged])
    status, found = verify(capsys, tmp_path)
    assert (status, found["matched"]) == (1, {"hip": 1})
    assert [(one["id"], one["cause"]) for one in found["problems"]] == [(forged.id, "device memory differs")]
    verdicts = {row.id: [one.verdict for one in row.evidence] for row in Dataset(tmp_path).rows()}
    assert verdicts == {good.id: ["match", "match"], forged.id: ["mismatch"]}
    assert [row.id for row in Dataset(tmp_path).rows("rejected")] == [forged.id]


def test_verify_fails_forgeries_whose_ids_fit(rows, tmp_path, capsys):
    good, unit = rows[0], rows[0].unit

    def forged(unit=unit, files=good.port_files):
        return row_for(unit, "hip", "verified", port_files=files)

    def with_spec(*changes):
        spec = good.spec
        for old, new in changes:
            spec = spec.replace(old, new)
        return forged(replace(unit, spec=spec))

    def with_manifest(libraries=(), path="first.hip"):
        lists = dict.fromkeys(("include_dirs", "defines", "forced_includes"), ())
        program = {"name": "p", "root": ".", "units": [{"path": path, "language": "hip", **lists}]}
        program |= {"openmp": False, "libraries": libraries, "relocatable_device_code": False}
        text = json.dumps({"schema": 1, "target": "hip", "files": {}, "programs": [program]})
        files = {**good.port_files, "other.hip": good.port, "porter-manifest.json": text}
        return forged(replace(unit, arguments=(path,)), files)  # a store holds one row of a unit

    expected = {
        "tolerance for float32 is 0.9": with_spec(("seed =", "tolerance = { float32 = 0.9 }\nseed =")),
        "each buffer has one element": with_spec(("n = 100", "n = 1")),
        "one thread": with_spec(("grid = [2]", "grid = [1]"), ("[64]", "[1]"), ('"out"', '"inout"')),
        "first.hip is not among": with_manifest(path="other.hip"),
        "can't give its compiler 'm -x'": with_manifest(["m -x"]),
        "a macro is given as": forged(replace(unit, defines=("",))),
        "can't give its compiler '-fplugin=x'": forged(replace(unit, flags=("-fplugin=x",))),
        "can't give its compiler '-std=c++zz'": forged(replace(unit, flags=("-std=c++zz",))),
        "holds a NUL": forged(replace(unit, arguments=("\0",))),
    }
    shadowed = replace(good, port="// wrong", port_helpers=good.port_files)
    assert shadowed.id != shadowed.content_id
    with Store(tmp_path, {}) as store:
        store.commit([*expected.values()])
    status, found = verify(capsys, tmp_path)
    said = {one["id"]: one for one in found["problems"]}
    assert status == 1
    for words, row in expected.items():
        assert words in said[row.id]["detail"] and said[row.id]["outcome"] == "failed"


def test_an_edited_pair_leaves_the_verified_even_if_it_cannot_be_run(rows, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("CXX", "none")
    with Store(tmp_path, {}) as store:
        store.commit([rows[0], replace(rows[2], port="// edited")])
    assert [verify(capsys, tmp_path)[0] for _ in range(2)] == [1, 3]
    assert [(row.name, row.tier, row.cause) for row in Dataset(tmp_path).rows()] == [
        ("first", "verified", None),
        ("second", "rejected", "its id does not fit its content"),
    ]


def test_a_port_that_does_not_build_moves_only_if_another_matches(rows, tmp_path, capsys):
    broken = row_for(rows[0].unit, "hip", "verified", port_files={"first.hip": rows[0].port + "#error\n"})
    for added, rejects in ((broken, []), (rows[2], [broken.id])):
        with Store(tmp_path, {}) as store:
            store.commit([added])
        assert verify(capsys, tmp_path)[0] == 1
        assert [row.id for row in Dataset(tmp_path).rows("rejected")] == rejects


def test_the_readable_form_is_verified_too(rows, tmp_path, capsys, monkeypatch):
    assert folder.write(rows, tmp_path) == 4
    assert [lasting(row) for row in folder.read(tmp_path)] == [lasting(row) for row in rows]
    assert len([*tmp_path.glob("helpers/porter_hip.*.h")]) == 1
    status, found = verify(capsys, tmp_path, "--sample", "1", "--to", "cpu")
    assert (status, found["pairs"], found["matched"]) == (0, 4, {"cpu": 1})

    monkeypatch.setenv("CXX", "none")
    status, found = verify(capsys, tmp_path)
    assert (status, found["skipped"]["hip"]["pairs"]) == (3, 2)
    port = tmp_path / "maps/first/hip/first.hip"
    port.write_text(port.read_text() + "// harmless\n")
    status, found = verify(capsys, tmp_path)
    assert (status, [one["cause"] for one in found["problems"]]) == (1, ["its id does not fit its content"])

    record = tmp_path / "maps/first/pair.json"
    record.write_text(record.read_text().replace('"first.hip"', '"../../../pairs.json"'))
    assert main(["dataset", "verify", str(tmp_path)]) == 2
    assert "pair.json: damaged" in capsys.readouterr().err


def test_a_strangers_rows_need_isolation_and_stay_in_their_folder(rows, tmp_path, capsys, monkeypatch):
    outside = tmp_path / "outside.h"
    row = row_for(rows[0].unit, "hip", "verified", port_files={**rows[0].port_files, str(outside): ""})
    with Store(tmp_path / "data", {}) as store:
        store.commit([row])
    status, found = verify(capsys, tmp_path / "data")
    assert (status, found["problems"][0]["cause"], outside.exists()) == (1, "the row is malformed", False)
    with Store(tmp_path / "data") as store:
        store.commit([rows[2]])
    monkeypatch.setenv("PORTER_ISOLATION", "none")
    assert main(["dataset", "verify", str(tmp_path / "data")]) == 2
    assert "isolation" in capsys.readouterr().err
