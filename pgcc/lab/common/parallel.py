"""Fan-out through joblib, with the same bytes on any number of workers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from pgcc.errors import InputError

T = TypeVar("T")
_TASKS_PER_WORKER = 16


@contextmanager
def backend(workers: int, dask_address: str | None) -> Iterator[None]:
    """Send `fan_out` to local processes, or to the Dask scheduler at this address."""
    if dask_address is None:
        with joblib.parallel_config(n_jobs=workers, max_nbytes=None):
            yield
        return
    from distributed import Client

    try:
        client = Client(dask_address, timeout=5)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"compute.dask_address: no scheduler at {dask_address} ({error})"
        ) from None
    with client, joblib.parallel_config(backend="dask", n_jobs=-1):
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _on_one_thread(function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    with _thread_pools().limit(limits=1):  # sums change order with the thread count
        return function(*arguments)


def fan_out(
    function: Callable[..., T], tasks: Sequence[tuple[Any, ...]], label: str
) -> Iterator[T]:
    """``function(*task)`` for each task, in order, holding one round of results at a time."""
    size = _TASKS_PER_WORKER * max(joblib.effective_n_jobs(None), 1)
    with joblib.Parallel() as pool, tqdm(desc=label, total=len(tasks), disable=None) as progress:
        for start in range(0, len(tasks), size):
            batch = tasks[start : start + size]
            yield from pool(joblib.delayed(_on_one_thread)(function, task) for task in batch)
            progress.update(len(batch))
