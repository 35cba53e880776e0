"""JSON over HTTP to one server, with the retries that both providers document."""

from __future__ import annotations

import email.utils
import json
import random
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import httpx

from porter import __version__
from porter.llm.models import addresses
from porter.llm.models.errors import ModelError, TooLong, Unavailable

TIMEOUT = 600.0
RETRIES = 4

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30.0
_LONGEST_ASKED_PAUSE = 120.0
_CONNECT_TIMEOUT = 10.0
_LARGEST_RESPONSE = 64 << 20
_SHORTEST_SECRET = 8  # "ollama" or "EMPTY" stands in for a key, and may well occur in a reply
_PASSING_STATUSES = (408, 409, 429)
_OUT_OF_CREDIT = re.compile(r"insufficient_quota|billing_error|spend_limit")
_TOO_LONG = re.compile(
    r"context[ _](length|size|window|limit)|(prompt|input) is too long|maximum model length", re.IGNORECASE
)
_ADVICE = {
    401: "check the key; for a server other than a provider's, name its variable with --api-key-env",
    403: "check that the key may use this model",
    404: "check --model, and the path in --base-url",
}


class Rejected(ModelError):
    """The server found fault with the request's fields."""


class _Response(NamedTuple):
    status: int
    headers: httpx.Headers
    text: str

    def json(self) -> Any:
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            return None


class Connection:
    def __init__(self, url: httpx.URL, key: str | None, timeout: float | None, retries: int | None) -> None:
        self.url = url
        self.key = key
        self.name = url.netloc.decode()
        self._timeout = TIMEOUT if timeout is None else timeout
        self._retries = RETRIES if retries is None else retries

    def post(self, path: str, headers: Mapping[str, str], body: object, seconds: float) -> dict[str, Any]:
        """The server's answer, after as many tries as fit in `seconds`."""
        deadline = time.monotonic() + seconds
        tries = 0
        while True:
            pause = min(_FIRST_PAUSE * 2 ** min(tries, 16), _LONGEST_PAUSE) * random.uniform(0.75, 1)
            tries += 1
            allowed = min(self._timeout, deadline - time.monotonic())
            try:
                response = self._send(path, headers, body, allowed)
            except httpx.ConnectTimeout:
                cause = "did not accept the connection in time"
            except httpx.TimeoutException:
                cause = f"timed out after {allowed:.3g} s (see --request-timeout)"
            except httpx.HTTPError as error:
                cause = f"can't be reached, or hung up ({self.conceal(str(error))})"
            else:
                answer = response.json()
                if response.status == 200 and isinstance(answer, dict) and not answer.get("error"):
                    return answer
                cause = self._describe(response)
                self._raise_if_lasting(response, cause)
                if (asked := _asked_pause(response.headers)) is not None:
                    pause, cause = asked, f"{cause}, and asked for a wait of {asked:.0f} s"
            if tries > self._retries or pause > min(_LONGEST_ASKED_PAUSE, deadline - time.monotonic()):
                raise Unavailable(
                    f"{self.name} {cause}; gave up after {tries} {'tries' if tries > 1 else 'try'}"
                )
            time.sleep(pause)

    def look_up(
        self, path: str, headers: Mapping[str, str], body: object = None, seconds: float = _CONNECT_TIMEOUT
    ) -> dict[str, Any]:
        """What an endpoint that only some servers have says. Empty if it says nothing."""
        with suppress(httpx.HTTPError):
            response = self._send(path, headers, body, min(seconds, self._timeout))
            if response.status == 200 and isinstance(answer := response.json(), dict):
                return answer
        return {}

    def conceal(self, text: str) -> str:
        """Servers and proxies echo keys."""
        return text.replace(self.key, "[key]") if self.key and len(self.key) >= _SHORTEST_SECRET else text

    @cached_property
    def _client(self) -> httpx.Client:
        try:
            return httpx.Client(
                follow_redirects=False,  # the source and the key would go to a server that nobody named
                trust_env=not addresses.is_this_machine(self.url),  # as they would through a proxy
                headers={"user-agent": f"porter/{__version__}"},
                limits=httpx.Limits(max_keepalive_connections=0),  # a check outlasts an idle connection
            )
        except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
            raise ModelError(  # the error's own text may hold the proxy's password
                f"can't set up HTTP ({type(error).__name__}); check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE"
            ) from None

    def _send(self, path: str, headers: Mapping[str, str], body: object, seconds: float) -> _Response:
        seconds = max(seconds, 0.001)
        timeout = httpx.Timeout(seconds, connect=min(seconds, _CONNECT_TIMEOUT))
        method, url, client = "GET" if body is None else "POST", self.url.copy_with(path=path), self._client
        deadline = time.monotonic() + seconds
        content = bytearray()
        with client.stream(method, url, headers=headers, json=body, timeout=timeout) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if time.monotonic() > deadline:  # httpx limits each read, but not their sum
                    raise httpx.ReadTimeout("")
                if len(content) > _LARGEST_RESPONSE:
                    raise ModelError(f"{self.name} sent over {_LARGEST_RESPONSE >> 20} MB; check --base-url")
        return _Response(response.status_code, response.headers, content.decode(errors="replace"))

    def _describe(self, response: _Response) -> str:
        detail = response.json()
        for field in ("error", "message", "detail"):
            if isinstance(detail, dict) and detail.get(field):
                detail = detail[field]
        # A server's own escapes, such as \/, would hide an echoed key from `conceal`.
        said = response.text if detail is None else detail if isinstance(detail, str) else json.dumps(detail)
        if 300 <= response.status < 400:
            said = f"moved to {response.headers.get('location', '').partition('?')[0]}"
        if request := response.headers.get("request-id") or response.headers.get("x-request-id"):
            said = f"{self.conceal(said)[:400]} (request {request})"
        printable = "".join(letter if letter.isprintable() else " " for letter in self.conceal(said)[:500])
        status = "with no reply" if response.status == 200 else response.status
        return f"answered {status}: {' '.join(printable.split()).rstrip('.') or 'no reason given'}"

    def _raise_if_lasting(self, response: _Response, cause: str) -> None:
        status, message = response.status, f"{self.name} {cause}"
        if 300 <= status < 400:
            raise ModelError(f"{message}; porter follows no redirect, so give that address if you trust it")
        if status == 413 or (status in (200, 400, 422, 500) and _TOO_LONG.search(response.text)):
            raise TooLong(message)
        if status == 429 and "Request too large" in response.text:  # above a whole minute's allowance
            raise TooLong(message)
        if _OUT_OF_CREDIT.search(response.text):
            raise ModelError(message)
        passes = status in _PASSING_STATUSES or status >= 500 or status == 200
        if {"true": True, "false": False}.get(response.headers.get("x-should-retry"), passes):
            return
        if status in (400, 422):
            raise Rejected(message)
        raise ModelError(f"{message}; {_ADVICE[status]}" if status in _ADVICE else message)


def _asked_pause(headers: httpx.Headers) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    with suppress(ValueError, OverflowError):
        if date := email.utils.parsedate_tz(headers.get("retry-after", "")):
            return max(email.utils.mktime_tz(date) - time.time(), 0)
    return None
