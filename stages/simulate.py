"""Rooms and talkers to impulse responses."""

from pgcc.lab.data.corpus import Corpus
from pgcc.lab.rooms import acoustics
from pgcc.lab.simulation import simulation
from stages import paths
from stages.params import Params, about
from stages.running import run
from stages.selection import selected


def main(params: Params) -> None:
    corpus, conditions, room = Corpus.open(paths.CORPUS), selected(params), params.rooms["train"]
    with about("simulate.rt60_s"):
        for rt60_s in params.simulate.rt60_s:
            acoustics.walls(room, rt60_s)
    for condition in conditions:
        if condition.rt60_s:
            with about(f"scenarios.{condition.name}.rt60_s"):
                acoustics.walls(params.rooms[condition.scenario.room], condition.rt60_s)
    validation_scenes = params.sizes.simulate.validation_scenes
    simulation.write_training(
        paths.TRAINING_SCENES,
        corpus,
        room,
        params.signal.spacing_m,
        params.simulate,
        validation_scenes,
        params.seed,
    )
    simulation.write_test(
        paths.TEST_SCENES, corpus, params.rooms, conditions, params.recorded.rooms, params.seed
    )


if __name__ == "__main__":
    run(main, fans_out=True)
