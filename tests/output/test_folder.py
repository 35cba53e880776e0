import errno
import json
from pathlib import Path, PurePosixPath

import pytest
from scaffold import lay_out, snapshot

from porter import PorterError, files
from porter.output import folder, manifest
from porter.port import Port, PortedFile
from porter.program import Program, Unit

UNIT = Unit(Path("a.hip"), "hip", (Path("sub"),), ("N=1",), (Path("sub/b.h"),), "c++20")
PROGRAM = Program("a", Path(), (UNIT,), True, ("m",), True)


def port_of(contents, source=None):
    ported = tuple(PortedFile(PurePosixPath(name), text.encode(), source) for name, text in contents.items())
    return Port("hip", ported, None, (PROGRAM,), ())


def contents_of(path):
    return {name: content.decode() for name, content in snapshot(path).items() if name != manifest.NAME}


def test_the_manifest_gives_back_the_programs_wherever_the_folder_moves(tmp_path):
    folder.write(port_of({"a.hip": "1", "sub/b.h": "2"}), tmp_path / "first")
    moved = (tmp_path / "first").rename(tmp_path / "second")
    assert str(tmp_path) not in (moved / manifest.NAME).read_text()
    assert manifest.read(moved).programs == (PROGRAM,)
    assert manifest.read(moved).programs_in(moved)[0].units[0].include_dirs == (moved / "sub",)


def test_its_own_files_are_replaced_and_stale_ones_removed(tmp_path):
    folder.write(port_of({"a.hip": "1", "sub/old.hip": "2", "edited.hip": "3"}), tmp_path)
    lay_out(tmp_path, {"edited.hip": "mine", "notes.txt": "mine"})
    notes = folder.write(port_of({"a.hip": "new"}), tmp_path)
    assert contents_of(tmp_path) == {"a.hip": "new", "edited.hip": "mine", "notes.txt": "mine"}
    assert not (tmp_path / "sub").exists()
    assert "edited.hip: kept" in notes[0] and "sub/old.hip" in notes[1]


@pytest.mark.parametrize(("name", "cause"), [("b.h", "was edited"), ("c.h", "not written by porter")])
def test_one_conflict_stops_every_write_until_forced(tmp_path, name, cause):
    folder.write(port_of({"a.hip": "1", "b.h": "2"}), tmp_path)
    before = snapshot(lay_out(tmp_path, {name: "mine"}))
    second = {"a.hip": "3", "b.h": "4", "c.h": "5"}
    with pytest.raises(PorterError, match=f"{name} .*{cause}"):
        folder.write(port_of(second), tmp_path)
    assert snapshot(tmp_path) == before
    folder.write(port_of(second), tmp_path, force=True)
    assert contents_of(tmp_path) == second


def test_a_foreign_file_with_the_same_content_stays_foreign(tmp_path):
    folder.write(port_of({"a.hip": "1", "b.h": "same"}), lay_out(tmp_path, {"b.h": "same"}))
    folder.write(port_of({"a.hip": "1"}), tmp_path)
    assert contents_of(tmp_path) == {"a.hip": "1", "b.h": "same"}


def test_not_even_force_replaces_an_input(tmp_path):
    lay_out(tmp_path, {"in/b.h": "cuda"})
    (tmp_path / "alias").symlink_to("in")
    with pytest.raises(PorterError, match="would replace this input"):
        folder.write(port_of({"b.h": "hip"}, tmp_path / "in/b.h"), tmp_path / "alias", force=True)
    assert snapshot(tmp_path / "in") == {"b.h": b"cuda"}


def test_a_link_does_not_lead_a_write_out_of_the_folder(tmp_path):
    lay_out(tmp_path, {"out/keep": "", "elsewhere/keep": ""})
    (tmp_path / "out/sub").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(PorterError, match="a link leads"):
        folder.write(port_of({"sub/b.h": "1"}), tmp_path / "out", force=True)


def test_a_full_disk_leaves_the_earlier_port_whole(tmp_path, monkeypatch):
    folder.write(port_of({"a.hip": "1", "b.h": "2"}), tmp_path)
    before, stage = snapshot(tmp_path), files.stage

    def stage_until_full(path, content):
        if path.name == "b.h":
            raise OSError(errno.ENOSPC, "No space left on device")
        return stage(path, content)

    monkeypatch.setattr(files, "stage", stage_until_full)
    with pytest.raises(PorterError, match="No space left"):
        folder.write(port_of({"a.hip": "3", "b.h": "4"}), tmp_path)
    assert snapshot(tmp_path) == before


def test_a_data_file_that_the_port_rewrote_is_kept(tmp_path):
    data = [PortedFile(PurePosixPath("log.txt"), b"old", None)]
    folder.write(port_of({"a.hip": "1"}), tmp_path, data=data)
    notes = folder.write(port_of({"a.hip": "2"}), lay_out(tmp_path, {"log.txt": "new"}), data=data)
    assert contents_of(tmp_path) == {"a.hip": "2", "log.txt": "new"}
    assert "log.txt: kept" in notes[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"schema": 2}, "schema is 2"),
        ({"files": {"../outside": "0"}}, "outside the folder"),
        ({"files": {"/outside": "0"}}, "outside the folder"),
        ({"files": []}, '"files"'),
        ({"programs": [{"name": "a"}]}, '"units"'),
    ],
)
def test_a_damaged_manifest_names_its_field_and_yields_to_force(tmp_path, change, cause):
    port, path = port_of({"a.hip": "1"}), tmp_path / manifest.NAME
    folder.write(port, tmp_path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(PorterError, match=cause):
        folder.write(port, tmp_path)
    folder.write(port, tmp_path, force=True)
    assert manifest.read(tmp_path).programs == (PROGRAM,)
