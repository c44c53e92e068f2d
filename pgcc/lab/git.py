"""Asking git."""

import subprocess


def git(*arguments: str) -> str:
    """What it prints; nothing if it fails, as outside a repository."""
    done = subprocess.run(["git", *arguments], capture_output=True, check=False)
    return "" if done.returncode else done.stdout.decode(errors="replace")
