"""An estimator that is up for scoring, and why it may have to be left out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pgcc.errors import InputError
from pgcc.estimation.analysis import Options
from pgcc.estimation.array import array_analysis
from pgcc.estimation.methods import Method
from pgcc.evidence.scorer import Frames
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import SPEED_OF_SOUND, Pair
from pgcc.lab.estimators import REGISTERED
from pgcc.lab.evaluation import peers


@dataclass(frozen=True)
class Candidate:
    name: str
    about: str  # what it is, for the report
    seeds: list[Method]  # one for each training seed
    left_out: str | None = None  # the reason

    @property
    def method(self) -> Method:
        return self.seeds[0]

    def unless(self, reason: str | None) -> Self:
        """Left out for this reason, if there is one and no earlier one."""
        return replace(self, left_out=self.left_out or reason)

    def for_pairs(self, pairs: Iterable[Pair]) -> Self:
        if not self.method.model or all(map(self.method.fits, pairs)):
            return self
        return self.unless(f"made for a spacing of {self.method.model.card.spacings}")

    def for_array(self, array: MicArray) -> Self:
        if self._gives_own_delay():
            return self.unless("a delay alone, with no evidence over all lags, gives no direction")
        try:
            options = Options(self.method, SPEED_OF_SOUND, gate=False)
            array_analysis(array, self.method.sample_rate, options)
        except InputError as error:
            return self.unless(str(error))
        return self

    def _gives_own_delay(self) -> bool:
        method = self.method
        if method.model:
            return not method.needs_speech
        noise = np.random.default_rng(0).standard_normal((1, 2, method.frame_length), np.float32)
        scorer = method.scorer(Pair(0.1, sample_rate=method.sample_rate))
        return scorer.score(Frames(noise, method.sample_rate)).lag is not None


def registered(name: str, sample_rate: int, frame_length: int) -> Candidate:
    entry = REGISTERED[name]
    method = Method(entry.evidence, entry.context, sample_rate, frame_length)
    return Candidate(name, entry.about, [method])


def described(candidates: Sequence[Candidate], *, with_peers: bool) -> dict[str, dict[str, str]]:
    """For the report, by estimator: what each is, and why some were left out."""
    about = {each.name: each.about for each in candidates}
    return {
        "about": about | (peers.ABOUT if with_peers else {}),
        "left_out": {each.name: each.left_out for each in candidates if each.left_out},
    }
