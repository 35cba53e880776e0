import errno
import json
import os
import random
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas
import pytest

from porter.datasets.rows import TIERS, Assembly, Evidence, Run, row_for, row_for_unusable
from porter.datasets.store import Dataset, Store, shards
from porter.datasets.units import Origin, Unit, Unusable
from porter.errors import PorterError

EVIDENCE = Evidence(
    verdict="match",
    original=Run("cuda-emulator", "a CPU", "g++ 12", 0.25),
    port=Run("hip-emulator", "a CPU"),
    tools={"porter": "1"},
    tolerance={"float32": 1e-4},
    largest_error=0.0,
    timings={"check": 1.5},
)


def row(number, target="hip", tier="verified", group=None, helper="// helper"):
    origin = Origin("table", f"k{number}", licence="MIT")
    unit = Unit("kernel", f"k{number}", {"k.cu": f"// é {number}"}, ("k.cu",), origin, group or f"g{number}")
    files = {"k.hip": f"// port {number}", "porter.h": helper}
    return row_for(unit, target, tier, port_files=files, verdict="match", evidence=(EVIDENCE,))


def mixed(numbers):
    return [
        row(n, target, tier)
        for n in numbers
        for target, tier in zip(("hip", "cpu", "sycl"), TIERS, strict=True)
    ]


def built(folder, rows):
    with Store(folder, {}) as store:
        store.commit(rows)
    return folder


def ids(rows):
    return sorted(row.id for row in rows)


def test_rows_come_back_as_they_were(tmp_path):
    listing = Assembly(
        side="port", language="rdna3", architecture="gfx1100", compiler="hipcc", text="s_endpgm"
    )
    rows = [
        replace(row(0), assembly=(listing,)),
        row_for_unusable(Unusable("x", Origin("t", "7"), "no JSON")),
    ]
    assert list(Dataset(built(tmp_path, rows)).rows()) == rows


def test_an_id_follows_the_content_and_not_the_origin(tmp_path):
    assert row(0, group="elsewhere").id == row(0).id
    assert len({row(0).id, row(1).id, row(0, "cpu").id, row(0, helper="edited").id}) == 4
    (stored,) = Dataset(built(tmp_path, [row(0, helper="no text: \udcff")])).rows()
    assert stored.content_id == stored.id


def test_pandas_reads_each_tier_and_never_a_mixture(tmp_path):
    frame = pandas.read_parquet(built(tmp_path, mixed(range(12))) / "data")
    assert sorted(frame.id) == ids(map(row, range(12)))
    assert set(frame[frame.split == "test"].group) == {"g2", "g10"}
    assert set(zip(frame.licence, frame.port_executor, strict=True)) == {("MIT", "hip-emulator")}
    rejects = pandas.read_parquet(tmp_path / "rejects")
    assert list(rejects.tier) == ["rejected"] * 12 and rejects.port.notna().all()
    with pytest.raises(ValueError, match=r"README\.md"):
        pandas.read_parquet(tmp_path)


LOAD = """
import datasets, json, sys
def load(*name, **how):
    try:
        return {split: list(rows["id"]) for split, rows in datasets.load_dataset(*name, **how).items()}
    except Exception:
        return None
full, *others = sys.argv[1:]
tiers = [load(full), load(full, "rejects"), load(full, "compiled")]
print(json.dumps([*tiers, load("parquet", data_dir=full), *map(load, others)]))
"""


@pytest.mark.datasets
def test_hugging_face_loads_each_tier_with_its_splits(tmp_path):
    folders = [
        built(tmp_path / "grown/pairs", mixed(range(3))),
        built(tmp_path / "small", mixed([0])),
        built(tmp_path / "pairs", mixed([3, 4, 5])),  # the same name, which must not mean the same cache
        built(tmp_path / "none", [row(0, tier="rejected")]),
    ]
    offline = {"HF_HOME": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1", "USE_TORCH": "0"}
    output = subprocess.check_output([sys.executable, "-c", LOAD, *folders], env=os.environ | offline)

    def splits(target, start=0):
        listed = [row(start + number, target).id for number in range(3)]
        return {"train": listed[:2], "test": listed[2:]}

    assert json.loads(output) == [
        *map(splits, ("hip", "sycl", "cpu", "hip")),
        {"train": [row(0).id]},
        splits("hip", 3),
        None,
    ]


def test_small_commits_fill_a_shard_before_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "MOST_ROWS", 32)
    rows = [row(number, group="one") for number in range(110)]
    with Store(tmp_path, {}) as store:
        for start in range(0, 40, 8):
            store.commit(rows[start : start + 8])
        store.commit(rows)
        assert list(store.rows()) == rows
        assert list(map(shards.count_rows, store.shards())) == [32, 40, 32, 6]


def test_a_repeated_helper_is_stored_about_once(tmp_path):
    helper = random.Random(0).randbytes(50_000).hex()
    built(tmp_path, [row(number, group="one", helper=f"{helper} {number % 20}") for number in range(60)])
    assert sum(path.stat().st_size for path in Dataset(tmp_path).shards()) < len(helper)


def test_a_later_build_adds_only_what_is_new_and_moves_nothing(tmp_path):
    built(tmp_path, map(row, range(3)))
    with Store(tmp_path, {}) as store:
        assert store.is_finished(row(0).unit_id, "hip") and not store.is_finished(row(0).unit_id, "cpu")
        new = store.commit([row(0, helper="another port"), row(2, "cpu", group="g0"), row(3), row(3)])
        assert [(row.name, row.group, row.split) for row in new] == [
            ("k2", "g2", "test"),
            ("k3", "g3", "train"),
        ]
        assert store.count() == 5


def test_a_group_keeps_its_split_before_it_has_rows_and_without_the_log(tmp_path):
    with Store(tmp_path, {}) as store:
        assert [store.split_of(group) for group in "abc"] == ["train", "train", "test"]
    built(tmp_path, [row(0, group="c")])
    (tmp_path / ".porter/groups.log").write_bytes(b'["cut sh')
    with Store(tmp_path) as store:
        assert store.split_of("c") == "test"


WRONG = Evidence(verdict="mismatch", cause="differs")


def test_evidence_is_appended_and_a_mismatch_moves_its_pair(tmp_path):
    with Store(built(tmp_path, map(row, range(3)))) as store:
        store.add_evidence({row(0).id: EVIDENCE, row(1).id: WRONG, row(2).id: WRONG}, {row(1).id: "at 7"})
        assert [(row.evidence[1], row.tier, row.split, row.detail) for row in store.rows()] == [
            (EVIDENCE, "verified", "train", None),
            (WRONG, "rejected", "train", "at 7"),
            (WRONG, "rejected", "test", None),
        ]
        assert store.shards("verified", split="test") == []  # `datasets` refuses an empty split
    assert list(pandas.read_parquet(tmp_path / "data").name) == ["k0"]
    assert Dataset(built(tmp_path, map(row, range(3)))).count("verified") == 1


def test_a_move_that_fails_at_any_step_loses_and_repeats_no_row(tmp_path, monkeypatch):
    real, outcomes = os.fsync, set()
    for failing in range(9):
        folder, calls = built(tmp_path / str(failing), map(row, range(3))), iter(range(99))

        def full_disk(descriptor, calls=calls, failing=failing):
            if next(calls) == failing:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            real(descriptor)

        with Store(folder) as store, monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full_disk)
            with pytest.raises(PorterError, match="No space left"):
                store.add_evidence({row(1).id: WRONG, row(2).id: WRONG}, {})
        with Store(folder) as store:
            assert ids(store.rows()) == ids(map(row, range(3)))
            outcomes.add(store.count("verified"))
    assert outcomes == {3, 1}


@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_commit_that_fails_at_any_step_is_whole_or_absent(tmp_path, monkeypatch, call):
    real, outcomes = getattr(os, call), set()
    for failing in range(6 if call == "fsync" else 3):
        folder, calls = built(tmp_path / str(failing), mixed([0])), iter(range(99))

        def full_disk(*arguments, calls=calls, failing=failing):
            if next(calls) == failing:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return real(*arguments)

        with Store(folder) as store, monkeypatch.context() as patch:
            store.split_of("g1")
            patch.setattr(os, call, full_disk)
            with pytest.raises(PorterError, match="No space left"):
                store.commit(mixed([1]))
        with Store(folder) as store:
            outcomes.add(store.count())
            store.commit(mixed([1]))
            assert ids(store.rows()) == ids(mixed([0, 1]))
    assert outcomes == ({3, 6} if call == "fsync" else {6})


HOLD = """
import pathlib, sys
from porter.datasets.store import Store
store = Store(pathlib.Path(sys.argv[1]), {})
print(flush=True)
sys.stdin.read()
"""


def test_one_writer_at_a_time_until_it_dies(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD, tmp_path], **pipes) as holder:
        assert holder.stdout.readline()
        with pytest.raises(PorterError, match="another porter is writing"):
            Store(tmp_path, {})
        holder.send_signal(signal.SIGKILL)
    with Store(tmp_path, {}), pytest.raises(PorterError, match="another porter is writing"):
        Store(tmp_path, {})


def test_other_settings_are_refused_once_there_are_rows(tmp_path):
    Store(tmp_path, {"--seed": 5}).close()
    with Store(tmp_path, {"--seed": 0, "--flags": ("-O2",)}) as store:
        store.commit([row(0)])
    with pytest.raises(PorterError, match="built with --seed 0, not 1"):
        Store(tmp_path, {"--seed": 1, "--flags": ("-O2",)})
    Store(tmp_path, {"--seed": 0, "--flags": ("-O2",)}).close()


def test_a_folder_that_is_no_dataset_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for attempt in (lambda: Store(tmp_path, {}), lambda: Store(tmp_path), lambda: Dataset(tmp_path)):
        with pytest.raises(PorterError, match="not a dataset"):
            attempt()
    with pytest.raises(PorterError, match="not a folder"):
        Store(tmp_path / "notes.txt", {})
    assert os.listdir(tmp_path) == ["notes.txt"]


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[content.index(b"// port 0")] ^= 1
    path.write_bytes(content)


def resave(**columns):
    return lambda path: pandas.read_parquet(path).assign(**columns).to_parquet(path)


DAMAGE = {
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:-40]), "damaged shard"),
    "flipped": (flip_a_byte, "damaged shard"),
    "other table": (lambda path: pandas.DataFrame({"a": [1]}).to_parquet(path), "no column"),
    "no source": (resave(cuda=None), "`cuda`: no value"),
    "later": (resave(format_version=2), "format 2 is later"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_bad_shard_is_named_and_kept(tmp_path, name):
    damage, message = DAMAGE[name]
    (path,) = Dataset(built(tmp_path, [row(0)])).shards()
    damage(path)
    content = path.read_bytes()
    for attempt in (lambda: list(Dataset(tmp_path).rows()), lambda: built(tmp_path, [row(1)])):
        with pytest.raises(PorterError, match=f"{path.name}.*{message}"):
            attempt()
    assert path.read_bytes() == content
    path.unlink()
    assert Dataset(built(tmp_path, [row(0)])).count() == 1


def test_a_later_manifest_is_refused(tmp_path):
    Path(built(tmp_path, []), "_dataset.json").write_text('{"format_version": 2}')
    with pytest.raises(PorterError, match="upgrade porter"):
        Store(tmp_path, {})


def test_a_shard_that_pandas_edited_is_read_and_extended(tmp_path):
    (path,) = Dataset(built(tmp_path, [row(0)])).shards()
    resave(port="// wrong")(path)
    edited, added = Dataset(built(tmp_path, [row(1)])).rows()
    assert (edited, added) == (replace(row(0), port="// wrong"), row(1))
    assert edited.content_id != edited.id


def test_shards_that_lack_a_later_column_all_get_it_and_lose_none(tmp_path):
    rows = [row(number) for number in range(3)]
    paths = Dataset(built(tmp_path, rows)).shards()
    for path in paths:
        pandas.read_parquet(path).drop(columns="flags").assign(score=7).to_parquet(path)
    Store(tmp_path).close()
    assert len(paths) == 2 and all("flags" in pandas.read_parquet(path) for path in paths)
    assert list(pandas.read_parquet(tmp_path / "data").score) == [7] * 3
    assert ids(Dataset(tmp_path).rows()) == ids(rows)
