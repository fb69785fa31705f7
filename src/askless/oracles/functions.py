"""Oracles that are Python code: functions and fitted classifiers."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import inspect
import numbers
import reprlib
import time
from abc import abstractmethod
from collections.abc import Callable, Mapping, Set
from typing import Any

import numpy as np

from askless.answers import Failure, Outcome, outcome_of
from askless.arguments import Arguments
from askless.errors import InputError
from askless.oracles import versions
from askless.oracles.protocol import Caller, CallFailed, Oracle, failed, trace
from askless.points import Floats

Test = Callable[[Any], Any]


def as_oracle(thing: object) -> Oracle:
    """An Oracle from a function, a fitted binary classifier or an Oracle."""
    if isinstance(thing, Oracle):
        return thing
    if hasattr(thing, "predict") and (hasattr(thing, "classes_") or not callable(thing)):
        return Classifier(thing)
    if callable(thing):
        return Function(thing)
    # Text is not shown: a command or a URL may hold a credential.
    raise InputError(
        f"the oracle is of type {type(thing).__name__}: give a function, a fitted classifier, "
        "askless.Command(template) or askless.Http(url)"
    )


class PythonOracle(Oracle):
    """An oracle that runs in the worker's own interpreter."""

    runs_python = True

    @abstractmethod
    def build(self, arguments: Arguments) -> Test:
        """The function that one worker calls."""

    def caller(self, arguments: Arguments, timeout: float | None) -> Caller:
        return _FunctionCaller(self, arguments)


class Function(PythonOracle):
    """A plain callable, shared by all threads."""

    def __init__(self, function: Test) -> None:
        self.oracle_id = _name(function)
        _check_call(function, "the oracle", "one argument, the point", None)
        self._function = function

    def version(self) -> str:
        return versions.of_function(self._function)

    def build(self, arguments: Arguments) -> Test:
        return self._function


class PerWorker(PythonOracle):
    """An oracle with state, such as a solver: each worker calls `build()` once for its function."""

    def __init__(self, build: Callable[[], Test]) -> None:
        self.oracle_id = _name(build)
        _check_call(build, "PerWorker's builder", "no arguments")
        self._build = build

    def build(self, arguments: Arguments) -> Test:
        built = _python_oracle(self._build())
        built.check(arguments)
        return built.build(arguments)


class Vectorized(PythonOracle):
    """A function that gets a 2-D array or a dict of arrays, and returns an answer per point."""

    vectorized = True

    def __init__(self, function: Test | Oracle) -> None:
        self._inner = _python_oracle(function)
        self.oracle_id = self._inner.oracle_id

    def version(self) -> str:
        return self._inner.version()

    def check(self, arguments: Arguments) -> None:
        self._inner.check(arguments)

    def build(self, arguments: Arguments) -> Test:
        return self._inner.build(arguments)


class Classifier(PythonOracle):
    """A fitted binary classifier in scikit-learn's style. `yes` is the class that means yes.

    Classes 0 and 1, or False and True, need no `yes`.
    """

    def __init__(self, model: Any, yes: object = None) -> None:
        self.oracle_id = _name(model)
        if not hasattr(model, "classes_") or not hasattr(model, "predict"):
            raise InputError(f"{self.oracle_id} is not a fitted classifier: it has no classes_")
        classes = list(model.classes_)
        if len(classes) != 2 or np.ndim(classes[0]):
            raise InputError(
                f"{self.oracle_id} is not a binary classifier with one output: wrap it in a "
                "function that returns True or False"
            )
        self._classes = np.asarray(classes).tolist()
        if yes is None and set(self._classes) != {0, 1}:
            raise InputError(
                f"{self.oracle_id} has the classes {self._classes}: say which one means yes, "
                f"as in askless.Classifier(model, yes={self._classes[1]!r})"
            )
        if yes is not None:
            if yes not in self._classes:
                raise InputError(f"yes={yes!r} is not one of the model's classes, {self._classes}")
            self.oracle_id += f"(yes={yes})"
        self._yes = 1 if yes is None else yes
        self._model = model
        self._features = [str(name) for name in getattr(model, "feature_names_in_", ())]

    def version(self) -> str:
        return versions.of_model(self._model)

    def check(self, arguments: Arguments) -> None:
        if self._features and arguments.named:
            if missing := [name for name in self._features if name not in arguments.columns]:
                raise InputError(
                    f"{self.oracle_id} was fitted with the columns {missing}, which are not among "
                    f"the numeric columns {list(arguments.columns)}"
                )
            return
        width = len(arguments.columns)
        if (fitted := getattr(self._model, "n_features_in_", width)) != width:
            raise InputError(
                f"{self.oracle_id} was fitted with {fitted} columns and the data has {width}: "
                "give the columns that it was fitted with, in the same order"
            )

    def build(self, arguments: Arguments) -> Test:
        return self._predict

    def _predict(self, given: Any) -> Any:
        """Answer for one point or, under Vectorized, for several."""
        if isinstance(given, dict):
            columns = [given[name] for name in self._features or given]
        else:
            columns = list(given.T)
        arrays = [np.atleast_1d(column) for column in columns]
        if self._features:
            # A pipeline's own steps most often expect pandas, which is not a dependency.
            frames = "pandas" if importlib.util.find_spec("pandas") else "polars"
            by_name = dict(zip(self._features, arrays, strict=True))
            table = importlib.import_module(frames).DataFrame(by_name)
        else:
            table = np.column_stack(arrays)
        answers = [
            label == self._yes if label in self._classes else None
            for label in np.ravel(self._model.predict(table)).tolist()
        ]
        return answers if np.ndim(columns[0]) else answers[0]


class _FunctionCaller(Caller):
    def __init__(self, oracle: PythonOracle, arguments: Arguments) -> None:
        self._oracle = oracle
        self._arguments = arguments
        self._function: Test | None = None

    def prepare(self) -> None:
        if self._function is None:
            try:
                self._function = self._oracle.build(self._arguments)
            except (Exception, SystemExit) as error:
                detail = f"the oracle could not be built\n{trace(error)}"
                raise CallFailed(Failure.OTHER, detail) from error

    def call(self, points: Floats) -> list[Outcome]:
        try:
            self.prepare()
        except CallFailed as error:
            return [failed(error.cause, error.detail)] * len(points)
        if self._oracle.vectorized:
            return self._run(self._arguments.many(points), len(points))
        one = self._arguments.one
        return [self._run(one(points[row]), 1)[0] for row in range(len(points))]

    def _run(self, argument: object, count: int) -> list[Outcome]:
        assert self._function is not None
        start = time.perf_counter()
        try:
            returned = self._function(argument)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            # A missing module says nothing about the point, and nor does a crash that any point
            # of a batch may have caused. Neither may ever be declared a no.
            about_point = count == 1 and not isinstance(error, ImportError | SyntaxError)
            cause = Failure.CRASH if about_point else Failure.OTHER
            return [failed(cause, trace(error), (time.perf_counter() - start) / count)] * count
        seconds = (time.perf_counter() - start) / count
        if not self._oracle.vectorized:
            return [outcome_of(returned, seconds)]
        values = _listed(returned)
        if len(values) != count:
            detail = f"the oracle returned {reprlib.repr(returned)}, not a list of {count} answers"
            return [failed(Failure.OTHER, detail, seconds)] * count
        return [outcome_of(value, seconds) for value in values]


def _listed(returned: Any) -> list[object]:
    """The answers in a sequence, array or series; none for anything else."""
    if isinstance(returned, Mapping | Set | str | bytes):
        return []
    try:
        if np.ma.isMaskedArray(returned) or not hasattr(returned, "__array__"):
            return list(returned)
        array = np.asarray(returned)
        return list(array[:, 0] if array.shape[1:] == (1,) else array)
    except Exception:
        return []


def _python_oracle(thing: object) -> PythonOracle:
    oracle = as_oracle(thing)
    if not isinstance(oracle, PythonOracle):
        raise InputError(f"Vectorized and PerWorker need a Python function, not {oracle!r}")
    return oracle


def _check_call(function: Any, role: str, wanted: str, *arguments: object) -> None:
    if not callable(function):
        raise InputError(f"{role} is of type {type(function).__name__}: give a function")
    if inspect.iscoroutinefunction(function):
        raise InputError(f"{role} {_name(function)} is async: wrap its call in asyncio.run")
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):
        return  # compiled functions need not have one
    try:
        signature.bind(*arguments)
    except TypeError as error:
        raise InputError(f"{role} {_name(function)} must take {wanted}: {error}") from None


def _name(thing: Any) -> str:
    """The same in every process. A partial shows its numbers, but no text, which may be secret."""
    if isinstance(thing, functools.partial):
        given = [("", value) for value in thing.args]
        given += [(f"{name}=", value) for name, value in sorted(thing.keywords.items())]
        shown = [f"{name}{value}" for name, value in given if isinstance(value, numbers.Real)]
        return _name(thing.func) + (f"({', '.join(shown)})" if shown else "")
    if inspect.ismethod(thing):
        return f"{_name(thing.__self__)}.{thing.__name__}"
    named = thing if hasattr(thing, "__qualname__") else type(thing)
    return f"{getattr(named, '__module__', None) or 'builtins'}.{named.__qualname__}"
