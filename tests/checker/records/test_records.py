"""A record is made in one folder and checked in another, with the recorded side gone."""

import errno
import hashlib
import json
import shutil
import zipfile
from pathlib import Path
from unittest.mock import Mock

import pytest
from scaffold import DOUBLER, DOUBLER_IN_HIP, READER, lay_out, porter, snapshot

from porter import PorterError, check_against, record
from porter.checker import records
from porter.checker.records import recording

# Made once from DOUBLER, with the argument 4. Never make it again: users' old records must stay readable.
VERSION_1 = Path(__file__).with_name("version-1.porter")

KERNEL = """\
__global__ void add(const float* a, const float* b, float* sum, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) sum[i] = a[i] + b[i];
}
"""
THIRDS = """\
#include <cstdio>
#include <chrono>
__global__ void third(float* values) { values[threadIdx.x] = (threadIdx.x + 1.0f) / 3.0f; }
int main() {
    auto start = std::chrono::steady_clock::now();
    float values[256], *on_device;
    cudaMalloc(&on_device, sizeof values);
    third<<<1, 256>>>(on_device);
    cudaMemcpy(values, on_device, sizeof values, cudaMemcpyDeviceToHost);
    printf("%lld ns\\n", (long long)(std::chrono::steady_clock::now() - start).count());
}
"""


def in_hip(source):
    return "#include <hip/hip_runtime.h>\n" + source.replace("cuda", "hip")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.setenv("HIPCC", "none")
    monkeypatch.chdir(tmp_path)


def carried(tmp_path, files, *words, **how):
    """Records with the command, and leaves nothing but the record."""
    made = porter(
        "check", "--record", "../r.porter", "--json", *words, cwd=lay_out(tmp_path / "far", files), **how
    )
    assert made.returncode == 0, made.stdout + made.stderr
    shutil.rmtree(tmp_path / "far")
    return json.loads(made.stdout)


def test_the_original_can_be_gone(tmp_path):
    carried(tmp_path, {"k.cu": DOUBLER}, "k.cu", "-DFACTOR=3", "--", "5")
    lay_out(
        tmp_path, {"right.hip": DOUBLER_IN_HIP, "wrong.hip": DOUBLER_IN_HIP.replace("first + ", "first - ")}
    )
    finished = porter("check", "right.hip", "--against", "r.porter", "--json", cwd=tmp_path)
    result = json.loads(finished.stdout)
    assert (finished.returncode, result["verdict"], result["original"]["stdout"]) == (
        0,
        "match",
        "15 18 21\n",
    )
    assert (
        result["original"]["kernel_times"][0]["kernel"] == "scale" and "CUDA" in result["original"]["device"]
    )
    wrong = check_against("wrong.hip", "r.porter").results["k"]
    assert (wrong.verdict, wrong.difference.kernel, wrong.difference.index) == ("mismatch", "scale", 1)


@pytest.mark.parametrize("side", ["candidate", "port"])
def test_a_port_can_be_the_recorded_side(tmp_path, side):
    carried(tmp_path, {"k.hip": DOUBLER_IN_HIP}, "k.hip", "--side", side)
    lay_out(tmp_path, {"k.cu": DOUBLER})
    assert len(check_against("k.cu", "r.porter").results["k"].candidate_runs) == 2
    assert check_against("k.cu", "r.porter").verdict == "match"
    assert check_against("k.cu", "r.porter", defines=["FACTOR=3"]).verdict == "mismatch"


def test_given_both_sides_it_records_and_checks(tmp_path):
    assert (
        carried(tmp_path, {"k.cu": DOUBLER, "k.hip": DOUBLER_IN_HIP}, "k.cu", "k.hip")["verdict"] == "match"
    )
    assert (tmp_path / "r.porter").exists()


@pytest.mark.parametrize(
    "words",
    [
        ["--stdin", "n", "--", "stdin"],
        ["--", "file", "{}/far/n"],
        ["--data", "set", "--", "file", "set/n"],
    ],
)
def test_inputs_travel_with_it(tmp_path, words):
    files = {"k.cu": READER, "n": "21", "set/n": "21"}
    carried(tmp_path, files, "k.cu", *(word.format(tmp_path) for word in words))
    result = check_against(lay_out(tmp_path, {"k.hip": in_hip(READER)}) / "k.hip", "r.porter")
    assert (result.verdict, result.results["k"].candidate.stdout) == ("match", "42\n")


def test_written_files_are_compared(tmp_path):
    carried(tmp_path, {"k.cu": READER}, "k.cu", "--", "write", tmp_path / "far/out.txt")
    lay_out(tmp_path, {"wrong.hip": in_hip(READER).replace('"is %d', '"was %d')})
    assert "out.txt" in check_against("wrong.hip", "r.porter").results["k"].difference.place


def test_the_values_of_variables_stay_out(tmp_path):
    carried(
        tmp_path,
        {"k.cu": READER},
        "k.cu",
        "--env",
        "TOKEN",
        "--env",
        "NUMBER=4",
        "--",
        "env",
        TOKEN="hunter2",
    )
    with zipfile.ZipFile("r.porter") as archive:
        assert not any(b"hunter2" in archive.read(name) for name in archive.namelist())
    lay_out(tmp_path, {"k.hip": in_hip(READER)})
    with pytest.raises(PorterError, match="--env TOKEN --env NUMBER"):
        check_against("k.hip", "r.porter")
    assert check_against("k.hip", "r.porter", env={"TOKEN": "", "NUMBER": "4"}).verdict == "match"


def test_it_names_the_files_that_it_holds_and_leaves_out_unread_ones(tmp_path):
    lay_out(tmp_path, {"k.cu": READER, "n": "1", "private.txt": "hunter2"})
    stage = recording.staging.Stage(
        tmp_path / ".stage/files", {Path("n"): recording.staging.Input(tmp_path / "n")}
    )
    held = record("k.cu", "r.porter", arguments=["file", "n"]).programs["k"].inputs
    assert held == (["n"] if stage.unread_files() else ["n", "private.txt"])  # if access times are kept


def test_floats_compare_within_the_tolerance_unless_the_budget_cut_them(tmp_path, monkeypatch):
    lay_out(tmp_path, {"k.cu": THIRDS, "k.hip": in_hip(THIRDS).replace("/ 3.0f", "* (1.0f / 3.0f)")})
    assert record("k.cu", "r.porter").notes == ()
    result = check_against("k.hip", "r.porter").results["k"]
    assert result.verdict == "match" and result.largest_error > 0
    monkeypatch.setattr(recording, "SNAPSHOT_BYTES", 1000)
    assert "budget" in record("k.cu", "r.porter").notes[0]
    cut = check_against("k.hip", "r.porter")
    assert cut.verdict == "inconclusive" and any("budget" in note for note in cut.notes)


def test_a_thorough_record_serves_the_stages(tmp_path):
    carried(tmp_path, {"k.cu": THIRDS}, "k.cu", "--thorough")
    result = check_against(lay_out(tmp_path, {"k.hip": in_hip(THIRDS)}) / "k.hip", "r.porter").results["k"]
    stages = {stage.name: stage.verdict for stage in result.stages}
    assert result.verdict == stages["poison"] == stages["guards"] == stages["orders"] == "match"
    assert stages["replay"] == "not_run"


def test_kernels_without_a_program(tmp_path):
    carried(tmp_path, {"add.cu": KERNEL}, "add.cu")
    lay_out(
        tmp_path, {"right.hip": in_hip(KERNEL), "wrong.hip": in_hip(KERNEL).replace("a[i] + b", "a[i] - b")}
    )
    right = check_against("right.hip", "r.porter").results["add"]
    assert right.verdict == "match" and right.assumptions
    assert check_against("wrong.hip", "r.porter").verdict == "mismatch"


def test_only_records_are_replaced_and_only_by_whole_ones(tmp_path, monkeypatch):
    lay_out(tmp_path, {"k.cu": DOUBLER, "mine": "precious", "r.porter": VERSION_1.read_bytes()})
    before = snapshot(tmp_path)
    for name, force, complaint in (
        ("mine", False, "--force"),
        ("k.cu", True, "sources"),
        ("no/r", True, "folder"),
    ):
        with pytest.raises(PorterError, match=complaint):
            record("k.cu", name, force=force)
    with monkeypatch.context() as patch, pytest.raises(PorterError, match="No space"):
        patch.setattr(records.writing.os, "fsync", Mock(side_effect=OSError(errno.ENOSPC, "No space left")))
        record("k.cu", "r.porter")
    failed = record("k.cu", "r.porter", defines=["FACTOR=)"])
    assert (failed.path, failed.exit_status, snapshot(tmp_path)) == (None, 3, before)
    assert record("k.cu", "r.porter").path and record("k.cu", "mine", force=True).path


def test_a_version_1_record_still_opens(tmp_path):
    result = check_against(lay_out(tmp_path, {"k.hip": DOUBLER_IN_HIP}) / "k.hip", VERSION_1)
    assert (result.verdict, result.results["k"].candidate.stdout) == ("match", "8 10 12\n")


@pytest.mark.parametrize(
    ("how", "complaint"),
    [
        ({"arguments": ["5"]}, "arguments"),
        ({"thorough": True}, "--thorough"),
        ({"max_launches": 1}, "--max-launches"),
        ({"stdin": b"1"}, "standard input"),
    ],
)
def test_an_option_that_contradicts_the_record_is_refused(tmp_path, how, complaint):
    with pytest.raises(PorterError, match=complaint):
        check_against(lay_out(tmp_path, {"k.hip": DOUBLER_IN_HIP}) / "k.hip", VERSION_1, **how)


def members():
    with zipfile.ZipFile(VERSION_1) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def complaint_about(content):
    if isinstance(content, dict):
        with zipfile.ZipFile("damaged", "w") as archive:
            for name, member in content.items():
                archive.writestr(name, member)
    else:
        Path("damaged").write_bytes(content)
    try:
        with records.open_record(Path("damaged")):
            return None
    except PorterError as error:
        assert str(error).startswith("damaged: ")
        return str(error)


def with_field(path, value):
    content = members()
    index = holder = json.loads(content["record.json"])
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return content | {"record.json": json.dumps(index)}


def paths_in(value, path=()):
    children = (
        value.items() if isinstance(value, dict) else enumerate(value[:1]) if isinstance(value, list) else ()
    )
    for key, child in children:
        yield (*path, key)
        yield from paths_in(child, (*path, key))


def test_every_field_is_named_when_it_is_wrong():
    for path in paths_in(json.loads(members()["record.json"])):
        if path != ("porter",):  # which is only for people to read
            name = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)[1:]
            assert f"`{name}`" in complaint_about(with_field(path, -1.5))


@pytest.mark.parametrize(
    "path", ["/absolute", "../../../../out", "a/../../../../../out", ".program", "a\0", ""]
)
def test_a_path_that_leaves_the_runs_folder_is_refused(path):
    files = [{"path": path, "content": None}]
    assert "programs[0].files[0].path" in complaint_about(with_field(("programs", 0, "files"), files))
    assert "files[" in complaint_about(
        with_field(("programs", 0, "plans", 0, "trials", 0, "files"), {path: ""})
    )


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [(b'"data":0', b'"data":99', "data"), (b'"bytes":12', b'"bytes":"12"', "bytes"), (b"{", b"[", "line 1")],
)
def test_a_damaged_trace_is_refused(old, new, named):
    run = ("programs", 0, "sources", 0, "runs", 0)
    name = json.loads(members()["record.json"])["programs"][0]["sources"][0]["runs"][0]["trace"]
    events = members()[f"blobs/{name}"].replace(old, new)
    digest = hashlib.sha256(events).hexdigest()
    assert named in complaint_about(with_field((*run, "trace"), digest) | {f"blobs/{digest}": events})
    assert "has changed" in complaint_about(members() | {f"blobs/{name}": events})


def test_other_damage():
    whole = VERSION_1.read_bytes()
    assert "upgrade" in complaint_about(with_field(("version",), 2))
    assert "cut short" in complaint_about(whole[: len(whole) // 2])
    assert "not a record" in complaint_about(b"") and "not a record" in complaint_about({"other": ""})
    assert "snapshots" in complaint_about({"record.json": members()["record.json"]})
    flipped = [
        complaint_about(whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :])
        for at in range(0, len(whole), 23)
    ]
    assert sum(map(bool, flipped)) > len(flipped) / 2  # the rest are such as dates, and none is a traceback
