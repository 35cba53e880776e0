"""Port a CUDA file or folder. The input is never changed."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import porter
from porter.api.translation import Translation
from porter.cli import console
from porter.cli.model_options import MODEL_FLAGS, add_model_options, model_options
from porter.cli.options import RUN_FLAGS, SCOPE_FLAGS, Parser, count, refuse
from porter.diagnostics import printable
from porter.engines import translate
from porter.errors import PorterError

_NAMES_SHOWN = 10
_LOOP_FLAGS = ("rounds", "samples", "prompt", "examples", "transcript")


def add_options(parser: Parser) -> None:
    parser.add_argument("path", metavar="PATH", help="a CUDA file, or a folder of sources")
    parser.add_argument(
        "--to", required=True, metavar="TARGET", help="hip, sycl, opencl, metal or cpu; cuda for HIP input"
    )
    parser.add_argument(
        "-o",
        dest="output",
        metavar="DIR",
        help="the output folder (default: ported/TARGET), or - to print the main file and write nothing",
    )
    parser.add_argument(
        "--diff", action="store_true", help="print a patch for `git apply`, and write nothing"
    )
    parser.add_argument(
        "--jobs", type=count, metavar="N", help="programs to port at once (default: the cores)"
    )
    parser.add_build()
    parser.add_argument(
        "--kernels-only",
        action="store_true",
        help="write just the kernels, and a description of their arguments",
    )
    parser.add_argument(
        "--emit", choices=("ir", "source-ir"), help="write the typed IR, after or before lowering"
    )
    parser.add_single_source()
    parser.add_double_as_float()
    parser.add_argument(
        "--fast-math", action="store_true", help="for metal: compile the kernels with fast math"
    )
    parser.add_argument("--check", action="store_true", help="then run both sides and compare them")
    parser.add_checking()
    add = parser.add_argument_group("asking a model").add_argument
    add("--engine", default="rules", help="rules (the default); llm; or auto, for a model where rules fail")
    add("--rounds", type=count, metavar="N", help="answers and repairs for one program (default: 3)")
    add("--samples", type=count, metavar="N", help="candidates in each round (default: 1)")
    add("--prompt", metavar="FILE", help="a prompt template, or the preset `cass`")
    add("--examples", metavar="DIR", help="a dataset, or a folder of pairs, for prompts to show")
    add("--transcript", metavar="FILE", help="where to save the rounds (default: with the port)")
    add_model_options(parser)
    parser.add_argument("--force", action="store_true", help="overwrite edited and foreign files in DIR")
    parser.add_json()
    parser.accept_program_arguments()


def run(options: Namespace) -> int:
    to_stdout = options.output == "-" or (options.output is None and bool(options.emit) and not options.json)
    if options.diff:
        refuse(options, ("json", "kernels_only", "emit", "init_spec"), "has no use with --diff")
        if options.output not in (None, "-"):
            raise PorterError("--diff writes no folder; send the patch to a file with `>`")
        to_stdout = True
    ports_by_kernel = options.to.lower() not in ("hip", "cuda")
    if to_stdout and options.json:
        raise PorterError("-o - and --json both need stdout; choose one")
    has_model = options.engine == "llm" or options.model is not None or options.base_url is not None
    if not has_model:
        given = [name for name in (*MODEL_FLAGS, *_LOOP_FLAGS) if getattr(options, name) is not None]
        if given:
            raise PorterError(f"--{given[0].replace('_', '-')} is for --engine llm, or auto with --model")
    elif to_stdout:
        refuse(options, ("check",), "needs a folder to check; a model's answer is checked in any case")
    if not options.check:
        flags = [flag for flag in SCOPE_FLAGS if flag != "kernel" or not ports_by_kernel]
        used = ("spec", "max_launches", "thorough", *RUN_FLAGS, "arguments") if has_model else ()
        unused = [flag for flag in (*flags, *RUN_FLAGS, "arguments") if flag not in used]
        refuse(options, unused, "is for --check")
    elif options.emit:
        raise PorterError("--emit writes no port, so there is nothing for --check to run")
    if options.spec == "-":
        raise PorterError("to print a spec, use `porter check --init-spec --spec -`")
    output = Path("ported", options.to.lower()) if options.output is None else options.output
    shared = {name: getattr(options, name) for name in ("to", "include_dirs", "defines", "build_dir")}
    with ExitStack() as stack:
        advance = None if has_model else stack.enter_context(console.progress_bar("porting"))
        translation = translate(
            options.path,
            output=None if to_stdout else output,
            kernels=(options.kernel or ()) if ports_by_kernel else (),
            kernels_only=options.kernels_only,
            emit=options.emit,
            double_as_float=options.double_as_float,
            fast_math=options.fast_math,
            single_source=options.single_source,
            engine=options.engine,
            force=options.force,
            diff=options.diff,
            jobs=options.jobs,
            progress=advance,
            **shared,
            **(_for_model(options, stack, has_folder=not to_stdout) if has_model else {}),
        )
    log_findings(translation)
    if translation.patch is not None:
        sys.stdout.buffer.write(translation.patch)
        sys.stdout.flush()
    elif to_stdout:
        _print_main_file(translation, options.path)
    elif not options.json:
        print(_summary(translation), flush=True)
    record, status = translation.to_json(), translation.exit_status
    if options.check:
        from porter.cli import running  # late: translating alone must start fast
    if options.init_spec:
        record["spec"] = str(running.write_spec(options.path, options))
    elif options.check:
        with running.status_line() as progress, ExitStack() as stack:
            if translation.llm and translation.llm.calls:
                from porter.checker import isolation

                stack.enter_context(isolation.required())
            how = running.check_options(options, progress)
            spec = options.spec
            if ports_by_kernel and (options.kernel or options.kernels_only):
                spec = spec or running.spec_for_kernels(options)
                how["kernels"] = [request.partition("<")[0].strip() for request in how["kernels"]]
            check = porter.check(
                options.path, translation.output, spec=spec, reference=options.reference, **shared, **how
            )
        console.log_notes(note for note in check.notes if note not in translation.notes)
        record["notes"] = list(dict.fromkeys((*translation.notes, *check.notes)))
        record, status = {**check.to_json(), **record}, status or check.exit_status
        if not options.json:
            print(check.render(), file=sys.stderr if to_stdout else sys.stdout)
    if options.json:
        console.print_json(record)
    return status


def _for_model(options: Namespace, stack: ExitStack, *, has_folder: bool) -> dict[str, Any]:
    from porter.cli import running
    from porter.llm.models import open_model
    from porter.llm.revising import transcript_in_cache

    given = {name: value for name in _LOOP_FLAGS if (value := getattr(options, name)) is not None}
    if options.examples is not None:
        from porter.datasets.exporting import for_prompts

        given["examples"] = for_prompts(options.examples, options.to) or options.examples
    if not has_folder and options.transcript is None:
        given["transcript"] = transcript_in_cache()
    checking = running.check_options(options, stack.enter_context(running.status_line()))
    return {**given, "model": open_model(model_options(options)), "checking": checking, "spec": options.spec}


def log_findings(translation: Translation) -> None:
    for diagnostic in translation.diagnostics:
        console.log(diagnostic.render() + "\n")
    console.log_notes(translation.notes)


def _print_main_file(translation: Translation, path: str) -> None:
    if translation.main is None:
        raise PorterError(f"{path}: has no single main file to print; name a file, or a folder after -o")
    sys.stdout.buffer.write(translation.files[translation.main])
    sys.stdout.flush()
    if others := [name for name in translation.files if name not in (translation.main, "CMakeLists.txt")]:
        console.log_notes([f"the port also has {', '.join(others)}; write all of it with -o DIR"])


def _summary(translation: Translation) -> str:
    severities = Counter(diagnostic.severity for diagnostic in translation.diagnostics)
    counts = [console.counted(len(translation.files), "file")]
    counts += [console.counted(severities[name], name) for name in ("error", "warning") if severities[name]]
    what = "a partial port" if translation.refused else "the port"
    lines = [f"wrote {what} to {translation.output} ({', '.join(counts)})"]
    total, refused = len(translation.programs), translation.refused_programs
    if total > 1 and translation.reused:
        lines.append(f"{len(translation.reused)} of {total} programs had not changed")
    if total > 1 and refused:
        names = ", ".join(refused[:_NAMES_SHOWN]) + ", ..." * (len(refused) > _NAMES_SHOWN)
        lines.append(f"{len(refused)} of {total} programs have refusals: {printable(names)}")
    if (work := translation.llm) and work.verdict == "match":
        label = f"match (partial: {work.partial})" if work.partial else "match"
        lines.append(printable(f"{label}, after {console.counted(work.calls, 'call')} to {work.model}"))
    return "\n".join(lines)
