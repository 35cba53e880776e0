import csv
import io
import json
import os
import shutil
import sys

import attr
import pytest
import sarif_om

import porter
from porter.cli import main

REFUSED = "void f%d() { cudaCtxResetPersistingL2Cache(); }\n"
WARNED = "bool f(cudaDeviceProp* p) { return p->major >= 7; }\n"
HOSTILE = ("=1+1.cu", "-a b#%.cu", "@x,\n\x1b[2J.cu", os.fsdecode(b"+\xff.cu"))
# The class of the object at each property of SARIF that porter writes.
SARIF_CLASSES = {
    "runs": sarif_om.Run,
    "tool": sarif_om.Tool,
    "driver": sarif_om.ToolComponent,
    "rules": sarif_om.ReportingDescriptor,
    "automationDetails": sarif_om.RunAutomationDetails,
    "invocations": sarif_om.Invocation,
    "toolExecutionNotifications": sarif_om.Notification,
    "results": sarif_om.Result,
    "message": sarif_om.Message,
    "locations": sarif_om.Location,
    "physicalLocation": sarif_om.PhysicalLocation,
    "artifactLocation": sarif_om.ArtifactLocation,
    "snippet": sarif_om.ArtifactContent,
    **dict.fromkeys(("shortDescription", "help"), sarif_om.MultiformatMessageString),
    **dict.fromkeys(("region", "contextRegion"), sarif_om.Region),
}


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "src").mkdir()
    (tmp_path / "src/a.cu").write_text(REFUSED % 1 + "__global__ void k() {}\nint main() {}\n")
    return tmp_path / "src"


@pytest.fixture
def run(capfd):
    def run(*words):
        status = main(["report", *map(str, words), "--jobs", "1"])
        return status, *capfd.readouterr()

    return run


def require_sarif(record, model):
    """sarif-om's classes are generated from the schema, and know its names and which are required."""
    known = {field.metadata["schema_property_name"]: field for field in attr.fields(model)}
    assert record.keys() <= known.keys()
    assert {name for name, field in known.items() if field.default is attr.NOTHING} <= record.keys()
    for name in record.keys() & SARIF_CLASSES.keys():
        for inner in record[name] if isinstance(record[name], list) else [record[name]]:
            require_sarif(inner, SARIF_CLASSES[name])


def test_the_summary_names_the_blocker_and_the_status_is_0_unless_asked(tree, run):
    status, out, _ = run(tree)
    assert status == 0
    assert "cudaCtxResetPersistingL2Cache" in out and "a.cu:1" in out and "uncalibrated" in out
    assert sorted(os.listdir()) == ["src"] and os.listdir(tree) == ["a.cu"]
    status, _, err = run(tree, "--fail-on", "blocked")
    assert status == 1 and "a.cu:1: error[P0201] for hip" in err
    (tree / "a.cu").write_text(WARNED)
    assert [run(tree, "--fail-on", what)[0] for what in ("blocked", "needs-review")] == [0, 1]


@pytest.mark.parametrize("baseline", ["base.json", "base.sarif"])
def test_a_baseline_survives_moved_lines_and_another_checkout_but_not_a_second_instance(tree, run, baseline):
    (tree / "bad.cu").write_bytes(b"\0\1\2\0\0\0\3")  # its message names the file
    assert run(tree, "-o", baseline)[0] == 0
    other = shutil.copytree(tree, tree.with_name("other checkout"))
    (other / "a.cu").write_text("\n\n" + (tree / "a.cu").read_text().replace("f1", "renamed"))
    assert run(other, "--baseline", baseline)[0] == 0
    (other / "a.cu").write_text(REFUSED % 2 + (tree / "a.cu").read_text() + WARNED)
    status, out, err = run(other, "--baseline", baseline, "--json")
    assert status == 1 and "a.cu:1: new error" in err and "1 finding" in err
    findings = json.loads(out)["targets"][0]["findings"]
    assert [(one["line"], one["is_new"]) for one in findings] == [
        (1, True),
        (2, False),
        (5, True),
        (0, False),
    ]


@pytest.mark.parametrize("baseline", ["base.json", "base.sarif"])
def test_one_more_user_of_a_blocked_header_fails(tree, run, baseline):
    (tree / "old.cuh").write_text(REFUSED % 3)
    (tree / "user.cu").write_text("int x;\n")
    assert run(tree, "-o", baseline)[0] == 0
    (tree / "user.cu").write_text('#include "old.cuh"\nint x;\n')
    status, _, err = run(tree, "--baseline", baseline)
    assert status == 1 and "user.cu: newly blocked" in err


def test_a_failing_report_does_not_replace_its_baseline(tree, run):
    assert run(tree, "-o", "base.json")[0] == 0
    (tree / "a.cu").write_text(REFUSED % 2 + (tree / "a.cu").read_text())
    assert [run(tree, "--baseline", "base.json", "-o", "base.json")[0] for _ in range(2)] == [1, 1]
    assert run(tree, "--fail-on", "")[0] == 2  # as from a variable that isn't set


def test_odd_names_and_control_characters_stay_text_in_every_format(tree, run):
    for name in HOSTILE:
        (tree / name).write_text("-cudaCtxResetPersistingL2Cache(); /* \x1b[2J {0} */\n")
    (tree / "old.f").write_text("      END\n")
    assert all(
        character.isprintable()
        for character in "".join(run(tree, "--fail-on", "blocked")[1:]).replace("\n", "")
    )
    for table in ("items", "findings", "blockers", "hazards", "apis", "libraries"):
        header, *rows = csv.reader(io.StringIO(run(tree, "--format", "csv", "--table", table)[1]))
        assert all(len(row) == len(header) for row in rows)
        assert not [
            cell
            for row in rows
            for cell in row
            if cell.lstrip().startswith(tuple("=+-@")) or not cell.isprintable()
        ]
        assert table not in ("items", "findings") or any("'=1+1.cu" in row for row in rows)
    record = json.loads(run(tree, "--format", "json")[1])
    assert record["schema"] == 1
    assert {file["path"] for file in record["files"]} == {"a.cu", *HOSTILE[:3], "+\\xff.cu"}
    log = json.loads(run(tree, "--format", "sarif")[1])
    require_sarif(log, sarif_om.SarifLog)
    (only,) = log["runs"]
    places = [result["locations"][0]["physicalLocation"] for result in only["results"]]
    assert "-a%20b%23%25.cu" in [place["artifactLocation"]["uri"] for place in places]
    assert all(place["region"]["startLine"] == 1 for place in places)
    rules = only["tool"]["driver"]["rules"]
    assert all(rules[result["ruleIndex"]]["id"] == result["ruleId"] for result in only["results"])


def test_the_suffix_chooses_the_format(tree, run):
    starts = {
        "r.txt": "src: ",
        "r.csv": "target,",
        "new/r.JSON": '{\n  "schema',
        "r.sarif.json": '{\n  "$schema',
    }
    for name, start in {**starts, "r.html": "<!"}.items():
        assert run(tree, "-o", name)[:2] == (0, "")
        assert (tree.parent / name).read_text().startswith(start)
    assert (
        "hip/hip_runtime.h" in porter.report(tree, keep_texts=True, jobs=1).targets[0].files[0].ported[0].text
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-o r.xlsx", "names no format"),
        ("-o src/a.cu --format text", "over a source"),
        ("-o src --format text", "is a folder"),
        ("-o src/a.cu/r.json", "can't be written"),
        ("--to hip,vulkan", "'vulkan' is unknown"),
        ("--to hip,cuda", "a report for each"),
        ("--fail-on everything", "choose from"),
        ("--fail-on mismatch", "needs --check"),
        ("--baseline src/a.cu", "is not a report"),
        ("--baseline absent.json", "No such file"),
        ("--quick --check", "skips the front end"),
        ("--thorough", "is for --check"),
        ("--table apis", "is for --format csv"),
    ],
)
def test_bad_usage_is_named_and_changes_nothing(tree, run, words, cause):
    before = (tree / "a.cu").read_bytes()
    status, out, err = run("src", *words.split())
    assert (status, out) == (2, "") and cause in err
    assert (tree / "a.cu").read_bytes() == before


def test_the_api_gives_a_dataframe_or_names_the_extra(tree, monkeypatch):
    report = porter.report(tree, jobs=1)
    frame = report.to_dataframe()
    assert frame.groupby("kind")["status"].first().to_dict() == {
        "program": "blocked",
        "file": "blocked",
        "kernel": "automatic",
    }
    assert report.to_dataframe("findings")["line"].tolist() == [1]
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(porter.PorterError, match="pip install pandas"):
        report.to_dataframe()
