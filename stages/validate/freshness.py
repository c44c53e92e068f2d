"""Whether the outputs are those of today's params, inputs and code."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from pgcc.errors import require
from pgcc.lab.checks.verdicts import Check
from pgcc.lab.common.storage import read_json, sha256
from pgcc.lab.selection.networks import TrainedNetwork
from stages import planning
from stages.common import paths
from stages.params import Params

_ALWAYS_RUN = ("plan", "publish")
# These gather the outputs of a `foreach`, and DVC counts any stray file in them as a change. So
# the files that are used are checked one by one instead.
_GATHERING = {paths.MODELS.as_posix(), paths.SCORES.as_posix()}


def _plan_is_current(params: Params) -> None:
    stale = [str(path) for path, due in planning.plan(params).items() if read_json(path) != due]
    require(not stale, f"params.yaml or an input folder changed; run dvc repro: {', '.join(stale)}")


def _selected_models_are_current() -> None:
    settings = [read_json(path) or {"networks": []} for path in paths.SELECTED.glob("*/*.json")]
    selected = [TrainedNetwork(**entry) for each in settings for entry in each["networks"]]
    for network in {network.name: network for network in selected}.values():
        require(
            all(sha256(file) == digest for file, digest in network.sha256.items()),
            f"the model {network.name} changed after it was scored; run dvc repro",
        )


def _gathered_scores_are_current(params: Params) -> None:
    files = [paths.entry(paths.SCORES, "scenarios", name) for name in params.sizes.scenarios]
    rows = [row for file in files for row in read_json(file)["rows"]]
    require(
        rows == read_json(paths.ALL_SCORES), f"it is not what {paths.SCORES} has; run dvc repro"
    )


def _matters(change: Any) -> bool:
    deps = change.get("changed deps") if isinstance(change, dict) else None
    return not deps or not deps.keys() <= _GATHERING


def _dvc_sees_no_change() -> None:
    command = [sys.executable, "-m", "dvc", "status", "--json"]
    status = subprocess.run(command, capture_output=True, text=True, check=False)
    require(status.returncode == 0, f"dvc status failed: {status.stderr.strip()}")
    stale = {
        stage: changes
        for stage, changes in json.loads(status.stdout).items()
        if stage not in _ALWAYS_RUN and any(map(_matters, changes))
    }
    require(not stale, f"stale; run dvc repro: {json.dumps(stale)}")


def checks(params: Params) -> list[Check]:
    return [
        Check(paths.PLAN, "up to date", lambda: _plan_is_current(params)),
        Check(paths.SELECTED, "up to date", _selected_models_are_current),
        Check(paths.ALL_SCORES, "up to date", lambda: _gathered_scores_are_current(params)),
        Check(Path("dvc.lock"), "outputs are up to date", _dvc_sees_no_change),
    ]
