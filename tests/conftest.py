import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import settings

from tests.project import Project

os.environ.update(DVC_NO_ANALYTICS="1", MLFLOW_DISABLE_TELEMETRY="true", ORT_DISABLE_TELEMETRY="1")
for name in ("MLFLOW_TRACKING_URI", "DVC_ROOT", "DVC_EXP_NAME"):  # never touch the user's runs
    os.environ.pop(name, None)
# The workers already fill the cores. They inherit this, so it holds before they import numpy.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

settings.register_profile("seeded", derandomize=True, max_examples=15, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The first worker starts on the DVC run, so that no other has to wait for it."""
    items.sort(key=lambda item: "finished" not in item.fixturenames)


@pytest.fixture(scope="session")
def finished(tmp_path_factory, worker_id):
    """A small project, run once through DVC and MLflow for all workers. Tests only read it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "finished"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "reports/run.json").exists():
            shutil.rmtree(folder, ignore_errors=True)
            project = Project.new(folder)
            project.run("dvc", "repro")
            project.commit()
    return Project(folder)


@pytest.fixture
def project(finished, tmp_path):
    """A copy of `finished`, without its MLflow store, to change freely."""
    yield finished.copy(tmp_path / "project")
    shutil.rmtree(tmp_path)


@pytest.fixture
def unrun(tmp_path):
    """The same project before any stage has run."""
    yield Project.new(tmp_path / "project")
    shutil.rmtree(tmp_path)
