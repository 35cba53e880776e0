"""Plans the check of a program's kernels: one harness for all, and the trials of each."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from porter.checker import executors
from porter.checker.building import Built, dialect_of
from porter.checker.compiler import BuildError
from porter.checker.executors import Executor, NoExecutor
from porter.checker.kernels import cases, choosing, guessing, hints, parameters, wording
from porter.checker.kernels.choosing import Choice, Variation
from porter.checker.kernels.fitting import Fit
from porter.checker.kernels.recipes import Subject
from porter.checker.kernels.signatures import Kernel, find_kernels
from porter.checker.kernels.spec import ONLY_KERNEL, KernelSpec, Place, Spec, load
from porter.checker.kernels.surveying import Obstacle, Surveying, Surveyor
from porter.checker.kernels.wrapping import Entry, Harness, harness_of, wrap
from porter.checker.options import Options, Trial
from porter.checker.running import runner_for, scratch_folder
from porter.checker.sources import Source
from porter.errors import PorterError
from porter.program import Program
from porter.verdict import CheckResult

WHOLE_PROGRAM = ""  # the kernel of the one plan of a program whose kernels can't be read

_MOST_INSTANCES = 8  # of one template
_NO_TRIALS = {
    "seeds": "no input is random",
    "sizes": "no size can vary; a spec names them under `sizes`",
    "values": "no input allows them; a spec lists them in `special_values`",
}

# Is given the check of the plan's candidate, to call with trials and with what stands for the original.
Judge = Callable[[Callable[[Sequence[Trial], Source], CheckResult]], CheckResult]


@dataclass(frozen=True)
class Plan:
    kernel: str
    harness: Harness  # the same in all plans of a program
    trials: tuple[Trial, ...] = ()  # none if there is an obstacle
    assumptions: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    skipped: Mapping[str, str] = field(default_factory=dict)  # why a stage has no trials
    obstacle: tuple[str, str] | None = None  # its cause and detail
    left_out: tuple[str, ...] = ()  # the program's kernels that were not asked for
    judge: Judge | None = None  # for a check against something other than the kernel itself


def plan(
    original: Program,
    *,
    spec: Path | Spec | None,
    options: Options,
    scratch: Path,
    make_planner: Callable[[Program, Spec | None, Options], Planner] | None = None,
) -> list[Plan]:
    """The trials' files are in `scratch`. Raises PorterError for a spec that is damaged or does not fit."""
    folder = Path(tempfile.mkdtemp(dir=scratch, prefix="cases-"))
    try:
        planner = (make_planner or Planner)(original, load(spec) if isinstance(spec, Path) else spec, options)
        planner.add_instances()
        with planner.start(folder):
            return [replace(planner.plan(kernel), left_out=planner.left_out) for kernel in planner.kernels]
    except Obstacle as obstacle:
        return [Plan(WHOLE_PROGRAM, harness_of(()), obstacle=(obstacle.cause, obstacle.detail))]


def initial_spec(original: Program, options: Options | None = None) -> str:
    """The text of a spec that holds what a check would assume."""
    try:
        with (
            scratch_folder() as scratch,
            Planner(original, None, options or Options()).start(scratch) as planner,
        ):
            return wording.spec_text([(kernel, planner.choose(kernel)) for kernel in planner.kernels])
    except Obstacle as obstacle:
        raise PorterError(f"{original.name}: {obstacle.cause}\n{obstacle.detail}".strip()) from obstacle


class Planner:
    """Its constructor and `start` raise Obstacle for what stops all kernels."""

    def __init__(
        self, program: Program, spec: Spec | None, options: Options, found: Sequence[Kernel] | None = None
    ) -> None:
        """`found` are the program's kernels, if they are known."""
        self._first_number = 0
        self._program = program
        self._options = options
        try:
            if found is None:
                self._executor: Executor = executors.choose(dialect_of(program), "cpu")[0]
                found = find_kernels(program, dialect_of(program))
        except NoExecutor as lack:
            raise Obstacle(*lack.args) from lack
        except BuildError as error:
            raise _unbuilt(error) from error
        self._obstacles: dict[Kernel, Obstacle] = {}
        named = {kernel.name: kernel for kernel in reversed(found)}
        for kernel in found:
            if named[kernel.name] is not kernel:
                detail = "several kernels have its name, and a spec can't tell them apart"
                self._obstacles[named[kernel.name]] = Obstacle("the kernel needs a program", detail)
        every = [kernel for kernel in found if named[kernel.name] is kernel]
        self._specs = self._assign(spec, every)
        self.kernels = self._select(every)
        self.left_out = tuple(kernel.name for kernel in every if kernel not in self.kernels)
        if not self.kernels:
            raise Obstacle("the original has no main and no kernel", "there is nothing to run")
        self._entries: dict[Kernel, Entry] = {}

    def add_instances(self) -> None:
        """A spec's types and values suit one instantiation, so a kernel that has one gets no more."""
        kernels = []
        for kernel in self.kernels:
            kernels.append(kernel)
            is_open = self._spec_of(kernel)[0] == KernelSpec() and kernel not in self._obstacles
            if is_open and kernel.template_parameters is not None:
                further = guessing.mentioned_templates(kernel)[1:_MOST_INSTANCES]
                kernels += [replace(kernel, instance=one) for one in further]
        self.kernels = kernels

    @contextmanager
    def start(self, folder: Path) -> Iterator[Planner]:
        self._folder = folder
        wrapped, built = self._build()
        self._harness = harness_of([*self._entries.values()])
        quiet = Options(limits=self._options.limits)
        with runner_for(wrapped, quiet) as runner:
            surveyor = Surveyor(runner, self._executor, built, folder)
            self._surveyor: Surveying = surveyor
            self._described = surveyor.describe()
            yield self

    def choose(self, kernel: Kernel) -> Choice | Obstacle:
        try:
            return choosing.choose(self._surveyor, self._subject(kernel))
        except Obstacle as obstacle:
            return obstacle

    def _subject(self, kernel: Kernel) -> Subject:
        """Raises Obstacle."""
        if kernel in self._obstacles:
            raise self._obstacles[kernel]
        if self._options.progress:
            self._options.progress(f"finding a launch for {kernel.label}")
        entry, number = self._entries[kernel], self._first_number + [*self._entries].index(kernel)
        given, place = self._spec_of(kernel)
        given = replace(given, frees_sizes=self._options.frees_sizes)
        bound = parameters.bind(kernel, self._described[number], given, place)
        return Subject(kernel, number, entry.expression, entry.template, bound, given, place)

    def plan(self, kernel: Kernel) -> Plan:
        choice = self.choose(kernel)
        if isinstance(choice, Obstacle):
            return Plan(kernel.label, self._harness, obstacle=(choice.cause, choice.detail))
        planned = Plan(kernel.label, self._harness, assumptions=tuple(wording.assumptions(choice.fit)))
        if unwritten := "\n".join(wording.unwritten_outputs(choice.fit)):
            return replace(planned, obstacle=("the original writes only part of its output", unwritten))
        planned = self._with_trial(replace(planned, warnings=tuple(wording.shortfalls(choice))), choice.fit)
        if not self._options.thorough:
            return planned
        variations = choosing.vary(choice.fit, partial(choosing.fitted, self._surveyor))
        return self._with_variations(planned, choice.fit, variations)

    def _with_trial(self, planned: Plan, fit: Fit) -> Plan:
        kernel, warnings = fit.recipe.subject.kernel, [*planned.warnings]
        if not self._options.thorough:
            warnings += wording.untried_flags(fit)
        if kernel.instance is None:
            if unchecked := self._unchecked_instances(kernel):
                warnings.append(wording.unchecked_instances(unchecked))
            warnings += [wording.HOST_LAUNCHES] * bool(hints.launched_templates(kernel))
        return replace(planned, trials=(self._trial("default", "", fit),), warnings=tuple(warnings))

    def _unchecked_instances(self, kernel: Kernel) -> list[str]:
        if kernel.template_parameters is None:
            return []
        used = [*map(kernel.spelled, guessing.mentioned_templates(kernel))]
        if self._spec_of(kernel)[0].template is None:  # else the spec settles what these stand for
            used += [
                kernel.spelled(["..."] if one is None else one) for one in hints.launched_templates(kernel)
            ]
        checked = {entry.expression.replace(" ", "") for entry in self._entries.values()}
        return [one for one in dict.fromkeys(used) if one.replace(" ", "") not in checked]

    def _with_variations(self, planned: Plan, model: Fit, variations: Iterable[Variation]) -> Plan:
        trials, warnings, skipped = [*planned.trials], [*planned.warnings], dict(_NO_TRIALS)
        for stage, label, outcome in variations:
            if isinstance(outcome, Obstacle):
                warnings.append(f"not tried with {label}, as {outcome.cause}: {outcome.detail}")
                skipped[stage] = "the original can't take any of them"
            else:
                trials.append(self._trial(stage, label, outcome))
        is_chosen = any(
            one.given.special_values is None and model.recipe.spec.arguments[one.name].special_values
            for one in model.recipe.subject.parameters
        )
        special = ", ".join(one.label.split()[0] for one in trials if one.label.endswith(" values"))
        assumed = [f"inputs with no range of their own may be: {special}"] * bool(is_chosen and special)
        return replace(
            planned,
            trials=tuple(trials),
            assumptions=(*planned.assumptions, *assumed),
            warnings=tuple(warnings),
            skipped={
                stage: why for stage, why in skipped.items() if all(one.stage != stage for one in trials)
            },
        )

    def _trial(self, stage: str, label: str, fit: Fit) -> Trial:
        path = Path(tempfile.mkdtemp(dir=self._folder)) / cases.FILE_NAME
        cases.write(fit.case, path)
        return Trial(stage, label, (cases.FILE_NAME,), {cases.FILE_NAME: path}, fit.recipe.spec.tolerance)

    def _spec_of(self, kernel: Kernel) -> tuple[KernelSpec, Place]:
        return self._specs.get(kernel, (KernelSpec(), Place(kernel.unit.path.name, (kernel.name,))))

    def _assign(self, spec: Spec | None, kernels: Sequence[Kernel]) -> dict[Kernel, tuple[KernelSpec, Place]]:
        assigned: dict[Kernel, tuple[KernelSpec, Place]] = {}
        for name, given in spec.kernels.items() if spec else ():
            assert spec is not None
            matching = _named(kernels, name)
            if len(matching) != 1 and name == ONLY_KERNEL:
                names = ", ".join(one.name for one in kernels) or "none"
                raise PorterError(f"{self._program.name}: say which kernel to check; it has {names}")
            if len(matching) != 1:
                Place(spec.place(name).origin, ("kernels",)).refuse_unknown(
                    [name], [one.name for one in kernels], "kernel"
                )
            if given.template is not None and matching[0].template_parameters is None:
                (spec.place(name) / "template").refuse("the kernel is not a template")
            if matching[0] in assigned:
                spec.place(name).refuse(
                    f"{assigned[matching[0]][1].origin} has a table for this kernel already"
                )
            assigned[matching[0]] = given, spec.place(name)
        return assigned

    def _select(self, kernels: Sequence[Kernel]) -> list[Kernel]:
        for name in self._options.kernels:
            if not _named(kernels, name):
                names = ", ".join(one.name for one in kernels) or "none"
                raise PorterError(f"{self._program.name}: there is no kernel `{name}`; it has {names}")
        wanted = {kernel for name in self._options.kernels for kernel in _named(kernels, name)}
        return [kernel for kernel in kernels if kernel in wanted or not wanted]

    def _build(self) -> tuple[Program, Built]:
        """One build, unless a template's first choice of arguments does not compile."""
        choices = {kernel: self._choices(kernel) for kernel in self.kernels if kernel not in self._obstacles}
        self._entries = {kernel: entries[0] for kernel, entries in choices.items() if entries}
        try:
            built = self._try([*self._entries.values()])
        except BuildError:
            try:
                self._try([entry for entry in self._entries.values() if entry.template is None])
                self._entries = {
                    kernel: entry
                    for kernel, entries in choices.items()
                    if (entry := self._first_that_builds(kernel, entries))
                }
                # A first choice that failed may have given way to one of the further instantiations.
                firsts = [entry for kernel, entry in self._entries.items() if kernel.instance is None]
                self._entries = {
                    kernel: entry
                    for kernel, entry in self._entries.items()
                    if kernel.instance is None or entry not in firsts
                }
                built = self._try([*self._entries.values()])
            except BuildError as error:
                raise _unbuilt(error) from error
        self.kernels = [one for one in self.kernels if one.instance is None or one in self._entries]
        for kernel in choices.keys() - self._entries.keys():
            names = ", ".join(one.name for one in kernel.template_parameters or ())
            self._obstacles[kernel] = Obstacle(
                "the kernel needs a launch spec", f"give `template`, for {names}"
            )
        return built

    def _choices(self, kernel: Kernel) -> list[Entry]:
        given = self._spec_of(kernel)[0].template if kernel.instance is None else kernel.instance
        templates: list[tuple[str, ...] | None] = [given]
        if given is None and kernel.template_parameters is not None:
            templates = [*dict.fromkeys(guessing.guess_templates(kernel))]
        return [
            Entry(kernel.name, one, tuple(variable.name for variable in kernel.variables))
            for one in templates
        ]

    def _first_that_builds(self, kernel: Kernel, entries: Sequence[Entry]) -> Entry | None:
        given, place = self._spec_of(kernel)
        for entry in entries:
            try:
                if entry.template is not None:
                    self._try([entry])
                return entry
            except BuildError as error:
                if given.template is not None:
                    (place / "template").refuse(f"{entry.expression} does not compile: {error.cause}")
        return None

    def _try(self, entries: Sequence[Entry]) -> tuple[Program, Built]:
        wrapped = wrap(self._program, harness_of(entries), self._folder)
        return wrapped, self._executor.build(wrapped)


def _named(kernels: Sequence[Kernel], name: str) -> list[Kernel]:
    """A namespace may be left out."""
    exact = [one for one in kernels if one.name == name]
    return exact or [one for one in kernels if name in (one.definition.name, ONLY_KERNEL)]


def _unbuilt(error: BuildError) -> Obstacle:
    errors = [line[:300] for line in error.log.splitlines() if "error" in line] or error.log.splitlines()
    return Obstacle(f"the original does not build on the emulator: {error.cause}", "\n".join(errors[:4]))
