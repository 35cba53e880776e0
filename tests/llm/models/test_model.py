"""The cache, the budgets and the options."""

import json
import sys

import pytest
from scripted_server import CutOff, ScriptedServer, Stall, Status

from porter.cli.model_options import add_model_options, model_options
from porter.cli.options import Parser
from porter.llm.models import BudgetSpent, Message, ModelError, ModelOptions, TooLong, open_model

CHAT = [Message("user", "Port this kernel, please.")]


def texts(replies):
    return [reply.text for reply in replies]


def test_opening_a_model_contacts_nobody():
    with ScriptedServer() as server:
        assert server.model().settings()["model"] == "scripted"
    assert not server.requests + server.lookups


def test_each_sample_is_cached_and_then_costs_nothing():
    with ScriptedServer("b", "a", "c") as server:
        server.model(no_reply_cache=False).ask(CHAT, first_sample=1)
        replies = server.model(no_reply_cache=False).ask(CHAT, samples=3)
        assert [(one.text, one.is_cached) for one in replies] == [("a", False), ("b", True), ("c", False)]
        assert texts(server.model(no_reply_cache=False, max_tokens=1).ask(CHAT, samples=3)) == [*"abc"]
    assert [request.body["seed"] for request in server.requests] == [1, 0, 2]


@pytest.mark.parametrize(
    "change",
    [
        {"model": "other"},
        {"temperature": 1},
        {"sampling_seed": 1},
        {"api": "anthropic"},
        {"no_reply_cache": True},
    ],
)
def test_other_settings_miss_the_cache(change):
    with ScriptedServer("old", "new") as server:
        server.model(no_reply_cache=False).ask(CHAT)
        assert texts(server.model(**{"no_reply_cache": False, **change}).ask(CHAT)) == ["new"]


def test_other_weights_or_another_prompt_miss_the_cache():
    listed = {"id": "one.gguf"}
    with ScriptedServer("a", "b", "c", pages={"/v1/models": {"data": [listed]}}) as server:
        server.model(no_reply_cache=False).ask(CHAT)
        assert texts(server.model(no_reply_cache=False).ask([Message("user", "Else.")])) == ["b"]
        listed["id"] = "two.gguf"
        assert texts(server.model(no_reply_cache=False).ask(CHAT)) == ["c"]


@pytest.mark.parametrize("damage", [{"version": 0}, {"text": None}, None])
def test_a_damaged_entry_or_one_of_another_version_is_ignored(tmp_path, damage):
    with ScriptedServer("old", "new") as server:
        model = server.model(no_reply_cache=False)
        model.ask(CHAT)
        (entry,) = (tmp_path / "replies").iterdir()
        entry.write_text(json.dumps({**json.loads(entry.read_text()), **damage}) if damage else "[")
        assert texts(model.ask(CHAT)) == ["new"]


def test_a_cached_reply_keeps_the_record_of_a_rejected_setting():
    with ScriptedServer(Status(400, {"error": "temperature is not supported"}), "done") as server:
        server.model(no_reply_cache=False).ask(CHAT)
        model = server.model(no_reply_cache=False)
        assert model.ask(CHAT)[0].is_cached and model.settings()["temperature"] is None


def test_a_cache_that_cannot_be_written_loses_no_reply(tmp_path):
    (tmp_path / "replies").write_text("")
    with ScriptedServer("kept") as server:
        assert texts(server.model(no_reply_cache=False).ask(CHAT)) == ["kept"]


def test_a_reply_that_a_budget_cut_is_not_cached():
    with ScriptedServer(CutOff("half"), "whole") as server:
        server.model(no_reply_cache=False, max_tokens=15).ask(CHAT)
        assert texts(server.model(no_reply_cache=False).ask(CHAT)) == ["whole"]


def test_the_budget_of_tokens_caps_replies_and_then_requests():
    with ScriptedServer(then="x" * 90) as server:
        model = server.model(max_tokens=90)
        assert len(model.ask(CHAT, samples=5)) == 2
        assert [request.body["max_tokens"] for request in server.requests] == [76, 36]
        assert model.budget.spent_tokens == 80
        with pytest.raises(BudgetSpent, match="--max-tokens"):
            model.ask(CHAT)
        model.budget.restart()
        assert model.ask(CHAT)


def test_the_budget_of_time_ends_a_request():
    with ScriptedServer(then=Stall()) as server, pytest.raises(BudgetSpent, match="--max-time"):
        server.model(max_time=0.2).ask(CHAT)
    assert len(server.requests) <= 1


def test_replies_survive_a_later_failure():
    with ScriptedServer("kept", then=Status(500)) as server:
        assert texts(server.model().ask(CHAT, samples=3)) == ["kept"]


def test_a_given_context_limits_the_reply_and_refuses_a_long_prompt():
    with ScriptedServer("done") as server:
        server.model(context=100).ask(CHAT)
        with pytest.raises(TooLong, match="holds 10;"):
            server.model(context=10).ask(CHAT)
    assert [request.body["max_tokens"] for request in server.requests] == [86]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--base-url https://host.example", "needs --model"),
        ("--base-url host.example:8000 --model m", "starts with http"),
        ("--base-url https://host.example --model m --api other", "openai or anthropic"),
        ("--api anthropic --model m", "--api needs --base-url"),
        ("--temperature nan", "from 0 to 2"),
        ("--top-p 0", "above 0"),
        ("--max-time -1", "above 0"),
        ("--model ./absent", "no such folder"),
        ("--model coder:7b", "--base-url"),
        ("--model .", "no config.json"),
        ("--model weights.gguf", "llama-server"),
    ],
)
def test_bad_options(tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "weights.gguf").write_text("")
    parser = Parser("porter", None)
    add_model_options(parser)
    with pytest.raises(ModelError, match=cause):
        open_model(model_options(parser.parse_args(words.split())))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(ModelError, match="`llm` extra"):
        open_model(ModelOptions()).ask(CHAT)
