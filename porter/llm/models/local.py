"""A model that runs in this process, through transformers. None of a model's own code is ever run."""

from __future__ import annotations

import copy
import importlib
import importlib.util
import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil

from porter.llm.models.errors import ModelError, TooLong
from porter.llm.models.exchange import Message, Reply, Sampling, as_plain_text

_PACKAGES = ("torch", "transformers", "accelerate", "jinja2")
_CASS_OWNER = "ahmedheakl"


class LocalModel:
    def __init__(self, name: str) -> None:
        self.batch_size = 8
        self.rejected_settings: set[str] = set()
        self._name = _locate(name)

    def identity(self) -> str:
        if os.path.isdir(self._name):
            files = sorted(path for path in Path(self._name).iterdir() if path.is_file())
            return repr([(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files])
        return f"{self._name}@{self._revision}"

    def context_length(self) -> int | None:
        length = getattr(self._config.get_text_config(), "max_position_embeddings", None)
        if not length and self._tokenizer.model_max_length < 10**9:  # a huge number stands for "unknown"
            length = self._tokenizer.model_max_length
        return int(length) if length else None

    def count_tokens(self, messages: Sequence[Message]) -> int:
        return len(self._encode(messages))

    def load(self) -> None:
        _ = self._network

    def generate(
        self, messages: Sequence[Message], sampling: Sampling, count: int, seconds: float
    ) -> list[Reply]:
        prompt = self._encode(messages)
        if not sampling.temperature:  # greedy samples are all alike
            return self._sample(prompt, sampling, 1, seconds) * count
        return self._sample(prompt, sampling, count, seconds)

    def _sample(self, prompt: list[int], sampling: Sampling, count: int, seconds: float) -> list[Reply]:
        torch, network = importlib.import_module("torch"), self._network
        stops = self._stop_tokens
        how: dict[str, Any] = {"do_sample": False}
        if sampling.temperature:
            how = {"do_sample": True, "temperature": sampling.temperature, "top_p": sampling.top_p or 1.0}
            how["top_k"] = 0
        rows = torch.tensor([prompt] * count, device=network.device)
        with self._explaining("run"):
            try:
                with torch.inference_mode(), torch.random.fork_rng(range(torch.cuda.device_count())):
                    torch.manual_seed(sampling.seed)
                    rows = network.generate(
                        input_ids=rows,
                        attention_mask=torch.ones_like(rows),
                        max_new_tokens=sampling.max_reply_tokens,
                        max_time=None if math.isinf(seconds) else seconds,
                        eos_token_id=stops or None,
                        pad_token_id=stops[0] if stops else 0,
                        **how,
                    )
                return [self._decode(row[len(prompt) :], len(prompt)) for row in rows.tolist()]
            except torch.cuda.OutOfMemoryError:
                pass  # the handler would keep the failed attempt's tensors alive
        torch.cuda.empty_cache()
        if count == 1:
            raise TooLong(f"the GPU's memory can't hold {self._name} with a prompt of {len(prompt)} tokens")
        self.batch_size = half = count // 2
        later = sampling._replace(seed=sampling.seed + half)
        first = self._sample(prompt, sampling, half, seconds / 2)
        return first + self._sample(prompt, later, count - half, seconds / 2)

    def _encode(self, messages: Sequence[Message]) -> list[int]:
        tokenizer = self._tokenizer
        with self._explaining("prompt"):
            text = self._apply_template(messages) if tokenizer.chat_template else as_plain_text(messages)
            encoded = tokenizer(text, add_special_tokens=not tokenizer.chat_template, truncation=False)
        return list(encoded["input_ids"])

    def _apply_template(self, messages: Sequence[Message]) -> str:
        def render(turns: Sequence[Message]) -> str:
            chat = [turn._asdict() for turn in turns]
            return str(self._tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True))

        if len(messages) < 2 or messages[0].role != "system":
            return render(messages)
        system, first, *rest = messages
        try:
            if system.content.strip() in (text := render(messages)):
                return text
        except importlib.import_module("jinja2").TemplateError:
            pass
        # Some templates refuse a system message, and some drop it.
        return render([Message(first.role, f"{system.content}\n\n{first.content}"), *rest])

    def _decode(self, tokens: list[int], prompt_tokens: int) -> Reply:
        end = next((index for index, token in enumerate(tokens) if token in self._stop_tokens), None)
        text = self._tokenizer.decode(
            tokens[:end], skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return Reply(text, prompt_tokens, len(tokens) if end is None else end + 1, is_cut_off=end is None)

    @cached_property
    def _stop_tokens(self) -> list[int]:
        own = self._network.generation_config.eos_token_id
        tokens = [*(own if isinstance(own, list) else [own]), self._tokenizer.eos_token_id]
        return [token for token in tokens if token is not None]

    @cached_property
    def _revision(self) -> str:
        """The hub's client keeps a model's files in a folder named for their commit."""
        transformers = _transformers()
        with self._explaining("load"):
            return Path(transformers.utils.cached_file(self._name, "config.json")).parent.name

    @cached_property
    def _config(self) -> Any:
        return self._pretrained("AutoConfig")

    @cached_property
    def _tokenizer(self) -> Any:
        return self._pretrained("AutoTokenizer")

    @cached_property
    def _network(self) -> Any:
        transformers, torch = _transformers(), importlib.import_module("torch")
        if torch.cuda.is_available():  # as it is under ROCm
            where = {"dtype": "auto", "device_map": "auto"}
        elif torch.backends.mps.is_available():
            where = {"dtype": "auto", "device_map": "mps"}
        else:
            where = {"dtype": self._type_for_cpu()}
        network = self._pretrained("AutoModelForCausalLM", weights_only=True, **where)
        # A model's own defaults, such as a penalty for repeats, would sample otherwise than the record says.
        own = network.generation_config
        network.generation_config = transformers.GenerationConfig(eos_token_id=own.eos_token_id)
        return network

    def _type_for_cpu(self) -> str:
        """Most CPUs are slow at 16 bits. A model too large even then is refused before its download."""
        config = copy.deepcopy(self._config)
        with self._explaining("load"), importlib.import_module("torch").device("meta"):
            outline = _transformers().AutoModelForCausalLM.from_config(config, trust_remote_code=False)
        weights, free = outline.num_parameters(), psutil.virtual_memory().available
        if 2 * weights > free:
            raise ModelError(
                f"{self._name} needs {2 * weights / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free; "
                "choose a smaller --model, or serve a quantised one and use --base-url"
            )
        return "float32" if 6 * weights < free else "bfloat16"

    def _pretrained(self, kind: str, **options: Any) -> Any:
        transformers = _transformers()
        with self._explaining("load"):
            return getattr(transformers, kind).from_pretrained(self._name, trust_remote_code=False, **options)

    @contextmanager
    def _explaining(self, action: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # transformers, the hub's client and torch share no base class
            cause = " ".join(str(error).split())[:400] or type(error).__name__
            if "trust_remote_code" in str(error):
                cause = "it needs code of its own, which porter never runs; serve it, and use --base-url"
            elif action == "load" and not os.path.isdir(self._name):
                cause += (
                    " (--model takes a folder or a name on Hugging Face; a server's model needs --base-url)"
                )
            raise ModelError(f"can't {action} the model {self._name}: {cause}") from error


def _locate(name: str) -> str:
    """A folder's whole path, or a name on the hub."""
    path = os.path.expanduser(name)
    if os.path.isdir(path):
        if not os.path.isfile(os.path.join(path, "config.json")):
            raise ModelError(f"{name}: no config.json, so this folder holds no model for transformers")
        return os.path.abspath(path)
    if os.path.exists(path):
        raise ModelError(
            f"{name}: --model takes a folder; serve a GGUF file with llama-server and --base-url"
        )
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name):
        raise ModelError(f"{name}: no such folder, and no name on Hugging Face; a server's needs --base-url")
    return f"{_CASS_OWNER}/{name}" if name.startswith("cass-") and "/" not in name else name


def _transformers() -> Any:
    if missing := [name for name in _PACKAGES if importlib.util.find_spec(name) is None]:
        raise ModelError(
            f"a local model needs {', '.join(missing)}: install porter's `llm` extra "
            "(pip install '.[llm]' in its folder), or name a server with --base-url"
        )
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")  # which asks the hub to convert a model
    os.environ["USE_HUB_KERNELS"] = "NO"  # those are downloaded code
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if not os.isatty(2):
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    return importlib.import_module("transformers")
