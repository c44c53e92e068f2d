"""Checkpoints to resume from: which run they belong to, and how they are written and read."""

import hashlib
import io
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning.callbacks import ModelCheckpoint
from pytorch_lightning.plugins.io import TorchCheckpointIO

from pgcc.errors import InputError
from pgcc.lab.common import seeding
from pgcc.lab.common.storage import atomic_write
from pgcc.lab.training.hardware import resolved
from pgcc.lab.training.module import VALIDATION_LOSS
from pgcc.lab.training.settings import Hardware
from pgcc.lab.training.task import Task

_SHARED_SOURCES = (Path(__file__).parent, Path(seeding.__file__))


class Checkpoints:
    """The best and the latest epoch of one run, in a folder under ``root``.

    The folder is named by a hash of settings, data and code, so a run resumes only from itself.
    """

    def __init__(self, root: Path, task: Task, hardware: Hardware) -> None:
        root = root.resolve()
        self.folder = root / _fingerprint(root, task, resolved(hardware, task.module.network))
        self.best, self.latest = self.folder / "best.ckpt", self.folder / "latest.ckpt"

    @property
    def resumable(self) -> bool:
        return self.best.exists() and self.latest.exists()

    def callbacks(self) -> list[ModelCheckpoint]:
        """The best is written first: a run that is killed between the two repeats that epoch."""
        both: dict[str, Any] = {
            "dirpath": self.folder,
            "enable_version_counter": False,
            "save_on_train_epoch_end": True,
        }
        return [
            ModelCheckpoint(
                filename=self.best.stem, monitor=VALIDATION_LOSS, save_weights_only=True, **both
            ),
            ModelCheckpoint(filename=self.latest.stem, **both),
        ]


class AtomicCheckpointIO(TorchCheckpointIO):
    """Writes a checkpoint whole or not at all, and never unpickles more than tensors.

    Lightning's own writer goes through the system's temporary folder, and its move from there is
    a plain copy where that is another file system.
    """

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: str | Path, storage_options: Any = None
    ) -> None:
        content = io.BytesIO()  # torch would hide a full disk behind an error of its own
        torch.save(checkpoint, content)
        with atomic_write(Path(path)) as partial:
            partial.write_bytes(content.getbuffer())

    def load_checkpoint(
        self, path: str | Path, map_location: Any = None, weights_only: bool | None = None
    ) -> dict[str, Any]:
        try:
            return dict(torch.load(path, map_location="cpu", weights_only=True))
        except Exception as error:  # a damaged file can end in nearly any kind
            raise InputError(
                f"{path} cannot be read as a checkpoint; delete it to train from the start"
            ) from error


def _fingerprint(root: Path, task: Task, hardware: Hardware) -> str:
    # The root counts because `ModelCheckpoint` forgets its best score in a folder that has moved.
    settings = (root, task.card, hardware, version("torch"), version("pytorch-lightning"))
    digest = hashlib.sha256(repr(settings).encode())
    for source in (*_SHARED_SOURCES, *task.sources):
        for path in _files(source):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:24]


def _files(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    return sorted(path for path in source.rglob("*") if path.is_file() and path.suffix != ".pyc")
