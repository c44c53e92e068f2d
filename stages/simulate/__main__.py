from pgcc.lab.common.storage import create_hdf5, read_json
from stages.common import paths
from stages.common.running import run
from stages.common.settings import about


def main(name: str) -> None:
    planned = read_json(paths.entry(paths.PLAN, "scenes", name))
    if planned is None:  # DVC still wants an output
        with create_hdf5(paths.test_scenes(name), "scenes"):
            print("This scenario is not in this run.")
        return
    # Imported late, so that a scenario that is left out costs little.
    from pgcc.lab.data.corpus import Corpus
    from pgcc.lab.meetings import stored
    from pgcc.lab.rooms import acoustics
    from pgcc.lab.scenarios import building
    from stages.compute import workers
    from stages.simulate.settings import SimulateSettings

    settings, corpus = SimulateSettings(**planned), Corpus.open(paths.CORPUS)
    if settings.room is None:
        with workers():
            return stored.write(paths.test_scenes(name), corpus, settings.setup, settings.seed)
    with about(f"scenarios.{name}.rt60_s"):
        for rt60_s in settings.setup.rt60_s or ():
            acoustics.walls(settings.room, rt60_s)
    with workers():
        building.write(
            paths.test_scenes(name), corpus, settings.setup, settings.room, settings.seed
        )


if __name__ == "__main__":
    run(main)
