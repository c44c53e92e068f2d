from functools import partial

from pgcc.lab.data.corpus import Corpus
from pgcc.lab.models.evidence.task import EvidenceSettings, evidence_task
from pgcc.lab.training.run import train_and_export
from stages.common import paths
from stages.common.running import run
from stages.train_evidence.settings import TrainEvidenceSettings


def main() -> None:
    settings = TrainEvidenceSettings.load()
    chosen = settings.evidence.model_dump(exclude={"start"}) | settings.size.model_dump()
    task_for = partial(
        evidence_task,
        Corpus.open(paths.CORPUS),
        settings.sounds,
        paths.BANK,
        EvidenceSettings(**chosen),
        start=settings.evidence.start,
    )
    seeds = settings.trainer.seeds_from(settings.seed)
    train_and_export(
        task_for,
        {seed: paths.model(paths.EVIDENCE, seed) for seed in seeds},
        settings.trainer,
        paths.CHECKPOINTS,
    )


if __name__ == "__main__":
    run(main)
