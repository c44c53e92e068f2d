"""Score a labelled folder as `pgcc-phat score` does, with each estimator and with the peers."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from pgcc.api import ArrayStream
from pgcc.errors import InputError
from pgcc.estimation.methods import CONTEXTS, resolve
from pgcc.geometry.mic_array import MicArray
from pgcc.lab.evaluation import peers
from pgcc.lab.evaluation.networks import Methods, network_methods
from pgcc.lab.evaluation.seeds import over_seeds
from pgcc.lab.parallel.tasks import fan_out
from pgcc.lab.selection.networks import TrainedNetwork
from pgcc.labelled.folder import LabelledFolder
from pgcc.labelled.scoring import Score, locate_recording, overall, score_recording

CLASSICAL = "gcc-phat-refined"  # the package's gcc-phat, by its name in the other tables
_PEER_STRIDE = 4  # the peers are slow, so they answer every fourth frame,
_PEER_FRAMES = 100  # and in a long recording no more than these

Estimator = tuple[str, str]  # its name and context


def _methods(networks: Sequence[TrainedNetwork]) -> Methods:
    found = {CLASSICAL: [resolve("gcc-phat", "frame")]}
    for network in networks:
        found |= network_methods(network, for_array=True)
    return found


def _refusal(network: TrainedNetwork, array: MicArray) -> str | None:
    """Why the network cannot work with this array, if it cannot."""
    try:
        method = resolve(network.files[0], "frame")
        ArrayStream(method.sample_rate, array=array, method=method)
    except InputError as error:
        return str(error)
    return None


def _score_file(
    folder: LabelledFolder, file: str, networks: Sequence[TrainedNetwork]
) -> dict[Estimator, list[Score]]:
    """Each estimator's score with each training seed."""
    recording = folder.recording(file)
    scores: dict[Estimator, list[Score]] = {
        (name, seeds[0].context): [
            score_recording(recording, locate_recording(recording, method)) for method in seeds
        ]
        for name, seeds in _methods(networks).items()
    }
    count = peers.frame_count(recording)
    frames = np.arange(0, count, max(_PEER_STRIDE, math.ceil(count / _PEER_FRAMES)))
    for name in peers.ALGORITHMS:
        peer = peers.Peer(name, recording)
        for context in CONTEXTS:
            found = peer.bearings(frames, context)
            scores[f"{name}-{context}", context] = [score_recording(recording, found)]
    return scores


def _row(file: str | None, estimator: Estimator, seeds: Sequence[Score]) -> dict[str, Any]:
    name, context = estimator
    row = {"file": file, "estimator": name, "context": context}
    figures = over_seeds([score.figures() for score in seeds])
    if name.removesuffix(f"-{context}") in peers.ALGORITHMS:
        figures["warned"] = None  # they have no warnings
    return row | figures


def score(folder: LabelledFolder, networks: Sequence[TrainedNetwork]) -> dict[str, Any]:
    """``rows`` has each estimator's figures over the folder (its file is None), then by file.

    ``left_out`` has the reason for each network that cannot work with the folder's array.
    """
    left_out = {each.name: why for each in networks if (why := _refusal(each, folder.array))}
    fitting = [network.absolute() for network in networks if network.name not in left_out]
    tasks = [(folder, file, fitting) for file in folder.labels]
    by_file: list[dict[str, Any]] = []
    gathered: dict[Estimator, list[list[Score]]] = defaultdict(list)
    for file, scores in zip(folder.labels, fan_out(_score_file, tasks, "files"), strict=True):
        for estimator, seeds in scores.items():
            by_file.append(_row(file, estimator, seeds))
            gathered[estimator].append(seeds)
    totals = [
        _row(None, estimator, [overall(seed) for seed in zip(*files, strict=True)])
        for estimator, files in gathered.items()
    ]
    return {"rows": totals + by_file, "left_out": left_out}
