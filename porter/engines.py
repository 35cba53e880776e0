"""`porter.translate`: choose between the rules and a model."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from porter.api import translation
from porter.api.codebase import Progress
from porter.api.inputs import StrPath
from porter.errors import PorterError

if TYPE_CHECKING:
    from porter.api.settings import CheckOptions
    from porter.llm.models import Model

ENGINES = ("rules", "auto", "llm")


def translate(
    path: StrPath,
    *,
    to: str,
    output: StrPath | None = None,
    include_dirs: Sequence[StrPath] = (),
    defines: Sequence[str] = (),
    build_dir: StrPath | None = None,
    kernels: Sequence[str] = (),
    kernels_only: bool = False,
    emit: str | None = None,
    double_as_float: bool = False,
    fast_math: bool = False,
    single_source: bool = False,
    engine: str = "rules",
    force: bool = False,
    diff: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    model: str | Model | None = None,
    base_url: str | None = None,
    rounds: int = 3,
    samples: int = 1,
    every_sample: bool = False,
    prompt: StrPath | None = None,
    examples: StrPath | Sequence[tuple[str, str]] | None = None,
    transcript: StrPath | None = None,
    spec: StrPath | None = None,
    checking: CheckOptions | None = None,
) -> translation.Translation:
    """Port the CUDA file or folder at `path`, into the folder `output` if one is given.

    The options from `model` on are for the engines `llm` and `auto`; docs/llm.md has them. Without a model,
    `auto` is `rules`. Raises PorterError for bad options, unreadable input, or an output file that isn't
    porter's to replace.
    """
    if engine not in ENGINES:
        raise PorterError(f"the engine {engine!r} is unknown; available: {', '.join(ENGINES)}")
    port = partial(
        translation.translate,
        path,
        to=to,
        output=output,
        include_dirs=include_dirs,
        defines=defines,
        build_dir=build_dir,
        kernels=kernels,
        kernels_only=kernels_only,
        emit=emit,
        double_as_float=double_as_float,
        fast_math=fast_math,
        single_source=single_source,
        force=force,
        diff=diff,
        jobs=jobs,
        progress=progress,
    )
    names_model = model is not None or base_url is not None
    if engine == "rules" and names_model:
        raise PorterError("the engine `rules` asks no model; choose --engine auto or --engine llm")
    if engine != "llm" and not names_model:
        return port()
    if kernels or kernels_only or emit or single_source:
        raise PorterError("a model can't be used with --kernel, --kernels-only, --emit or --single-source")
    for name, value in (("rounds", rounds), ("samples", samples)):
        if not isinstance(value, int) or value < 1:
            raise PorterError(f"{name} must be 1 or more, not {value}")

    from porter.llm import loop, revising  # late: the rules alone must start fast

    settings = loop.Settings(engine, rounds, samples, every_sample)
    chosen = revising.choose_model(model, base_url)
    revision = revising.Revision(chosen, settings, prompt, examples, spec, checking or {})
    revision.keep_transcript(transcript, has_folder=output is not None)
    return revision.finish(port(revise=revision))
