"""The order of the rules, from files on disk to a Port."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from porter.frontends.launches import find_launches
from porter.frontends.tree import EVERYTHING, Extent, File, Tree, reach, with_includers
from porter.port import Port, PortedFile, Recipe
from porter.program import Program, Unit
from porter.targets.hip import helpers, narrowing
from porter.targets.hip.assembly import translate_assembly
from porter.targets.hip.clashes import avoid_clashes
from porter.targets.hip.compiler_macros import translate_compiler_macros
from porter.targets.hip.context import Group, Rewrite
from porter.targets.hip.coordinates import convert_coordinates
from porter.targets.hip.dialect import adapt_dialect, trim_launch_bounds
from porter.targets.hip.divergence import warn_of_divergence
from porter.targets.hip.error_state import ErrorRules
from porter.targets.hip.hazards import warn_of_hazards
from porter.targets.hip.host_math import find_math_users, needs_math_header, refuse_device_only_calls
from porter.targets.hip.includes import HELPER_HEADER, add_includes, may_include_cuda, translate_includes
from porter.targets.hip.launches import translate_launch
from porter.targets.hip.libraries.calls import write_reshaped
from porter.targets.hip.libraries.linking import with_used_libraries
from porter.targets.hip.libraries.namespaces import translate_namespaces
from porter.targets.hip.libraries.runtime_source import warn_of_runtime_source
from porter.targets.hip.libraries.words import adapt_library_uses
from porter.targets.hip.names import ERROR_READERS, rename_uses, translate_define, warn_of_unknown_calls
from porter.targets.hip.openmp import warn_of_openmp_tests
from porter.targets.hip.own_names import cuda_uses
from porter.targets.hip.pasting import find_pastes, translate_paste
from porter.targets.hip.prototypes import repeat_execution_spaces
from porter.targets.hip.pytorch.recognition import is_extension
from porter.targets.hip.shared_objects import leave_shared_objects_raw
from porter.targets.hip.vectors import keep_vector_meaning
from porter.targets.layout import Layout, build_settings, file_diagnostics, main_file
from porter.targets.mpi import DEVICE_POINTER, mpi_warnings


def translate(
    path: Path,
    programs: Sequence[Program],
    extent: Extent = EVERYTHING,
    *,
    keep_names: bool = False,
    single_source: bool = False,
) -> Port:
    """Ports the file or folder at `path`, the units of `programs`, and every local file that they include."""
    tree = Tree(path, programs, extent)
    if not keep_names and is_extension(tree):
        from porter.targets.hip.pytorch.building import Extension  # late, as below

        return Extension(tree, programs).build()
    if single_source:
        from porter.targets.hip.single.building import SingleSource  # late: the usual port must start fast

        return SingleSource(tree, programs).build()
    return PortBuilder(tree, programs, keep_names).build()


def is_ported_whole(tree: Tree, *, single_source: bool) -> bool:
    """Whether the port of each file depends on all the others, through the macros of one header."""
    return single_source or is_extension(tree)


class PortBuilder:
    def __init__(self, tree: Tree, programs: Sequence[Program], keep_names: bool) -> None:
        self._tree = tree
        self._programs = programs
        self._main = main_file(tree)
        self._layout = Layout(tree, HELPER_HEADER, None if keep_names else ".hip")
        self._defines, self._search_paths = build_settings(tree, self._layout, programs)
        self._already_hip = _already_hip(tree)
        self._files: list[PortedFile] = []
        self._diagnostics = list(file_diagnostics(tree, self._layout))
        self._helpers: set[str] = set()
        self._header_lines: dict[str, None] = {}
        self._with_launches: set[File] = set()
        self._libraries: dict[File, set[str]] = {}
        self._ported_defines: dict[tuple[File, str], str] = {}

    def build(self) -> Port:
        for group in self._all_groups():
            self.add_group(group)
        return self.finish()

    def add_group(self, group: Group) -> None:
        group.shared, group.words_elsewhere = self._tree.shared, self._tree.words_elsewhere
        rewrites = self._begin(group)
        self._with_launches |= apply_rules(rewrites, group)
        for file, rewrite in rewrites.items():
            translate_includes(rewrite, self._layout, self._search_paths.get(file, ()))
            self._libraries[file] = rewrite.libraries
            for define in self._defines.get(file, ()):
                self._ported_defines[file, define] = translate_define(rewrite, define)
        self._header_lines.update(group.header_lines)
        self._complete(rewrites)

    def finish(self) -> Port:
        layout, files = self._layout, self._all_files()
        linked = (with_used_libraries(program, self._tree, self._libraries) for program in self._programs)
        programs = (layout.ported_program(program, self._port_unit) for program in linked)
        main = PurePosixPath(layout.places[self._main]) if self._main else None
        return Port("hip", tuple(files), main, tuple(programs), tuple(self._diagnostics))

    def _all_groups(self) -> Iterable[Group]:
        for members in self._tree.groups():
            yield Group(members, {define for file in members for define in self._defines.get(file, ())})

    def _begin(self, group: Group) -> dict[File, Rewrite]:
        return {file: Rewrite(file, group) for file in group.files}

    def _complete(self, rewrites: dict[File, Rewrite]) -> None:
        add_headers(rewrites, self._layout)
        for rewrite in rewrites.values():
            self._add_file(rewrite)

    def _all_files(self) -> list[PortedFile]:
        if not self._helpers:
            return self._files
        recipe = Recipe(_helper_header, (tuple(sorted(self._helpers)), tuple(self._header_lines)))
        return [*self._files, recipe.file(PurePosixPath(HELPER_HEADER))]

    def _port_unit(self, file: File, unit: Unit) -> Unit:
        is_hip = unit.language == "cuda" or file in self._with_launches
        defines = tuple(self._ported_defines[file, define] for define in unit.defines)
        return unit._replace(language="hip" if is_hip else unit.language, defines=defines)

    def _add_file(self, rewrite: Rewrite, edited: str | None = None) -> None:
        source = rewrite.code.source
        text = source.text
        if rewrite.file not in self._already_hip:
            text = rewrite.edits.apply() if edited is None else edited
            self._helpers |= rewrite.helpers
            self._diagnostics += rewrite.all_diagnostics()
        place = PurePosixPath(self._layout.places[rewrite.file])
        self._files.append(PortedFile(place, text.encode("latin-1"), source.path))


def apply_rules(rewrites: dict[File, Rewrite], group: Group) -> set[File]:
    """Rules that claim words come before plain renaming. Returns the files that launch kernels."""
    for rewrite in rewrites.values():
        translate_compiler_macros(rewrite)
        warn_of_openmp_tests(rewrite)
        adapt_dialect(rewrite)
        leave_shared_objects_raw(rewrite)
    avoid_clashes(rewrites)
    repeat_execution_spaces(rewrites)
    pastes = find_pastes(rewrites)
    translate_namespaces(rewrites, group)
    uses = cuda_uses(rewrites)
    reshaped = adapt_library_uses(rewrites, uses)
    reads_errors = any(found.get(name) for found in uses.values() for name in ERROR_READERS) or any(
        name in paste.formed for paste in pastes for name in ERROR_READERS
    )
    reads_errors = reads_errors or group.error_is_read_elsewhere
    errors = ErrorRules(group)
    with_launches = set()
    for file, rewrite in rewrites.items():
        launches = list(find_launches(file.code))
        for launch in launches:
            translate_launch(rewrite, launch)
        if launches:
            with_launches.add(file)
        if reads_errors or (rewrite.is_shared and not group.words_elsewhere.isdisjoint(ERROR_READERS)):
            calls = [word for name, words in uses[file].items() if name.startswith("cuda") for word in words]
            errors.record(rewrite, launches, calls)
        elif group.lacks_main:
            errors.record(rewrite, launches, ())
    keep_vector_meaning(rewrites)
    convert_coordinates(rewrites)
    for paste in pastes:
        translate_paste(paste)
    warn_of_unknown_calls(rewrites)
    for file, place, message, help in mpi_warnings(group.files, "hip"):
        rewrites[file].report(DEVICE_POINTER, place, message, help)
    for file, rewrite in rewrites.items():
        rename_uses(rewrite, uses[file])
        refuse_device_only_calls(rewrite)
        warn_of_hazards(rewrite)
        warn_of_divergence(rewrite)
        warn_of_runtime_source(rewrite)
        write_reshaped(rewrite, reshaped.get(file, []))
        rewrite.edits.settle()
        trim_launch_bounds(rewrite)
        translate_assembly(rewrite)
    return with_launches


def add_headers(rewrites: dict[File, Rewrite], layout: Layout) -> None:
    """A unit includes the helpers for its headers too, which may come after its macros or in a scope."""
    users = with_includers(file for file, rewrite in rewrites.items() if rewrite.helpers)
    without_cuda = read_without_cuda(rewrites) if users else {}
    math_users = find_math_users(rewrites)
    for file, rewrite in rewrites.items():
        is_lone_header = not file.language and not file.includers
        needs_runtime = file.language == "cuda" or (is_lone_header and has_device_code(file))
        needs_helpers = not rewrite.is_c and bool(rewrite.helpers or (file in users and not file.includers))
        needs_helpers |= file in users and file.language in ("cuda", "c++")
        needs_helpers &= file not in without_cuda or file.language == "cuda"
        others = ["#include <math.h>"] if needs_math_header(file, math_users) else []
        if not rewrite.is_c and narrowing.may_narrow(rewrite):
            others.append(narrowing.PRAGMA)
        if needs_runtime or needs_helpers or others:
            add_includes(rewrite, layout, needs_runtime, needs_helpers, others)


def read_without_cuda(rewrites: dict[File, Rewrite]) -> dict[File, None]:
    """The files of C++ units that see nothing of CUDA. They may have a float3 of their own."""

    def sees_cuda(unit: File) -> bool:
        readers = [rewrites[file] for file in reach([unit], File.included)]
        return "<<<" in unit.code.text or any(
            may_include_cuda(reader) or not reader.helpers.isdisjoint(("preferred", "refused", "record"))
            for reader in readers
        )

    return reach((file for file in rewrites if file.language == "c++" and not sees_cuda(file)), File.included)


def has_device_code(file: File) -> bool:
    return "__global__" in file.code.words or (file.path.endswith(".cuh") and "__device__" in file.code.words)


def _already_hip(tree: Tree) -> set[File]:
    """The .hip files of the input, and the headers that only they include. They are copied as they are."""
    roots = [file for file in tree.files.values() if file.language or not file.includers]
    hip = reach((file for file in roots if file.path.endswith(".hip")), File.included)
    cuda = reach((file for file in roots if not file.path.endswith(".hip")), File.included) if hip else {}
    return hip.keys() - cuda.keys()


def _helper_header(used: Sequence[str], lines: Sequence[str]) -> bytes:
    text = helpers.header(used)
    if lines:
        text += (
            "\n// Names that this program overloads, or puts together with ##.\n" + "\n".join(lines) + "\n"
        )
    return text.encode("utf-8")
