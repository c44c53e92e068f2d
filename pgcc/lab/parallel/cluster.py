"""Running `fan_out` on a Dask cluster, with this checkout's code.

A worker outlives the code that it started with, and DVC would cache its results under the hash of
the new code. So each task brings the package's source and networks along, and the worker runs that.
"""

import hashlib
import importlib
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cloudpickle
import joblib
from distributed import Client, get_worker

from pgcc.errors import InputError
from pgcc.lab.parallel.tasks import batch_runner

_PACKAGE = Path(__file__).parents[2]


def _source() -> bytes:
    files = sorted([*_PACKAGE.rglob("*.py"), *_PACKAGE.rglob("*.onnx")])
    return pickle.dumps(
        {path.relative_to(_PACKAGE.parent).as_posix(): path.read_bytes() for path in files}
    )


def _install(source: bytes, scratch: Path) -> None:
    """Make later imports of pgcc in this process find ``source``."""
    folder = scratch / f"pgcc-{hashlib.sha256(source).hexdigest()[:16]}"
    if sys.path[0] == str(folder):
        return
    for name, content in pickle.loads(source).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    for name in [name for name in sys.modules if name.partition(".")[0] == "pgcc"]:
        del sys.modules[name]
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()


def _run_on_worker(source: bytes, task: bytes) -> bytes:
    """The task stays pickled until the right code is there to load it."""
    worker = get_worker()
    # One task at a time in a process, since two experiments may bring different code.
    with vars(worker).setdefault("pgcc_lock", threading.Lock()):
        _install(source, Path(worker.local_directory))
        return pickle.dumps(pickle.loads(task)())


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Send `fan_out` to the scheduler at this address."""
    try:
        client = Client(address, timeout=5)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"no scheduler at {address} ({error})") from None
    source = _source()
    cloudpickle.register_pickle_by_value(sys.modules[__name__])  # workers may not have this file

    def run_batch(pool: joblib.Parallel, tasks: list[Callable[[], Any]]) -> list[Any]:
        calls = (joblib.delayed(_run_on_worker)(source, pickle.dumps(task)) for task in tasks)
        return [pickle.loads(result) for result in pool(calls)]

    with client, joblib.parallel_config(backend="dask", n_jobs=-1):
        token = batch_runner.set(run_batch)
        try:
            yield
        finally:
            batch_runner.reset(token)
