"""A small copy of the project to run the pipeline in."""

import csv
import hashlib
import importlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from unittest import mock

import soundfile
from ruamel.yaml import YAML

from tests.signals import RATE, ROOT, from_direction

COPIED = [
    "pgcc",
    "stages",
    "data/noise",
    "data/rooms",
    "data/sounds/README.md",
    ".dvc/config",
    ".dvc/.gitignore",
    ".dvcignore",
    ".gitignore",
    "dvc.yaml",
    "params.yaml",
]
# The outputs that must be the same, byte for byte, however they were made.
DATA = (
    "data/corpus/**/*",
    "data/scenes/**/*",
    "data/features/*",
    "data/bank.h5",
    "data/examples.h5",
    "data/scores/*/*",
)
REMOVED = object()
SQUARE_M = [[0, 0], [0.06, 0], [0.06, 0.06], [0, 0.06]]
# The ci profile, with one scenario left out of it, one small labelled folder, and the manual's
# small network in place of two of the paper's three.
SMALL = {
    "profile": "ci",
    "compute.workers": 1,
    "recordings": {"desk": "data/recordings/desk"},
    "networks.pgcc-cnn-b3.code": "mlp.py",
    "networks.pgcc-cnn-b21.code": "mlp.py",
    "profiles.paper.scenarios": ["noise"],
    **{
        f"scenarios.{name}": REMOVED
        for name in YAML().load(ROOT / "params.yaml")["scenarios"]
        if name not in ("noise", "reverb", "reverb_noise", "matrix_size", "walking")
    },
}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(port):
    for _ in range(600):
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.2)
    raise TimeoutError(f"nothing listens on port {port}")


def example(file_name):
    """The block of the manual that starts with a comment naming this file."""
    manual = (ROOT / "docs/experiments.md").read_text()
    return re.search(rf"```python\n(# [^\n]*{re.escape(file_name)}.*?)```", manual, re.S)[1]


def write_labelled_folder(folder, azimuths_deg, mics_m=SQUARE_M):
    """A second of speech from each of these directions."""
    folder.mkdir(parents=True)
    for azimuth in azimuths_deg:
        audio = from_direction(mics_m, azimuth)[4000:20_000]
        soundfile.write(folder / f"{azimuth}.wav", audio, RATE, "FLOAT")
    (folder / "array.toml").write_text(f"mics_m = {json.dumps(mics_m)}\n")
    lines = [f"{azimuth}.wav,{azimuth}\n" for azimuth in azimuths_deg]
    (folder / "labels.csv").write_text("file,azimuth_deg\n" + "".join(lines))
    return folder


def set_params(path, changes):
    """Each key is dotted. A value of REMOVED deletes it."""
    params = YAML().load(path)
    for key, value in changes.items():
        *parents, last = key.split(".")
        section = params
        for name in parents:
            section = section[name]
        if value is REMOVED:
            del section[last]
        else:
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
        for speaker in filter(Path.is_dir, (ROOT / "data/speech").iterdir()):
            (folder / "data/speech" / speaker.name).mkdir(parents=True)
            for file in sorted(speaker.iterdir())[:4]:
                shutil.copy(file, folder / "data/speech" / speaker.name)
        write_labelled_folder(folder / "data/recordings/desk", [40, 250])
        (folder / "mlp.py").write_text(example("mlp.py"))
        project = cls(folder).set(SMALL)
        project.run("git", "init", "-q")
        project.commit()
        return project

    def copy(self, folder):
        shutil.copytree(
            self.folder, folder, ignore=shutil.ignore_patterns("mlflow.db*", "mlartifacts")
        )
        return Project(folder)

    def __truediv__(self, name):
        return self.folder / name

    def set(self, changes):
        set_params(self / "params.yaml", changes)
        return self

    def start(self, *command, before=None, **variables):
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
            preexec_fn=before,
        )

    def run(self, *command, fails=False, **variables):
        with self.start(*command, **variables) as process:
            output = process.stdout.read()
        assert (process.returncode != 0) == fails, output
        assert "Traceback" not in output, output
        return output

    def repro(self, *arguments, **options):
        """The stages that `dvc repro` ran."""
        output = self.run("dvc", "repro", *arguments, **options)
        return set(re.findall(r"Running stage '(.+)':", output))

    @contextmanager
    def entered(self):
        """Make this the project of stages that run in this process."""
        from stages.common import paths

        homes = {"HOME": self.folder, "CHECKPOINTS": self / ".checkpoints"}
        with chdir(self.folder), mock.patch.multiple(paths, **homes):
            yield

    def call(self, *stages):
        """Run these stages in this process, without DVC. They are named as DVC names them."""
        with self.entered():
            for stage in stages:
                name, *arguments = stage.split("@")
                module = importlib.import_module(f"stages.{name}")
                if hasattr(module, "__path__"):
                    module = importlib.import_module(f"stages.{name}.__main__")
                module.main(*arguments)
        return self

    def json(self, name):
        return json.loads((self / name).read_text())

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

    def results(self, name="results.csv"):
        with (self / "reports" / name).open() as file:
            return list(csv.DictReader(file))

    def mlflow(self, uri=None, experiment="pgcc"):
        """A client and the runs that it sees."""
        from mlflow import MlflowClient

        client = MlflowClient(uri or f"sqlite:///{self / 'mlflow.db'}")
        return client, client.search_runs([client.get_experiment_by_name(experiment).experiment_id])
