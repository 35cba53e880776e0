"""The docs' commands parse, their snippets compile, and what they point to exists. Nothing is run."""

import ast
import functools
import importlib
import re
import shlex
from itertools import takewhile
from pathlib import Path

import pytest

from porter import cli
from porter.cli import dataset, hipify

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", ROOT / "pairs/README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*MANUAL, *sorted(ROOT.glob("porter/pages/*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.S | re.M)
COMMAND = re.compile(r"(?:\$ )?(?:\w+=\S+ )*porter (.*)")
NAMES = [*(name for name in cli.COMMANDS if name != "dataset"), *(f"dataset {n}" for n in dataset.COMMANDS)]


def blocks(page, *languages):
    return [text for language, text in FENCE.findall(page.read_text()) if language in languages]


def prose(page):
    return FENCE.sub("", page.read_text())


def spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def shell_lines(page):
    return "".join(blocks(page, "sh", "console")).replace("\\\n", " ").splitlines()


def words_of(line):
    """Porter's words in a line of shell, with what `[...]` marks as optional, or None."""
    if not (found := COMMAND.fullmatch(line)):
        return None
    text = re.sub(r"\$\(.*?\)", "FILE", re.sub(r"\[(.*?)\]", r"\1", found[1]))
    return list(takewhile(lambda word: word not in ("|", ">", "&&"), shlex.split(text, comments=True)))


@pytest.fixture
def complaint(monkeypatch, capsys):
    """What the command line says against some words, with each command's work taken out."""
    for name in NAMES:
        if name != "hipify":
            module = importlib.import_module(f"porter.cli.{name.replace(' ', '_')}")
            monkeypatch.setattr(module, "run", lambda options: 0)
    monkeypatch.setattr(hipify, "run_words", lambda words, files: 0 if hipify._parse(words) else 1)
    return lambda words: capsys.readouterr().err if cli.main(words) else ""


def test_every_command_in_a_block_parses(complaint):
    commands = [(page, words) for page in PAGES for words in map(words_of, shell_lines(page)) if words]
    assert len(commands) > 80
    assert [(page.name, words, said) for page, words in commands if (said := complaint(words))] == []
    assert "--too" in complaint(words_of("A=b porter translate a.cu --to hip --too  # a comment"))


def test_every_command_in_a_sentence_parses_as_far_as_it_goes(complaint):
    commands = [(page, words) for page in PAGES for words in map(words_of, spans(page)) if words]
    commands = [(page, words) for page, words in commands if words[0].islower()]  # not "porter HIP device"
    assert len(commands) > 80
    # argparse reports a missing argument in place of an unknown flag, so flags are looked up as well.
    unfinished = re.compile("arguments are required|expected one argument|a command is needed")
    faults = [(page.name, said) for page, words in commands if (said := complaint(words))]
    assert [fault for fault in faults if not unfinished.search(fault[1])] == []
    assert [(page.name, words) for page, words in commands if unknown_flags(" ".join(words))] == []


@functools.cache
def flags_of(name):
    parser = cli.options.Parser(name, None)
    importlib.import_module(f"porter.cli.{name.replace(' ', '_')}").add_options(parser)
    return set(parser._option_string_actions)


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", text))


def unknown_flags(usage):
    name = next((name for name in NAMES if usage.startswith(name) and name != "hipify"), None)
    return flags_in(usage) - flags_of(name) if name else set()


def test_the_synopsis_has_every_command_and_only_real_flags():
    usages = blocks(ROOT / "docs/cli.md", "")[0].split("porter ")[1:]
    assert [name for name in NAMES if not any(usage.startswith(name) for usage in usages)] == []
    assert [flag for usage in usages for flag in unknown_flags(usage)] == []


@pytest.mark.parametrize("name", [name for name in NAMES if name != "hipify"])
def test_every_long_flag_is_in_the_manual(name):
    documented = flags_in("".join(page.read_text() for page in MANUAL))
    undocumented = {flag for flag in flags_of(name) if flag.startswith("--")} - documented
    assert undocumented <= {"--help", "--output"}  # the manual has -o


def test_python_snippets_are_python():
    snippets = [(page, text) for page in PAGES for text in blocks(page, "python")]
    assert snippets
    for page, text in snippets:
        ast.parse(text, page.name)


def test_files_of_the_repository_that_are_named_exist():
    path = re.compile(r"(?<![\w/.-])(?:docs|evals|examples|porter|tests)/[\w./-]*\w(?![\w*{])")
    texts = [(page, text) for page in PAGES for text in (*shell_lines(page), *spans(page))]
    named = {(page.name, name) for page, text in texts for name in path.findall(text) if "TARGET" not in name}
    assert ("README.md", "examples/warp_filter.cu") in named
    assert {(page, name) for page, name in named if not (ROOT / name).exists()} == set()


@functools.cache
def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    plain = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
    return {f"{one}-{n}" if (n := plain[:at].count(one)) else one for at, one in enumerate(plain)}


def links(page):
    for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]+`", "", prose(page))):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def test_every_relative_link_resolves():
    found = [(page.name, path, anchor) for page in PAGES for path, anchor in links(page)]
    assert len(found) > 300
    assert [link for link in found if not link[1].exists()] == []
    assert [(page, path.name, at) for page, path, at in found if at and at not in anchors(path)] == []


def test_the_readme_leads_to_every_page():
    listed = {path for path, _ in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) - listed == set()


def test_extras_are_real_and_come_from_the_checkout():
    """`pip install 'porter[...]'` fetches another project, unless this one is installed already."""
    asked = [found for page in PAGES for found in re.findall(r"install '(\S+)\[(\S+)\]'", page.read_text())]
    assert {project for project, _ in asked} == {"."}
    declared = (ROOT / "pyproject.toml").read_text().partition("optional-dependencies]")[2].split("\n\n")[0]
    extras = set(re.findall(r"^(\w+) = \[", declared, re.M))
    assert {extra for _, names in asked for extra in names.split(",")} - extras == set()
    table = prose(ROOT / "docs/cli.md").partition("## Extras")[2].partition("##")[0]
    assert set(re.findall(r"(?<=\| |, )`(\w+)`", table)) == extras - {"dev"}
