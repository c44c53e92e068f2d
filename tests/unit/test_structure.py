"""dvc.yaml against the code, and the direction of imports."""

import importlib
import re

import pytest
from ruamel.yaml import YAML

from stages.common.settings import StageSettings
from tests.imports import ROOT, closure, direct, files_in

STAGES = {
    name: stage.get("do", stage)
    for name, stage in YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"].items()
}
CACHED = [name for name, stage in STAGES.items() if not stage.get("always_changed")]
COMPUTING = [name for name in CACHED if name != "report"]
# Type aliases, exception classes, the choice of workers and `plot()` cannot change a result.
NO_EFFECT = {"pgcc/_types.py", "pgcc/errors.py", "stages/compute.py", "pgcc/output/plot.py"}
PAPER_CNN = "pgcc/lab/models/paper/cnn.py"  # named in params.yaml


def code_deps(stage):
    return [dep for dep in STAGES[stage]["deps"] if dep.startswith(("pgcc/", "stages/"))]


def covered(stage):
    return set().union(*map(files_in, code_deps(stage)))


def imported(stage):
    return closure(f"stages/{stage}/__main__.py", *[PAPER_CNN] * (stage == "train"))


@pytest.mark.parametrize("stage", CACHED)
def test_a_stage_depends_on_all_the_code_that_it_imports(stage):
    assert imported(stage) - NO_EFFECT - covered(stage) == set()


@pytest.mark.parametrize("stage", CACHED)
def test_a_stage_depends_on_no_code_that_it_has_no_use_for(stage):
    unused = [dep for dep in code_deps(stage) if not files_in(dep) & imported(stage)]
    assert unused == ["pgcc/weights.onnx"] * (stage in ("examples", "select_models"))


@pytest.mark.parametrize("stage", CACHED)
def test_a_stage_lists_the_params_that_it_reads(stage):
    read = set()
    if (ROOT / f"stages/{stage}/settings.py").exists():
        for value in vars(importlib.import_module(f"stages.{stage}.settings")).values():
            if isinstance(value, type) and issubclass(value, StageSettings):
                read |= set(value.params())
    followed_through_deps = {"networks"} if stage == "train" else set()
    assert set(STAGES[stage].get("params", [])) == read - followed_through_deps


@pytest.mark.parametrize("stage", COMPUTING)
def test_nothing_that_computes_depends_on_how_results_are_shown(stage):
    shown = ("pgcc/cli/", "pgcc/output/", "pgcc/lab/reporting/", "pgcc/lab/publishing/")
    others = ("pgcc/lab/checks/", "pgcc/calibration/", "stages/params.py", "stages/report/")
    assert not [file for file in covered(stage) if file.startswith(shown + others)]


def test_dvc_yaml_names_few_files():
    text = re.sub(r"#.*|\$\{key\}", "", (ROOT / "dvc.yaml").read_text())
    assert 20 < len(re.findall(r"/[^\s,]*\.[a-z]\w*(?=[\s,:\"\]]|$)", text)) <= 40


def test_little_code_is_shared_by_every_stage():
    shared = set.intersection(*map(covered, CACHED))
    assert 0 < sum(len((ROOT / file).read_text().splitlines()) for file in shared) <= 300


def test_imports_run_from_the_stages_to_the_lab_to_the_core():
    def layer(file):
        return 2 if file.startswith("stages/") else int(file.startswith("pgcc/lab/"))

    files = files_in("pgcc") | files_in("stages")
    assert not [(file, to) for file in files for to in direct(file) if layer(to) > layer(file)]


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_imports_no_other_stage(stage):
    others = tuple(f"stages/{name}/" for name in STAGES if name != stage)
    assert not [
        to for file in files_in(f"stages/{stage}") for to in direct(file) if to.startswith(others)
    ]
