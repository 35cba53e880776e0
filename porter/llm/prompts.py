"""Fills a template with what a model needs to write one piece. docs/llm.md describes the templates."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from porter import mappings
from porter.api.inputs import StrPath, as_path
from porter.errors import PorterError
from porter.files import read_text
from porter.llm import functions, pieces
from porter.llm.constants import Constant
from porter.llm.functions import as_text
from porter.llm.job import Job
from porter.llm.models import Message
from porter.llm.pairs import Pairs
from porter.llm.pieces import Piece
from porter.mappings import inverse

_FOLDER = Path(__file__).with_name("templates")
_PRESETS = {"cass": "hip"}  # each with the one target that it asks for
_TITLES = {"hip": "HIP", "sycl": "SYCL", "opencl": "OpenCL", "metal": "Metal", "cpu": "CPU", "cuda": "CUDA"}
_SECTION = re.compile(r"^\[(\w+)\][ \t]*\n", re.M)
_FIELD = re.compile(r"\{(\w+)\}")


def _sections(path: Path) -> dict[str, str]:
    lines = re.split(r"\r\n?|\n", read_text(path))
    first, *rest = _SECTION.split("\n".join(line if line.strip() else "" for line in lines))
    found = {"user": first} | dict(zip(rest[::2], rest[1::2], strict=True))
    return {name: text.strip("\n") for name, text in found.items()}


def _filled(template: str, fields: dict[str, str]) -> str:
    """In one pass, so that braces in the code stay as they are. An empty field takes its paragraph along."""
    paragraphs = (
        _FIELD.sub(lambda found: fields.get(found[1], found[0]), paragraph)
        for paragraph in template.split("\n\n")
        if "{source}" in paragraph or all(fields.get(name) != "" for name in _FIELD.findall(paragraph))
    )
    return "\n\n".join(paragraphs)


class Template:
    def __init__(self, choice: StrPath | None) -> None:
        self.name = "default" if choice is None else Path(choice).name
        self.only_target = _PRESETS.get(choice) if isinstance(choice, str) else None
        self.sections = _sections(_FOLDER / "default.md")
        if choice is not None:
            own = _sections(_FOLDER / f"{choice}.md" if self.only_target else as_path(choice))
            if unknown := sorted(own.keys() - self.sections.keys()):
                known = ", ".join(self.sections)
                raise PorterError(f"{choice}: there is no section [{unknown[0]}]; available: {known}")
            if "{source}" not in own["user"]:
                raise PorterError(f"{choice}: a prompt needs {{source}}, where the code to port goes")
            self.sections |= {"system": "", **own}


class Prompter:
    def __init__(self, template: Template, job: Job, pairs: Pairs, constants: Sequence[Constant]) -> None:
        self._sections = template.sections
        self._job = job
        self._pairs = pairs
        self._constants = constants

    def openings(self, piece: Piece, problem: str = "") -> Iterator[tuple[list[Message], str | None]]:
        """The fullest first, each with what it leaves out. All hold the whole of the code to port."""
        fields = self._fields(piece) | {"problem": problem}
        yield self._messages(fields), None
        yield self._messages(fields | {"examples": ""}), "examples"
        yield self._messages(fields | {"examples": "", "context": ""}), "examples and the code around it"

    def repair(self, piece: Piece, feedback: str) -> Message:
        return Message("user", _filled(self._sections["repair"], {"feedback": feedback, "name": str(piece)}))

    def _messages(self, fields: dict[str, str]) -> list[Message]:
        roles = ("system", "user") if self._sections["system"] else ("user",)
        return [Message(role, _filled(self._sections[role], fields)) for role in roles]  # type: ignore[arg-type]

    def _fields(self, piece: Piece) -> dict[str, str]:
        job, target = self._job, self._job.target.name
        own = [text for path, text in job.sources.items() if job.files[piece.file] in (None, path)]
        ported = job.texts[piece.file]
        if piece.function:
            found = (job.sources[path][one.start : one.end] for path, one in pieces.namesakes(job, piece))
            source = "\n\n".join(found) or ported[piece.start : piece.end]
            called = functions.words(source) - {piece.function}
            context = [functions.outline(ported, called)]
        else:
            source = "\n".join(own)
            others = (name for name in job.files if name != piece.file and job.files[name])
            context = [f"// {name}\n{functions.outline(job.texts[name])}" for name in others]
        has_frame = piece.function is None and target not in ("hip", "cuda")
        wants_examples = any("{examples}" in self._sections[role] for role in ("system", "user"))
        pairs = self._pairs.nearest(source) if wants_examples else []
        fields = {
            "target": _TITLES[target],
            "language": "HIP" if target == "cuda" else "CUDA",
            "name": str(piece),
            "source": as_text(source).strip("\r\n"),
            "context": as_text("\n".join(context)).strip(),
            "draft": as_text(ported[piece.start : piece.end]) if piece.function else "",
            "frame": as_text(functions.outline(ported)).strip() if has_frame else "",
            "rules": read_text(_FOLDER / f"{target}.md").strip(),
            "mappings": "\n".join(_mappings(source, target)),
            "constants": ", ".join(dict.fromkeys(map(str, self._constants))),
            "examples": "\n\n".join(
                _filled(
                    self._sections["example"], {"original": one.original.strip(), "port": one.port.strip()}
                )
                for one in pairs
            ),
        }
        return fields | {"task": _filled(self._sections["function" if piece.function else "file"], fields)}


def _mappings(source: str, target: str) -> Iterator[str]:
    title = _TITLES[target]
    for name in sorted(functions.words(source)):
        page = (inverse.explain(name) if target == "cuda" else mappings.explain(name)) or ""
        lines = [line.strip() for line in page.splitlines()[1:] if line.strip().startswith(title)]
        if said := [line.removeprefix(title).lstrip(":, ") for line in lines if "the same name" not in line]:
            yield f"- {name}: {'; '.join(said)}"
