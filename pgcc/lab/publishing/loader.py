"""What `mlflow.pyfunc.load_model` runs. Each logged model holds a copy of this file.

pgcc is not on PyPI, so a model also holds pgcc's core as a zip. That is used only where pgcc is not
installed: on MLflow's own code path, it would hide the installed package from the whole process.
"""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

MODEL_FILE, CORE_FILE = "model.onnx", "pgcc.zip"


class Estimator:
    def __init__(self, folder: Path) -> None:
        if not find_spec("pgcc"):
            sys.path.append(str(folder / CORE_FILE))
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
