"""What every model shares: the cache, the budget, and the refusal to cut a prompt."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from porter.llm.models import reply_cache
from porter.llm.models.budget import Budget
from porter.llm.models.errors import BudgetSpent, TooLong, Unavailable
from porter.llm.models.exchange import Backend, Message, Reply, Sampling


class Model:
    def __init__(
        self,
        name: str,
        backend: Backend,
        sampling: Sampling,
        budget: Budget,
        *,
        context: int | None = None,
        use_cache: bool = True,
    ) -> None:
        self.name = name
        self.sampling = sampling
        self.budget = budget
        self.shortfall: BudgetSpent | Unavailable | None = None  # what last kept a sample from being made
        self._backend = backend
        self._given_context = context
        self._use_cache = use_cache

    @property
    def context_length(self) -> int | None:
        """Tokens of prompt and reply together. None if the server doesn't say; it then refuses for itself."""
        return min(filter(None, (self._given_context, self._backend.context_length())), default=None)

    def count_tokens(self, messages: Sequence[Message]) -> int:
        """Exact for a local model, close for llama.cpp and vLLM, and an estimate for other servers."""
        return self._backend.count_tokens(_as_unicode(messages))

    def settings(self) -> dict[str, object]:
        """For a record of the run. A setting that the server rejected is None."""
        rejected = dict.fromkeys(sorted(self._backend.rejected_settings))
        return {"model": self.name, **self.sampling._asdict(), **rejected}

    def ask(self, messages: Sequence[Message], samples: int = 1, first_sample: int = 0) -> list[Reply]:
        """Between one and `samples` replies: fewer if the budget or the server gives out on the way.

        Samples are numbered from `first_sample`. The number picks the seed and the entry in the cache,
        so a fresh reply to the same messages takes a new number.
        """
        messages = _as_unicode(messages)
        numbers = range(first_sample, first_sample + samples)
        replies: dict[int, Reply] = {}
        for number in numbers if self._use_cache else ():
            if cached := reply_cache.load(self._cache_key(messages, number)):
                replies[number], rejected = cached
                self._backend.rejected_settings |= rejected
        try:
            while missing := [number for number in numbers if number not in replies]:
                run = [*takewhile(lambda number: number not in replies, range(missing[0], numbers.stop))]
                replies.update(self._generate(messages, run[: self._backend.batch_size]))
        except (BudgetSpent, Unavailable) as error:
            self.shortfall = error
            if not replies:
                raise
        return [replies[number] for number in sorted(replies)]

    def _generate(self, messages: list[Message], numbers: list[int]) -> dict[int, Reply]:
        prompt_tokens = self._backend.count_tokens(messages)
        room = self._room_for_reply(prompt_tokens)
        count, limit = self.budget.grant_tokens(prompt_tokens, room, len(numbers))
        self._backend.load()
        sampling = self.sampling._replace(seed=self.sampling.seed + numbers[0], max_reply_tokens=limit)
        try:
            fresh = self._backend.generate(messages, sampling, count, self.budget.grant_seconds())
        except Unavailable:
            self.budget.grant_seconds()  # if the budget ended the wait, name that as the cause
            raise
        replies = dict(zip(numbers[:count], fresh, strict=True))
        for number, reply in replies.items():
            self.budget.charge(reply)
            # A reply that a budget or a filter ended would be served again when it could be finished.
            if self._use_cache and (reply.reply_tokens >= room if reply.is_cut_off else reply.text):
                reply_cache.store(self._cache_key(messages, number), reply, self._backend.rejected_settings)
        return replies

    def _room_for_reply(self, prompt_tokens: int) -> int:
        context = self.context_length
        if context is None:
            return self.sampling.max_reply_tokens
        if prompt_tokens >= context:
            raise TooLong(
                f"the prompt takes about {prompt_tokens} tokens, and the context of {self.name} holds "
                f"{context}; use a model with a longer context, or a smaller input"
            )
        return min(self.sampling.max_reply_tokens, context - prompt_tokens)

    def _cache_key(self, messages: list[Message], number: int) -> object:
        return [self._backend.identity(), self.context_length, self.sampling, number, messages]


def _as_unicode(messages: Sequence[Message]) -> list[Message]:
    """Sources keep bytes that aren't UTF-8 as lone surrogates, which no tokenizer or server takes."""
    return [Message(role, content.encode(errors="replace").decode()) for role, content in messages]
