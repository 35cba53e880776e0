import json
import subprocess

import pyarrow
import pyarrow.parquet
import pytest

from porter.checker.kernels import spec
from porter.datasets.sources import checkouts, count_rows, licences, read_units
from porter.datasets.units import Unit, Unusable
from porter.errors import PorterError

KERNEL = "// As written.\n__global__ void fill(int* out, int n) { out[0] = n; }\n"
PROGRAM = KERNEL + "int main() { fill<<<1, 32>>>(0, 5); }\n"
SPEC = """version = 1
[kernels.fill]
block = 64
tolerance = { float32 = 1e-4 }
sizes.n = { value = 8, vary = false }
arguments.out = { shape = ["n"], direction = "inout" }
"""
MIT = """MIT License

Copyright (c) 2026 Someone

Permission is hereby granted, free of charge, to any person obtaining a copy of this software and associated
documentation files (the "Software"), to deal in the Software without restriction, including without
limitation the rights to use, copy, modify, merge, publish, distribute, sublicense, and/or sell copies of the
Software, and to permit persons to whom the Software is furnished to do so, subject to the following
conditions:

The above copyright notice and this permission notice shall be included in all copies or substantial portions
of the Software.

THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT NOT LIMITED
TO THE WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL
THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF
CONTRACT, TORT OR OTHERWISE, ARISING FROM, OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER
DEALINGS IN THE SOFTWARE.
"""


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def table(path, *rows):
    path.write_text("".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows))
    return path


def test_a_program_carries_its_flags_headers_data_and_arguments(tmp_path):
    main = '#include <shared.h>\nconst char* names[] = {"in/data.txt", "image.bin", "../secret.txt"};\n'
    files = {
        "suite/sum-cuda/Makefile": "sum: main.cu util.cu\n\tnvcc -I../include -DALL -c util.cu -DOWN=2\n"
        "\tnvcc -I../include -DALL main.cu util.o -o sum\n",
        "suite/sum-cuda/main.cu": (main + PROGRAM).replace("\n", "\r\n").encode("utf-16"),
        "suite/sum-cuda/util.cu": "int own = OWN;\n",
        "suite/sum-cuda/spare.cu": KERNEL.replace("fill", "spare"),
        "suite/sum-cuda/in/data.txt": "1 2\r\n",
        "suite/sum-cuda/sizes": "3",
        "suite/sum-cuda/image.bin": b"\xff\0",
        "suite/include/shared.h": "// caf\xe9\n".encode("latin-1"),
        "suite/secret.txt": "no",
        "args.txt": "sum sizes ../secret.txt 'two words'",
    }
    write(tmp_path, files)
    program, *kernels = read_units([tmp_path / "suite"], args=tmp_path / "args.txt")
    assert program.compiled == ("sum-cuda/main.cu", "sum-cuda/util.cu")
    assert program.files == {
        "sum-cuda/main.cu": main + PROGRAM,
        "sum-cuda/util.cu": "#define OWN 2\nint own = OWN;\n",
        "include/shared.h": "// café\n",
        "in/data.txt": "1 2\r\n",
        "sizes": "3",
    }
    assert (program.include_dirs, program.defines) == (("include",), ("ALL",))
    assert program.arguments == ("sizes", "../secret.txt", "two words")
    assert [(unit.name, unit.origin.path) for unit in kernels] == [
        ("fill", "sum-cuda/main.cu"),
        ("spare", "sum-cuda/spare.cu"),
    ]
    assert str(tmp_path) not in repr([program, kernels])


def test_linked_folders_are_followed_and_are_one_group(tmp_path):
    write(tmp_path, {"far/a/main.cu": PROGRAM, "far/a/LICENSE": MIT, "far/b/main.cu": PROGRAM})
    write(tmp_path, {"set/index.tsv": "name\tlevel\targuments\nsecond\t1\t7 8\n", "set/out/x.cu": PROGRAM})
    for name, place in {"first": "far/a", "second": "far/b", "twice": "far/b", "up": "."}.items():
        (tmp_path / "set" / name).symlink_to(tmp_path / place)
    units = read_units([tmp_path / "set"], only="program", leave_out=[tmp_path / "set/out"])
    assert [(unit.origin.path, unit.origin.licence, unit.arguments, unit.group) for unit in units] == [
        ("first/main.cu", "MIT", (), "set"),
        ("second/main.cu", None, ("7", "8"), "set"),
    ]


def test_a_spec_beside_a_file_goes_with_its_kernel(tmp_path):
    write(tmp_path, {"two.cu": KERNEL + KERNEL.replace("fill", "other"), "two.toml": SPEC})
    fill, other = read_units([tmp_path / "two.cu"])
    assert repr(spec.parse(fill.spec, "spec")) == repr(spec.parse(SPEC, "spec"))
    assert other.spec is None


def test_a_checkout_gives_its_revision_and_address(tmp_path):
    repository = write(tmp_path / "all/copy", {"a/main.cu": PROGRAM, "b/main.cu": PROGRAM, "COPYING": MIT})

    def git(*words):
        command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.invalid", *words]
        return subprocess.run(command, cwd=repository, check=True, capture_output=True, text=True).stdout

    git("init")
    git("add", ".")
    git("commit", "-m", "First")
    git("remote", "add", "origin", "https://me:hunter2@example.invalid/Team/Kernels.git")
    head = git("rev-parse", "HEAD").strip()
    write(repository, {"b/main.cu": PROGRAM + "// edited\n"})
    clean, edited = read_units([repository / "a", repository / "b/main.cu"], only="program")
    assert (clean.origin.revision, edited.origin.revision) == (head, f"{head}-dirty")
    assert (clean.origin.source, clean.origin.path, clean.origin.licence) == ("kernels", "a/main.cu", "MIT")
    assert clean.origin.url == "https://example.invalid/Team/Kernels.git"
    assert clean.group == edited.group == "example.invalid/team/kernels"
    assert next(read_units([tmp_path / "all"])) == clean


@pytest.mark.parametrize(
    ("address", "public"),
    [
        ("git@example.invalid:a/b.git", "ssh://example.invalid/a/b.git"),
        ("https://token@example.invalid:8443/a?key=1#x", "https://example.invalid:8443/a"),
        ("https://me:pass/word@example.invalid/a", None),
        ("me:password@example.invalid:a", "ssh://example.invalid/a"),
        ("/home/me/kernels", None),
        ("file:///home/me/kernels", None),
        ("C:/kernels", None),
    ],
)
def test_an_address_loses_its_credentials(address, public):
    assert checkouts.public_url(address) == public


def test_a_licence_is_the_nearest_that_is_stated(tmp_path):
    files = {
        "open/LICENSE.md": MIT,
        "open/plain.cu": KERNEL,
        "open/tagged.cu": '/* SPDX-License-Identifier: GPL-2.0-only OR MIT */\n#include "../h.h"\n'
        + KERNEL.replace("= n", "= N"),
        "open/strict/LICENSE": MIT + "It shall not be used to train models.",
        "open/strict/inner.cu": KERNEL,
        "h.h": "// SPDX-License-Identifier: Zlib\n#define N 1\n",
        "unstated.cu": KERNEL,
    }
    found = {unit.origin.path: unit.origin.licence for unit in read_units([write(tmp_path, files)])}
    assert found == {
        "open/plain.cu": "MIT",
        "open/tagged.cu": "(GPL-2.0-only OR MIT) AND Zlib",
        "open/strict/inner.cu": "LicenseRef-open-strict-LICENSE",
        "unstated.cu": None,
    }
    given = {unit.origin.path: unit.origin.licence for unit in read_units([tmp_path], licence="0BSD")}
    assert given == found | {"unstated.cu": "0BSD"}
    assert (
        licences.identified(MIT.replace("The above", "It shall be used for good, not evil. The above"))
        is None
    )


def test_a_bad_row_costs_only_itself(tmp_path):
    (tmp_path / "private.h").write_text("const int secret = 1;")
    bad = [
        "{not json",
        "[1]",
        "\0\0",
        {"source": 5},
        {"name": "lacking"},
        {"source": "\ud800"},
        {"source": " "},
        {"source": KERNEL, "name": ["list"]},
        {"source": KERNEL, "arguments": "'open"},
        {"source": KERNEL, "spec": "version = 2"},
        {"source": KERNEL, "spec": 'version = 1\nkernels.fill.arguments.out.file = "values.npy"'},
        {"source": f'#include "{tmp_path}/private.h"\n' + PROGRAM},
        {"source": '#include "../private.h"\n' + PROGRAM},
    ]
    good = {"name": "../../up", "source": PROGRAM, "arguments": [1, "a b"], "license": ["MIT", "Zlib"]}
    path = table(tmp_path / "rows.jsonl", *bad, good)
    *unusable, program, kernel = read_units([path])
    assert [type(unit) for unit in unusable] == [Unusable] * len(bad)
    assert unusable[0].detail.startswith("rows.jsonl:1: is not JSON")
    assert (program.compiled, program.arguments) == (("______up.cu",), ("1", "a b"))
    assert program.origin.licence == "MIT AND Zlib"
    assert program.group == kernel.group == "rows.jsonl:../../up"
    assert count_rows([path]) == len(bad) + 1


def test_parquet_and_jsonl_give_the_same_and_a_lone_kernel_is_kept_as_it_is(tmp_path):
    rows = [{"id": n, "text": KERNEL, "spec": SPEC, "kind": "fills", "generator": "m"} for n in range(3)]
    (tmp_path / "shards").mkdir()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "shards/rows.parquet")
    sources = [table(tmp_path / "rows.jsonl", *rows), tmp_path / "shards"]
    units = [*read_units(sources, columns="source=text,family=kind", licence="MIT")]
    assert [unit.origin.path for unit in units] == ["0", "1", "2"] * 2
    for unit in units:
        assert (unit.files, unit.group, unit.spec) == ({"fill.cu": KERNEL}, "fills", units[0].spec)
        assert (unit.origin.licence, unit.origin.generator) == ("MIT", "m")


def test_damage_to_parquet_costs_only_its_row_group(tmp_path):
    path = tmp_path / "rows.parquet"
    pyarrow.parquet.write_table(pyarrow.table({"source": [KERNEL] * 6}), path, row_group_size=2)
    start = pyarrow.parquet.read_metadata(path).row_group(1).column(0).dictionary_page_offset
    content = bytearray(path.read_bytes())
    content[start : start + 20] = b"\xff" * 20
    path.write_bytes(content)
    assert [type(unit) for unit in read_units([path])] == [Unit, Unit, Unusable, Unusable, Unit, Unit]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("missing.cu", {}, "no such file or folder"),
        ("notes.txt", {}, "is not a CUDA source"),
        ("empty", {}, "no CUDA sources and no tables"),
        ("fake.parquet", {}, "can't be read as Parquet"),
        ("rows.jsonl", {}, "name it with --columns source=COLUMN"),
        ("rows.jsonl", {"columns": "source=text,family=typo"}, "no column 'typo'"),
        ("rows.jsonl", {"columns": "level=text"}, "the roles are name, source"),
        ("k.cu", {"licence": "my own terms"}, "not an SPDX expression"),
        ("k.cu", {"defines": ["1x"]}, "a macro is given as"),
    ],
)
def test_a_mistake_is_an_error_before_any_unit_is_read(tmp_path, name, options, message):
    write(tmp_path, {"notes.txt": "x", "empty/README": "", "fake.parquet": "x", "k.cu": KERNEL})
    table(tmp_path / "rows.jsonl", {"text": KERNEL})
    with pytest.raises(PorterError, match=message):
        read_units([tmp_path / name], **options)


def test_a_notice_of_another_licence_is_not_hidden_by_the_folders(tmp_path):
    files = {
        "LICENSE": MIT,
        "copied.cu": f"/* Free under the GNU General\n * Public License. */\n{KERNEL}",
        "own.cu": f"/* {MIT} */\n{KERNEL}",
    }
    found = [unit.origin.licence for unit in read_units([write(tmp_path, files)])]
    assert found == ["LicenseRef-notice-GPL AND MIT", "MIT"]
