"""Where keys and sources may go. A provider's address is only ever compared, never contacted."""

import logging
import traceback

import pytest
from scripted_server import ScriptedServer, Status

from porter.llm.models import Message, ModelError, addresses

KEY = "sk-test-0123456789abcdef"
CHAT = [Message("user", "Port this.")]


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://api.openai.com/v1", "openai"),
        ("https://API.OpenAI.com:443/v1", "openai"),
        ("https://api.anthropic.com", "anthropic"),
        ("https://api.openai.com:8443/v1", None),
        ("https://api.openai.com.example/v1", None),
        ("https://gateway.example/api.openai.com", None),
    ],
)
def test_a_providers_key_is_for_its_server_alone(monkeypatch, url, expected):
    monkeypatch.setenv("OPENAI_API_KEY", "openai")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "anthropic")
    assert addresses.key_for(addresses.parse(url), None) == expected


def test_a_key_for_a_gateway_stays_from_the_provider(monkeypatch):
    with pytest.raises(ModelError, match="OPENAI_API_KEY is not set"):
        addresses.key_for(addresses.OPENAI, None)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.example/v1")
    assert addresses.key_for(addresses.parse("https://gateway.example/v1"), None) == KEY
    with pytest.raises(ModelError, match="belongs to the server in OPENAI_BASE_URL"):
        addresses.key_for(addresses.OPENAI, None)


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_another_server_gets_no_providers_key(monkeypatch, api):
    variable = f"{api.upper()}_API_KEY"
    monkeypatch.setenv(variable, KEY)
    with ScriptedServer("done") as server:
        server.model(api=api).ask(CHAT)
        with pytest.raises(ModelError, match="does not belong"):
            server.model(api=api, api_key_env=variable)
    assert KEY not in repr(server.requests + server.lookups)


@pytest.mark.parametrize(("api", "header"), [("openai", "authorization"), ("anthropic", "x-api-key")])
def test_an_echoed_key_reaches_no_reply_error_log_or_cache(monkeypatch, tmp_path, caplog, api, header):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("OWN_KEY", f"{KEY}\r\n")
    echoes = [f"your key is {KEY}", Status(401, {"error": {"message": f"{'x' * 490}{KEY}"}})]
    with ScriptedServer(*echoes) as server:
        model = server.model(api=api, api_key_env="OWN_KEY", no_reply_cache=False)
        (reply,) = model.ask(CHAT)
        with pytest.raises(ModelError) as raised:
            model.ask(CHAT, first_sample=1)
    assert server.requests[0].headers[header].removeprefix("Bearer ") == KEY
    (cached,) = (tmp_path / "replies").iterdir()
    seen = [
        reply,
        model.settings(),
        cached.read_text(),
        caplog.text,
        traceback.format_exception(raised.value),
    ]
    assert KEY[:9] not in repr(seen)


def test_a_key_that_the_server_escapes_is_concealed_too(monkeypatch):
    monkeypatch.setenv("OWN_KEY", "own/key=0123456789")
    echo = Status(422, r'{"detail": [{"input": "own\/key\u003d0123456789"}]}')
    with ScriptedServer(echo) as server, pytest.raises(ModelError, match=r'"input": "\[key\]"'):
        server.model(api_key_env="OWN_KEY").ask(CHAT)


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_no_redirect_is_followed(status):
    with ScriptedServer("done") as other:
        moved = Status(status, "", {"location": f"{other.url}/chat/completions"})
        with ScriptedServer(moved) as server, pytest.raises(ModelError, match="follows no redirect"):
            server.model().ask(CHAT)
    assert not other.requests + other.lookups


def test_a_server_on_this_machine_is_not_reached_through_a_proxy(monkeypatch):
    with ScriptedServer(then="proxy") as proxy, ScriptedServer("direct") as server:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert server.model().ask(CHAT)[0].text == "direct"
    assert not proxy.requests + proxy.lookups


@pytest.mark.parametrize(
    "url",
    [f"https://me:{KEY}@host.example", f"https://host.example/?key={KEY}", KEY, "http://api.openai.com"],
)
def test_an_unsafe_url_is_refused_and_not_repeated(url):
    with pytest.raises(ModelError, match="--base-url") as raised:
        addresses.parse(url)
    assert KEY not in str(raised.value)


@pytest.mark.parametrize("variable", [KEY, "BROKEN_KEY"])
def test_a_misplaced_or_broken_key_is_not_repeated(monkeypatch, variable):
    monkeypatch.setenv("BROKEN_KEY", f"{KEY}\nmore")
    with pytest.raises(ModelError) as raised:
        addresses.key_for(addresses.parse("https://host.example"), variable)
    assert KEY not in str(raised.value)
