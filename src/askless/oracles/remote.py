"""The tasks that run on an executor, whose workers may be threads, processes or other machines.

An Executor has no hook for a worker's start or end. So a worker makes its caller at its first task
and keeps it, and a thread beside it closes that caller when the run is over.
"""

from __future__ import annotations

import os
import pickle
import tempfile
import threading
import time
import uuid
from collections.abc import Iterable
from functools import cached_property

from askless.answers import Failure, Outcome
from askless.oracles.isolation import Recipe
from askless.oracles.protocol import Caller, failed
from askless.points import Floats

_WATCH_SECONDS = 0.05
# A worker on another machine cannot see the run end. Errs toward keeping a costly set-up.
_IDLE_SECONDS = 600.0

_visitors: dict[str, _Callers] = {}  # the runs of other processes that this one works for
_visitors_lock = threading.Lock()


class _Callers:
    """The callers of one run in one process: one for each thread that has worked for it."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._by_thread: dict[threading.Thread, Caller] = {}
        self._lock = threading.Lock()
        self._busy = 0
        self._last_used = time.monotonic()
        self.closed = False

    def call(self, points: Floats) -> list[Outcome]:
        thread = threading.current_thread()
        with self._lock:
            if self.closed:
                return [failed(Failure.OTHER, "the run stopped before this call")] * len(points)
            if thread not in self._by_thread:
                self._by_thread[thread] = self._recipe.caller()
            self._busy += 1
        try:
            return self._by_thread[thread].call(points)
        finally:
            with self._lock:
                self._busy -= 1
                self._last_used = time.monotonic()

    def is_abandoned(self) -> bool:
        return not self._busy and time.monotonic() > self._last_used + _IDLE_SECONDS

    def close(self) -> None:
        with self._lock:
            self.closed = True
        close_all(self._by_thread.values())


class Run:
    """One run. An executor of threads uses it as it is; any other pickles it into a _Visitor.

    Workers on this machine learn of the run's end from a temporary folder, which then goes.
    """

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._callers = _Callers(recipe)
        self._folder = tempfile.TemporaryDirectory(uuid.uuid4().hex, "askless-")
        self.token, self.call = self._folder.name, self._callers.call

    @cached_property
    def pickled(self) -> bytes:
        return self._recipe.pickled()

    def __reduce__(self) -> tuple[object, ...]:
        return _Visitor, (self.token, self.pickled)

    def close(self) -> None:
        self._folder.cleanup()
        self._callers.close()


class _Visitor:
    """A run in another process. Its recipe loads inside a task, where an error breaks no pool."""

    def __init__(self, token: str, recipe: bytes) -> None:
        self._token, self._recipe = token, recipe

    def call(self, points: Floats) -> list[Outcome]:
        with _visitors_lock:
            if self._token not in _visitors:
                _visitors[self._token] = _Callers(pickle.loads(self._recipe))
                watched = (_visitors[self._token], os.path.exists(self._token))
                threading.Thread(target=self._watch, args=watched, daemon=True).start()
            callers = _visitors[self._token]
        return callers.call(points)

    def _watch(self, callers: _Callers, sees_folder: bool) -> None:
        while not callers.closed and (
            os.path.exists(self._token) if sees_folder else not callers.is_abandoned()
        ):
            time.sleep(_WATCH_SECONDS)
        release(self._token)


def call(run: Run | _Visitor, points: Floats, serial: int) -> list[Outcome]:
    """One task. `serial` keeps an executor that caches results from answering a repeat itself."""
    return run.call(points)


def release(token: str) -> None:
    """Close what this process holds for a run."""
    with _visitors_lock:
        callers = _visitors.pop(token, None)
    if callers:
        callers.close()


def close_all(callers: Iterable[Caller]) -> None:
    """Close callers side by side, since each may give its process a moment to end."""
    threads = [threading.Thread(target=caller.close) for caller in callers]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
