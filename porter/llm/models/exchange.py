"""What goes to a model and what comes back."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

TOKENS_AROUND_A_MESSAGE = 8

_LIKELY_TOKEN = re.compile(r"[A-Za-z]{1,6}|\n\s*| {2,}| (?=\d)|\S")


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


class Sampling(NamedTuple):
    temperature: float = 0.2
    top_p: float | None = None
    seed: int = 0
    max_reply_tokens: int = 8192


class Reply(NamedTuple):
    text: str
    prompt_tokens: int
    reply_tokens: int
    is_cut_off: bool = False
    """The model did not finish, so `text` is no whole answer even where it looks like one."""
    is_cached: bool = False


class Backend(Protocol):
    """One way to reach a model. Making one must load nothing and contact nobody."""

    batch_size: int
    rejected_settings: set[str]
    """The fields of `Sampling` that turned out not to apply."""

    def identity(self) -> str:
        """Changes when other weights would answer, as far as that can be known."""

    def context_length(self) -> int | None: ...

    def count_tokens(self, messages: Sequence[Message]) -> int: ...

    def load(self) -> None:
        """Do the slow work that no budget of time should pay for."""

    def generate(
        self, messages: Sequence[Message], sampling: Sampling, count: int, seconds: float
    ) -> list[Reply]:
        """Sample `count` replies, at most `batch_size`, within `seconds`."""


def estimate_tokens(messages: Sequence[Message]) -> int:
    """For a model whose tokenizer is out of reach. Bytes are no guide: in a table each digit is a token."""
    return sum(len(_LIKELY_TOKEN.findall(content)) + TOKENS_AROUND_A_MESSAGE for _, content in messages)


def as_plain_text(messages: Sequence[Message]) -> str:
    """What a model with no chat template is given to continue."""
    return "".join(f"{message.content}\n\n" for message in messages)
