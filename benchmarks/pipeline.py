"""The pipeline's stages. These need the outputs of `dvc repro`."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyroomacoustics as pra
import pytorch_lightning as pl
import soundfile
import torch
from ruamel.yaml import YAML
from torch import Tensor, nn
from torch.utils.data import DataLoader, TensorDataset

from benchmarks.timing import medians, row, run
from pgcc.lab.common import parallel
from pgcc.lab.data.corpus import Corpus
from pgcc.lab.models.paper.cnn import Network
from pgcc.lab.models.paper.regression import Regression
from pgcc.lab.reporting import paper
from pgcc.lab.rooms import acoustics
from pgcc.lab.simulation import simulation
from pgcc.lab.simulation.rendering import render
from pgcc.lab.simulation.scenes import Condition, conditions, read_scenes
from pgcc.lab.training import loop as training
from stages import params, paths


def simulate() -> Iterator[str]:
    """Both sides on one core, with the same absorption and image order, to noisy audio."""
    settings, corpus = params.load(), Corpus.open(paths.CORPUS)
    room = settings.rooms["test"]
    pra.constants.set("num_threads", 1)

    def grid(count: int) -> list[Condition]:
        scenarios = {
            name: settings.scenarios[name].model_copy(update={"utterances": count})
            for name in paper.TITLES
        }
        return conditions(scenarios, settings.signal.spacing_m)

    def ours(path: Path, count: int) -> None:
        with parallel.backend(1, None):
            simulation.write_test(path, corpus, settings.rooms, grid(count), Path(), seed=1)
        for condition in grid(count):
            for scene in read_scenes(path, condition.group):
                render(scene, corpus.folder, condition.snr_db, seed=1)

    def theirs(path: Path, count: int) -> None:
        for condition in grid(count):
            reflection, order = acoustics.walls(room, condition.rt60_s)
            for scene in read_scenes(path, condition.group):
                box = pra.ShoeBox(
                    room.size_m,
                    fs=corpus.sample_rate,
                    materials=pra.Material(1 - reflection**2),
                    max_order=order,
                )
                box.add_source(
                    scene.sources_m[0], signal=soundfile.read(corpus.folder / scene.files[0])[0]
                )
                box.add_microphone_array(scene.mics_m.T).simulate(snr=condition.snr_db)

    for count in (2, 8):
        with tempfile.TemporaryDirectory() as folder:
            fast, slow = medians(
                *(partial(side, Path(folder, "scenes.h5"), count) for side in (ours, theirs)),
                repeats=1,
            )
        yield row(
            f"Simulating the 31 conditions, {count} utterances",
            fast,
            "`ShoeBox.simulate()` each",
            slow,
            "s",
        )


class _Plain(pl.LightningModule):
    def __init__(self, rows: int, lags: int) -> None:
        super().__init__()
        ours = Network(rows, lags)
        self.layers = nn.Sequential(ours.convolutions, nn.Flatten(), ours.head)
        self.layers.to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]

    def training_step(self, batch: list[Tensor]) -> Tensor:
        return nn.functional.mse_loss(self.layers(batch[0][:, None])[:, 0], batch[1])

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters())


def epoch() -> Iterator[str]:
    """Ours also validates and writes its checkpoint; the baseline only trains."""
    settings = params.load()
    for name, network in settings.networks.items():
        features = paths.features(network.features)
        lesson = Regression(
            network.code, features, seed=0, epochs=1, patience=None, **settings.train.model_dump()
        )
        data = TensorDataset(*lesson.data["train"])
        with tempfile.TemporaryDirectory() as folder:
            hardware = settings.trainer.model_dump(exclude={"seeds"})
            (ours,) = medians(
                partial(training.fit, lesson, Path(folder, "state.pt"), **hardware), repeats=1
            )
        plain = pl.Trainer(
            max_epochs=1,
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        (theirs,) = medians(
            partial(
                plain.fit,
                _Plain(*data[0][0].shape),
                DataLoader(data, lesson.batch_size, shuffle=True),
            ),
            repeats=1,
        )
        precision = training.fastest_precision(settings.trainer.accelerator)
        yield row(
            f"An epoch of `{name}`, {len(data)} frames, {precision}",
            ours,
            "plain float32 Lightning",
            theirs,
            "s",
        )


def idle() -> Iterator[str]:
    ours, theirs = medians(
        partial(run, ["dvc", "repro"]), partial(run, ["dvc", "status"]), repeats=5
    )
    yield row("`dvc repro` with nothing changed", ours, "`dvc status`", theirs, "s")


def scale() -> Iterator[str]:
    """The data stages on the quick profile's scenes, and on ten times as many."""
    stages = ("download", "simulate", "features", "evaluate")
    measured: list[list[tuple[float, float]]] = []
    for factor in (1, 10):
        with tempfile.TemporaryDirectory() as name:
            folder, settings = Path(name), YAML(typ="safe").load(paths.PARAMS)
            for speaker in filter(Path.is_dir, Path("data/speech").iterdir()):
                for copy in range(factor):
                    shutil.copytree(speaker, folder / "data/speech" / speaker.name / str(copy))
            for linked in ("stages", "data/noise", "data/rooms", "data/models"):
                (folder / linked).symlink_to(Path(linked).resolve())
            quick = settings["profiles"]["quick"]
            quick["split"] = {split: factor * size for split, size in quick["split"].items()}
            quick["simulate"]["validation_scenes"] *= factor
            measured.append([])
            for stage in stages:
                if stage == "evaluate":  # one table is enough to see how it grows
                    quick["scenarios"] = ["noise"]
                YAML().dump(settings | {"profile": "quick"}, folder / paths.PARAMS)
                measured[-1].append(run([sys.executable, "-m", f"stages.{stage}"], folder))
    for stage, small, large in zip(stages, *measured, strict=True):
        for index, unit in enumerate(("s", "MB")):
            yield row(
                f"`{stage}` on ten times the scenes",
                large[index],
                "the `quick` profile",
                small[index],
                unit,
            )
