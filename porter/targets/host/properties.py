"""Reports the facts about a device that a program asks for, and that the target doesn't tell."""

from __future__ import annotations

from porter.frontends.declarations import declaration_at
from porter.mappings.host import unknown_properties
from porter.targets.host import codes
from porter.targets.host.context import Group

_RECORDS = ("cudaDeviceProp", "cudaFuncAttributes")


def report_unknown_properties(group: Group) -> None:
    title = group.runtime.title
    for name, status in unknown_properties(group.runtime.target).items():
        is_field = not group.row(name)
        if name not in group.words or (is_field and not _may_be_cudas_field(group, name)):
            continue
        for rewrite, word in group.occurrences(name):
            if is_field and rewrite.code.before(word.start).text not in (".", "->"):
                continue
            if status == "assumed":
                message = f"{title} doesn't tell `{name}`, so the port gives a fixed value"
                rewrite.report(codes.ASSUMED_PROPERTY, word, message)
            else:
                rewrite.refuse(codes.NO_COUNTERPART, word, f"{title} doesn't tell `{name}`")


def _may_be_cudas_field(group: Group, name: str) -> bool:
    declared = (
        declaration_at(rewrite.code, word, rewrite.code.before(word.start))
        for rewrite, word in group.occurrences(name)
    )
    return not group.words.isdisjoint(_RECORDS) and not any(found and found.owner for found in declared)
