"""The plan: what each stage needs to know and DVC cannot work out for it.

DVC can neither pick the profile's scenarios nor look into a linked folder. So each scenario's
settings and each input folder's hash go into a file, and a stage reruns when its own file changes.
"""

from pathlib import Path
from typing import Any

from pgcc.errors import require
from pgcc.lab.adaptation.sources import SHIPPED, input_files
from pgcc.lab.data.corpus import audio_files
from pgcc.lab.fingerprints import Fingerprints
from pgcc.lab.scenarios import measured
from pgcc.lab.scenarios.settings import RANDOM, RECORDED, Scenario, Setup
from pgcc.labelled.folder import ARRAY_FILE, LABELS_FILE, read_folder
from pgcc.models import runtime
from stages.common import paths
from stages.common.settings import about
from stages.params import Params

_HASH_CACHE = Path(".dvc/tmp/pgcc-input-hashes.json")
_NETWORKS = {"evidence": "pair network", "talkers": "talker network"}  # by their cards' kinds


def skipped(params: Params) -> dict[str, str]:
    """The profile's scenarios that wait for the user's own recordings, each with its reason."""
    reasons = {}
    for name, scenario in params.profile_scenarios.items():
        if scenario.room == RECORDED and not (params.recorded.rooms / measured.TRUTH).exists():
            reasons[name] = f"the folder recorded.rooms has no {measured.TRUTH}"
        if scenario.noise == RECORDED and not audio_files(params.recorded.noise):
            reasons[name] = "the folder recorded.noise has no audio"
    return reasons


def selected(params: Params) -> dict[str, Scenario]:
    left_out = skipped(params)
    return {name: each for name, each in params.profile_scenarios.items() if name not in left_out}


def _sounds(params: Params, hashes: Fingerprints) -> dict[str, str]:
    """Those that the networks train and validate on."""
    folder = params.recorded.sounds
    with about("recorded.sounds"):
        require(folder.is_dir(), f"there is no folder {folder}")
        splits = [folder / name for name in ("train", "validation") if (folder / name).is_dir()]
        require(
            folder / "train" in splits or not audio_files(folder),
            f"{folder} has sounds but no folder train; see data/sounds/README.md",
        )
        files = [file for split in splits for file in audio_files(split)]
        return {"sha256": hashes.of(folder, files)}


def _speech(params: Params, hashes: Fingerprints) -> dict[str, str]:
    if params.corpus.source == "tsp":
        return {"sha256": params.corpus.tsp.sha256}
    with about("corpus.folder"):
        return {"sha256": hashes.of(params.corpus.folder, audio_files(params.corpus.folder))}


def _responses(folder: Path) -> list[Path]:
    with about("recorded.rooms"):
        return [folder / pair.file for pair in measured.read_pairs(folder)]


def _each_file(files: list[Path], hashes: Fingerprints) -> dict[str, list[str]]:
    """By these, `select_models` keeps an adapted model from being scored on what it learned."""
    return {"audio_sha256": sorted(set(map(hashes.of_file, files)))}


def _simulation(params: Params, scenario: Scenario, hashes: Fingerprints) -> dict[str, Any]:
    setup = scenario.model_dump(mode="json", include=set(Setup.model_fields))
    settings = {"seed": params.seed, "setup": setup}
    if scenario.room == RANDOM:
        return settings | {"room": None}
    if scenario.room != RECORDED:
        return settings | {"room": params.rooms[scenario.room].model_dump(mode="json")}
    folder = params.recorded.rooms
    digest = hashes.of(folder, [folder / measured.TRUTH, *_responses(folder)])
    return settings | {"room": str(folder), "rooms_sha256": digest}


def _evaluation(params: Params, scenario: Scenario, hashes: Fingerprints) -> dict[str, Any]:
    settings = params.model_dump(mode="json", include={"seed", "signal"})
    settings["scenario"] = scenario.model_dump(mode="json")
    audio = _responses(params.recorded.rooms) if scenario.room == RECORDED else []
    if scenario.noise == RECORDED:
        folder, noises = params.recorded.noise, audio_files(params.recorded.noise)
        settings |= {"noise": str(folder), "noise_sha256": hashes.of(folder, noises)}
        audio += noises
    return settings | _each_file(audio, hashes)


def _scoring(folder: Path, hashes: Fingerprints) -> dict[str, Any]:
    require(folder.is_dir(), f"there is no folder {folder}")
    audio = [folder / name for name in read_folder(folder).labels]
    digest = hashes.of(folder, [folder / ARRAY_FILE, folder / LABELS_FILE, *audio])
    return {"folder": str(folder), "folder_sha256": digest} | _each_file(audio, hashes)


def _model(file: Path, hashes: Fingerprints) -> str:
    require(file.is_file(), f"there is no file {file}")
    runtime.load(file)
    return hashes.of_file(file)


def _network(file: Path, kind: str, hashes: Fingerprints) -> str:
    digest = _model(file, hashes)
    require(
        runtime.load(file).card.kind == kind,
        f"{file} is another kind of model; only our own {_NETWORKS[kind]} can be trained further",
    )
    return digest


def _start(kind: str, file: Path | None, hashes: Fingerprints) -> dict[str, str] | None:
    with about(f"{kind}.start"):
        return {"sha256": _network(file, kind, hashes)} if file else None


def _adaptation(params: Params, hashes: Fingerprints) -> dict[str, Any] | None:
    if not (start := params.adapt.start):
        return None
    start = paths.SHIPPED if start == Path(SHIPPED) else start
    with about("adapt.start"):
        digests = [_network(start, "evidence", hashes)]
    with about("adapt"):
        digests += [hashes.of(folder, files) for folder, files in input_files(params.adapt)]
    return params.model_dump(mode="json", include={"seed", "trainer"}) | {
        "adapt": params.adapt.model_dump(mode="json") | {"start": str(start)},
        "spacing_m": params.signal.spacing_m,
        "sounds": str(params.recorded.sounds),
        "inputs_sha256": [*digests, _sounds(params, hashes)["sha256"]],
    }


def _given_models(params: Params, hashes: Fingerprints) -> dict[str, str]:
    digests = {}
    for name, file in params.evaluate.models.items():
        with about(f"evaluate.models.{name}"):
            digests[name] = _model(file, hashes)
    return digests


def result_params(params: Params) -> dict[str, Any]:
    """The settings that can change a result."""
    unused = {"compute", "profiles", *["adapt"] * (not params.adapt.start)}
    settings = params.model_dump(mode="json", exclude=unused, exclude_none=True)
    settings["scenarios"] = {name: settings["scenarios"][name] for name in params.sizes.scenarios}
    sizes = params.sizes.model_dump(mode="json", exclude={"limits"})
    return settings | {"profiles": {params.profile: sizes}}


def _experiment(params: Params, hashes: Fingerprints) -> dict[str, Any]:
    """For the report."""
    return {
        "params": result_params(params),
        "skipped": skipped(params),
        "shipped_sha256": hashes.of_file(paths.SHIPPED) if params.evaluate.shipped else None,
    }


def plan(params: Params) -> dict[Path, Any]:
    """The content of each file. A scenario that is not in this run has None."""
    hashes, running = Fingerprints(_HASH_CACHE), selected(params)
    files: dict[Path, Any] = {
        paths.PLAN / "speech.json": _speech(params, hashes),
        paths.entry(paths.PLAN, "sounds", "hash"): _sounds(params, hashes),
        paths.PLAN / "names.json": {
            "scenarios": [*params.scenarios],
            "recordings": [*params.recordings],
        },
        paths.PLAN / "experiment.json": _experiment(params, hashes),
        paths.PLAN / "models.json": _given_models(params, hashes),
        paths.entry(paths.PLAN, "adapt", "settings"): _adaptation(params, hashes),
    }
    for kind, start in (("evidence", params.evidence.start), ("talkers", params.talkers.start)):
        files[paths.entry(paths.PLAN, kind, "start")] = _start(kind, start, hashes)
    for name in params.scenarios:
        scenario = running.get(name)
        for kind, settings_of in (("scenes", _simulation), ("scenarios", _evaluation)):
            path = paths.entry(paths.PLAN, kind, name)
            files[path] = scenario and settings_of(params, scenario, hashes)
    for name, folder in params.recordings.items():
        with about(f"recordings.{name}"):
            files[paths.entry(paths.PLAN, "recordings", name)] = _scoring(folder, hashes)
    hashes.save()
    return files
