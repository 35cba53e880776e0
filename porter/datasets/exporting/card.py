"""The dataset card: a README with Hugging Face's front matter, from counts of what was exported."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import porter
from porter.datasets import opening
from porter.datasets.rows import SPLITS, Row
from porter.diagnostics import printable
from porter.llm.prompts import Template

_TEMPLATE = Path(__file__).with_name("card.md")
_MOST_ORIGINS = 100
# Those of SPDX's identifiers that the Hub knows. It refuses a card that names another.
_HUB_LICENCES = frozenset(
    "agpl-3.0 apache-2.0 artistic-2.0 bsd-2-clause bsd-3-clause bsd-3-clause-clear bsl-1.0 cc-by-4.0 "
    "cc-by-nc-4.0 cc-by-sa-4.0 cc0-1.0 epl-1.0 epl-2.0 gpl-2.0 gpl-3.0 isc lgpl-2.1 lgpl-3.0 mit mpl-2.0 "
    "ncsa unknown unlicense wtfpl zlib".split()
)
_SIZES = ("1K", "10K", "100K", "1M", "10M", "100M")
_FIELDS = {
    "chat": "`messages` ends with the answer",
    "completion": "`prompt` is followed by `completion`",
}


class Contents:
    """What has been exported so far."""

    def __init__(self) -> None:
        self.pairs: Counter[tuple[str, str]] = Counter()  # by target and split
        self.examples: Counter[str] = Counter()  # by split
        self.compiled = 0
        self.origins: Counter[tuple[str, str, str, str]] = Counter()
        self.authors: Counter[str] = Counter()
        self.evidence: Counter[tuple[str, ...]] = Counter()
        self.emulated = 0
        self.with_caveats = 0

    def add(self, row: Row, examples: int) -> None:
        self.pairs[row.target, row.split] += 1
        self.examples[row.split] += examples
        self.compiled += row.tier == "compiled"
        origin = row.origin
        self.origins[origin.source, origin.url or "", origin.revision or "", opening.licence(row)] += 1
        self.authors[f"the model {row.model}" if row.model else "porter's rules"] += 1
        matches = [one for one in row.evidence if one.verdict == "match"]
        sides = [(one.original, one.port) for one in matches if one.original and one.port]
        places = ((row.target, *(f"{run.executor} ({run.device})" for run in runs)) for runs in sides)
        self.evidence.update(dict.fromkeys(places, 1))
        self.emulated += bool(sides) and all(
            any(run.executor.endswith("emulator") for run in runs) for runs in sides
        )
        self.with_caveats += bool(matches) and all(one.caveats for one in matches)


def render(contents: Contents, form: str, template: Template) -> str:
    targets = sorted({target for target, _ in contents.pairs})
    splits = [split for split in SPLITS if contents.examples[split]]
    pairs, examples = contents.pairs.total(), contents.examples.total()
    verified = pairs - contents.compiled
    title = f"CUDA to {', '.join(targets)}"
    summary = f"{examples} examples for {form} training, from {verified} verified pairs of CUDA and its port"
    summary += f" and {contents.compiled} that only compile" * bool(contents.compiled)
    counts: list[Sequence[object]] = [
        [f"`{target}` pairs", *(contents.pairs[target, split] for split in splits)] for target in targets
    ]
    origins = [(*origin, count) for origin, count in contents.origins.most_common(_MOST_ORIGINS)]
    hidden = len(contents.origins) - len(origins)
    is_default = template.name == "default"
    fields = {
        "title": title,
        "summary": f"{summary}. Made with `porter dataset`.",
        "contents": _table(["", *splits], [*counts, ["Examples", *map(contents.examples.get, splits)]]),
        "fields": f"An example asks for one file of a port. {_FIELDS[form]}, one fenced block of code. "
        "`id` is the pair's in the dataset that this was exported from, which holds its evidence.",
        "version": porter.__version__,
        "prompt": "its default template" if is_default else f"the template `{template.name}`",
        "prompt_option": "" if is_default else f" --prompt {template.name}",
        "target": targets[0],
        "origins": _table(["Source", "Address", "Revision", "Licence", "Pairs"], origins)
        + f"\n\n{hidden} smaller ones are not listed." * bool(hidden),
        "authors": _table(["Author", "Pairs"], contents.authors.most_common()),
        "evidence": _table(
            ["Target", "The original ran on", "The port ran on", "Pairs"],
            [(*place, count) for place, count in sorted(contents.evidence.items())],
        ),
        "emulation": _on_emulation(verified, contents.emulated),
        "limits": "".join(f"- {limit}\n" for limit in _limits(contents)),
    }
    body = re.sub(r"\{(\w+)\}", lambda found: fields[found[1]], _TEMPLATE.read_text(encoding="utf-8"))
    return f"{_front_matter(contents, title, splits)}\n{body.rstrip()}\n"


def _on_emulation(verified: int, emulated: int) -> str:
    if not emulated:
        return "No pair rests on emulation alone."
    return (
        f"**{emulated} of the {verified} verified pairs rest on emulation**: one side or both ran only in "
        "porter's emulator, on a CPU. That does not show a GPU's rounding, its order of memory accesses, its "
        "limits on resources, or the faults of its compiler."
    )


def _limits(contents: Contents) -> Iterable[str]:
    if contents.compiled:
        yield f"**{contents.compiled} pairs were never run**, and may be wrong. Their `tier` is `compiled`."
    if contents.with_caveats:
        yield f"The checks of {contents.with_caveats} pairs have caveats, which their evidence lists."
    if not contents.examples["test"]:
        yield "There is no test split, since too few families or repositories went in."


def _front_matter(contents: Contents, title: str, splits: Sequence[str]) -> str:
    """JSON's strings and lists are YAML's too."""
    named = (re.sub(r"-only$|-or-later$", "", licence.lower()) for *_, licence in contents.origins)
    licences = sorted({name if name in _HUB_LICENCES else "other" for name in named})
    values = {
        "pretty_name": title,
        "license": licences[0] if len(licences) == 1 else licences,
        "language": ["code"],
        "task_categories": ["text-generation"],
        "tags": ["code", "cuda", "code-translation"],
        "size_categories": [_size_category(contents.examples.total())],
    }
    lines = [f"{key}: {json.dumps(value)}" for key, value in values.items()]
    lines += ["configs:", "- config_name: default", "  data_files:"]
    lines += [f"  - split: {split}\n    path: {split}.jsonl" for split in splits]
    return "\n".join(["---", *lines, "---", ""])


def _size_category(count: int) -> str:
    step = min(len(str(count)) - 3, len(_SIZES) - 1)
    return "n<1K" if step < 1 else f"{_SIZES[step - 1]}<n<{_SIZES[step]}"


def _table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        texts = (re.sub(r"[|<\[\\]", r"\\\g<0>", printable(str(cell))) for cell in cells)
        return f"| {' | '.join(texts)} |"

    return "\n".join([line(titles), "|---" * len(titles) + "|", *map(line, rows)])
