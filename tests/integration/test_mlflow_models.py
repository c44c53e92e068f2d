"""Logged models give what `pgcc.estimate` gives, with pgcc installed or without."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import pgcc
from tests.signals import RATE, planted

PARAMS = {"sample_rate": RATE, "spacing_m": 0.2}
WITHOUT_PGCC = """
import sys
import numpy as np
import mlflow

sys.meta_path[:] = [finder for finder in sys.meta_path if "pgcc" not in repr(finder)]
mlflow.set_tracking_uri(sys.argv[1])
model = mlflow.pyfunc.load_model(sys.argv[2])
table = model.predict(np.load("audio.npy"), params={"sample_rate": 16000, "spacing_m": 0.2})
table.to_csv("out.csv")
assert "pgcc.zip" in sys.modules["pgcc"].__file__
"""


def uri_of(project, network):
    (run,) = project.mlflow()[1]
    return run.data.tags[f"model/{network}/seed-0"]


def estimated(project, network, audio, **params):
    model = project / f"data/models/{network}/seed-0.onnx"
    return pd.DataFrame(pgcc.estimate(audio, method=model, **PARAMS | params).columns())


@pytest.mark.filterwarnings("ignore::pgcc.SignalWarning")  # these networks have hardly trained
@pytest.mark.parametrize("network", ["evidence", "speech", "pgcc-cnn"])
def test_a_model_predicts_what_the_library_estimates(finished, network, monkeypatch):
    import mlflow

    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{finished / 'mlflow.db'}")
    model, audio = mlflow.pyfunc.load_model(uri_of(finished, network)), planted(3)
    samples = (audio / np.abs(audio).max() * 20_000).astype(np.int16)
    for each in (audio.astype(np.float32), audio.astype(np.float64), samples):
        table = model.predict(each, params=PARAMS | {"gate": False})
        assert len(table) == len(audio) // 1024
        assert table["tdoa_ms"].notna().all()
        pd.testing.assert_frame_equal(table, estimated(finished, network, each, gate=False))
    assert [*table] == model.metadata.get_output_schema().input_names()
    pd.testing.assert_frame_equal(
        model.predict(audio, params=PARAMS | {"channels": [1, 0]}),
        estimated(finished, network, audio[:, ::-1]),
    )
    for missing in PARAMS:
        with pytest.raises(ValueError, match=missing):
            model.predict(audio, params={k: v for k, v in PARAMS.items() if k != missing})


@pytest.mark.filterwarnings("ignore::pgcc.SignalWarning")
@pytest.mark.parametrize("network", ["evidence", "pgcc-cnn"])
def test_a_model_needs_neither_an_installed_pgcc_nor_a_pickle(finished, network, tmp_path):
    np.save(tmp_path / "audio.npy", audio := planted(3))
    store, uri = f"sqlite:///{finished / 'mlflow.db'}", uri_of(finished, network)
    subprocess.run([sys.executable, "-c", WITHOUT_PGCC, store, uri], cwd=tmp_path, check=True)
    table = pd.read_csv(tmp_path / "out.csv", index_col=0)
    pd.testing.assert_frame_equal(table, estimated(finished, network, audio), check_dtype=False)

    folder = finished / "mlartifacts/models" / uri.removeprefix("models:/") / "artifacts"
    kinds = {file.suffix for file in folder.rglob("*") if "__pycache__" not in file.parts}
    assert kinds == {"", ".onnx", ".py", ".txt", ".yaml", ".zip"}
    assert "pgcc" not in (folder / "requirements.txt").read_text()
