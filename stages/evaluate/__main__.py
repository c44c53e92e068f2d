import json

from pgcc.lab.common.storage import read_json, write_json, write_text
from stages.common import paths
from stages.common.running import run


def main(name: str) -> None:
    planned = read_json(paths.entry(paths.SELECTED, "scenarios", name))
    scores = paths.entry(paths.SCORES, "scenarios", name)
    if planned is None:  # DVC still wants an output
        print("This scenario is not in this run.")
        write_json(scores, {"rows": [], "about": {}, "left_out": {}})
        return
    # Imported late, so that a scenario that is left out costs little.
    from pgcc.lab.data.corpus import audio_files
    from pgcc.lab.evaluation import meetings
    from pgcc.lab.evaluation.conditions import score
    from pgcc.lab.scenarios.recordings import Renderer
    from pgcc.lab.scenarios.settings import RANDOM, conditions
    from stages.compute import workers
    from stages.evaluate.settings import EvaluateSettings

    settings = EvaluateSettings(**planned)
    renderer = Renderer(
        scenes=paths.test_scenes(name).resolve(),
        corpus=paths.CORPUS.resolve(),
        sample_rate=settings.signal.sample_rate,
        noises=audio_files(settings.noise.resolve()) if settings.noise else [],
        seed=settings.seed,
    )
    grid = conditions(name, settings.scenario)
    with workers():
        if settings.scenario.room == RANDOM:
            found = meetings.score(grid, renderer.scenes, settings.networks, settings.seed)
        else:
            found = score(grid, renderer, settings.signal, settings.networks)
    write_text(scores, json.dumps(found) + "\n")


if __name__ == "__main__":
    run(main)
