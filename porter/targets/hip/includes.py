"""#include lines: CUDA's headers, files that moved, and the headers that a port newly needs."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from porter.frontends.code import Code, Span
from porter.frontends.conditions import guarded_name
from porter.frontends.tree import Include
from porter.mappings import Row, hip_headers
from porter.source import UTF8_MARK
from porter.targets.hip import codes
from porter.targets.hip.context import Rewrite
from porter.targets.hip.layout import HELPER_HEADER, Layout

_RUNTIME = "hip/hip_runtime.h"
_SYSTEM_HEADER = (
    r"\w+|(?:sys|hip)/.*|(?:assert|ctype|errno|fcntl|float|getopt|inttypes|limits|malloc|math|memory|mpi|omp|pthread"
    r"|signal|std(?:arg|bool|def|int|io|lib)|strings?|time|unistd|windows)\.h"
)
_HEADER_WITH_CUDA = r"(?i)cuda|\.cuh?\Z|\A(?:cutil|helper_|THC/)"


def translate_includes(rewrite: Rewrite, layout: Layout, search_path: Sequence[str]) -> None:
    """`search_path` holds the include folders on which every unit that reads this file can rely."""
    adjacent: set[str] = set()  # what CUDA's headers became in the current run of includes
    run_end = 0
    for include in rewrite.file.includes:
        if rewrite.code.text[run_end : include.directive.start].strip():
            adjacent.clear()
        run_end = include.directive.end
        if include.targets:
            _follow_move(rewrite, include, layout, search_path)
        elif rewrite.is_for_rocm(include.start) or include.name in rewrite.file.unreadable_includes:
            continue
        elif row := _header_row(include.name):
            _replace_header(rewrite, include, row, layout, adjacent)
        elif _may_need_porting(include):
            message = f"{include.name} was not found, so it is not ported"
            rewrite.report(codes.INCLUDE_NOT_FOUND, Span(include.start, include.end), message)


def add_includes(
    rewrite: Rewrite, layout: Layout, needs_runtime: bool, needs_helpers: bool, others: Sequence[str]
) -> None:
    """Puts the headers ahead of the user's macros and code, as nvcc does with cuda_runtime.h."""
    code = rewrite.code
    offset = _top_of(code)
    lines = []
    leading = _leading_headers(rewrite, offset)
    if _RUNTIME in leading:
        offset = leading[_RUNTIME].directive.end + 1
    elif needs_runtime:
        lines.append(f"#include <{_RUNTIME}>")
    if needs_helpers and HELPER_HEADER not in leading:
        lines.append(f'#include "{_relative(HELPER_HEADER, layout.places[rewrite.file])}"')
    lines += others
    if not lines:
        return
    newline = code.source.newline
    if offset > len(code.text):
        offset, lines = len(code.text), ["", *lines]
    elif not leading and not re.match(
        r"[ \t]*(?:#\s*include|[\r\n]|\Z)", code.source.text[offset : offset + 80]
    ):
        lines.append("")
    rewrite.edits.insert_first(offset, newline.join(lines) + newline)


def may_include_cuda(rewrite: Rewrite) -> bool:
    """Whether a host compiler that reads this file may meet one of CUDA's headers."""
    return any(
        not include.targets
        and (_header_row(include.name) or _may_need_porting(include))
        and rewrite.without_nvcc.is_compiled(include.start) is not False
        for include in rewrite.file.includes
    )


def _may_need_porting(include: Include) -> bool:
    if include.quoted:
        return not re.fullmatch(_SYSTEM_HEADER, include.name)
    return re.search(_HEADER_WITH_CUDA, include.name) is not None


def _header_row(name: str) -> Row | None:
    headers = hip_headers()
    return headers.get(name) or headers.get(name.partition("/")[0] + "/")


def _replace_header(rewrite: Rewrite, include: Include, row: Row, layout: Layout, adjacent: set[str]) -> None:
    place = Span(include.start, include.end)
    if row.kind == "missing":
        rewrite.refuse(
            codes.NO_HEADER, place, f"{include.name} has no counterpart that porter maps", row.advice
        )
        return
    if row.kind == "helper" and rewrite.is_c_at(include.start):
        rewrite.refuse(
            codes.NEEDS_CXX, place, f"{include.name} needs porter_hip.h, but this file is compiled as C"
        )
        return
    if row.helper and not rewrite.is_c_at(include.start):
        rewrite.helpers.add(row.helper)
    directive, text = include.directive, rewrite.code.source.text
    if row.hip in adjacent and not text[include.end : directive.end].strip():
        rewrite.edits.replace(directive.start, min(directive.end + 1, len(text)), "")
    elif row.kind == "helper":
        rewrite.edits.replace(*place, f'"{_relative(HELPER_HEADER, layout.places[rewrite.file])}"')
    elif row.kind == "rename":
        rewrite.edits.replace(*place, f"<{row.hip}>")
    adjacent.add(row.hip)
    if row.advice:
        rewrite.report(codes.DIFFERS, place, f"{include.name} differs in HIP", row.advice)


def _follow_move(rewrite: Rewrite, include: Include, layout: Layout, search_path: Sequence[str]) -> None:
    own_place = layout.places[rewrite.file]
    target = layout.places[include.targets[0]]
    name = posixpath.join(posixpath.dirname(include.name), posixpath.basename(target))
    folders = [posixpath.dirname(own_place), *search_path] if include.quoted else search_path
    still_found = len(include.targets) > 1 or (
        not posixpath.isabs(name)
        and any(posixpath.normpath(posixpath.join(f, name)) == target for f in folders)
    )
    source = rewrite.code.source
    if not still_found:
        spelling = f'"{_relative(target, own_place)}"'
    elif name != include.name or "\\" in source.text[include.start : include.end]:
        spelling = f'"{name}"' if include.quoted else f"<{name}>"
    else:
        return
    rewrite.edits.replace(include.start, include.end, source.encode(spelling))


def _relative(target: str, includer: str) -> str:
    return posixpath.relpath(f"/{target}", posixpath.dirname(f"/{includer}"))


def _top_of(code: Code) -> int:
    """The start of the first line after the opening comments and the include guard."""
    blank = code.match(r"\s*", 0)
    first_token = blank.end() if blank else 0
    directives = code.directives
    floor = len(UTF8_MARK) if code.source.text.startswith(UTF8_MARK) else 0
    line_start = max(floor, code.text.rfind("\n", 0, first_token) + 1)
    if directives and directives[0].start == first_token:
        if code.match(r"#\s*pragma\s+once\b", first_token):
            return directives[0].end + 1
        return directives[1].end + 1 if _has_include_guard(code) else line_start
    # A comment that touches the first declaration belongs to it, unless it is a licence.
    comments = code.source.text[:line_start]
    gaps = [gap.end() for gap in re.finditer(r"\n[ \t\r]*\n", comments) if code.text[gap.end() - 1] == "\n"]
    attached = gaps[-1] if gaps else floor
    return (
        line_start if not attached > floor and len(comments) > floor and _opens_file(comments) else attached
    )


def _opens_file(comment: str) -> bool:
    return re.search(r"(?i)copyright|licen[cs]e|spdx|-\*-", comment) is not None


def _has_include_guard(code: Code) -> bool:
    depth = 0
    for directive in code.directives:
        depth += directive.keyword.startswith("if") - (directive.keyword == "endif")
        if depth == 0 or (depth == 1 and directive.keyword.startswith("el")):
            is_last = directive.keyword == "endif" and not code.text[directive.end :].strip()
            return is_last and guarded_name(code, 0) is not None
    return False


def _leading_headers(rewrite: Rewrite, offset: int) -> dict[str, Include]:
    """The system headers that the port includes from `offset` on, before anything of the user's."""
    headers: dict[str, Include] = {}
    for include in rewrite.file.includes:
        directive = include.directive
        if directive.start < offset:
            continue
        if (
            include.targets
            or directive.keyword != "include"
            or rewrite.code.text[offset : directive.start].strip()
        ):
            break
        row = _header_row(include.name)
        headers.setdefault(row.hip if row else include.name, include)
        offset = directive.end
    return headers
