"""Teaching our network on clips that are mixed afresh for every step."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pgcc.features import cells
from pgcc.features.spectra import levelled
from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE, Pair, interpolator, lag_prior
from pgcc.lab.augmentation import bank
from pgcc.lab.augmentation.mixing import FRAMES, Clips, Mixer
from pgcc.lab.common import seeding
from pgcc.lab.common.storage import open_hdf5
from pgcc.lab.data.corpus import Corpus, read_mono
from pgcc.lab.models.evidence.muon import Muon
from pgcc.lab.models.evidence.network import EvidenceNet
from pgcc.lab.training.loop import Lesson

CLIPS = 24  # in a batch
VALIDATION_SHARE = 1 / 16  # of each spacing's rooms
_SQUARED_ERROR_WEIGHT = 6
_WARM_UP = 0.02


class EvidenceLesson(Lesson):
    def __init__(
        self,
        corpus: Corpus,
        rooms: Path,
        *,
        seed: int,
        epochs: int,
        steps: int,
        learning_rate: float,
        channels: int,
    ) -> None:
        torch.manual_seed(seeding.number(seed, "weights"))
        super().__init__(EvidenceNet(channels), seed, epochs, patience=None)
        self.steps, self.learning_rate = steps, learning_rate
        with open_hdf5(rooms, "bank") as file:
            self.spacings_m, self.responses, self.tdoa_s = (
                file[key][()] for key in ("spacing_m", "responses", "tdoa_s")
            )
        held_out = max(2, int(self.tdoa_s.shape[1] * VALIDATION_SHARE))
        self.rooms = {"train": slice(held_out, None), "validation": slice(held_out)}
        sounds = {
            "train": min(epochs * steps // 2 + 8, 1500),
            "validation": min(2 * len(self.spacings_m), 100),
        }
        self.mixers = {
            split: Mixer(
                [
                    read_mono(corpus.folder / utterance.file, SAMPLE_RATE)
                    for utterance in corpus.split(split)
                ],
                sounds[split],
                seeding.generator(seed, "sounds", split),
            )
            for split in self.rooms
        }
        self.card = {
            "kind": "evidence",
            "sample_rate": SAMPLE_RATE,
            "frame_length": FRAME_LENGTH,
            "spacing_range_m": bank.SPACING_RANGE_M,
            "corpus": corpus.name,
            "speakers": corpus.speakers("train", "validation"),
        }
        self.example = self._inputs(
            *self._batch("validation", len(self.spacings_m) // 2, 2, "example")
        )
        per_lag = {
            "short_steering": {2: "lags"},
            "long_steering": {2: "lags"},
            "places": {0: "lags"},
        }
        self.axes = {name: {0: "frames"} for name in ("cues", "real", "imag")} | per_lag
        self.axes |= {name: {0: "frames", 1: "lags"} for name in ("alone", "increment")} | {
            "speech": {0: "frames"}
        }

    def _batch(self, split: str, group: int, count: int, name: object) -> tuple[Clips, Pair]:
        rooms, spacing_m = self.rooms[split], float(self.spacings_m[group])
        rng = seeding.generator(self.seed, split, name)
        clips = self.mixers[split].clips(
            self.responses[group, rooms], self.tdoa_s[group, rooms], spacing_m, count, rng
        )
        return clips, Pair(spacing_m)

    def _inputs(self, clips: Clips, pair: Pair) -> dict[str, Tensor]:
        inputs = cells.frame_inputs(cells.spectra(levelled(clips.frames))) | cells.pair_inputs(pair)
        return {name: self._tensor(value) for name, value in inputs.items()}

    def _tensor(self, values: object) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self.device)

    def _loss(self, clips: Clips, pair: Pair) -> Tensor:
        alone, increment, speech = (
            output.float() for output in self.network(**self._inputs(clips, pair))
        )
        with torch.autocast(self.device.type, enabled=False):
            grid = pair.grid()
            onto_grid = self._tensor(interpolator(cells.scored_lags(pair), grid))
            sines = self._tensor(grid / pair.max_lag)
            truth = self._tensor(clips.tdoa_s * SAMPLE_RATE / pair.max_lag).clamp(-1, 1)[:, None]
            # Shared between the two nearest points, so that its mean is the exact delay.
            target = (1 - (sines - truth[..., None]).abs() / (sines[1] - sines[0])).relu()

            def surprise(scores: Tensor) -> Tensor:
                posterior = (
                    scores @ onto_grid + self._tensor(np.log(lag_prior(grid)))
                ).log_softmax(-1)
                squared = (posterior.clamp(min=-40).exp() @ sines - truth).square()
                return (_SQUARED_ERROR_WEIGHT * squared - (target * posterior).sum(-1)).mean()

            by_clip = (len(truth), FRAMES, -1)
            increment = increment.reshape(by_clip)
            summed = (surprise(increment.cumsum(1)) + surprise(increment.flip(1).cumsum(1))) / 2
            labels = self._tensor(clips.speech)
            missed = functional.binary_cross_entropy_with_logits(
                speech, labels.nan_to_num(), labels.isfinite().float()
            )
            return surprise(alone.reshape(by_clip)) + 0.4 * summed + missed

    def loss(self, epoch: int, step: int) -> Tensor:
        progress = (epoch * self.steps + step + 0.5) / (self.epochs * self.steps)
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = self.learning_rate * min(progress / _WARM_UP, 1, (1 - progress) / 0.8)
        spacing = seeding.number(self.seed, "spacing", epoch, step) % len(self.spacings_m)
        return self._loss(*self._batch("train", spacing, CLIPS, (epoch, step)))

    def validation_loss(self) -> float:
        groups = range(len(self.spacings_m))
        return (
            torch.stack(
                [self._loss(*self._batch("validation", group, 8, group)) for group in groups]
            )
            .mean()
            .item()
        )

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        torch.nn.utils.clip_grad_norm_(self.parameters(), 2)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return Muon(self.parameters(), self.learning_rate, decay=0.03)
