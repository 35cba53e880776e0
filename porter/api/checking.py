"""`porter.check`: pair each program with its port, and have the checker judge every pair."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from porter import checker, process
from porter.api import bare_ports, extensions, inputs, references, settings, specs, targets
from porter.api.inputs import StrPath
from porter.api.single_source import combined, is_single_source
from porter.api.translation import SCHEMA, Translation, translate_programs
from porter.builds import sources
from porter.builds.build import Build
from porter.checker import kernels, staging
from porter.checker.checking import not_run
from porter.checker.kernels import described
from porter.errors import PorterError
from porter.output import manifest
from porter.output.single_source import for_nvidia
from porter.port import Scope
from porter.program import DOUBLE_AS_FLOAT, Program, Unit
from porter.verdict import CheckResult

if TYPE_CHECKING:
    from typing_extensions import Unpack

_CUDA_NAME = re.compile(r"\b(?:cuda|hip[A-Z]|cu[A-Z]|CU[A-Z_]|_*nv|__)")
_NO_MAIN = "main=porter_unused_main"
_WORST_FIRST = (1, 2, 3, 0)  # exit statuses


@dataclass(frozen=True)
class Check:
    """With several programs, the verdict and its cause are those of the one that fared worst."""

    target: str
    results: dict[str, CheckResult]  # by the program's name
    translation: Translation | None  # set if the check made the candidate itself
    notes: tuple[str, ...]

    @property
    def program(self) -> str:
        return min(self.results, key=self._rank)

    @property
    def verdict(self) -> str:
        return self.results[self.program].verdict

    @property
    def cause(self) -> str | None:
        return self.results[self.program].cause or None

    @property
    def partial(self) -> str | None:
        """What the verdict leaves out, if it doesn't cover the whole of every program."""
        worst_first = sorted(self.results, key=self._rank)
        return next(filter(None, (self.results[name].partial for name in worst_first)), None)

    @property
    def exit_status(self) -> int:
        refused = self.translation is not None and self.translation.refused
        return 1 if refused else self.results[self.program].exit_status

    def render(self) -> str:
        if len(self.results) == 1:
            return self.results[self.program].render()
        sections = [f"== {name} ==\n{result.render()}" for name, result in self.results.items()]
        matched = sum(result.verdict == "match" for result in self.results.values())
        caveats = dict.fromkeys(f" ({one.caveat})" for one in self.results.values() if one.caveat)
        label = self.verdict + " (partial)" * bool(self.partial) + "".join(caveats)
        return "\n\n".join([*sections, f"{label}: {matched} of {len(self.results)} programs match"])

    def to_json(self) -> dict[str, object]:
        records = {name: {"program": name, **result.to_json()} for name, result in self.results.items()}
        diagnostics = self.translation.diagnostics if self.translation else ()
        return {
            "schema": SCHEMA,
            "target": self.target,
            **records.pop(self.program),
            "other_programs": list(records.values()),
            "diagnostics": [diagnostic.to_json() for diagnostic in diagnostics],
            "notes": list(self.notes),
        }

    def _rank(self, name: str) -> tuple[bool, int, bool]:
        result = self.results[name]
        return result.verdict != "mismatch", _WORST_FIRST.index(result.exit_status), not result.partial


def check(
    original: StrPath,
    candidate: StrPath | None = None,
    *,
    to: str | None = None,
    include_dirs: Sequence[StrPath] = (),
    defines: Sequence[str] = (),
    build_dir: StrPath | None = None,
    spec: StrPath | kernels.Spec | None = None,
    reference: StrPath | None = None,
    double_as_float: bool = False,
    single_source: bool = False,
    **how: Unpack[settings.CheckOptions],
) -> Check:
    """Run the CUDA at `original` and its port at `candidate`, and compare them.

    Without a candidate, `original` is first translated into a temporary folder. A `reference` is a C
    function that takes the original's place; with neither `to` nor a candidate, it judges the CUDA itself.
    docs/api.md lists the options. Raises PorterError for bad options or unreadable input.
    """
    against = references.given(reference)
    is_for_cuda = (against and candidate is None) or os.fspath(original).endswith(".hip")
    to = to or _recorded_target(candidate) or ("cuda" if is_for_cuda else "hip")
    target = references.find_target(to, against, original)
    scope = scope_for([target], double_as_float=double_as_float, single_source=single_source)
    if double_as_float and candidate is not None:
        raise PorterError("--double-as-float has no use with a candidate, which tells how it was translated")
    options = settings.make_options(**how)
    source = inputs.given(original, include_dirs, defines, build_dir)
    with process.interruptible(), tempfile.TemporaryDirectory(prefix="porter-port-") as scratch:
        build = references.set_aside(against, _find_original(source, target, has_candidate=bool(candidate)))
        if target and target.name == "hip" and not against and extensions.is_one(source.path, build.programs):
            return _check_extension(source.path, build, candidate, options, spec, Path(scratch))
        given_spec, translation, singly = specs.given(spec, build), None, None
        if candidate is None and target and bare_ports.is_needed(target):
            singly = bare_ports.BarePorts(source.path, target, Path(scratch), scope, only_templates=False)
        if candidate is not None:
            place = source._replace(path=inputs.as_path(candidate), build_dir=None)
            ported = find_port(place, target) if target else place.find_programs()
        elif target is None or (
            singly and (against or all(specs.choose(one, given_spec)[0] for one in build.programs))
        ):
            ported = build._replace(notes=())  # for a target it only stands in, until each kernel is ported
        else:  # its manifest holds the flags, translated
            folder = Path(scratch, "port")
            programs = [
                as_checked(one, target, is_alone=bool(given_spec or against)) for one in build.programs
            ]
            translation = translate_programs(source.path, programs, target, folder, scope=scope)
            translation = translation._replace(output=None)
            ported = inputs.Input(folder).find_programs(target.dialect)
        name = target.name if target else "cuda"
        results = check_builds(
            build, ported, name, options, given_spec, singly, against, as_cuda_too=single_source
        )
        translation = translation or (singly.translation if singly else None)
    notes = (
        *build.notes,
        *ported.notes,
        *macro_notes(pairs(build, ported, may_lack_some=True)),
        *settings.notes_on(options),
    )
    return Check(name, results, translation, notes)


def _recorded_target(candidate: StrPath | None) -> str | None:
    """That of a folder that porter wrote."""
    folder = None if candidate is None else inputs.as_path(candidate)
    return manifest.read(folder).target if folder and os.path.isfile(folder / manifest.NAME) else None


def _find_original(source: inputs.Input, target: targets.Target | None, *, has_candidate: bool) -> Build:
    """A port to CUDA may be judged against CUDA too, as after a round trip."""
    build = source.find_programs(target.source if target else "cuda")
    units = (unit.path for program in build.programs for unit in program.units)
    if not target or target.source != "hip" or not sources.are_plainly_cuda(list(units)):
        return build
    if not has_candidate:
        raise PorterError(
            f"{source.path}: is CUDA already, and --to cuda takes HIP; name a candidate, or a --reference"
        )
    return source.find_programs()


def _check_extension(
    path: Path,
    build: Build,
    candidate: StrPath | None,
    options: checker.Options,
    spec: StrPath | kernels.Spec | None,
    scratch: Path,
) -> Check:
    translation = None
    if candidate is None:
        candidate = scratch / "port"
        translation = translate_programs(path, build.programs, targets.find("hip"), candidate)
        translation = translation._replace(output=None)

    def judge(original: Program, ported: Program) -> CheckResult:
        given = specs.choose(original, specs.given(spec, build))[1]
        return kernels.check_kernels(original, ported, target="hip", options=options, spec=given)

    results = extensions.check(path, build.programs, inputs.as_path(candidate), scratch, judge)
    return Check("hip", results, translation, (*build.notes, *settings.notes_on(options)))


def scope_for(
    chosen: Sequence[targets.Target | None], *, double_as_float: bool, single_source: bool = False
) -> Scope:
    """Raises PorterError if an option is for none of the targets."""
    if double_as_float and not any(one and one.name == "metal" for one in chosen):
        raise PorterError(f"--double-as-float is for metal, not {chosen[0].name if chosen[0] else 'cuda'}")
    if single_source and not any(one and one.name == "hip" for one in chosen):
        raise PorterError(f"--single-source is for hip, not {chosen[0].name if chosen[0] else 'cuda'}")
    return Scope(double_as_float=double_as_float, single_source=single_source)


def as_checked(program: Program, target: targets.Target, *, is_alone: bool) -> Program:
    """Only a SYCL port with no `main` is sure to carry the calls that launch its kernels alone."""
    return with_defines(program, [_NO_MAIN]) if target.dialect == "sycl" and is_alone else program


def find_port(source: inputs.Input, target: targets.Target) -> Build:
    """A macro that names something of CUDA's keeps the value that porter translated it to."""
    ported = source.find_programs(target.dialect)
    if ported.origin != "manifest" or not any(map(_names_cuda, source.defines)):
        return ported
    own = source._replace(defines=()).find_programs(target.dialect)
    known = {_macro_name(one) for program in own.programs for unit in program.units for one in unit.defines}
    defines = tuple(one for one in source.defines if not (_names_cuda(one) and _macro_name(one) in known))
    return source._replace(defines=defines).find_programs(target.dialect)


def _macro_name(define: str) -> str:
    return define.partition("=")[0]


def _names_cuda(define: str) -> bool:
    return bool(_CUDA_NAME.search(define.partition("=")[2]))


def check_builds(
    build: Build,
    ported: Build,
    target: str,
    options: checker.Options,
    spec: Path | kernels.Spec | None = None,
    port: kernels.Porter | None = None,
    reference: kernels.Reference | None = None,
    *,
    as_cuda_too: bool = False,
) -> dict[str, CheckResult]:
    """A single source that porter made is checked as CUDA too, unasked."""

    def judge(original: Program, candidate: Program, target: str) -> CheckResult:
        is_bare, own_spec = specs.choose(original, spec, has_reference=bool(reference))
        if is_bare:
            return kernels.check_kernels(
                original,
                candidate,
                target=target,
                options=options,
                spec=own_spec,
                port=port,
                reference=reference and references.of_program(reference, original),
            )
        result = checker.check_programs(original, candidate, target=target, options=options)
        doubts = staging.doubts_about(options.arguments, options.data)
        return replace(result, warnings=(*result.warnings, *doubts))

    def judge_in_full(original: Program, candidate: Program) -> CheckResult:
        result = judge(original, candidate, target)
        if target == "hip" and (as_cuda_too or is_single_source(candidate)):
            return combined(result, judge(original, for_nvidia(candidate), "cuda"))
        return result

    unported = replace(not_run("the candidate has no port of this program", None), candidate_builds=False)
    results = {program.name: unported for program in build.programs}
    for original, candidate in pairs(build, ported, may_lack_some=True):
        if options.progress:
            options.progress(f"building {original.name}")
        try:
            results[original.name] = judge_in_full(original, candidate)
        except Exception as error:  # one program must not cost the others their verdicts
            if len(results) == 1 or os.environ.get("PORTER_TRACEBACK"):
                raise
            is_known = isinstance(error, PorterError)
            cause = "it can't be checked" if is_known else f"porter failed with {type(error).__name__}"
            results[original.name] = not_run(cause, str(error))
    return results


def macro_notes(paired: Iterable[tuple[Program, Program]]) -> Iterator[str]:
    """A port remembers the macros it was made with, which the user may have left out of the check."""
    for pair in paired:
        first, second = ({define for unit in program.units for define in unit.defines} for program in pair)
        if all(map(_has_values_of_macros, pair[1].units)):
            continue
        translated = set(map(_macro_name, filter(_names_cuda, first))) & set(map(_macro_name, second))
        if differing := sorted(
            one
            for one in (first ^ second) - {_NO_MAIN, DOUBLE_AS_FLOAT}
            if _macro_name(one) not in translated
        ):
            macros = ", ".join(differing)
            yield f"{pair[0].name}: only one side is built with {macros}; -D sets a macro for both"


def _has_values_of_macros(unit: Unit) -> bool:
    return unit.path.name.endswith((".cl", *described.SUFFIXES.values()))


def pairs(build: Build, ported: Build, *, may_lack_some: bool = False) -> list[tuple[Program, Program]]:
    """With `may_lack_some`, a port of porter's own may lack programs, as it does those that can't be read."""
    candidates = {program.name: program for program in ported.programs}
    if len(build.programs) == len(candidates) == 1:
        paired = [(build.programs[0], ported.programs[0])]
    else:
        paired = [(one, candidates[one.name]) for one in build.programs if one.name in candidates]
    is_excused = paired and may_lack_some and ported.origin == "manifest"
    if len(paired) < len(build.programs) and not is_excused:
        missing = ", ".join(one.name for one in build.programs if one.name not in candidates)
        raise PorterError(
            f"{ported.programs[0].root}: no port of {missing} here, only {', '.join(candidates)}; "
            "name the two files or folders of one program"
        )
    if ported.origin == "sources" and ported.programs != build.programs:
        return [(original, _with_flags_of(original, candidate)) for original, candidate in paired]
    return paired


def with_defines(program: Program, defines: Sequence[str]) -> Program:
    """They replace the program's own macros of the same names."""
    names = set(map(_macro_name, defines))
    units = (
        unit._replace(defines=(*(one for one in unit.defines if _macro_name(one) not in names), *defines))
        for unit in program.units
    )
    return program._replace(units=tuple(units))


def _with_flags_of(original: Program, candidate: Program) -> Program:
    """A candidate with no build of its own is built like the original."""
    by_stem = {unit.path.name.partition(".")[0]: unit for unit in original.units}
    units = []
    for unit in candidate.units:
        model = by_stem.get(unit.path.name.partition(".")[0], original.units[0])
        defines = unit.defines if _has_values_of_macros(unit) and unit.language == "c++" else model.defines
        units.append(unit._replace(defines=defines, standard=model.standard))
    return original._replace(name=candidate.name, root=candidate.root, units=tuple(units))
