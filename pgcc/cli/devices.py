"""The commands ``arrays``, ``score`` and ``calibrate``."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import reduce
from operator import add
from pathlib import Path

import numpy as np

from pgcc.api import locate, talkers
from pgcc.calibration.calibrate import calibrate
from pgcc.calibration.fitting import Fit
from pgcc.cli.arguments import NAME
from pgcc.errors import WarningLog, require
from pgcc.geometry.array_file import array_path, load_array, presets, to_toml
from pgcc.labelled.folder import read_folder
from pgcc.labelled.scoring import CLOSE_DEG, Sums, answers_to, complaints, score_recording
from pgcc.labelled.talker_scoring import score_talkers
from pgcc.output import tables
from pgcc.results import Talkers

_MADE_BY = f"# Made by {NAME} calibrate."
_SHORTEST_S = 0.064


def run_arrays(options: Namespace) -> None:
    if options.preset:
        load_array(options.preset)  # refuses what is no array
        print(array_path(options.preset).read_text(encoding="utf-8-sig"), end="")
        return
    records = []
    for name, path in presets().items():
        mics, title = load_array(path), path.read_text(encoding="utf-8").partition("\n")[0]
        records.append(
            {
                "name": name,
                "microphones": len(mics),
                "across_m": mics.across_m,
                "channels": " ".join(map(str, mics.channel_numbers)),
                "device": title.removeprefix("# "),
            }
        )
    if options.json:
        print(json.dumps(list(map(tables.rounded, records)), indent=1))
    else:
        tables.write_csv(records, sys.stdout)


def run_score(options: Namespace) -> None:
    folder = read_folder(
        options.folder,
        array=options.array,
        speed_of_sound=options.speed_of_sound,
        play=options.play,
    )
    scores: dict[str, Sums] = {}
    method, log = options.method or "pgcc-offline", WarningLog()
    for recording in folder:
        require(
            len(recording.audio) >= _SHORTEST_S * recording.sample_rate,
            f"{recording.name} is shorter than a frame; for impulse responses, give --play SPEECH",
        )
        found = answers_to(recording, talkers if options.talkers else locate, method)
        scores[recording.name] = (
            score_talkers(recording, found)
            if isinstance(found, Talkers)
            else score_recording(recording, found)
        )
        log.extend(f"{recording.name}: {message}" for message in complaints(found))
    by_file = {name: score.figures() for name, score in scores.items()}
    total = reduce(add, scores.values()).figures()
    tables.write_by_file(by_file, total, sys.stdout, as_json=options.json)


def _check_output(path: Path) -> None:
    require(path.suffix.lower() == ".toml", f"the output's name must end in .toml; got {path}")
    require(path.parent.is_dir(), f"there is no folder {path.parent} for the output")
    require(
        not path.exists() or path.read_bytes().startswith(_MADE_BY.encode()),
        f"{path} exists and is no earlier calibration; give another output, or delete it",
    )


def _findings(fit: Fit) -> Iterator[str]:
    mics = fit.array
    yield f"scale {fit.scale:.3f}"
    yield f"rotation {fit.rotation_deg:g} degrees"
    yield f"channels {','.join(map(str, mics.channel_numbers))}"
    if fit.flipped:
        yield "turned over (or the labels run clockwise)"
    if mics.body:
        yield f"a body of radius {mics.body.radius_m:.3g} m"
    if mics.offsets_s:
        yield f"offsets up to {1e3 * max(mics.offsets_s):.3f} ms"
    if fit.moved:
        yield "each microphone's own position"
    if mics.corrections_s:
        yield "delays that depend on direction"


def run_calibrate(options: Namespace) -> None:
    _check_output(options.output)
    found = calibrate(
        options.folder,
        array=options.array,
        speed_of_sound=options.speed_of_sound,
        play=options.play,
    )
    before, after = (np.array(list(each.values())) for each in (found.before_deg, found.after_deg))
    notes = [
        f"Found: {'; '.join(_findings(found.fit))}.",
        f"Mean error on {len(after)} recordings, each left out of its own fit: "
        f"{before.mean():.1f} degrees before, {after.mean():.1f} after; "
        f"within {CLOSE_DEG} degrees: {np.sum(before <= CLOSE_DEG)} before, "
        f"{np.sum(after <= CLOSE_DEG)} after.",
    ]
    header = "".join(f"{line}\n" for line in [_MADE_BY, *(f"# {note}" for note in notes)])
    options.output.write_text(header + to_toml(found.array), encoding="utf-8")

    by_file = {
        name: {"before_deg": found.before_deg[name], "after_deg": error_deg}
        for name, error_deg in found.after_deg.items()
    }
    total = {"before_deg": float(before.mean()), "after_deg": float(after.mean())}
    tables.write_by_file(by_file, total, sys.stdout, as_json=options.json)
    sys.stdout.flush()
    print(*notes, f"Wrote {options.output}; use it with --array.", sep="\n", file=sys.stderr)
