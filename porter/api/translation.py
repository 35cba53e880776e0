"""`porter.translate`: find the programs, port them, and write the result."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from porter.api import inputs, targets
from porter.api.codebase import Codebase, Ported, Progress
from porter.api.inputs import StrPath
from porter.builds import sources
from porter.diagnostics import Diagnostic
from porter.errors import PorterError
from porter.frontends.tree import is_source
from porter.output import cmake, data_files, folder, manifest
from porter.port import WHOLE_PROGRAM, Port, PortedFile, Scope
from porter.program import Program

SCHEMA = 1

_WRITTEN_BY_PORTER = b"Written by porter"


class Attempt(NamedTuple):
    """One candidate that a model wrote."""

    program: str
    round: int  # from 1
    sample: int  # from 0
    compiled: bool
    passed: bool  # the check, and the last gate
    cause: str | None


class ModelWork(NamedTuple):
    """What came of a translation that had a model at hand. The verdict is the worst of its programs."""

    model: str
    verdict: str  # match; mismatch if no answer passed; not_run if none could be checked
    partial: str | None  # what a match leaves out
    calls: int
    prompt_tokens: int
    reply_tokens: int
    attempts: tuple[Attempt, ...]
    transcript: dict[str, object]

    @property
    def exit_status(self) -> int:
        return {"match": 0, "mismatch": 1}.get(self.verdict, 3)

    def to_json(self) -> dict[str, object]:
        fields = {name: value for name, value in self._asdict().items() if name != "transcript"}
        return fields | {"attempts": [attempt._asdict() for attempt in self.attempts]}


# Improves on the rules' port before it is written.
Reviser = Callable[[Codebase, Ported, targets.Target, Scope], Ported]


class Translation(NamedTuple):
    target: str
    output: Path | None  # the folder written, if any
    files: dict[str, bytes]  # by path within that folder
    main: str | None  # the key in `files` of the main file, if there is just one
    programs: tuple[str, ...]
    diagnostics: tuple[Diagnostic, ...]
    notes: tuple[str, ...]  # about the build and the output folder, rather than a place in the code
    refused_programs: tuple[str, ...] = ()  # those with an error in one of their files
    reused: tuple[str, ...] = ()  # the programs that were not redone, as nothing of theirs had changed
    patch: bytes | None = None  # for `git apply`, if a diff was asked for
    llm: ModelWork | None = None  # if a model was named

    @property
    def refused(self) -> bool:
        """Whether something could not be ported. Each such place is marked and fails to compile."""
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)

    @property
    def exit_status(self) -> int:
        return (self.llm.exit_status if self.llm else 0) or int(self.refused)

    def to_json(self) -> dict[str, object]:
        return {
            "schema": SCHEMA,
            "target": self.target,
            "output": None if self.output is None else str(self.output),
            "files": list(self.files),
            "main": self.main,
            "programs": list(self.programs),
            "refused": self.refused,
            "refused_programs": list(self.refused_programs),
            "reused": list(self.reused),
            "diagnostics": [diagnostic.to_json() for diagnostic in self.diagnostics],
            "notes": list(self.notes),
            **({"llm": self.llm.to_json()} if self.llm else {}),
        }


def translate(
    path: StrPath,
    *,
    to: str,
    output: StrPath | None = None,
    include_dirs: Sequence[StrPath] = (),
    defines: Sequence[str] = (),
    build_dir: StrPath | None = None,
    kernels: Sequence[str] = (),
    kernels_only: bool = False,
    emit: str | None = None,
    double_as_float: bool = False,
    fast_math: bool = False,
    single_source: bool = False,
    force: bool = False,
    diff: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    revise: Reviser | None = None,
) -> Translation:
    """Port the CUDA file or folder at `path`, into the folder `output` if one is given.

    Raises PorterError for bad options, unreadable input, or an output file that isn't porter's to replace.
    """
    target = targets.find(to)
    if emit not in (None, "ir", "source-ir"):
        raise PorterError(f"porter can't emit {emit!r}; available: ir, source-ir")
    inputs.require_lists(kernels=kernels)
    scope = Scope(tuple(kernels), kernels_only, emit, fast_math, double_as_float, single_source)
    if diff and (output is not None or not scope.has_host_code):
        raise PorterError("a diff turns the whole input into its port, and writes no folder")
    if jobs is not None and jobs < 1:
        raise PorterError(f"jobs must be 1 or more, not {jobs}")
    source = inputs.given(path, include_dirs, defines, build_dir)
    destination = None if output is None else inputs.as_path(output)
    build = source.find_programs(target.source)
    codebase = Codebase(source.path, build.programs, _folders_to_leave_out(source.path, destination))
    remembers = destination is not None and not force
    ported = codebase.port(target, scope, jobs=jobs, progress=progress, remembers=remembers)
    if revise:
        ported = revise(codebase, ported, target, scope)
    if diff:
        translation = _as_patch(codebase, ported, target, scope)
    else:
        translation = _as_folder(codebase, ported, target, scope, destination, force=force, is_for_keeps=True)
    return translation._replace(notes=build.notes + translation.notes)


def translate_programs(
    path: Path,
    programs: Sequence[Program],
    target: targets.Target,
    output: Path | None,
    *,
    force: bool = False,
    scope: Scope = WHOLE_PROGRAM,
    revise: Reviser | None = None,
) -> Translation:
    """For a check, which builds from the manifest: the input's own build files are left aside."""
    codebase = Codebase(path, programs, _folders_to_leave_out(path, output))
    ported = codebase.port(target, scope, with_build=False)
    if revise:
        ported = revise(codebase, ported, target, scope)
    return _as_folder(codebase, ported, target, scope, output, force=force, is_for_keeps=False)


def _as_folder(
    codebase: Codebase,
    ported: Ported,
    target: targets.Target,
    scope: Scope,
    output: Path | None,
    *,
    force: bool,
    is_for_keeps: bool,
) -> Translation:
    port = _with_build(codebase, ported, target, scope)
    data: list[PortedFile] = []
    links: dict[PurePosixPath, str] = {}
    notes: list[str] = []
    if is_for_keeps and codebase.is_folder and scope.has_host_code:
        from porter.builds.porting import is_build_file  # late: one file must start fast
        from porter.output import copies

        data, links, notes = copies.collect(
            codebase.selection, codebase.files, port.files, is_build_file, is_source
        )
    named, left_behind = data_files.collect(codebase.programs, port, [file.path for file in data])
    data += named
    notes += left_behind
    if output is not None:
        notes += folder.write(port, output, data=data, links=links, force=force)
    return _translation(codebase, ported, port._replace(files=(*port.files, *data)), output, notes)


def _as_patch(codebase: Codebase, ported: Ported, target: targets.Target, scope: Scope) -> Translation:
    from porter.output import patch

    port = _with_build(codebase, ported, target, scope)
    root = Path(os.path.realpath(codebase.path if codebase.is_folder else codebase.path.parent))
    files = []
    for file in port.files:
        place = root / file.path
        if file.source or not os.path.isfile(place):
            files.append(file)
        elif file.path.name == cmake.NAME and not codebase.is_folder:
            continue  # the folder's own build is about more than this file
        else:
            is_replaced = file.path.name == cmake.NAME or _WRITTEN_BY_PORTER in place.read_bytes()[:400]
            files.append(file._replace(source=place) if is_replaced else file)
    note = f"apply the patch with `git apply` in {patch.base_of(root)}"
    translation = _translation(codebase, ported, port._replace(files=tuple(files)), None, [note])
    return translation._replace(patch=patch.render(root, files))


def _with_build(codebase: Codebase, ported: Ported, target: targets.Target, scope: Scope) -> Port:
    """The input's own CMakeLists.txt, ported, takes the place of a generated one."""
    port = ported.port
    files = {file.path: file for file in port.files}
    if port.programs:
        has_own = any(file.path == PurePosixPath(cmake.NAME) for file in ported.build_files)
        executables = {one.name for one in codebase.programs if not has_own and sources.has_main(one)}
        render = _render_for_both if scope.single_source else target.render_cmake
        generated = render(port.programs, executables)
        files[PurePosixPath(cmake.NAME)] = PortedFile(PurePosixPath(cmake.NAME), generated, None)
    files.update((file.path, file) for file in ported.build_files)
    diagnostics = (*port.diagnostics, *ported.build_diagnostics)
    if codebase.is_folder and scope.has_host_code:
        from porter.codebases import templates  # late: one file must start fast

        done = {file.source for file in files.values()}
        rest = (path for path in codebase.files if path not in done)
        has_own_build = target.name in ("hip", "sycl", "cuda")
        diagnostics += tuple(templates.warnings(rest, target.name, has_own_build=has_own_build))
    return port._replace(files=tuple(files.values()), diagnostics=diagnostics)


def _render_for_both(programs: Sequence[Program], executables: Collection[str]) -> bytes:
    from porter.output import single_source  # late: the usual port must start fast

    return single_source.render(programs, executables)


def _translation(
    codebase: Codebase, ported: Ported, port: Port, output: Path | None, notes: Sequence[str]
) -> Translation:
    return Translation(
        target=port.target,
        output=output,
        files={file.path.as_posix(): file.content for file in port.files},
        main=None if port.main is None else port.main.as_posix(),
        programs=tuple(program.name for program in port.programs or codebase.programs),
        diagnostics=port.diagnostics,
        notes=tuple(notes),
        refused_programs=codebase.refused_programs(ported),
        reused=ported.reused,
    )


def _folders_to_leave_out(path: Path, output: Path | None) -> list[Path]:
    """A port that lies inside the input is not part of it. Earlier ones are known by their manifests."""
    if output is None or not path.is_dir():
        return []
    root, destination = path.resolve(), Path(os.path.realpath(output))
    if destination == root:
        raise PorterError(f"{output}: this folder is the input; choose another with -o")
    is_new_inside = destination.is_relative_to(root) and not os.path.lexists(destination / manifest.NAME)
    if is_new_inside and any(file.suffix in (".cu", ".cuh") for file in sources.walk(destination)):
        raise PorterError(f"{output}: this folder holds part of the input; choose another with -o")
    return [destination]
