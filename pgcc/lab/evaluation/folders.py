"""Score a labelled folder as `pgcc-phat score` does, with each estimator and with the peers."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from pgcc.estimation.methods import CONTEXTS
from pgcc.geometry.mic_array import MicArray
from pgcc.geometry.pair import FRAME_LENGTH, SAMPLE_RATE
from pgcc.lab.evaluation import peers
from pgcc.lab.evaluation.candidates import Candidate, described, registered
from pgcc.lab.evaluation.metrics import pooled_figures
from pgcc.lab.evaluation.networks import network_candidates
from pgcc.lab.evaluation.seeds import over_seeds
from pgcc.lab.parallel.tasks import fan_out
from pgcc.lab.selection.networks import TrainedNetwork
from pgcc.labelled.folder import LabelledFolder
from pgcc.labelled.scoring import Score, locate_recording, score_recording

CLASSICAL = "gcc-phat-refined"  # the package's gcc-phat, by its name in the other tables
_PEER_STRIDE = 4  # the peers are slow, so they answer every fourth frame,
_PEER_FRAMES = 100  # and in a long recording no more than these


Estimator = tuple[str, str]  # its name and context


def _candidates(networks: Sequence[TrainedNetwork], array: MicArray) -> list[Candidate]:
    found = [registered(CLASSICAL, SAMPLE_RATE, FRAME_LENGTH)]
    for network in networks:
        found += network_candidates(network)
    return [each.for_array(array) for each in found]


def _score_file(
    folder: LabelledFolder, file: str, networks: Sequence[TrainedNetwork]
) -> dict[Estimator, list[Score]]:
    """Each estimator's score with each training seed."""
    recording = folder.recording(file)
    scores: dict[Estimator, list[Score]] = {
        (each.name, each.method.context): [
            score_recording(recording, locate_recording(recording, method)) for method in each.seeds
        ]
        for each in _candidates(networks, folder.array)
        if not each.left_out
    }
    count = peers.frame_count(recording)
    frames = np.arange(0, count, max(_PEER_STRIDE, math.ceil(count / _PEER_FRAMES)))
    for name in peers.ALGORITHMS:
        peer = peers.Peer(name, recording)
        for context in CONTEXTS:
            found = peer.bearings(frames, context)
            scores[f"{name}-{context}", context] = [score_recording(recording, found)]
    return scores


def _row(
    file: str | None, estimator: Estimator, seeds: Sequence[dict[str, float]]
) -> dict[str, Any]:
    name, context = estimator
    figures = over_seeds(seeds)
    if name in peers.ABOUT:  # they have no warnings
        figures |= {key: None for key in figures if key.startswith("warned")}
    return {"file": file, "estimator": name, "context": context} | figures


def score(folder: LabelledFolder, networks: Sequence[TrainedNetwork]) -> dict[str, Any]:
    """``rows`` has each estimator's figures over the folder (its file is None), then by file.

    ``about`` says what each estimator is, and ``left_out`` why some have no rows.
    """
    portable = [network.absolute() for network in networks]
    tasks = [(folder, file, portable) for file in folder.labels]
    by_file: list[dict[str, Any]] = []
    gathered: dict[Estimator, list[list[Score]]] = defaultdict(list)
    for file, scores in zip(folder.labels, fan_out(_score_file, tasks, "files"), strict=True):
        for estimator, seeds in scores.items():
            by_file.append(_row(file, estimator, [seed.figures() for seed in seeds]))
            gathered[estimator].append(seeds)
    totals = [
        _row(None, estimator, [pooled_figures(seed) for seed in zip(*files, strict=True)])
        for estimator, files in gathered.items()
    ]
    candidates = _candidates(networks, folder.array)
    return {"rows": totals + by_file} | described(candidates, with_peers=True)
