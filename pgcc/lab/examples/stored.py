"""Making and storing the examples."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from uuid import uuid4

import numpy as np

from pgcc._types import Array
from pgcc.estimation import methods
from pgcc.geometry.mic_array import MicArray
from pgcc.lab.augmentation.pool import SoundPool, pool_for
from pgcc.lab.common import seeding
from pgcc.lab.common.storage import create_hdf5
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.examples.layout import KIND, LABELS, VOTE_STEPS
from pgcc.lab.examples.observed import example
from pgcc.lab.examples.random_meetings import random_array, random_scene
from pgcc.lab.parallel.tasks import fan_out

_SCENES_PER_ARRAY = 4
_MOST_SOUNDS = 200


@lru_cache(maxsize=1)
def _pool(
    corpus: Corpus, sounds: Path, split: str, size: int, seed: int, _run: object
) -> SoundPool:
    """Once in each worker and run."""
    return pool_for(split, corpus, sounds, size, seed)


def _on_one_array(pool: tuple[object, ...], names: Sequence[object]) -> list[dict[str, Array]]:
    rng, method = seeding.generator(*names), methods.resolve("pgcc-causal", "causal")
    mics_m, found = random_array(rng), []
    mics = MicArray(mics_m)
    for _ in range(_SCENES_PER_ARRAY):
        inputs, labels = example(random_scene(mics_m, _pool(*pool), rng), mics, method)
        votes = np.rint(VOTE_STEPS * inputs.pop("votes")).astype(np.uint8)
        halves = {name: each.astype(np.float16) for name, each in inputs.items()}
        found.append(halves | {"votes": votes, LABELS: labels})
    return found


def write(path: Path, corpus: Corpus, sounds: Path, counts: dict[str, int], seed: int) -> None:
    """``counts`` has the scenes of each split."""
    with create_hdf5(path, KIND, seed=seed) as file:
        for split, count in counts.items():
            pool = corpus, sounds.resolve(), split, min(count, _MOST_SOUNDS), seed, uuid4()
            starts = range(0, count, _SCENES_PER_ARRAY)
            tasks = [(pool, (seed, "examples", split, start)) for start in starts]
            scenes = chain.from_iterable(fan_out(_on_one_array, tasks, split))
            for index, scene in enumerate(islice(scenes, count)):
                for name, value in scene.items():
                    shape = (count, *value.shape)
                    file.require_dataset(f"{split}/{name}", shape, value.dtype)[index] = value
