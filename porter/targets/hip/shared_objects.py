"""__shared__ objects of a class with a constructor. nvcc warns and doesn't run it; clang stops."""

from __future__ import annotations

import re

from porter.frontends.declarations import function_around
from porter.targets.hip.context import Group, Rewrite

_DECLARATION = r"\s+((?:\w+::)*(\w+)(?:\s*<[^;()]{1,80}>)?)\s+(\w+)\s*((?:\[[^\[\];]{1,80}\]\s*)*);"


def leave_shared_objects_raw(rewrite: Rewrite) -> None:
    code = rewrite.code
    for word in code.occurrences("__shared__"):
        found = code.match(_DECLARATION, word.end)
        if not found or not _is_constructed(rewrite.group, found.group(2), 3):
            continue
        if code.lead_in(word.start).strip() in ("", "static") and function_around(code, word.start):
            name = found.group(3)
            rewrite.edits.insert(found.start(1), "porter::unconstructed<")
            rewrite.edits.replace(found.end(1), found.start(4), "")
            rewrite.edits.insert(found.end(4), f"> {name}_bytes; auto& {name} = {name}_bytes.object()")
            rewrite.helpers.add("unconstructed")


def _is_constructed(group: Group, name: str, depth: int) -> bool:
    """Whether making a `name` with no arguments runs any code."""
    if name not in group.constructed:
        group.constructed[name] = name == "dim3"
        if body := _class_body(group, name):
            constructor = rf"(?<![~\w]){name}\s*\((?:\s*|void|[^(),]*=[^()]*)\)\s*(?::|\{{\s*[^\s}}])"
            members = body[1:-1]
            for _ in range(8):
                members = re.sub(r"\{[^{}]*\}", ";", members)
            fields = re.findall(
                r"(?:\A|(?<=[;:]))\s*(\w+)[\w\s]*\s\w+\s*(?:\[[^\[\]]*\]\s*)*([;,=])", members
            )
            fields = [
                field for field in fields if field[0] not in ("static", "using", "typedef", "constexpr")
            ]
            group.constructed[name] = bool(re.search(constructor, body)) or any(
                sign == "=" or (depth > 0 and _is_constructed(group, kind, depth - 1))
                for kind, sign in fields
            )
    return group.constructed[name]


def _class_body(group: Group, name: str) -> str:
    for code in (file.code for file in group.files):
        for start in code.find(name)[:3]:
            is_class = code.before(start).text in ("struct", "class")
            if is_class and (body := code.brackets_after(start + len(name), "{")):
                return code[body][:20_000]
    return ""
