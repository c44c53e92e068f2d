"""A bar on standard error, for work that turns out to be long."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

_AFTER_S = 2


class Progress:
    def __init__(self, total: int | None, counts: str = "") -> None:
        """``counts`` names what is counted, if the count is worth showing."""
        self._total, self._done, self._started = total, 0, time.monotonic()
        self._count = f"{{n}} of {{total}} {counts}, " if counts else ""
        self._bar: Any = None

    def advance(self, amount: int) -> None:
        self._done += amount
        if self._bar is not None:
            self._bar.update(amount)
        elif self._total and time.monotonic() - self._started > _AFTER_S:
            from tqdm import tqdm  # late, so that short work starts sooner

            self._bar = tqdm(
                total=self._total,
                initial=self._done,
                bar_format="{l_bar}{bar}| " + self._count + "{remaining} left",
                mininterval=0.2 if sys.stderr.isatty() else 10,
            )

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Lets whole lines be printed."""
        with nullcontext() if self._bar is None else self._bar.external_write_mode(sys.stderr):
            yield

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
