"""Training our network further, on the device's data mixed with the kind that it came from."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from pgcc.geometry.pair import Pair
from pgcc.lab.adaptation.clips import recorded_clips, talkers_by_spacing
from pgcc.lab.adaptation.device import Device
from pgcc.lab.adaptation.pairs import measured_rooms
from pgcc.lab.adaptation.sources import Adapt, input_files
from pgcc.lab.augmentation import bank
from pgcc.lab.augmentation.bank import Rooms
from pgcc.lab.augmentation.mixing import Clips, Mixer
from pgcc.lab.augmentation.recorded import RecordedNoise
from pgcc.lab.augmentation.settings import Augmentation, Noise
from pgcc.lab.common import seeding
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.models.evidence.data import as_batch, split_rooms
from pgcc.lab.models.evidence.loading import load_network
from pgcc.lab.models.evidence.task import EvidenceSettings, speech_mixers, task_on
from pgcc.lab.selection.networks import HEARD_FILES
from pgcc.lab.training.data import Batch, DataModule
from pgcc.lab.training.task import Task, continued
from pgcc.models import runtime

Source = Callable[[int, np.random.Generator], Clips]  # this many clips of one spacing

_GENERAL_SHARE = 0.3  # of the batches, so that the network does not forget other devices
_STEPS_AN_EPOCH = 250
_SIMULATED_ROOMS, _MOST_SPACINGS = 400, 8  # in all, for the device's noise to be heard in
_VALIDATION_BATCHES = 24
# What goes wrong in a new noise is mostly that it is taken for a talker.
_IN_OWN_NOISE = Augmentation(noise=Noise(no_talker_chance=0.3))


def simulated_rooms(spacings_m: Sequence[float], rooms: int, seed: int) -> list[Rooms]:
    """About this many in all, at spacings that span the device's."""
    spread = np.linspace(0, len(spacings_m) - 1, _MOST_SPACINGS).round().astype(int)
    chosen = [spacings_m[index] for index in np.unique(spread)]
    return [bank.simulate(spacing_m, max(rooms // len(chosen), 2), seed) for spacing_m in chosen]


def _batch(clips: Clips) -> Batch:
    """Over enough lags for delays that a body has lengthened."""
    pair = Pair(clips.spacing_m)
    longest = float(np.abs(np.nan_to_num(clips.tdoa_s)).max()) * pair.sample_rate
    return as_batch(clips, max(longest / pair.max_lag, 1))


class MixedBatches:
    """Each comes from the general rooms, or from one of the kinds of the device's data."""

    def __init__(
        self, kinds: list[list[Source]], *, steps: int, clips: int, names: tuple[object, ...]
    ) -> None:
        """The first of ``kinds`` is the general one. ``names`` seed the batches."""
        shares = [_GENERAL_SHARE] + [(1 - _GENERAL_SHARE) / len(kinds[1:]) for _ in kinds[1:]]
        self._kinds, self._shares = kinds, np.array(shares) / sum(shares)
        self._steps, self._clips, self._names = steps, clips, names

    def __len__(self) -> int:
        return self._steps

    def __getitem__(self, index: int | tuple[int, int]) -> Batch:
        rng = seeding.generator(*self._names, index)
        sources = self._kinds[rng.choice(len(self._kinds), p=self._shares)]
        return _batch(sources[rng.integers(len(sources))](self._clips, rng))


def _kinds(
    mixer: Mixer, general: list[Rooms], own: list[list[Rooms]], device: Device
) -> list[list[Source]]:
    noises = device.training.noises
    noisy = Mixer(mixer.pool, _IN_OWN_NOISE, RecordedNoise(noises)) if noises else mixer
    talkers = talkers_by_spacing(device.training.recordings)
    kinds: list[list[Source]] = [[partial(mixer.clips, rooms) for rooms in general]]
    for kind in own:
        kinds.append([partial(noisy.clips, rooms) for rooms in kind])
    kinds.append([partial(recorded_clips, each, spacing_m) for spacing_m, each in talkers.items()])
    return [kind for kind in kinds if kind]


def adaptation_task(
    settings: Adapt, device: Device, corpus: Corpus, sounds: Path, bank_file: Path, seed: int
) -> Task:
    """Validation has other speech in the same rooms and noise. Held-out files choose nothing."""
    start, epochs = load_network(device.start), max(round(settings.steps / _STEPS_AN_EPOCH), 1)
    recipe = EvidenceSettings(
        epochs=epochs,
        steps=-(-settings.steps // epochs),
        learning_rate=settings.learning_rate,
        channels=start.channels,
        lag_channels=start.lag_channels,
    )
    own = [measured_rooms(device.training.places)]
    if device.training.noises:
        own.append(
            simulated_rooms(device.spacings_m, _SIMULATED_ROOMS, seeding.number(seed, "adapt"))
        )

    def batches(split: str, mixer: Mixer, general: list[Rooms], steps: int) -> MixedBatches:
        kinds = _kinds(mixer, general, own, device)
        return MixedBatches(kinds, steps=steps, clips=recipe.clips, names=(seed, "adapt", split))

    training_rooms, validation_rooms = split_rooms(bank.read(bank_file))
    training, validation = speech_mixers(corpus, sounds, recipe, _VALIDATION_BATCHES, seed)
    data = DataModule(
        batches("train", training, training_rooms, recipe.steps),
        batches("validation", validation, validation_rooms, _VALIDATION_BATCHES),
    )
    task = continued(
        task_on(data, start.train(), corpus, sounds, bank_file, recipe, seed), device.start
    )
    facts = {"held_out": settings.held_out, HEARD_FILES: device.heard_sha256}
    card = replace(
        task.card,
        corpus=f"{runtime.load(device.start).card.corpus}, adapted with {corpus.name}",
        training=task.card.training | facts | {"spacings_m": device.spacings_m},
    )
    inputs = [file for _, files in input_files(settings) for file in files]
    return replace(task, card=card, sources=(*task.sources, Path(__file__).parent, *inputs))
