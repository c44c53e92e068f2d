"""Runs a function over files, on all cores."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import TypeVar

R = TypeVar("R")

_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_AHEAD = 64  # files for each core that may be done and wait for an earlier one
_MOST_WORKERS = 61  # Windows allows no more


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # on a cluster, only the job's own
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, _MOST_WORKERS)


@contextmanager
def _pool(size: int) -> Iterator[ProcessPoolExecutor]:
    """The workers fill the cores, so each gets one thread. Ctrl-C is left to this process."""
    unset = [name for name in _THREAD_COUNTS if name not in os.environ]
    os.environ.update(dict.fromkeys(unset, "1"))
    others = set(multiprocessing.active_children())
    ignore_ctrl_c = signal.SIGINT, signal.SIG_IGN
    pool = ProcessPoolExecutor(
        size, multiprocessing.get_context("spawn"), signal.signal, ignore_ctrl_c
    )
    try:
        yield pool
    except BaseException:  # do not wait for the files in hand
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        for name in unset:
            del os.environ[name]


def _until_crash(work: Callable[[str], R], files: Sequence[str]) -> Iterator[R]:
    size = min(_cores(), len(files))
    waiting: deque[Future[R]] = deque()
    with _pool(size) as pool:
        for file in files:
            waiting.append(pool.submit(work, file))
            if len(waiting) > _AHEAD * size:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def in_order(
    work: Callable[[str], R], files: Sequence[str], crashed: R
) -> Generator[R, None, None]:
    """The result for each file, or ``crashed`` for one that kills its process."""
    done = 0
    while done < len(files):
        try:
            for result in _until_crash(work, files[done:]):
                done += 1
                yield result
        except BrokenProcessPool:
            # Any of the files in hand may be to blame, so the next one runs alone.
            try:
                (result,) = _until_crash(work, [files[done]])
            except BrokenProcessPool:
                result = crashed
            done += 1
            yield result
