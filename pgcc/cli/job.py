"""What a command does to one recording, whether alone or in a batch."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from pgcc._types import Array, Context
from pgcc.errors import InputError
from pgcc.estimation import methods
from pgcc.estimation.analysis import Analysis, Options
from pgcc.estimation.array import array_analysis
from pgcc.estimation.pair import pair_analysis
from pgcc.estimation.several_talkers import talker_analysis
from pgcc.geometry.array_file import chosen_array, chosen_pair
from pgcc.geometry.mic_array import MicArray
from pgcc.io.audio import Recording
from pgcc.results import Series

_SALVAGE_SAMPLES = 512


class Command(NamedTuple):
    microphones: Callable[[Namespace], MicArray]
    analysis: Callable[[MicArray, float, Options], Analysis[Any]]
    one_summary_row: bool = True  # a recording's JSON summary is then an object, not an array


def _array(options: Namespace) -> MicArray:
    return chosen_array(options.array, options.mic, options.channels)


COMMANDS = {
    "estimate": Command(
        lambda options: chosen_pair(options.array, options.spacing, options.channels), pair_analysis
    ),
    "locate": Command(_array, array_analysis),
    "talkers": Command(_array, talker_analysis, one_summary_row=False),
}


def new_analysis(
    options: Namespace,
    sample_rate: float,
    *,
    live: bool = False,
    on_scores: Callable[[Array], None] | None = None,
) -> Analysis[Any]:
    command = COMMANDS[options.command]
    context: Context = "causal" if live else "offline"
    method = methods.resolve(options.method or f"pgcc-{context}", context)
    settings = Options(method, options.speed_of_sound, options.gate, live, on_scores)
    return command.analysis(command.microphones(options), sample_rate, settings)


class Job:
    """Iterating gives the answers in parts. It stops at an error, and gives all that came before.

    The error is then in ``error``.
    """

    def __init__(self, analysis: Analysis[Any], recording: Recording) -> None:
        self.error: InputError | OSError | None = None
        self._analysis, self._recording = analysis, recording
        self._unanswered: Array | None = None

    def __iter__(self) -> Iterator[Series]:
        try:
            yield from self._analysis.run(replace(self._recording, blocks=self._blocks()))
        except (InputError, OSError) as error:
            self.error = error
            yield from self._before_the_fault()
            yield self._analysis.flush()

    def _blocks(self) -> Iterator[Array]:
        for block in self._recording.blocks:
            self._unanswered = block
            yield block
            self._unanswered = None

    def _before_the_fault(self) -> Iterator[Series]:
        """A block is refused whole, so push it again in short pieces, up to the bad one."""
        if (block := self._unanswered) is None:
            return
        for start in range(0, len(block), _SALVAGE_SAMPLES):
            try:
                yield self._analysis.push(block[start : start + _SALVAGE_SAMPLES])
            except InputError:
                return


def keep(part: Series, kept: list[Series]) -> None:
    """Add to the parts of a result, of which a live stream makes one a frame."""
    kept.append(part)
    if len(kept) == 1024:
        kept[:] = [part.joined(kept)]
