import json
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from scripted_server import ScriptedServer, Status

import porter
from porter.cli import main
from porter.datasets import opening
from porter.datasets.exporting import examples
from porter.datasets.rows import Evidence, Run, row_for, row_for_unusable
from porter.datasets.store import Store
from porter.datasets.units import Origin, Unit, Unusable
from porter.llm import loop, replies
from porter.llm.job import KERNEL_SUFFIXES

KERNEL = """// Doubles, in café mode.
/*
```
*/
__global__ void twice(float* x, int n) {
    __shared__ float tile[64];
    tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    if (threadIdx.x < n) x[threadIdx.x] = 2 * tile[63 - threadIdx.x];
}
"""
RENAMED = KERNEL.replace("twice", "thrice").replace("2 *", "3 *").replace("float", "int")
OTHER = "__global__ void count(int* sum) { atomicAdd(sum, 1); }  // no __shared__ memory\n"
PROGRAM = {
    "main.cu": '#include "add.cuh"\n#define SIZE 100\n'
    "int main() { int* x; cudaMalloc(&x, SIZE); add<<<1, 1>>>(x); }\n",
    "add.cuh": "__global__ void add(int* x) { *x += 1; }\n",
}
MATCH = Evidence(verdict="match", original=Run("cuda-emulator", "CPU"), port=Run("hip-emulator", "CPU"))


def written(files, folder):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return folder / next(iter(files))


def pair(folder, files, target="hip", group="family", tier="verified", licence="MIT"):
    kind = "program" if len(files) > 1 else "kernel"
    only_kernels = {"kernels_only": True} if kind == "kernel" and target in KERNEL_SUFFIXES else {}
    port = porter.translate(written(files, folder), to=target, **only_kernels).files
    origin = Origin("own | source", "k.cu", licence=licence)
    unit = Unit(kind, group, files, (next(iter(files)),), origin, group)
    texts = {name: content.decode() for name, content in port.items()}
    evidence = (MATCH,) * (tier == "verified")
    return row_for(unit, target, tier, port_files=texts, evidence=evidence)


def stored(folder, rows):
    with Store(folder, {}) as store:
        store.commit(rows)
    return str(folder)


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """The third family is the test split."""
    folder = tmp_path_factory.mktemp("rows")
    wrong = pair(folder, {"w.cu": KERNEL + "\n"}, group="a")
    rows = [
        pair(folder, {"k.cu": KERNEL}, group="a"),
        pair(folder, {"k.cu": RENAMED}, group="b", licence="LicenseRef-Own"),
        pair(folder, {"k.cu": OTHER}, group="c", licence=None),
        pair(folder, {"unrun.cu": OTHER}, group="a", tier="compiled"),
        replace(wrong, tier="rejected", cause="the outputs differ"),
        replace(wrong, target="cpu", tier="rejected", cause="the outputs differ"),
        row_for_unusable(Unusable("copy", wrong.origin, "duplicate")),
    ]
    return stored(folder / "data", rows)


@pytest.mark.bwrap
@pytest.mark.parametrize(
    ("files", "target", "prompt"),
    [({"k.cu": KERNEL}, "opencl", None), (PROGRAM, "hip", None), ({"k.cu": OTHER}, "hip", "cass")],
    ids=["kernel", "program", "cass"],
)
def test_examples_are_what_the_engine_asks_and_takes(tmp_path, monkeypatch, files, target, prompt):
    row = pair(tmp_path / "source", files, target)
    flags = ["--prompt", prompt] * bool(prompt)
    assert (
        main(["dataset", "export", stored(tmp_path / "data", [row]), "-o", str(tmp_path / "out"), *flags])
        == 0
    )
    exported = lines(tmp_path / "out/train.jsonl")
    spliced = {}

    def check(job, texts, options):
        spliced.update(texts)
        raise loop.Unavailable("the answers were read, which is all that this needs")

    monkeypatch.setattr(loop.Job, "check", check)
    with ScriptedServer(*(one["messages"][-1]["content"] for one in exported)) as server:
        source = tmp_path / "source" / next(iter(files))
        porter.translate(source, to=target, engine="llm", model=server.model(), prompt=prompt)

    assert [one.body["messages"] for one in server.requests] == [one["messages"][:-1] for one in exported]
    assert len(exported) == len(files)
    assert spliced == {
        one["file"]: row.port_files[one["file"]].encode().decode("latin-1") for one in exported
    }


def test_a_models_answer_is_exported_without_porters_mark(tmp_path):
    row = pair(tmp_path, {"k.cu": OTHER})
    code = "#include <hip/hip_runtime.h>\n__global__ void count(int* sum) { atomicAdd(sum, 2 - 1); }\n"
    marked = f"// Written by the model m. porter's verdict: match.\n{code}"
    ((_, (made,)),) = examples.with_examples([replace(row, port=marked, model="m")], loop.Template(None), 1)
    assert replies.code_in(made.answer) == code


@pytest.mark.bwrap
@pytest.mark.parametrize("form", ["shards", "folder"])
def test_a_prompt_shows_a_datasets_training_pairs(dataset, tmp_path, form):
    if form == "folder":
        main(["dataset", "export", dataset, "-o", dataset := str(tmp_path / "pairs"), "--format", form])
    source = written({"new.cu": "__global__ void more(int* sum) { atomicAdd(sum, 2); }\n"}, tmp_path)
    with ScriptedServer(Status(401)) as server:
        model = ["--engine", "llm", "--model", "scripted", "--base-url", server.url, "--no-reply-cache"]
        words = ["translate", str(source), "-o", str(tmp_path / "out"), *model, "--examples", dataset]
        assert [main([*words, "--to", target]) for target in ("hip", "cpu")] == [2, 2]
    (prompt,) = (json.dumps(one.body) for one in server.requests)
    assert [prompt.count(f"void {name}(") for name in ("twice", "thrice", "count")] == [2, 2, 0]


def test_the_export_has_a_file_for_each_split_and_a_card(dataset, tmp_path):
    assert main(["dataset", "export", dataset, "-o", str(tmp_path), "--format", "completion"]) == 0
    train, test = lines(tmp_path / "train.jsonl"), lines(tmp_path / "test.jsonl")
    assert [one["licence"] for one in train + test] == ["MIT", "LicenseRef-Own", "unknown"]
    assert OTHER.strip() in test[0]["prompt"] and test[0]["prompt"].endswith("\n\n")
    assert "hip_runtime.h" in replies.code_in(test[0]["completion"])
    _, front, body = (tmp_path / "README.md").read_text().split("---\n", 2)
    front = yaml.safe_load(front)
    assert front["license"] == ["mit", "other", "unknown"]
    assert [one["path"] for one in front["configs"][0]["data_files"]] == ["train.jsonl", "test.jsonl"]
    assert "| `hip` pairs | 2 | 1 |" in body and "3 of the 3 verified pairs rest on emulation" in body
    assert "own \\| source" in body and "never run" not in body


def test_only_sound_pairs_are_exported_unless_more_is_asked(dataset, tmp_path, capsys):
    first, second, third = opening.rows_in(Path(dataset), "verified")
    unrun = next(opening.rows_in(Path(dataset), "compiled"))
    refuted = replace(second, evidence=(MATCH, Evidence(verdict="mismatch")))
    raced = Evidence(verdict="inconclusive", cause="the original races")
    unsound = replace(first, unit_id="another", evidence=(MATCH, raced))
    data = stored(tmp_path / "data", [first, refuted, replace(third, port="edited"), unsound, unrun])
    assert main(["dataset", "export", data, "-o", str(tmp_path / "out"), "--keep", "compiled", "--json"]) == 0
    left_out = json.loads(capsys.readouterr().out)["left_out"]
    assert left_out == {
        "a later check found a mismatch": 1,
        "a later check found a fault in the original": 1,
        "edited since the check": 1,
    }
    assert [one["id"] for one in lines(tmp_path / "out/train.jsonl")] == [first.id, unrun.id]
    assert "1 pairs were never run" in (tmp_path / "out/README.md").read_text()


def test_files_are_replaced_only_with_force_and_no_old_split_stays(dataset, tmp_path, capsys):
    out = tmp_path / "out"
    written({"test.jsonl": "mine", "notes.txt": "mine"}, out)
    data = stored(tmp_path / "data", [next(opening.rows_in(Path(dataset), "verified"))])
    assert main(["dataset", "export", data, "-o", str(out)]) == 2
    assert "--force" in capsys.readouterr().err
    assert main(["dataset", "export", data, "-o", str(out), "--force", "--to", "metal"]) == 1
    assert (out / "test.jsonl").read_text() == "mine"
    assert main(["dataset", "export", data, "-o", str(out), "--force"]) == 0
    assert sorted(path.name for path in out.iterdir()) == ["README.md", "notes.txt", "train.jsonl"]
    assert "there is no test.jsonl" in capsys.readouterr().err


def test_a_readable_folder_exports_as_its_dataset_does(dataset, tmp_path):
    pairs = str(tmp_path / "pairs")
    assert main(["dataset", "export", dataset, "-o", pairs, "--format", "folder"]) == 0
    assert main(["dataset", "export", dataset, "-o", pairs, "--format", "folder"]) == 2
    (tmp_path / "pairs/a").rename(tmp_path / "pairs/outdated")
    assert main(["dataset", "export", dataset, "-o", pairs, "--format", "folder", "--force"]) == 0
    for name, source in (("first", dataset), ("second", pairs)):
        assert main(["dataset", "export", source, "-o", str(tmp_path / name), "--prompt", "cass"]) == 0
    assert lines(tmp_path / "first/train.jsonl") == lines(tmp_path / "second/train.jsonl")


def test_workers_keep_the_order(dataset, tmp_path, monkeypatch):
    rows = list(opening.rows_in(Path(dataset), "verified"))
    monkeypatch.setattr(examples, "_FEWEST_PER_JOB", 1)
    alone, together = (list(examples.with_examples(rows, loop.Template("cass"), jobs)) for jobs in (1, 2))
    assert alone == together and [row for row, _ in alone] == rows


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("export DATA -o OUT --to vulkan", "is unknown"),
        ("export DATA -o OUT --to sycl --prompt cass", "is for hip"),
        ("export DATA -o OUT --format folder --prompt cass", "are for --format chat"),
        ("export DATA -o DATA/sft", "lies in the dataset"),
        ("export OUT -o OUT/sft", "no such folder"),
        ("stats DATA --plot DATA/a.png", "lies in the dataset"),
        ("stats DATA --force", "goes with --plot"),
    ],
)
def test_bad_usage_is_refused(dataset, tmp_path, capsys, flags, said):
    words = [word.replace("DATA", dataset).replace("OUT", str(tmp_path / "out")) for word in flags.split()]
    assert main(["dataset", *words]) == 2
    assert said in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_stats_count_yield_diversity_and_causes(dataset, capsys):
    assert main(["dataset", "stats", dataset, "--json"]) == 0
    stats = json.loads(capsys.readouterr().out)
    assert [stats[name] for name in ("pairs", "compiled", "rejects", "dropped", "yield")] == [3, 1, 2, 1, 0.5]
    assert (stats["targets"]["hip"]["yield"], stats["targets"]["cpu"]["yield"]) == (0.6, 0)
    assert stats["families"]["a"]["yield"] == 0.25 and stats["sources"]["own | source"]["dropped"] == 1
    assert stats["causes"]["the outputs differ"] == {"count": 2, "targets": {"hip": 1, "cpu": 1}}
    diversity = stats["diversity"]
    assert (diversity["kernels"], diversity["distinct_kernels"]) == (3, 2)
    assert diversity["features"] == {"barriers": 2, "shared memory": 2, "atomics": 1}
    assert diversity["lines"]["cuda"] == {"least": 1, "median": 10, "p90": 10, "most": 10}
    assert stats["splits"]["test"] == {"pairs": 1, "originals": 1, "families": 1}


def test_stats_print_and_plot_but_replace_no_file(dataset, tmp_path, capsys):
    picture = tmp_path / "stats.svg"
    picture.write_text("mine")
    assert main(["dataset", "stats", dataset, "--plot", str(picture)]) == 2
    assert picture.read_text() == "mine"
    assert main(["dataset", "stats", dataset, "--plot", str(picture), "--force"]) == 0
    assert "the outputs differ" in picture.read_text()
    assert "3 verified of 6 tried; 1 dropped" in capsys.readouterr().out


def test_an_empty_dataset_has_stats(tmp_path, capsys):
    assert main(["dataset", "stats", stored(tmp_path / "data", [])]) == 0
    assert capsys.readouterr().out.endswith(": 0 verified of 0 tried\n")
