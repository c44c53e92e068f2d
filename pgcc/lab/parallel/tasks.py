"""Fan-out through joblib, with the same bytes on any number of workers."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

T = TypeVar("T")
_TASKS_PER_WORKER = 16


def _run_batch(pool: joblib.Parallel, tasks: list[Callable[[], Any]]) -> list[Any]:
    return list(pool(joblib.delayed(task)() for task in tasks))


batch_runner = ContextVar("batch_runner", default=_run_batch)  # a cluster brings its own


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
    size, run = _TASKS_PER_WORKER * max(joblib.effective_n_jobs(None), 1), batch_runner.get()
    with joblib.Parallel() as pool, tqdm(desc=label, total=len(tasks), disable=None) as progress:
        for start in range(0, len(tasks), size):
            batch = tasks[start : start + size]
            yield from run(pool, [partial(_on_one_thread, function, task) for task in batch])
            progress.update(len(batch))
