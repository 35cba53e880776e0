import json
import re
import resource
import subprocess
import sys

import pytest
from scripted_server import CutOff, ScriptedServer, Status

import porter
from porter.checker.kernels import spec
from porter.checker.kernels.expressions import names_in
from porter.cli import main
from porter.datasets.similarity import computation
from porter.datasets.sources import read_units
from porter.datasets.synth import families
from porter.datasets.synth.asking import prompt

COUNT = 132  # twice round the variants of the largest family
KERNEL = "__global__ void twice(float* x, int n) { if (threadIdx.x < n) x[threadIdx.x] *= %d; }\n"


@pytest.fixture(scope="module")
def kernels():
    return [families.kernel(0, number) for number in range(COUNT)]


@pytest.fixture
def synth(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*flags, output="k.jsonl"):
        status = main(["dataset", "synth", "-o", output, *map(str, flags)])
        return status, *capsys.readouterr()

    return run


def rows(name="k.jsonl"):
    with open(name) as file:
        return list(map(json.loads, file))


def in_one_file(kernels, folder):
    (folder / "all.cu").write_text("\n".join(one.source for one in kernels))
    tables = [one.spec.removeprefix("version = 1\n") for one in kernels]
    (folder / "all.toml").write_text("version = 1\n" + "".join(tables))
    return folder / "all.cu"


def fenced(code):
    return f"Here it is.\n\n```cuda\n{code}```\n"


def test_every_variant_is_drawn_and_kernels_compute_different_things(kernels):
    variants = {(family, one) for family in families.FAMILIES for one in families.variants(family)}
    assert {(one.family, one.variant) for one in kernels} == variants
    assert min(len(families.variants(family)) for family in families.FAMILIES) >= 5
    assert len({computation(one.source) for one in kernels}) == COUNT


def test_each_spec_gives_the_whole_launch(kernels, tmp_path):
    specs = spec.load(in_one_file(kernels, tmp_path).with_suffix(".toml")).kernels
    for kernel in kernels:
        launch = specs[kernel.name]
        declared = re.search(rf"{kernel.name}\((.*?)\) {{", kernel.source, re.S)[1]
        assert set(re.findall(r"(\w+)(?:,|$)", declared)) <= {*launch.arguments, *launch.sizes}
        buffers = [launch.arguments[name] for name in re.findall(r"\*(?: __restrict__)? (\w+)", declared)]
        assert all(one.has_contents or one.direction == "out" for one in buffers)
        for extent in (*launch.grid, *launch.block, *(extent for one in buffers for extent in one.shape)):
            assert names_in(extent) <= {*launch.arguments, *launch.sizes}, kernel.name


@pytest.mark.nvcc
def test_nvcc_takes_kernels_of_two_seeds_in_one_file(kernels, tmp_path):
    others = [families.kernel(1, number) for number in range(11)]
    path = in_one_file(kernels + others, tmp_path)
    command = ["nvcc", "-ptx", "-Werror", "all-warnings", path, "-o", tmp_path / "all.ptx"]
    built = subprocess.run(command, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    assert (tmp_path / "all.ptx").read_text().count(".entry") == COUNT + 11


def test_a_kernel_of_each_family_runs_cleanly_and_ports(kernels, tmp_path, monkeypatch):
    monkeypatch.setenv("HIPCC", "none")
    check = porter.check(in_one_file(kernels[:11], tmp_path), to="hip")
    assert check.verdict == "match"
    assert not check.to_json()["findings"] and not check.to_json()["warnings"]


def test_a_kernel_depends_only_on_its_seed_and_number(synth, kernels):
    assert synth("-n", 4, "--family", "sort,scan")[0] == 0
    assert [row["source"] for row in rows()] == [kernels[number].source for number in (2, 7, 13, 18)]
    command = [sys.executable, "-m", "porter", "dataset", "synth", "-n", "22", "-o", "again.jsonl"]
    subprocess.run(command, check=True, env={"PYTHONHASHSEED": "7"})
    assert [row["source"] for row in rows("again.jsonl")] == [one.source for one in kernels[:22]]
    assert computation(families.kernel(5, 0).source) != computation(kernels[0].source)


def test_build_reads_what_synth_writes(synth, kernels):
    status, out, _ = synth("-n", 22, "--json")
    assert (status, json.loads(out)["kernels"]) == (0, 22)
    for unit, kernel in zip(read_units(["k.jsonl"]), kernels[:22], strict=True):
        assert (*unit.files.values(), unit.group) == (kernel.source, kernel.family)
        assert unit.spec == kernel.spec
        assert (unit.origin.licence, unit.origin.generator) == ("Apache-2.0", None)


def test_a_file_may_grow_but_loses_nothing_without_force(synth, tmp_path):
    assert [synth("-n", count)[0] for count in (2, 2, 3)] == [0, 0, 0]
    before = rows()
    for flags in (("-n", 2), ("-n", 3, "--seed", 1)):
        status, _, err = synth(*flags)
        assert status == 2 and "--force" in err and rows() == before
    assert synth("-n", 1, "--force")[0] == 0 and rows() == before[:1]
    assert [path.name for path in tmp_path.iterdir()] == ["k.jsonl"]


def test_a_full_disk_leaves_the_old_file(synth, tmp_path):
    synth("-n", 1)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        status, _, err = synth("-n", 30)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 2 and "k.jsonl: File too large" in err
    assert len(rows()) == 1 and len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--family", "stencils"], "did you mean `stencil`"),
        (["--family", ""], "known: elementwise"),
        (["--seed", "-1"], "0 or more"),
        (["--temperature", "1"], "is for --model"),
        (["-o", "k.csv"], "ends in .jsonl"),
    ],
)
def test_bad_usage_names_its_cause(synth, tmp_path, flags, cause):
    status, _, err = synth(*flags)
    assert status == 2 and cause in err and not list(tmp_path.iterdir())


def test_prompts_vary_in_wording_and_topic():
    prompts = [prompt(0, number) for number in range(66)]
    assert len({variant for _, variant, _ in prompts}) == 6
    assert len({text.split("\n")[0] for _, _, text in prompts}) > 60
    assert all(f"`{name}`" in text for name, _, text in prompts)


def test_a_models_kernels_are_labelled_and_unusable_replies_counted(synth):
    usage = (
        "```cpp\nint main() { /* a longer block, which shows how the host would launch that kernel */ }\n```"
    )
    script = [
        fenced(KERNEL % 2) + usage,
        "I can't help with that.",
        CutOff(fenced(KERNEL % 3)),
        fenced('#include "/etc/hostname"\n' + KERNEL % 4),
    ]
    with ScriptedServer(*script) as server:
        status, out, _ = synth("-n", 4, "--json", *server.flags)
    assert status == 0
    assert json.loads(out)["skipped"] == {"cut off": 1, "no kernel": 1, "not allowed": 1}
    [unit] = read_units(["k.jsonl"])
    assert list(unit.files.values()) == [KERNEL % 2]
    assert (unit.origin.generator, unit.origin.licence) == ("scripted", None)


def test_a_run_that_the_server_ends_goes_on_from_the_cache(synth, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with ScriptedServer(fenced(KERNEL % 2), Status(503), fenced(KERNEL % 3), fenced(KERNEL % 4)) as server:
        flags = ["-n", 3, "--base-url", server.url, "--model", "scripted", "--retries", 0, "--json"]
        status, _, err = synth(*flags)
        assert status == 3 and "stopped early" in err and len(rows()) == 1
        status, out, _ = synth(*flags)
    assert (status, json.loads(out)["cached"], len(server.requests)) == (0, 1, 4)
    assert [row["source"] for row in rows()] == [KERNEL % factor for factor in (2, 3, 4)]


@pytest.mark.parametrize(("step", "expected"), [("No.", 1), (Status(401), 2)], ids=["useless", "refused"])
def test_a_model_that_gives_no_kernel_leaves_no_file(synth, tmp_path, step, expected):
    with ScriptedServer(then=step) as server:
        assert synth("-n", 2, *server.flags)[0] == expected
    assert not list(tmp_path.iterdir())
