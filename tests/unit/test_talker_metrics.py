import numpy as np
import pytest

import pgcc
from pgcc.lab.evaluation import talker_metrics
from pgcc.lab.meetings import protocol
from pgcc.lab.meetings.scenes import Meeting
from pgcc.lab.rooms.room import Ring
from tests.signals import speech


def test_figures_against_a_hand_count():
    talks = np.array([[0, 0], [1, 0], [1, 1], [1, 1], [0, 1]], bool)
    truth = Meeting(np.empty(0), np.tile([355.0, 90], (5, 1)), np.full((5, 2), 10.0), talks)
    rows = [(0, 0, 355), (1, 0, 1), (2, 0, 355), (2, 1, 200), (3, 0, 357), (3, 1, 90), (4, 0, 90)]
    frames, ids, azimuth_deg = np.transpose(rows)
    ones = np.ones(len(rows))
    found = pgcc.Talkers(
        time_s=0.064 * (frames + 0.5),
        talker=ids,
        azimuth_deg=azimuth_deg,
        elevation_deg=13 * ones,
        std_deg=2 * ones,
        mirror_deg=np.nan * ones,
        active=ones > 0,
        frame_s=0.064,
    )
    figures = talker_metrics.figures([talker_metrics.counts(truth, found)], with_latency=True)
    expected = {
        "frames": 6,
        "mae_deg": 8 / 5,
        "missed_speech": 1 / 6,
        "false_answers": 1 / 6,
        "within_two_std": 4 / 5,
        "elevation_mae_deg": 3,
        "diarisation_error": 2 / 6,  # an answer in silence, and one with the other's id
        "talker_ids": 2,
        "latency_median_ms": 128,
    }
    assert {name: figures[name] for name in expected} == pytest.approx(expected)


def test_a_fifth_of_a_meetings_speech_overlaps():
    voices = [[speech(speaker=name)] for name in ("allison", "carlo", "june", "ivrvoice")]
    mics_m = Ring(microphones=3, diameter_m=0.1).mics_m
    scene = protocol.scene("meeting", mics_m, voices, 0.15, np.random.default_rng(0))
    at_once = scene.talks.sum(axis=1)
    assert np.sum(at_once > 1) / np.sum(at_once > 0) == pytest.approx(0.2, abs=0.05)
    assert scene.talks.any(axis=0).all()
