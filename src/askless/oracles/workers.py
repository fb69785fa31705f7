"""Where calls run: inline, in threads, in worker processes or on the user's executor."""

from __future__ import annotations

import itertools
import math
import numbers
import os
import queue
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from functools import partial

import numpy as np

from askless.answers import Failure, Outcome
from askless.columns import Columns
from askless.criteria import Criteria
from askless.errors import AsklessError, InputError
from askless.oracles import remote
from askless.oracles.child import MORE_FILES, OPEN_FILES, require_posix
from askless.oracles.cluster import DaskExecutor
from askless.oracles.isolation import ProcessCaller, Recipe
from askless.oracles.protocol import Caller, Oracle, Terms, failed, trace
from askless.points import Floats
from askless.signals import Interrupts

Outcomes = Future[list[Outcome]]

_MOST_THREADS = 4096
_SPARE_FILES = 32  # for the journal, the output and late imports
_STOPPED = failed(Failure.OTHER, "the run was stopped during this call")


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
    columns: Columns,
    *,
    criteria: Criteria | None = None,
    workers: int = 1,
    processes: bool = False,
    executor: Executor | None = None,
    timeout: float | None = None,
) -> Iterator[Workers]:
    """Check all that can be checked without a call, and give the workers that make the calls."""
    _check_options(workers, executor, timeout)
    timeout = None if timeout in (None, math.inf) else float(timeout)
    if not oracle.automatic and (workers > 1 or processes or executor is not None or timeout):
        raise InputError(
            "a person answers one question at a time, at their own pace: leave out workers, "
            "processes, executor and timeout"
        )
    terms = Terms(columns, criteria or Criteria(), timeout)
    oracle.check(terms)
    isolated = oracle.runs_python and (processes or timeout is not None)
    if isolated:
        require_posix("a time-out or worker processes for a Python oracle")
    recipe = Recipe(oracle, terms, isolated)
    capacity, batch = (1, int(workers)) if oracle.vectorized else (int(workers), 1)
    pool: Workers
    if executor is not None:
        pool = _OnExecutor(recipe, executor)
    else:
        callers = _callers(recipe, capacity)
        pool = _Inline(callers[0]) if capacity == 1 else _Threads(callers)
    pool.capacity, pool.batch = capacity, batch
    try:
        yield pool
    finally:
        pool.close()


def _check_options(workers: object, executor: object, timeout: object) -> None:
    if isinstance(workers, bool) or not isinstance(workers, numbers.Integral) or int(workers) < 1:
        raise InputError(f"workers={workers!r} must be a whole number, 1 or more")
    if executor is not None and not isinstance(executor, Executor):
        raise InputError(
            f"executor is of type {type(executor).__name__}: give a concurrent.futures.Executor "
            "(for a Dask client, client.get_executor())"
        )
    if timeout is not None and (
        isinstance(timeout, bool) or not isinstance(timeout, numbers.Real) or not float(timeout) > 0
    ):
        raise InputError(f"timeout={timeout!r} must be a number of seconds above 0")


def _callers(recipe: Recipe, count: int) -> list[Caller]:
    if count > _MOST_THREADS:
        raise InputError(f"workers={count} is above {_MOST_THREADS}: use an executor for more")
    _allow_open_files(count, OPEN_FILES if recipe.isolated else recipe.oracle.open_files)
    if not recipe.isolated:
        return [recipe.caller() for _ in range(count)]
    pickled = recipe.pickled()
    callers = [ProcessCaller(pickled, recipe.terms.timeout) for _ in range(count)]
    callers[0].check()
    return list(callers)


def _allow_open_files(workers: int, each: int) -> None:
    """Raise the soft limit as far as these workers need, or refuse them before any call."""
    if os.name != "posix" or workers == 1 or not each:
        return
    import resource

    import psutil

    needed = psutil.Process().num_fds() + _SPARE_FILES + workers * each
    ample = needed + workers * each  # a process holds twice as many while it starts
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = ample if hard == resource.RLIM_INFINITY else min(ample, hard)
    if soft != resource.RLIM_INFINITY and soft < most:
        with suppress(ValueError, OSError):  # macOS has a ceiling of its own
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
            soft = most
    if soft != resource.RLIM_INFINITY and soft < needed:
        raise InputError(
            f"workers={workers} needs about {ample} open files, and the limit is {soft}: "
            f"{MORE_FILES}"
        )


class _Inline(Workers):
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def submit(self, points: Floats) -> Outcomes:
        future: Outcomes = Future()
        future.set_result(self._caller.call(np.asarray(points, dtype=float)))
        return future

    def close(self) -> None:
        self._caller.close()


class _Background(Workers):
    """Every future is resolved by the time it closes, and and only what ends the run is raised."""

    def __init__(self) -> None:
        self._pending: dict[Outcomes, tuple[int, int]] = {}  # its points; interrupts before it
        self._interrupts = Interrupts()

    def submit(self, points: Floats) -> Outcomes:
        future: Outcomes = Future()
        future.set_running_or_notify_cancel()
        self._pending[future] = len(points), self._interrupts.count()
        self._start(future, np.array(points, dtype=float))
        return future

    @abstractmethod
    def _start(self, future: Outcomes, points: Floats) -> None: ...

    def _resolve(self, future: Outcomes, result: list[Outcome] | BaseException) -> None:
        count, interrupts = self._pending.get(future, (0, 0))
        if self._interrupts.count() > interrupts:
            result = [_STOPPED] * count
        with suppress(InvalidStateError):  # the first result stands
            if isinstance(result, KeyboardInterrupt | AsklessError):
                future.set_exception(result)
            elif isinstance(result, BaseException):
                detail = f"the worker was lost, or could not run the call\n{trace(result)}"
                future.set_result([failed(Failure.OTHER, detail)] * count)
            else:
                future.set_result(result)
        self._pending.pop(future, None)

    def _abandon(self) -> None:
        """Done before anything is ended, so that no effect of the ending passes for an answer."""
        for future, (count, _) in self._pending.copy().items():
            self._resolve(future, [_STOPPED] * count)
        self._interrupts.close()


class _Threads(_Background):
    """One thread for each caller.

    They are daemons, unlike ThreadPoolExecutor's: a Python function cannot be interrupted, and
    one that hangs must not keep the program from exiting.
    """

    def __init__(self, callers: list[Caller]) -> None:
        super().__init__()
        self._callers = callers
        self._tasks: queue.SimpleQueue[tuple[Outcomes, Floats] | None] = queue.SimpleQueue()
        for caller in callers:
            threading.Thread(target=self._work, args=(caller,), name="askless", daemon=True).start()

    def _start(self, future: Outcomes, points: Floats) -> None:
        self._tasks.put((future, points))

    def _work(self, caller: Caller) -> None:
        for future, points in iter(self._tasks.get, None):
            try:
                if not future.done():
                    self._resolve(future, caller.call(points))
            except BaseException as error:
                self._resolve(future, error)

    def close(self) -> None:
        self._abandon()
        for _ in self._callers:
            self._tasks.put(None)
        remote.close_all(self._callers)


class _OnExecutor(_Background):
    def __init__(self, recipe: Recipe, executor: Executor) -> None:
        from concurrent.futures import ProcessPoolExecutor

        if recipe.isolated or isinstance(executor, ProcessPoolExecutor | DaskExecutor):
            recipe.pickled()
        self._executor = executor
        self._run = remote.Run(recipe)
        super().__init__()
        self._serials = itertools.count()
        self._tasks: set[Outcomes] = set()

    def _start(self, future: Outcomes, points: Floats) -> None:
        try:
            task = self._executor.submit(remote.call, self._run, points, next(self._serials))
        except Exception as error:
            self._resolve(future, error)
        else:
            self._tasks.add(task)
            task.add_done_callback(partial(self._finish, future))

    def _finish(self, future: Outcomes, task: Outcomes) -> None:
        self._tasks.discard(task)
        try:
            self._resolve(future, task.result())
        except BaseException as error:
            self._resolve(future, error)

    def close(self) -> None:
        self._abandon()
        for task in self._tasks.copy():
            task.cancel()
        self._run.close()
        if isinstance(self._executor, DaskExecutor):
            self._executor.release(self._run.token)
