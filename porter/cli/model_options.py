"""The options of every command that asks a model."""

from __future__ import annotations

import argparse
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from porter.cli.options import count

if TYPE_CHECKING:
    from porter.llm.models import ModelOptions

_OPTIONS: tuple[tuple[str, Any, str, str], ...] = (
    ("model", str, "NAME", "a folder, a name on Hugging Face, or the server's name for a model"),
    ("base_url", str, "URL", "send the source to this server; without it the model runs here"),
    ("api", str, "openai|anthropic", "what the server speaks (default: openai, but for Anthropic's own)"),
    ("api_key_env", str, "NAME", "the environment variable that holds this server's key"),
    ("temperature", float, "T", "0 takes the likeliest token (default: 0.2)"),
    ("top_p", float, "P", "sample only from the likeliest tokens that add up to P"),
    ("sampling_seed", int, "N", "the first sample's seed (default: 0)"),
    ("max_reply_tokens", count, "N", "limit on one reply (default: 8192)"),
    ("context", count, "N", "the model's context in tokens, where the server doesn't say"),
    ("max_tokens", count, "N", "budget of tokens, in prompts and replies together"),
    ("max_time", float, "SECONDS", "budget of time, from the first request"),
    ("request_timeout", float, "SECONDS", "limit on one request to a server (default: 600)"),
    ("retries", int, "N", "how often to repeat a request that failed (default: 4)"),
)
MODEL_FLAGS = (*(option[0] for option in _OPTIONS), "no_reply_cache")


def add_model_options(parser: argparse.ArgumentParser, only: Collection[str] = MODEL_FLAGS) -> None:
    """Each is None unless it is given."""
    add = parser.add_argument_group("the model").add_argument
    for name, kind, metavar, meaning in _OPTIONS:
        if name in only:
            add(f"--{name.replace('_', '-')}", type=kind, metavar=metavar, help=meaning)
    if "no_reply_cache" in only:
        add("--no-reply-cache", action="store_true", default=None, help="neither reuse nor store replies")


def model_options(flags: argparse.Namespace) -> ModelOptions:
    from porter.llm.models import ModelOptions

    return ModelOptions(
        **{name: value for name in MODEL_FLAGS if (value := getattr(flags, name)) is not None}
    )
