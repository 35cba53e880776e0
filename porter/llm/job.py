"""One program and its rule-based port: which files a model may write, and how a candidate is checked."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from porter.api import inputs, specs
from porter.api.checking import as_checked, check_builds
from porter.api.codebase import Codebase
from porter.api.targets import Target
from porter.builds.build import Build
from porter.checker import footprint
from porter.checker.checking import not_run
from porter.checker.kernels import Spec
from porter.checker.options import Options
from porter.output import folder
from porter.port import Port, Scope
from porter.program import Program
from porter.source import Source, read_bytes, replacing
from porter.verdict import CheckResult

Texts = Mapping[str, str]  # by path within the port, with one character for each byte

KERNEL_SUFFIXES = {"opencl": ".cl", "metal": ".metal", "cpu": ".kernels.cpp"}
REFUSAL = re.compile(r"\bPORTER_REFUSED\w*\(P\d{4}|^[ \t]*#[ \t]*error\b.*\bP\d{4}\b", re.M)


def texts_of(port: Port) -> dict[str, str]:
    return {file.path.as_posix(): file.content.decode("latin-1") for file in port.files}


def with_texts(port: Port, texts: Texts) -> Port:
    files = (
        file._replace(content=texts[name].encode("latin-1"))
        if (name := file.path.as_posix()) in texts
        else file
        for file in port.files
    )
    return port._replace(files=tuple(files))


@dataclass
class Job:
    codebase: Codebase
    program: Program
    target: Target
    scope: Scope
    port: Port  # the rules', of the whole input
    options: Options
    spec: Path | None
    scratch: Path
    shared: frozenset[str] = frozenset()  # files of other programs too, which no one check can answer for

    @cached_property
    def sources(self) -> dict[Path, str]:
        paths = sorted(self.codebase.sources_of(self.program))
        return {path: Source(path, read_bytes(path)).text for path in paths}

    @cached_property
    def texts(self) -> Texts:
        return texts_of(self.port)

    @cached_property
    def files(self) -> dict[str, Path | None]:
        """The program's files in the port, each with its source. A file of kernels has none of its own."""
        real = {os.path.realpath(path): path for path in self.sources}
        own: dict[str, Path | None] = {
            file.path.as_posix(): real[os.path.realpath(file.source)]
            for file in self.port.files
            if file.source and os.path.realpath(file.source) in real and file.path.suffix != ".json"
        }
        if (suffix := KERNEL_SUFFIXES.get(self.target.name)) and self.program.name + suffix in self.texts:
            own[self.program.name + suffix] = None
        return own

    @property
    def editable(self) -> list[str]:
        """Never porter's runtime, which has the tracing, nor a build file or a description."""
        return [name for name in self.files if name not in self.shared]

    @cached_property
    def is_bare(self) -> bool:
        return specs.choose(self.program, self.spec)[0]

    @cached_property
    def footprint(self) -> footprint.Footprint:
        return footprint.measure(self.program, self.options)

    def check(
        self,
        texts: Texts,
        options: Options,
        *,
        original: Program | None = None,
        port: Port | None = None,
        spec: Spec | None = None,
    ) -> CheckResult:
        """Of the port with `texts` in place of those files."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as name:
            folder.write(with_texts(port or self.port, texts), Path(name))
            ported = inputs.Input(Path(name)).find_programs(self.target.dialect)
            own = [
                one for one in ported.programs if len(ported.programs) == 1 or one.name == self.program.name
            ]
            if not own:
                return not_run("the rules made no frame for this program", None)
            build: Build = ported._replace(programs=(original or self.program,))
            results = check_builds(
                build, ported._replace(programs=tuple(own)), self.target.name, options, spec or self.spec
            )
        result = results[self.program.name]
        cause, detail = (text and text.replace(f"{name}/", "") for text in (result.cause, result.detail))
        return replace(result, cause=cause, detail=detail)

    @cached_property
    def port_for_kernels(self) -> Port:
        """With the calls that launch a kernel alone, which SYCL's port of a whole program lacks."""
        program = as_checked(self.program, self.target, is_alone=True)
        if program == self.program:
            return self.port
        programs = [program if one == self.program else one for one in self.codebase.programs]
        codebase = Codebase(self.codebase.path, programs, self.codebase.leave_out)
        return codebase.port(self.target, self.scope, jobs=1, with_build=False).port

    def ported_with(self, sources: Mapping[Path, str]) -> Port:
        """What the rules make of the program, with these texts for its sources."""
        with replacing({os.path.realpath(path): text.encode("latin-1") for path, text in sources.items()}):
            codebase = Codebase(self.codebase.path, self.codebase.programs, self.codebase.leave_out)
            return codebase.port(self.target, self.scope, jobs=1, with_build=False).port

    def original_with(self, sources: Mapping[Path, str]) -> Program:
        """A copy of the program with these texts, which runs on the same data."""
        root = Path(tempfile.mkdtemp(dir=self.scratch))

        def copy_of(path: Path) -> Path:
            return root / os.path.abspath(path).lstrip("/")

        def moved(path: Path) -> Path:
            return copy_of(path) if copy_of(path).exists() else path

        for path, text in {**self.sources, **sources}.items():
            copy_of(path).parent.mkdir(parents=True, exist_ok=True)
            copy_of(path).write_bytes(text.encode("latin-1"))
        units = (
            unit._replace(
                path=moved(unit.path),
                include_dirs=tuple(dict.fromkeys((*map(moved, unit.include_dirs), *unit.include_dirs))),
                forced_includes=tuple(map(moved, unit.forced_includes)),
            )
            for unit in self.program.units
        )
        return self.program._replace(units=tuple(units))
