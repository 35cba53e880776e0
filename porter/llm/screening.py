"""What an answer may not hold, whatever it computes: ways to reach the checker's tracing, or outside files.

The sandbox lets a program read the user's files, and what it prints is fed back to the model's server.
"""

from __future__ import annotations

import re

from porter.errors import PorterError
from porter.llm.functions import as_bytes, masked, words

_OWN = re.compile(r"_*porter|PORTER")
_TRACING = re.compile(r"_*porter_(?:trace|engine|harness)|PORTER_TRACE|trace_(?:arguments|time)$")
_OUTSIDE = re.compile(
    r"_*(?:f(?:re|d)?open\w*|open(?:at|dir|64|_2)*|creat(?:64)?|(?:basic_|w)?(?:[io]?fstream|filebuf)"
    r"|filesystem|(?:secure_)?getenv|(?:put|set|unset|clear)env|environ|envp|getauxval|system|popen|v?fork"
    r"|exec[lv]p?e?|posix_spawnp?|syscall|dl(?:m?open|v?sym|addr|_iterate_phdr)|mprotect|ptrace|socket"
    r"|readlink|p?writev?(?:64)?|v?dprintf|dup[23]?|has_include\w*|has_embed|(?:hip|cu)ModuleLoad\w*)_*"
)
_INCLUDE = re.compile(r'#\s*include\s*[<"]([\w+-][\w./+-]*)[>"]\s*(?://.*|/\*.*)?')
_PLAIN_DIRECTIVE = re.compile(
    r"#\s*(?:if|ifdef|ifndef|elif|else|endif|error|warning|(?:define|undef)\s+(?!_*porter|PORTER)\w+"
    r"|pragma\s+(?:once|unroll|nounroll|omp|OPENCL|METAL|clang\s+loop|GCC\s+(?:unroll|ivdep)))\b"
)
_CONDITION = re.compile(r"^[ \t]*#[ \t]*(?:el)?if(?:n?def)?\b(.*)", re.M)
_GUARD = re.compile(r"#[ \t]*ifndef[ \t]+(\w+)\s*#[ \t]*define[ \t]+\1\b")
# A port of a test for one vendor's compiler is a test for the other's.
_COUNTERPARTS = (
    {"__CUDA_ARCH__", "__HIP_DEVICE_COMPILE__"},
    {"__CUDACC__", "__NVCC__", "__HIPCC__", "__HIP__"},
)
_CONSTRUCTS = (
    (re.compile(r"\b_*asm_*\b"), "assembly can't be checked"),
    (re.compile(r"##|%:|\b_Pragma\b|\\[uUN]"), "names and directives must be written out"),
    (re.compile(r"\bnamespace\s+porter\b(?!\s*;)"), "porter's own namespace can't be added to"),
)
_PATH = re.compile(r'"((?:~|\.\.)?/[\w.][^"\n]*|[^"\n]*/\.\./[^"\n]*)"')


def objection(code: str, trusted: str, runtime: str = "") -> str | None:
    """`trusted` is the user's source and the rules' port of it. `runtime` is the headers beside that port."""
    code, trusted = as_bytes(code), as_bytes(trusted)
    try:
        used, known, offered = words(code), words(trusted), words(as_bytes(runtime))
    except PorterError as error:
        return f"it is not source text ({error})"
    if re.search(r"\?\?[=/]", code):
        return "it has a trigraph"
    for word in sorted(used - known):
        is_call = re.match(r"porter(?:[A-Z]|$)", word)
        if _TRACING.match(word) or (_OWN.match(word) and word not in offered and not is_call):
            return f"`{word}` is porter's own, and not for a port to use"
        if _OUTSIDE.fullmatch(word) and not _is_plain_variable(word, masked(code)):
            return f"`{word}` reaches outside the program, and the original doesn't use it"
    for path in _PATH.findall(code):
        if f'"{path}"' not in trusted:
            return f"it names {path}, which is outside the port"
    if untested := sorted(_tested_macros(code) - _allowed_macros(code, trusted)):
        return f"the original has no #if on `{untested[0]}`, and a check would compile only one side of it"
    trusted_lines = {" ".join(line.split()) for line in trusted.splitlines()}
    for line in re.finditer(r".+", masked(code)):
        written = " ".join(code[line.start() : line.end()].split())
        if written not in trusted_lines and (
            problem := _objection_to_line(line[0].strip(" \t\f\v"), written)
        ):
            return f"{problem}: {written[:120]}"
    return None


def _tested_macros(code: str) -> set[str]:
    return words(" ".join(_CONDITION.findall(masked(code)))) - {"defined"}


def _allowed_macros(code: str, trusted: str) -> set[str]:
    """Those that the original tests, and include guards."""
    tested = _tested_macros(trusted)
    guards = {name for name in _GUARD.findall(masked(code)) if not re.match(r"__\w+__$|__(?:HIP|CUDA)", name)}
    return tested.union(guards, *(names for names in _COUNTERPARTS if names & tested))


def _is_plain_variable(word: str, code: str) -> bool:
    """Such as `int write = 1 - read;`, which is never called."""
    declared = re.search(rf"\b(?:int|bool|unsigned|float|double)\s+{word}\s*=", code)
    return bool(declared) and not re.search(rf"\b{word}\s*\)*\s*\(|::\s*{word}\b|#.*\b{word}\b", code)


def _objection_to_line(code: str, written: str) -> str | None:
    if code.startswith("#") and not _PLAIN_DIRECTIVE.match(code):
        included = _INCLUDE.fullmatch(written)
        if not included:
            return "this directive is not allowed"
        if ".." in included[1] or re.match(r"(?:.*/)?(?:engine|harness|tracer?)\b", included[1]):
            return "this file is outside the port"
    return next((problem for pattern, problem in _CONSTRUCTS if pattern.search(code)), None)
