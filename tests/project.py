"""A copy of the project to run the pipeline in."""

import csv
import hashlib
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from ruamel.yaml import YAML

ROOT = Path(__file__).parent.parent
COPIED = [
    "pgcc",
    "stages",
    "data/speech",
    "data/noise",
    "data/rooms",
    ".dvc/config",
    ".dvc/.gitignore",
    ".dvcignore",
    ".gitignore",
    "dvc.yaml",
    "params.yaml",
]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def set_params(path, changes):
    params = YAML(typ="safe").load(path)
    for key, value in changes.items():
        *parents, last = key.split(".")
        section = params
        for name in parents:
            section = section[name]
        section[last] = value
    YAML().dump(params, path)


class Project:
    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def new(cls, folder):
        for name in COPIED:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
        project = cls(folder).set({"profile": "ci"})
        project.run("git", "init", "-q")
        project.commit()
        return project

    def copy(self, folder):
        shutil.copytree(
            self.folder, folder, ignore=shutil.ignore_patterns("mlflow.db", "mlartifacts")
        )
        return Project(folder)

    def __truediv__(self, name):
        return self.folder / name

    def set(self, changes):
        set_params(self / "params.yaml", changes)
        return self

    def start(self, *command, **variables):
        who = {
            f"GIT_{role}_{key}": value
            for role in ("AUTHOR", "COMMITTER")
            for key, value in (("NAME", "test"), ("EMAIL", "test@example.invalid"))
        }
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        return subprocess.Popen(
            list(map(str, command)),
            cwd=self.folder,
            env=os.environ | who | {"PATH": path} | variables,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )

    def run(self, *command, fails=False, **variables):
        with self.start(*command, **variables) as process:
            output = process.stdout.read()
        assert (process.returncode != 0) == fails, output
        assert "Traceback" not in output, output
        return output

    def stage(self, name, *arguments, **options):
        return self.run("python", "-m", f"stages.{name}", *arguments, **options)

    @contextmanager
    def serving(self, *command, **variables):
        with self.start(*command, **variables) as process:
            try:
                yield process
            finally:
                os.killpg(process.pid, 9)

    def commit(self):
        self.run("git", "add", "-A")
        self.run("git", "commit", "-qm", "Work")

    def digests(self, *patterns):
        files = [
            path for pattern in patterns for path in self.folder.glob(pattern) if path.is_file()
        ]
        assert files
        return {
            str(path.relative_to(self.folder)): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in files
        }

    def results(self):
        with (self / "reports/results.csv").open() as file:
            return list(csv.DictReader(file))

    def mlflow(self, uri=None):
        """A client and the runs that it sees."""
        from mlflow import MlflowClient

        client = MlflowClient(uri or f"sqlite:///{self / 'mlflow.db'}")
        return client, client.search_runs([client.get_experiment_by_name("pgcc").experiment_id])
