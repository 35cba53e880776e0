"""Kernels that a model writes. Nothing here builds them: `dataset build` does, in isolation."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random
from string import Template

from porter.datasets.synth import families
from porter.datasets.synth.table import Kernel
from porter.llm import replies, screening
from porter.llm.models import BudgetSpent, Message, Model, ModelError, Reply

_HERE = Path(__file__).parent


class Interview:
    """Asks once for each kernel. A prompt depends on the seed and its number, so the cache resumes a run."""

    def __init__(self, model: Model, seed: int) -> None:
        self._model = model
        self._seed = seed
        self.asked = 0
        self.cached = 0
        self.skipped: Counter[str] = Counter()  # by cause
        self.stopped: str | None = None  # why it ended early

    def kernels(
        self, numbers: Sequence[int], progress: Callable[[int, int], None] | None = None
    ) -> Iterator[Kernel]:
        for number in numbers:
            name, variant, text = prompt(self._seed, number)
            try:
                [reply] = self._model.ask([Message("user", text)], first_sample=number)
            except ModelError as error:
                if not self.asked and not isinstance(error, BudgetSpent):
                    raise
                self.stopped = str(error)  # what was paid for is still written
                return
            self.asked += 1
            self.cached += reply.is_cached
            if source := self._source_in(reply):
                yield Kernel(name, families.family_of(number), variant, source, generator=self._model.name)
            if progress:
                progress(self.asked, len(numbers))

    def _source_in(self, reply: Reply) -> str | None:
        code = replies.code_in(reply.text, holding="__global__")
        if reply.is_cut_off:
            self.skipped["cut off"] += 1
        elif code is None:
            self.skipped["no kernel"] += 1
        elif screening.objection(code, trusted=""):  # the sandbox lets code read the user's files
            self.skipped["not allowed"] += 1
        else:
            return code
        return None


def prompt(seed: int, number: int) -> tuple[str, str, str]:
    """The name for the kernel, that of the prompt's template, and the prompt."""
    random, family = Random(f"{seed}:{number}"), families.family_of(number)
    template = random.choice(sorted((_HERE / "prompts").glob("*.md")))
    name = f"{family}_{families.suffix(seed, number)}"
    slots = {slot: random.choice(_texts(slot)) for slot in ("technique", "epilogue", "type")}
    slots.update(name=name, topic=random.choice(_texts(family)), size=str(random.randrange(101, 100_000, 2)))
    request = re.sub(r"\s+", " ", template.read_text(encoding="utf-8")).strip()
    rules = (_HERE / "rules.md").read_text(encoding="utf-8")
    return name, template.stem, Template(f"{request}\n\n{rules}").substitute(slots)


@cache
def _texts(slot: str) -> list[str]:
    """A family's topics, or the fillings of another slot."""
    with (_HERE / "topics.tsv").open(encoding="utf-8") as file:
        return [row["text"] for row in csv.DictReader(file, delimiter="\t") if row["slot"] == slot]
