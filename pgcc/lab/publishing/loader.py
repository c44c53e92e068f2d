"""What `mlflow.pyfunc.load_model` runs. Each logged model holds a copy of this file.

pgcc is not on PyPI, so a model also holds pgcc's core as a zip. That is used only where pgcc is not
installed: on MLflow's own code path, it would hide the installed package from the whole process.
"""

import atexit
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

MODEL_FILE, CORE_FILE = "model.onnx", "pgcc.zip"


def _unpack(core: Path) -> None:
    """For as long as the process lasts. The networks that come with it must be real files."""
    folder = TemporaryDirectory(suffix=f"-{CORE_FILE}")
    atexit.register(folder.cleanup)
    with zipfile.ZipFile(core) as archive:
        archive.extractall(folder.name)
    sys.path.append(folder.name)


class Estimator:
    def __init__(self, folder: Path) -> None:
        if not find_spec("pgcc"):
            _unpack(folder / CORE_FILE)
        from pgcc.estimation import methods

        self._method = methods.resolve(folder / MODEL_FILE, "offline")

    def predict(self, audio: Any, params: dict[str, Any]) -> pd.DataFrame:
        """`pgcc.estimate` of ``(samples, channels)``, as the table that the command prints."""
        import pgcc

        if audio.dtype == object:  # from JSON, under `mlflow models serve`
            audio = np.array(audio.tolist())
        settings: dict[str, Any] = params | {"channels": list(map(int, params["channels"])) or None}
        return pd.DataFrame(pgcc.estimate(audio, method=self._method, **settings).columns())


def _load_pyfunc(data_path: str) -> Estimator:
    return Estimator(Path(data_path))
