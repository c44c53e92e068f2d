"""What the two training stages share."""

import hashlib
import json
import shutil
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import torch
from filelock import FileLock

from pgcc.lab.common.storage import write_text
from pgcc.lab.training import loop as training
from pgcc.lab.training.export import export
from stages import paths
from stages.params import Params


def _fingerprint(settings: object, files: list[Path]) -> str:
    """Stands for params, data and code, so that a run resumes only from itself."""
    loaded = [module for name, module in sorted(sys.modules.items()) if name.startswith("pgcc.")]
    digest = hashlib.sha256(repr((settings, torch.__version__)).encode())
    for path in files + [Path(str(module.__file__)) for module in loaded]:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:24]


def train_seeds(
    name: str,
    lesson_for: Callable[[int], training.Lesson],
    params: Params,
    settings: object,
    inputs: list[Path],
) -> None:
    """Train and export one model a seed. Checkpoints stay until the last one is out."""
    hardware = params.trainer.model_dump(exclude={"seeds"})
    key = _fingerprint((name, settings, hardware, params.seeds), inputs)
    folder = paths.CHECKPOINTS / key
    with ExitStack() as stack:
        if training.is_first_process():  # the same training, started twice at once, takes turns
            stack.enter_context(FileLock(folder.with_suffix(".lock")))
        for seed in params.seeds:
            lesson = lesson_for(seed)
            if record := training.fit(lesson, folder / f"{seed}.pt", **hardware):
                export(
                    lesson.network,
                    lesson.example,
                    lesson.axes,
                    lesson.card,
                    paths.model(name, seed),
                )
                write_text(
                    paths.model(name, seed).with_suffix(".json"),
                    json.dumps(record, indent=1) + "\n",
                )
        if training.is_first_process():
            shutil.rmtree(folder)
