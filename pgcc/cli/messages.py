"""Warnings and errors, as single lines on standard error."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pgcc.cli.arguments import NAME
from pgcc.errors import SignalWarning


def warn(message: str) -> None:
    print(f"{NAME}: warning: {message}", file=sys.stderr)


def refuse(message: str) -> None:
    print(f"{NAME}: error: {message}", file=sys.stderr)


@contextmanager
def warnings_to(show: Callable[[str], None]) -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("always", SignalWarning)
        warnings.showwarning = lambda message, *_, **__: show(str(message))
        yield
