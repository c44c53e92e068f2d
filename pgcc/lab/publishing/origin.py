"""Who publishes a run, and from which code."""

import getpass
import hashlib
import os
import socket
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pgcc.lab.git import git


@dataclass(frozen=True)
class Origin:
    user: str
    checkout: str  # a hash that tells this checkout from all others that share the store
    commit: str | None
    changed: tuple[str, ...]  # the files that differ from the commit

    @classmethod
    def of(cls, project: Path, inputs: list[str], outputs: list[str]) -> Self:
        """A new file is a change if it is among ``inputs``; one of ``outputs`` never is.

        Both are git pathspecs.
        """
        user = _user()
        checkout = hashlib.sha256(os.fsencode(f"{user}@{socket.gethostname()}:{project}"))
        # DVC makes an experiment's own commit only after the last stage.
        head = git("rev-parse", "--verify", "-q", "HEAD").strip()
        commit, names = os.environ.get("DVC_EXP_BASELINE_REV") or head or None, ""
        if commit:
            ignored = [f":(exclude){name}" for name in outputs]
            names = git("diff", "--name-only", "--relative", "-z", commit, "--", ".", *ignored)
            names += git("ls-files", "--others", "--exclude-standard", "-z", "--", *inputs)
        return cls(user, checkout.hexdigest()[:12], commit, tuple(filter(None, names.split("\0"))))


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under a number that has no name
        return "unknown"
