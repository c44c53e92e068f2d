"""The pipeline's stages. These need the outputs of `dvc repro`."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyroomacoustics as pra
import soundfile
from ruamel.yaml import YAML

from benchmarks.timing import fastest, row, run
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.reporting import paper
from pgcc.lab.rooms import acoustics
from pgcc.lab.scenarios import building
from pgcc.lab.scenarios.settings import Condition, Scenario, conditions
from pgcc.lab.simulation.rendering import render
from pgcc.lab.simulation.scenes import Scene, read_scenes
from stages import params
from stages.common import paths


def simulate() -> Iterator[str]:
    """Both sides on one core, with the same absorption and image order, to noisy audio."""
    settings, corpus = params.load(), Corpus.open(paths.CORPUS)
    room = settings.rooms["test"]
    pra.constants.set("num_threads", 1)

    def scenarios(count: int) -> dict[str, Scenario]:
        return {
            name: settings.scenarios[name]
            .with_default_spacing(settings.signal.spacing_m)
            .model_copy(update={"utterances": count})
            for name in paper.TITLES
        }

    def scenes(folder: Path, count: int) -> Iterator[tuple[Condition, Scene]]:
        for name, scenario in scenarios(count).items():
            for condition in conditions(name, scenario):
                for scene in read_scenes(folder / name, condition.group):
                    yield condition, scene

    def ours(folder: Path, count: int) -> None:
        for name, scenario in scenarios(count).items():
            building.write(folder / name, corpus, scenario, room, seed=1)
        for condition, scene in scenes(folder, count):
            render(scene, corpus.folder, condition.snr_db, seed=1)

    def theirs(folder: Path, count: int) -> None:
        for condition, scene in scenes(folder, count):
            reflection, order = acoustics.walls(room, condition.rt60_s)
            box = pra.ShoeBox(
                room.size_m,
                fs=corpus.sample_rate,
                materials=pra.Material(1 - reflection**2),
                max_order=order,
            )
            speech, _ = soundfile.read(corpus.folder / scene.files[0])
            box.add_source(scene.sources_m[0], signal=speech)
            box.add_microphone_array(scene.mics_m.T).simulate(snr=condition.snr_db)

    for count in (2, 8):
        with tempfile.TemporaryDirectory() as folder:
            sides = (partial(side, Path(folder), count) for side in (ours, theirs))
            fast, slow = fastest(*sides, repeats=1)
        yield row(
            f"Simulating the 31 conditions, {count} utterances",
            fast,
            "`ShoeBox.simulate()` each",
            slow,
            "s",
        )


def idle() -> Iterator[str]:
    ours, theirs = fastest(
        partial(run, ["dvc", "repro"]), partial(run, ["dvc", "status"]), repeats=5
    )
    yield row("`dvc repro` with nothing changed", ours, "`dvc status`", theirs, "s")


def _scaled_project(folder: Path, factor: int) -> None:
    """The quick profile with ``factor`` times the speech, and this checkout's code and models."""
    for speaker in filter(Path.is_dir, Path("data/speech").iterdir()):
        for copy in range(factor):
            shutil.copytree(speaker, folder / "data/speech" / speaker.name / str(copy))
    for linked in ("pgcc", "stages", "data/noise", "data/rooms", "data/sounds", "data/models"):
        (folder / linked).symlink_to(Path(linked).resolve())
    settings = YAML(typ="safe").load(paths.PARAMS) | {"profile": "quick", "recordings": {}}
    quick = settings["profiles"]["quick"]
    quick["split"] = {split: factor * size for split, size in quick["split"].items()}
    quick["simulate"]["validation_scenes"] *= factor
    YAML().dump(settings, folder / paths.PARAMS)


def scale() -> Iterator[str]:
    """The data stages on the quick profile's scenes, and on ten times as many."""
    order = "plan download simulate_training features simulate@reverb select_models evaluate@reverb"
    measured: list[dict[str, tuple[float, float]]] = []
    for factor in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            _scaled_project(Path(folder), factor)
            measured.append(
                {
                    stage: run([sys.executable, "-m", *f"stages.{stage}".split("@")], Path(folder))
                    for stage in order.split()
                }
            )
    small, large = measured
    for stage in small:
        for index, unit in enumerate(("s", "MB")):
            work, baseline = f"`{stage}` on ten times the scenes", "the `quick` profile"
            yield row(work, large[stage][index], baseline, small[stage][index], unit)
