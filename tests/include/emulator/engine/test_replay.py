from pathlib import Path

import numpy as np
import pytest

from porter.checker import captures
from porter.errors import PorterError

SOURCE = Path(__file__).parent / "replayed.cu"


def as_hip(text):
    return "#include <hip/hip_runtime.h>\n" + text.replace("cuda", "hip")


@pytest.fixture(scope="module")
def original(build):
    return build(SOURCE)


@pytest.fixture(scope="module")
def port(build, tmp_path_factory):
    """Right, but for the order of two parameters."""
    path = tmp_path_factory.mktemp("port") / "port.hip"
    path.write_text(as_hip(SOURCE.read_text()).replace("int first, int second", "int second, int first"))
    return build(path, "hip")


@pytest.fixture(scope="module")
def whole(original):
    return original(capture=("*",))


@pytest.fixture(scope="module")
def saved(whole):
    return {capture.launch: capture for capture in captures.saved(whole.folder)}


def floats(capture, buffer):
    return np.fromfile(capture.path, np.float32, buffer.size // 4, offset=buffer.data)


def test_the_first_launches_of_each_instantiation_are_saved(saved):
    kernels = [capture.kernel for capture in saved.values()]
    assert kernels == ["gather"] * 3 + ["show"] * 3 + ["call", "fetch", "pair"]
    assert list(saved) == [1, 2, 3, 6, 7, 8, 9, 10, 11]
    assert [buffer.size for buffer in saved[1].buffers if buffer.kind == "device"] == [32, 16, 16, 16, 16]


@pytest.mark.parametrize(
    ("launch", "start", "end"), [(1, 1, 3), (3, 5, 7), (6, 11, 12), (7, 12, 13), (8, 13, 14)]
)
def test_a_replay_does_what_the_launch_did_in_both_dialects(original, port, whole, saved, launch, start, end):
    ours, theirs = original(replay=saved[launch].path), port(replay=saved[launch].path)
    assert ours.stdout.split() == theirs.stdout.split() == whole.stdout.split()[start:end]
    assert ours.events[-1]["event"] == "end"
    first_results = [
        [event["hash"] for event in ran.events if event.get("when") == "launch"][:2] for ran in (ours, theirs)
    ]
    assert first_results[0] == first_results[1]


@pytest.mark.parametrize(("launch", "cause"), [(9, "a function"), (10, "texture"), (11, "parameters differ")])
def test_what_cannot_be_replayed_is_refused(port, saved, launch, cause):
    ran = port(replay=saved[launch].path)
    assert cause in ran.all("unsupported", "what")[0]
    assert ran.stdout == ""


def test_a_run_can_stop_once_it_has_what_was_asked_for(original):
    ran = original(capture=("gather", "show"), stop_when_captured=True)
    assert [capture.launch for capture in captures.saved(ran.folder)] == [1, 2, 3, 6]
    assert len(ran.all("launch", "kernel")) == 5


def test_launches_beyond_the_budget_are_named(original):
    ran = original(capture=("gather", "pair"), environment={"PORTER_CAPTURE_BUDGET": "100"})
    assert [event["kernel"] for event in ran.events if "left_out" in event] == ["gather"] * 3
    assert [capture.kernel for capture in captures.saved(ran.folder)] == ["pair"]


@pytest.mark.parametrize(
    ("kind", "holds"),
    [
        ("zeros", lambda values: not values.any()),
        ("negatives", lambda values: (values < 0).all()),
        ("large", lambda values: (values > 1e14).all()),
        ("tiny", lambda values: (values < 1e-37).all() and values.any()),
        ("nan", lambda values: np.isnan(values).any() and np.isfinite(values).any()),
        ("infinity", lambda values: np.isinf(values).any() and np.isfinite(values).any()),
        ("random", lambda values: (values >= 10).all() and (values <= 80).all() and (values % 10).all()),
    ],
)
def test_varied_inputs_still_replay(original, saved, tmp_path, kind, holds):
    other = captures.varied(saved[1], kind, 1, tmp_path)
    assert other == captures.read(other.path)
    assert holds(floats(other, next(buffer for buffer in other.buffers if buffer.kind == "device")))
    assert original(replay=other.path).events[-1]["event"] == "end"


def test_a_launch_without_floats_has_no_variants(saved, tmp_path):
    assert captures.varied(saved[11], "nan", 1, tmp_path) is None


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        (b"version=1", b"version=9", "version"),
        (b" grid=1,1,1", b" grid=1", "grid"),
        (b"buffer kind=device address=", b"buffer kind=device address=x", "address"),
        (b"bytes=8 points_to=4:f4@0 data=0", b"bytes=8 points_to=4:f4@0 data=99999", "data"),
    ],
)
def test_damage_is_named(original, saved, tmp_path, old, new, named):
    path = tmp_path / "damaged.launch"
    path.write_bytes(saved[1].path.read_bytes().replace(old, new, 1))
    with pytest.raises(PorterError, match=f"'{named}'"):
        captures.read(path)
    assert named in original(replay=path).all("unsupported", "what")[0]
