"""From a task for each seed to exported models."""

import shutil
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock

from pgcc.lab.common.storage import write_json
from pgcc.lab.training.checkpoints import AtomicCheckpointIO, Checkpoints
from pgcc.lab.training.export import export
from pgcc.lab.training.fit import fit
from pgcc.lab.training.hardware import is_first_process
from pgcc.lab.training.settings import Hardware
from pgcc.lab.training.task import Task


def train_and_export(
    task_for: Callable[[int], Task],
    models: Mapping[int, Path],
    hardware: Hardware,
    checkpoint_root: Path,
) -> None:
    """Write each seed's best epoch to its path in ``models``, and its record beside it as JSON.

    Checkpoints stay until the last model is out, so a killed run trains no seed twice.
    """
    finished: list[Path] = []
    with ExitStack() as locks:
        for seed, path in sorted(models.items()):
            task = task_for(seed)
            checkpoints = Checkpoints(checkpoint_root, task, hardware)
            if not is_first_process():
                fit(task, hardware, checkpoints)
                continue
            # The same training, started twice at once, takes turns.
            locks.enter_context(FileLock(checkpoints.folder.with_suffix(".lock")))
            record = fit(task, hardware, checkpoints)
            best = AtomicCheckpointIO().load_checkpoint(checkpoints.best)
            task.module.load_state_dict(best["state_dict"])
            export(task.module.network, task.signature, task.card, path)
            write_json(path.with_suffix(".json"), asdict(record))
            finished.append(checkpoints.folder)
        for folder in finished:
            shutil.rmtree(folder)
