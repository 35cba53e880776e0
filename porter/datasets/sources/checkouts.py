"""What a Git checkout says of itself. Only commands that run none of the repository's own hooks are used."""

from __future__ import annotations

import hashlib
import os
import re
import subprocess
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

_SCHEMES = ("https", "http", "ssh", "git", "git+ssh")
_SCP_FORM = re.compile(r"(?:[^/]*@)?([\w.-]{2,}):(?!//|:)/?(.+)")


def public_url(address: str) -> str | None:
    """Without user, password and query, where tokens are kept. None for a path of this machine."""
    address = address.strip()
    if "://" not in address and (found := _SCP_FORM.fullmatch(address)):
        address = f"ssh://{found[1]}/{found[2]}"
    try:
        parts = urlsplit(address)
    except ValueError:
        return None
    # An unescaped `/`, `?` or `#` in a password puts the rest of it after the host.
    if parts.scheme not in _SCHEMES or not parts.hostname or "@" in parts.path + parts.query + parts.fragment:
        return None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def repository_name(url: str) -> str:
    """The same for each way to spell its address."""
    parts = urlsplit(url)
    return f"{parts.hostname}{parts.path.rstrip('/').removesuffix('.git')}".lower()


class Checkout:
    def __init__(self, top: Path) -> None:
        self.top = top

    @cached_property
    def url(self) -> str | None:
        lines = self._git("config", "--local", "--get-regexp", r"^remote\..*\.url$").splitlines()
        remotes = {name: address for name, _, address in (line.partition(" ") for line in lines)}
        return public_url(remotes.get("remote.origin.url") or next(iter(remotes.values()), ""))

    def revision(self, files: Iterable[Path]) -> str | None:
        """With `-dirty` if the commit doesn't hold these files as they are now."""
        inside = (file for file in map(Path.resolve, files) if file.is_relative_to(self.top))
        return self._head + "-dirty" * (not all(map(self._is_committed, inside))) if self._head else None

    @cached_property
    def _head(self) -> str:
        return self._git("rev-parse", "--verify", "--quiet", "HEAD").strip()

    @cached_property
    def _objects(self) -> dict[str, str]:
        entries = (line.partition("\t") for line in self._git("ls-tree", "-rz", "HEAD").split("\0") if line)
        return {name: about.split()[2] for about, _, name in entries}

    def _is_committed(self, file: Path) -> bool:
        name = file.relative_to(self.top)
        if name.as_posix() not in self._objects:
            return any(folder.as_posix() in self._objects for folder in name.parents)  # a submodule
        try:
            content = file.read_bytes()
        except OSError:
            return False
        algorithm = "sha1" if len(self._head) == 40 else "sha256"
        return any(
            hashlib.new(algorithm, b"blob %d\0%s" % (len(one), one)).hexdigest()
            == self._objects[name.as_posix()]
            for one in (content, content.replace(b"\r\n", b"\n"))
        )

    def _git(self, *words: str) -> str:
        """Empty if Git is missing, or refuses the repository."""
        variables = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        try:
            done = subprocess.run(
                ["git", "-c", "core.fsmonitor=", "-c", "protocol.allow=never", *words],
                cwd=self.top,
                env=variables | {"GIT_CEILING_DIRECTORIES": str(self.top.parent)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=60,
            )
        except (OSError, subprocess.SubprocessError):
            return ""
        return "" if done.returncode else done.stdout.decode(errors="replace")
