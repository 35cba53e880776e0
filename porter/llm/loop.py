"""Ask, check, feed back, and ask again, for one program."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from porter.api.translation import Attempt
from porter.llm import pieces, replies, screening
from porter.llm.functions import as_bytes, as_text
from porter.llm.gate import Gate, Passage
from porter.llm.job import REFUSAL, Job
from porter.llm.models import BudgetSpent, Message, Model, Reply, TooLong, Unavailable
from porter.llm.pairs import Pairs
from porter.llm.pieces import Piece
from porter.llm.prompts import Prompter, Template
from porter.verdict import CheckResult

_FEEDBACK_CHARACTERS = 3000
_AFTER_THE_GATE = (
    "It passes on the input that you have seen, and fails on other inputs, sizes or orders of threads. "
    "It must do what the original does for all of them."
)


class Settings(NamedTuple):
    engine: str
    rounds: int
    samples: int
    every_sample: bool  # go on with a round after one has passed, as pass@k needs


@dataclass
class Candidate:
    replies: dict[Piece, Reply]
    code: dict[Piece, str] = field(default_factory=dict)
    feedback: dict[Piece, str] = field(default_factory=dict)  # for the pieces to ask for again
    cause: str | None = None  # None once it has passed
    result: CheckResult | None = None
    passage: Passage | None = None
    is_unchecked: bool = False  # through no known fault of its own

    @property
    def compiled(self) -> bool:
        return self.result is not None and self.result.verdict != "not_run"

    @property
    def progress(self) -> tuple[bool, bool, int]:
        return self.passage is not None, self.compiled, len(self.code)


@dataclass
class Outcome:
    verdict: str = "mismatch"
    cause: str | None = None
    partial: str | None = None
    is_too_long: bool = False
    winner: Candidate | None = None
    attempts: list[Attempt] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    rounds: list[dict[str, Any]] = field(default_factory=list)  # for the transcript


def describe(result: CheckResult) -> str:
    """The compiler's error, or the first difference."""
    lines = [result.cause or result.verdict]
    if one := result.difference:
        lines.append(f"first at {one.place}: the original has {one.original}, and the port {one.candidate}")
    return "\n".join([*lines, result.detail or ""]).strip()[:_FEEDBACK_CHARACTERS]


class Loop:
    def __init__(self, job: Job, model: Model, settings: Settings, template: Template, pairs: Pairs) -> None:
        self.gate = Gate(job)
        self.outcome = Outcome()  # so far
        self._job = job
        self._model = model
        self._settings = settings
        self._prompter = Prompter(template, job, pairs, self.gate.constants)
        self._problem = ""  # with the rules' port
        self._pieces: list[Piece] = []

    def run(self) -> Outcome:
        outcome = self.outcome
        self._pieces = pieces.whole_files(self._job) if self._settings.engine == "llm" else self._triage()
        if not self._pieces:
            if outcome.verdict == "mismatch":
                outcome.cause = "what needs porting is in files that other programs use too"
            return outcome
        try:
            self._play()
        except TooLong as error:
            outcome.verdict, outcome.cause, outcome.is_too_long = "mismatch", str(error), True
        except (BudgetSpent, Unavailable) as error:
            outcome.cause = "; then ".join(filter(None, (outcome.cause, str(error))))
        return outcome

    def _triage(self) -> list[Piece]:
        """What the rules refused or got wrong."""
        job, outcome = self._job, self.outcome
        errors = [one for one in job.port.diagnostics if one.severity == "error" and one.path in job.sources]
        if errors or pieces.refused(job):
            self._problem = "\n".join(f"line {one.line}: {one.message} ({one.help})" for one in errors)
            is_marked_elsewhere = any(REFUSAL.search(job.texts[name]) for name in job.shared & set(job.files))
            return [] if is_marked_elsewhere else pieces.refused(job) or pieces.whole_files(job)
        result = job.check({}, job.options)
        if result.verdict == "match" or not self._is_at_fault(result):
            outcome.verdict = "match" if result.verdict == "match" else "not_run"
            outcome.cause, outcome.partial = result.cause, result.partial
            return []
        self._problem = describe(result)
        return pieces.merged(pieces.suspects(job, result)) or pieces.whole_files(job)

    def _play(self) -> None:
        outcome, best = self.outcome, Candidate({})
        for number in range(1, self._settings.rounds + 1):
            record: dict[str, Any] = {"round": number, "requests": [], "candidates": []}
            outcome.rounds.append(record)
            fresh = self._ask_all(best, number, record["requests"])
            judged: list[Candidate] = []
            for sample in range(max(map(len, fresh.values()))):
                own = {piece: given[sample % len(given)] for piece, given in fresh.items()}
                chosen = {piece: own.get(piece) or best.replies[piece] for piece in self._pieces}
                judged.append(candidate := self._judge(chosen, judged))
                self._record(candidate, number, sample, record["candidates"])
                if candidate.cause is None and not self._settings.every_sample:
                    break
            if winner := next((one for one in judged if one.cause is None), None):
                assert winner.passage
                outcome.verdict, outcome.cause, outcome.winner = "match", None, winner
                outcome.partial = winner.passage.partial
                return
            best = max(judged, key=lambda one: one.progress)
            is_unchecked = any(one.is_unchecked for one in judged)
            outcome.verdict, outcome.cause = "not_run" if is_unchecked else "mismatch", best.cause
            if is_unchecked and not any("candidate" in (one.cause or "") for one in judged):
                outcome.cause = next(one.cause for one in judged if one.is_unchecked)
                return  # no other answer would fare better
            if best.result and best.result.difference:
                self._pieces = pieces.merged([*self._pieces, *pieces.suspects(self._job, best.result)])

    def _ask_all(self, last: Candidate, number: int, record: list[object]) -> dict[Piece, list[Reply]]:
        waiting = [one for one in self._pieces if one in last.feedback or one not in last.replies]
        fresh = {}
        while waiting:
            piece = waiting.pop(0)
            try:
                fresh[piece] = self._ask(piece, last, number, record)
            except TooLong as error:
                parts = [] if piece.function else pieces.split(self._job, piece.file)
                if not parts:
                    raise TooLong(f"{piece} can't be split further, and {error}") from error
                self.outcome.notes.append(f"{piece} is too long for the model, and was asked for by function")
                self._pieces = [*(one for one in self._pieces if one != piece), *parts]
                waiting += parts
        return fresh

    def _ask(self, piece: Piece, last: Candidate, number: int, record: list[object]) -> list[Reply]:
        model, samples = self._model, self._settings.samples
        if progress := self._job.options.progress:
            progress(f"round {number}: asking {model.name} for {piece}")
        repair = []
        if piece in last.feedback:
            said = Message("assistant", last.replies[piece].text.strip() or "(nothing)")
            repair = [said, self._prompter.repair(piece, last.feedback[piece])]
        needed = model.count_tokens(
            [Message("user", as_text(self._job.texts[piece.file][piece.start : piece.end]))]
        )
        if needed > model.sampling.max_reply_tokens:
            raise TooLong(f"its port takes about {needed} tokens, which is over --max-reply-tokens")
        ways = [(one + repair, lack) for one, lack in self._prompter.openings(piece, self._problem)]
        if repair:
            *head, ask = ways[-1][0][:-2]
            brief = ask._replace(content=f"{ask.content}\n\n{repair[1].content}")
            ways.append(([*head, brief], f"{ways[-1][1]}, and the last answer"))
        error = TooLong("")
        for messages, lack in ways:
            total, context = model.count_tokens(messages) + needed, model.context_length
            if context is not None and total > context:
                error = TooLong(f"with its port it takes about {total} tokens, in a context of {context}")
                continue
            try:
                given = model.ask(messages, samples, first_sample=(number - 1) * samples)
            except TooLong as refusal:
                error = refusal
                continue
            self.outcome.replies += given
            self.outcome.notes += [f"to fit the context, a prompt for {piece} left out {lack}"] * bool(lack)
            sent, received = ([one._asdict() for one in group] for group in (messages, given))
            record.append({"piece": str(piece), "messages": sent, "replies": received})
            return given
        raise error

    def _judge(self, given: dict[Piece, Reply], earlier: list[Candidate]) -> Candidate:
        job, candidate = self._job, Candidate(given)
        for piece, reply in given.items():
            code, problem = self._read(piece, reply)
            if problem:
                candidate.feedback[piece] = candidate.cause = problem
            else:
                candidate.code[piece] = code
        if candidate.cause:
            return candidate
        if twin := next((one for one in earlier if one.code == candidate.code), None):
            return replace(twin, replies=given)
        texts = pieces.spliced(job, candidate.code)
        result = candidate.result = job.check(texts, replace(job.options, same_launches=True, thorough=False))
        if result.verdict == "match":
            passage = candidate.passage = self.gate.run(candidate.code)
            candidate.cause = passage.failure and f"at the last gate, {passage.failure}"
            feedback = passage.advice or _AFTER_THE_GATE
        else:
            candidate.cause, candidate.is_unchecked = result.cause, not self._is_at_fault(result)
            candidate.cause = candidate.cause or result.verdict
            feedback = describe(result)
        candidate.feedback = dict.fromkeys(given, feedback) if candidate.cause else {}
        return candidate

    def _read(self, piece: Piece, reply: Reply) -> tuple[str, str | None]:
        """The code for the piece, or what is wrong with the reply."""
        job = self._job
        if reply.is_cut_off:
            return "", "the reply was cut off; give only the code, with no comments or explanation"
        if (code := replies.code_in(reply.text)) is None:
            return "", "the reply has no fenced block of code"
        trusted = "\n".join([*job.sources.values(), *(job.texts[name] for name in job.files)])
        runtime = "\n".join(text for name, text in job.texts.items() if name.endswith(".h"))
        if objection := screening.objection(code, as_text(trusted), as_text(runtime)):
            return "", f"the answer is not allowed: {objection}"
        if (fitted := pieces.fitted(job, piece, as_bytes(code))) is None:
            return "", f"the answer does not define `{piece.function}`"
        if REFUSAL.search(fitted):
            return "", "the answer still has the mark of a refusal; replace the marked code"
        return fitted, None

    def _is_at_fault(self, result: CheckResult) -> bool:
        """Whether another port could do better."""
        if result.verdict != "inconclusive":
            return result.exit_status == 1 or result.cause == "the candidate has no main"
        if self._job.is_bare:
            return "candidate" in (result.cause or "")
        is_sound = self._job.footprint.fault is None and not result.findings
        return is_sound and "emulator lacks" not in (result.cause or "")

    def _record(self, candidate: Candidate, number: int, sample: int, record: list[object]) -> None:
        passed = candidate.cause is None
        attempt = Attempt(self._job.program.name, number, sample, candidate.compiled, passed, candidate.cause)
        self.outcome.attempts.append(attempt)
        record.append(
            {
                "sample": sample,
                "passed": passed,
                "cause": candidate.cause,
                "check": candidate.result and describe(candidate.result),
                "gate": candidate.passage and asdict(candidate.passage),
            }
        )
