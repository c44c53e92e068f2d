"""An ONNX file as an MLflow model's folder."""

import shutil
import warnings
import zipfile
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import pgcc
from pgcc.geometry.pair import SPEED_OF_SOUND

_LOADER = "pgcc_mlflow_loader"
_REQUIREMENTS = ("mlflow", "numpy", "onnxruntime", "pandas", "soundfile", "soxr")


def _signature() -> Any:
    from mlflow.models import ModelSignature
    from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema, TensorSpec

    # The one spec under which MLflow passes on an array of any type; all others demand their own.
    audio = TensorSpec(np.dtype(object), (-1,))
    columns = [ColSpec("double", name) for name in ("time_s", "tdoa_ms", "angle_deg", "std_ms")]
    settings = [
        # A default rate or spacing would give wrong answers in silence.
        ParamSpec("sample_rate", "double", None),
        ParamSpec("spacing_m", "double", None),
        ParamSpec("channels", "long", [], (-1,)),  # MLflow allows no None for a list
        ParamSpec("speed_of_sound", "double", float(SPEED_OF_SOUND)),
        ParamSpec("gate", "boolean", True),
    ]
    table = Schema([*columns, ColSpec("boolean", "active")])
    return ModelSignature(Schema([audio]), table, ParamSchema(settings))


def _zip_core(path: Path) -> None:
    root = Path(pgcc.__file__).parent
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in sorted([*root.rglob("*.py"), *root.rglob("*.onnx")]):
            if not file.is_relative_to(root / "lab"):
                archive.write(file, file.relative_to(root.parent))


def write_model(file: Path, folder: Path, model_id: str, run_id: str) -> None:
    from mlflow import pyfunc
    from mlflow.models import Model

    from pgcc.lab.publishing import loader

    with TemporaryDirectory() as name, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*An input example was not provided")
        data, code = Path(name, "pgcc"), Path(name, f"{_LOADER}.py")
        data.mkdir()
        shutil.copyfile(file, data / loader.MODEL_FILE)
        _zip_core(data / loader.CORE_FILE)
        shutil.copyfile(loader.__file__, code)
        pyfunc.save_model(
            str(folder),
            loader_module=_LOADER,
            data_path=str(data),
            code_paths=[str(code)],
            mlflow_model=Model(run_id=run_id, model_id=model_id),
            signature=_signature(),
            pip_requirements=[f"{package}=={version(package)}" for package in _REQUIREMENTS],
        )
