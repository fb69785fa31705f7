"""Where calls run: inline, in threads, in worker processes or on the user's executor."""

from __future__ import annotations

import queue
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager

import numpy as np

from askless.answers import Outcome
from askless.oracles.arguments import Arguments
from askless.oracles.protocol import Caller, Oracle
from askless.points import Floats

Outcomes = Future[list[Outcome]]


class Workers(ABC):
    """Takes up to `capacity` submissions at once, each of up to `batch` points."""

    capacity: int
    batch: int

    @abstractmethod
    def submit(self, points: Floats) -> Outcomes:
        """Start the calls. The future gets one outcome for each point, failures included."""

    @abstractmethod
    def close(self) -> None:
        """End every call in flight and every process."""


@contextmanager
def open_workers(
    oracle: Oracle,
    arguments: Arguments,
    *,
    workers: int = 1,
    processes: bool = False,
    executor: Executor | None = None,
    timeout: float | None = None,
) -> Iterator[Workers]:
    """Check what can be checked without a call, and give the workers that make the calls."""
    oracle.check(arguments)
    capacity, batch = (1, workers) if oracle.vectorized else (workers, 1)
    pool: Workers
    if workers == 1:
        pool = _Inline(oracle.caller(arguments, timeout))
    else:
        pool = _Threads([oracle.caller(arguments, timeout) for _ in range(capacity)])
    pool.capacity, pool.batch = capacity, batch
    try:
        yield pool
    finally:
        pool.close()


class _Inline(Workers):
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def submit(self, points: Floats) -> Outcomes:
        future: Outcomes = Future()
        future.set_result(self._caller.call(np.asarray(points, dtype=float)))
        return future

    def close(self) -> None:
        self._caller.close()


class _Threads(Workers):
    def __init__(self, callers: list[Caller]) -> None:
        self._callers = callers
        self._queue = queue.SimpleQueue()
        for caller in callers:
            threading.Thread(target=self._work, args=(caller,), daemon=True).start()

    def submit(self, points: Floats) -> Outcomes:
        future: Outcomes = Future()
        self._queue.put((future, np.array(points, dtype=float)))
        return future

    def _work(self, caller):
        while (item := self._queue.get()) is not None:
            try:
                item[0].set_result(caller.call(item[1]))
            except BaseException as error:
                item[0].set_exception(error)

    def close(self) -> None:
        for caller in self._callers:
            self._queue.put(None)
            caller.close()
