"""The speech and its split."""

from pathlib import Path

import numpy as np
import soundfile

from pgcc.errors import require
from pgcc.lab.data.corpus import Corpus


def check(folder: Path, sample_rate: int, sizes: dict[str, int]) -> None:
    found = Corpus.open(folder)
    for split, size in sizes.items():
        require(
            len(found.split(split)) == size,
            f"the split {split} has {len(found.split(split))} utterances, not {size}",
        )
    leaked = set(found.speakers("test")) & set(found.speakers("train", "validation"))
    require(not leaked, f"test speakers are in training: {sorted(leaked)}")
    for utterance in found.utterances:
        audio, rate = soundfile.read(folder / utterance.file, dtype="float32")
        require(rate == sample_rate, f"{utterance.file} is at {rate} Hz, not {sample_rate}")
        require(
            audio.shape == (utterance.samples,),
            f"{utterance.file} has the shape {audio.shape}, not ({utterance.samples},)",
        )
        require(
            np.isfinite(audio).all() and audio.any(), f"{utterance.file} is silent or not finite"
        )
