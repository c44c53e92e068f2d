import os
import shutil

import pytest
from hypothesis import settings

from tests.project import Project

os.environ.update(DVC_NO_ANALYTICS="1", MLFLOW_DISABLE_TELEMETRY="true", ORT_DISABLE_TELEMETRY="1")
for name in ("MLFLOW_TRACKING_URI", "DVC_ROOT", "DVC_EXP_NAME"):  # never touch the user's runs
    os.environ.pop(name, None)

settings.register_profile("seeded", derandomize=True, max_examples=15, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The ci profile, run once through DVC and MLflow. Tests only read it."""
    project = Project.new(tmp_path_factory.mktemp("finished"))
    project.run("dvc", "repro")
    project.commit()
    yield project
    shutil.rmtree(project.folder)


@pytest.fixture
def project(finished, tmp_path):
    """A copy of `finished`, without its MLflow store, to change freely."""
    yield finished.copy(tmp_path / "project")
    shutil.rmtree(tmp_path)
