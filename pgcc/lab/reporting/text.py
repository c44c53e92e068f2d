"""The report's lists: what the estimators are, what was left out, and how to read the tables."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pgcc.lab.reporting.tables import CONTEXTS

GUIDE = (
    "Errors are over every frame, pauses included. A table has only estimators that were scored in "
    "the same conditions, on frames of the same duration. The paper's figures are on TSP.",
    "With default settings a user gets answers only in active frames. Missed speech is the share "
    "of speech frames with no answer, false warnings the share of recordings that drew a warning "
    "although their microphones are healthy, and the active figures are over the answers given. "
    "SRP-PHAT and NormMUSIC have no gate and no warnings, so those cells are empty.",
)


@dataclass(frozen=True)
class Section:
    title: str
    items: list[tuple[str, str]]  # a name in bold, which may be empty, and a text

    @classmethod
    def of(cls, title: str, texts: list[str]) -> "Section":
        return cls(title, [("", text) for text in texts])


def estimator_lines(about: dict[str, str], rows: pd.DataFrame) -> dict[str, str]:
    """One for each estimator in ``rows``: what it is, and how much it hears."""
    contexts = rows.groupby("estimator", sort=False)["context"].first()
    return {
        str(name): f"{about[str(name)]}. Uses {CONTEXTS[context]}."
        for name, context in contexts.items()
    }


def left_out(places: dict[str, dict[str, Any]]) -> list[str]:
    """``places`` has what evaluation returned for each scenario and set of recordings."""
    found = []
    for place, scores in places.items():
        scored, alike = {row["estimator"] for row in scores["rows"]}, defaultdict(list)
        for name, reason in scores["left_out"].items():
            alike["some spacings of " if name in scored else "", reason].append(name)
        found += [
            f"Left out of {part}{place}: {', '.join(names)} ({reason})."
            for (part, reason), names in alike.items()
        ]
    return found
