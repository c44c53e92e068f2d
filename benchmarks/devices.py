"""``python -m benchmarks.devices`` prints how default settings fare on imperfect devices.

Every recording is an utterance of the bundled speech in a random simulated room.
"""

import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soundfile

import pgcc
from benchmarks.scenes import Scene, recorded, ring
from pgcc._types import Array
from pgcc.calibration.calibrate import calibrate
from pgcc.geometry.array_file import to_toml
from pgcc.geometry.pair import SAMPLE_RATE
from pgcc.lab.common import seeding
from pgcc.lab.data.corpus import audio_files, read_mono
from pgcc.lab.evaluation.peers import Peer
from pgcc.labelled.recording import Label, LabelledRecording
from pgcc.labelled.scoring import complaints, locate_recording, overall, score_recording

DIRECTIONS = 40
RT60_S, SNR_DB, ELEVATION_DEG = (0.25, 0.6), (10, 30), (0, 25)
SPEECH = Path("data/speech")


@dataclass(frozen=True)
class Device:
    stated_m: Array
    scale: float = 1  # of the true positions
    on_sphere: bool = False
    channels: tuple[int, ...] | None = None  # the microphone that each channel really has


SQUARE, HEAD = ring(4, 0.032), np.array([[0, 0.09, 0], [0, -0.09, 0]])
DEVICES = {
    "Ring of 4, 6.4 cm, in free air": Device(SQUARE),
    "The same, delays 1.3 times as long": Device(SQUARE, scale=1.3),
    "Ring of 6, 9.2 cm, delays 1.45 times": Device(ring(6, 0.046), scale=1.45),
    "Triangle of 17 cm, stated 15 % short": Device(ring(3, 0.1), scale=1 / 0.85),
    "Ring of 4 on a rigid sphere of 8.4 cm": Device(ring(4, 0.042), on_sphere=True),
    "Ring of 4 on one of 18 cm": Device(ring(4, 0.09), on_sphere=True),
    "Ring of 6 on one of 12 cm": Device(ring(6, 0.06), on_sphere=True),
    "Ring of 8 on one of 20 cm": Device(ring(8, 0.1), on_sphere=True),
}
MISWIRED = {
    "Ring of 4, two neighbours swapped": Device(SQUARE, channels=(0, 2, 1, 3)),
    "Ring of 6, two neighbours swapped": Device(ring(6, 0.046), channels=(0, 2, 1, 3, 4, 5)),
}


def recordings(
    name: str,
    device: Device,
    azimuths_deg: Array,
    distance_m: tuple[float, float] = (1, 2.5),
    elevation_deg: tuple[float, float] = ELEVATION_DEG,
    rt60_s: tuple[float, float] = RT60_S,
) -> Iterator[LabelledRecording]:
    files = audio_files(SPEECH)
    for azimuth_deg in azimuths_deg:
        rng = seeding.generator("devices", name, azimuth_deg)
        place = (rng.uniform(*distance_m), rng.uniform(*elevation_deg))
        scene = Scene.drawn(rng, azimuth_deg, *place, rng.uniform(*rt60_s))
        simulate = scene.on_sphere if device.on_sphere else scene.in_free_air
        speech = read_mono(files[rng.integers(len(files))], SAMPLE_RATE)
        audio = recorded(
            speech, simulate(device.scale * device.stated_m), rng.uniform(*SNR_DB), rng
        )
        yield LabelledRecording(
            name=f"{azimuth_deg:.1f}.wav",
            audio=audio[:, device.channels] if device.channels else audio,
            sample_rate=SAMPLE_RATE,
            array=pgcc.MicArray(device.stated_m),
            labels=(Label(azimuth_deg=azimuth_deg),),
        )


def _all_around(count: int = DIRECTIONS) -> Array:
    return (np.arange(count) + 0.37) * 360 / count


def _srp_phat(recording: LabelledRecording) -> pgcc.Bearings:
    return Peer("srp-phat", recording).bearings(np.arange(1), "offline")


def _cells(
    made: list[LabelledRecording], find: Callable[[LabelledRecording], pgcc.Bearings]
) -> str:
    figures = overall(score_recording(each, find(each)) for each in made).figures()
    return f"{figures['summary_within_10_deg']:.0%} | {figures['summary_error_deg']:.1f}"


def devices() -> Iterator[str]:
    yield "| Device | pgcc, within 10 degrees | Mean error | SRP-PHAT, within 10 | Mean error |"
    yield "|---|---|---|---|---|"
    for name, device in DEVICES.items():
        made = list(recordings(name, device, _all_around()))
        yield f"| {name} | {_cells(made, locate_recording)} | {_cells(made, _srp_phat)} |"


def wiring() -> Iterator[str]:
    yield "| Wiring | Warned | No warning, within 10 degrees | No warning, further off |"
    yield "|---|---|---|---|"
    for name, device in MISWIRED.items():
        outcomes = []
        for recording in recordings(name, device, _all_around()):
            found = locate_recording(recording)
            close = score_recording(recording, found).close_files
            outcomes.append(0 if complaints(found) else 1 if close else 2)
        yield f"| {name} | {' | '.join(map(str, np.bincount(outcomes, minlength=3)))} |"


def polarity() -> Iterator[str]:
    yield "| Pair at RT60 0.7 s | Healthy, told to invert | Inverted, told to invert |"
    yield "|---|---|---|"
    for spacing_m in (0.2, 0.5, 1):
        name, told = f"{spacing_m:g} m", np.zeros(2, int)
        device = Device(ring(2, spacing_m / 2))
        for recording in recordings(name, device, _all_around(), rt60_s=(0.7, 0.7)):
            for index, audio in enumerate([recording.audio, recording.audio * [1, -1]]):
                track = pgcc.estimate(audio, sample_rate=SAMPLE_RATE, spacing_m=spacing_m)
                told[index] += any("polarity" in message for message in track.warnings)
        yield f"| {name} | {told[0]} of {DIRECTIONS} | {told[1]} of {DIRECTIONS} |"


def head() -> Iterator[str]:
    """Calibrated on a dozen level talkers at 1.5 m, and scored at other angles and distances."""
    device, level = Device(HEAD, on_sphere=True), (0, 0)
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), ["file,azimuth_deg"]
        for each in recordings("head", device, np.linspace(-88, 88, 12), (1.5, 1.5), level):
            soundfile.write(folder / each.name, each.audio, SAMPLE_RATE)
            rows.append(f"{each.name},{each.labels[0].azimuth_deg}")
        (folder / "labels.csv").write_text("\n".join(rows))
        (folder / "array.toml").write_text(to_toml(pgcc.MicArray(HEAD)))
        calibrated = calibrate(folder).array
    yield "| Ears on a sphere of 18 cm | Stated, within 10 | Mean error | Calibrated | Mean error |"
    yield "|---|---|---|---|---|"
    for metres in (0.5, 1, 3):
        lateral = np.linspace(-90, 90, 37)
        made = list(recordings(f"head {metres}", device, lateral, (metres, metres), level))
        after = [replace(each, array=calibrated) for each in made]
        cells = (_cells(each, locate_recording) for each in (made, after))
        yield f"| At {metres:g} m | {' | '.join(cells)} |"


if __name__ == "__main__":
    warnings.simplefilter("ignore", pgcc.SignalWarning)  # they are counted from the results
    for table in (devices, wiring, polarity, head):
        print(*table(), "", sep="\n", flush=True)
