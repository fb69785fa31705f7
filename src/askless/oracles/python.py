"""Calling an oracle that is Python code, and reading what it returns."""

from __future__ import annotations

import functools
import inspect
import numbers
import os
import sys
import time
from abc import abstractmethod
from collections.abc import Callable, Mapping, Set
from typing import Any, NoReturn

import numpy as np

from askless.answers import Failure, Outcome, brief, outcome_of
from askless.columns import LeftOutColumn
from askless.oracles.protocol import Caller, CallFailed, Oracle, Terms, failed, fit_to_keep, trace
from askless.points import Floats

Test = Callable[[Any], Any]


class PythonOracle(Oracle):
    """An oracle that runs in the worker's own interpreter."""

    runs_python = True

    @abstractmethod
    def build(self, terms: Terms) -> Test:
        """The function that one worker calls."""

    def caller(self, terms: Terms) -> Caller:
        return _FunctionCaller(self, terms)


class _FunctionCaller(Caller):
    def __init__(self, oracle: PythonOracle, terms: Terms) -> None:
        self._oracle, self._terms = oracle, terms
        self._function: Test | None = None

    def prepare(self) -> None:
        if self._function is None:
            try:
                self._function = self._oracle.build(self._terms)
            except (Exception, SystemExit) as error:
                detail = f"the oracle could not be built\n{trace(error)}"
                raise CallFailed(Failure.OTHER, detail) from error

    def call(self, points: Floats) -> list[Outcome]:
        try:
            self.prepare()
        except CallFailed as error:
            return [failed(error.cause, error.detail)] * len(points)
        columns = self._terms.columns
        if self._oracle.vectorized:
            return self._run(columns.many(points), len(points))
        return [self._run(columns.one(points[row]), 1)[0] for row in range(len(points))]

    def _run(self, argument: object, count: int) -> list[Outcome]:
        assert self._function is not None
        start, process = time.perf_counter(), os.getpid()
        try:
            returned = self._function(argument)
        except BaseException as error:
            if os.getpid() != process:
                _end_forked_child(error)
            if isinstance(error, KeyboardInterrupt | LeftOutColumn):
                raise
            # A missing module says nothing about the point, and nor does a crash that any point
            # of a batch may have caused. Neither may ever be declared a no.
            about_point = count == 1 and not isinstance(error, ImportError | SyntaxError)
            cause = Failure.CRASH if about_point else Failure.OTHER
            return [failed(cause, trace(error), (time.perf_counter() - start) / count)] * count
        if os.getpid() != process:
            _end_forked_child(SystemExit())
        seconds = (time.perf_counter() - start) / count
        values = _listed(returned) if self._oracle.vectorized else [returned]
        if len(values) != count:
            detail = f"the oracle returned {brief(returned)}, not a list of {count} answers"
            return [failed(Failure.OTHER, detail, seconds)] * count
        return [fit_to_keep(outcome_of(value, seconds)) for value in values]


def _end_forked_child(error: BaseException) -> NoReturn:
    """As the interpreter would. A child that left the oracle would go on as a second run."""
    code = error.code if isinstance(error, SystemExit) else trace(error)
    try:
        if not isinstance(code, int | None):
            sys.stderr.write(f"{code}\n")
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(code or 0 if isinstance(code, int | None) else 1)


def _listed(returned: Any) -> list[object]:
    """What is said of each point in a sequence, an array, a frame or a dict of arrays."""
    if isinstance(returned, Set | str | bytes):
        return []
    try:
        if len(getattr(returned, "columns", ())) > 1:
            returned = {name: returned[name] for name in returned.columns}
        if isinstance(returned, Mapping):
            rows = zip(*map(_listed, returned.values()), strict=True)
            return [dict(zip(returned, row, strict=True)) for row in rows]
        if np.ma.isMaskedArray(returned) or not hasattr(returned, "__array__"):
            return list(returned)
        array = np.asarray(returned)
        return list(array[:, 0] if array.shape[1:] == (1,) else array)
    except Exception:
        return []


def name_of(thing: Any) -> str:
    """The same in every process. A partial shows its numbers, but no text, which may be secret."""
    if isinstance(thing, functools.partial):
        given = [("", value) for value in thing.args]
        given += [(f"{name}=", value) for name, value in sorted(thing.keywords.items())]
        shown = [f"{name}{value}" for name, value in given if isinstance(value, numbers.Real)]
        return name_of(thing.func) + (f"({', '.join(shown)})" if shown else "")
    if inspect.ismethod(thing):
        return f"{name_of(thing.__self__)}.{thing.__name__}"
    named = thing if hasattr(thing, "__qualname__") else type(thing)
    return f"{getattr(named, '__module__', None) or 'builtins'}.{named.__qualname__}"
