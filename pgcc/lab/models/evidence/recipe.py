"""What the training of our three networks has in common."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Literal

from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE
from pgcc.lab.augmentation.bank import SPACING_RANGE_M
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.models.evidence.optimiser import Muon, warm_up_and_decay
from pgcc.lab.training.module import Optimisation
from pgcc.models.card import ModelCard


@dataclass(frozen=True, kw_only=True)
class Recipe:
    epochs: int
    steps: int  # batches in an epoch
    learning_rate: float  # at its highest
    clips: int  # in a batch
    weight_decay: float
    max_gradient_norm: float

    def optimisation(self) -> Optimisation:
        return Optimisation(
            partial(Muon, learning_rate=self.learning_rate, decay=self.weight_decay),
            schedule=warm_up_and_decay,
            max_gradient_norm=self.max_gradient_norm,
        )

    def card(
        self, kind: Literal["evidence", "speech", "talkers"], corpus: Corpus, **facts: int
    ) -> ModelCard:
        """``facts`` are recorded with the settings."""
        return ModelCard(
            kind=kind,
            sample_rate=SAMPLE_RATE,
            frame_length=FRAME_LENGTH,
            spacing_range_m=SPACING_RANGE_M,
            corpus=corpus.name,
            speakers=tuple(corpus.speakers("train", "validation")),
            training=asdict(self) | facts,
            shares_cues=kind == "evidence",
        )
