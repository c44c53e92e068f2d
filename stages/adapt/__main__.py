from pgcc.lab.common.storage import read_json, write_json
from stages.common import paths
from stages.common.running import run
from stages.common.settings import about


def main() -> None:
    planned = read_json(paths.entry(paths.PLAN, "adapt", "settings"))
    if planned is None:  # DVC still wants an output
        print("adapt.start is not set, so nothing is adapted.")
        write_json(paths.HELD_OUT_SCORES, None)
        return
    # Imported late, so that a run that adapts nothing pays little.
    from functools import partial

    from pgcc.lab.adaptation.device import read_device
    from pgcc.lab.adaptation.scoring import before_and_after
    from pgcc.lab.adaptation.task import adaptation_task
    from pgcc.lab.data.corpus import Corpus
    from pgcc.lab.training.hardware import is_first_process
    from pgcc.lab.training.run import train_and_export
    from stages.adapt.settings import AdaptSettings

    settings, corpus = AdaptSettings(**planned), Corpus.open(paths.CORPUS)
    seeds = settings.trainer.seeds_from(settings.seed)
    models = {seed: paths.model(paths.ADAPTED, seed) for seed in seeds}
    with about("adapt"):
        device = read_device(settings.adapt, corpus, settings.spacing_m)
        task_for = partial(
            adaptation_task, settings.adapt, device, corpus, settings.sounds, paths.BANK
        )
        train_and_export(task_for, models, settings.trainer, paths.CHECKPOINTS)
    if is_first_process():
        write_json(paths.HELD_OUT_SCORES, before_and_after(device, corpus, [*models.values()]))


if __name__ == "__main__":
    run(main)
