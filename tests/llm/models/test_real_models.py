"""A real model, in this process and behind llama-server. Few tests, since each worker loads it anew."""

import json
import shutil

import pytest
import small_model

from porter.cli import main
from porter.llm.models import Message, ModelError, ModelOptions, TooLong, open_model
from porter.llm.models.local import LocalModel

QUESTION = [Message("system", "Answer in one sentence."), Message("user", "What is the capital of France?")]
STORY = [Message("user", "Write a long story.")]
TOO_LONG = [Message("user", "1 2 3 4 " * 2000)]
PROGRAM = """\
__device__ int x;
__global__ void fill() { x = 7; }
int main() { fill<<<1, 1>>>(); cudaDeviceSynchronize(); }
"""


@pytest.fixture
def translates(tmp_path, monkeypatch, capsys):
    """The whole command. Whatever the model says, it must be asked, judged and recorded.

    Tokens are what takes the time, so the prompt is the shortest preset and the budget is tight.
    """

    def run(*options):
        monkeypatch.setenv("HIPCC", "none")
        source, port = tmp_path / "fill.cu", tmp_path / "port"
        source.write_text(PROGRAM)
        job = ["translate", str(source), "--to", "hip", "-o", str(port), "--engine", "llm", "--json"]
        job += ["--prompt", "cass", "--rounds", "1", "--temperature", "0", "--max-tokens", "100"]
        status = main([*job, *options])
        work = json.loads(capsys.readouterr().out)["llm"]
        (attempt,) = work["attempts"]
        assert status == (0 if attempt["passed"] else 1)
        assert ("Written by the model" in (port / "fill.hip").read_text()) == attempt["passed"]
        assert work["prompt_tokens"] > 60 and 0 < work["reply_tokens"] < 50
        assert "__device__ int x;" in (port / "porter-transcript.json").read_text()

    return run


def answers_and_is_cut_off(**options):
    (reply,) = open_model(ModelOptions(**options, temperature=0, max_reply_tokens=16)).ask(QUESTION)
    assert "Paris" in reply.text and "<|" not in reply.text
    assert not reply.is_cut_off and reply.prompt_tokens == 26

    model = open_model(ModelOptions(**options, temperature=1.5, max_reply_tokens=4))
    replies = model.ask(STORY, samples=3)
    assert [(one.is_cut_off, one.reply_tokens) for one in replies] == [(True, 4)] * 3
    if model.settings()["seed"] is not None:  # without one, they could agree by chance
        assert len({one.text for one in replies}) > 1
    assert model.ask(STORY, samples=3) == [one._replace(is_cached=True) for one in replies]

    with pytest.raises(TooLong):
        model.ask(TOO_LONG)
    return model


@pytest.mark.bwrap
@pytest.mark.transformers
def test_transformers(tmp_path, monkeypatch, translates):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # more would spin while other tests hold the cores
    assert answers_and_is_cut_off(model=small_model.NAME).context_length == 8192
    assert LocalModel(small_model.NAME).identity().endswith(small_model.folder().name)
    translates("--model", small_model.NAME)

    # A template that drops the system message must not lose it.
    folder = tmp_path / "model"
    shutil.copytree(small_model.folder(), folder, ignore=shutil.ignore_patterns("*.safetensors"))
    (folder / "chat_template.jinja").write_text("{{ messages[-1].content }}")
    model = open_model(ModelOptions(str(folder)))
    assert model.count_tokens(QUESTION) > model.count_tokens(QUESTION[1:])
    with pytest.raises(ModelError, match="can't load"):
        model.ask(QUESTION)

    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(
        json.dumps({**config, "intermediate_size": 10**9, "num_hidden_layers": 2})
    )
    with pytest.raises(ModelError, match="GB of memory"):
        open_model(ModelOptions(str(folder))).ask(QUESTION)

    # A model's own code is not run.
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(ModelError, match="code of its own"):
        open_model(ModelOptions(str(folder))).ask(QUESTION)
    assert not (tmp_path / "ran").exists()


@pytest.mark.bwrap
@pytest.mark.llama_server
def test_llama_server(tmp_path, monkeypatch, translates):
    monkeypatch.setenv("LLAMA_KEY", "key-of-this-test")
    with small_model.served(tmp_path, "key-of-this-test", context=6144) as url:
        model = answers_and_is_cut_off(model="small", base_url=url, api_key_env="LLAMA_KEY")
        assert model.context_length == 6144
        assert model.count_tokens(QUESTION) == pytest.approx(26, abs=4)
        translates("--model", "small", "--base-url", url, "--api-key-env", "LLAMA_KEY")
        with pytest.raises(ModelError, match="401"):
            open_model(ModelOptions("small", url, no_reply_cache=True)).ask(QUESTION)

        # llama.cpp speaks Anthropic's API too. There porter knows no context, so the server refuses.
        answers_and_is_cut_off(model="small", base_url=url, api_key_env="LLAMA_KEY", api="anthropic")
