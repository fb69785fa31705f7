"""Oracles that are Python functions."""

from __future__ import annotations

import functools
import inspect
import os
from collections.abc import Callable
from typing import Any

from askless.errors import InputError
from askless.oracles import versions
from askless.oracles.credentials import concealed_id, is_credential
from askless.oracles.models import as_model
from askless.oracles.protocol import Oracle, Terms
from askless.oracles.python import PythonOracle, Test, name_of


def as_oracle(thing: object) -> Oracle:
    """An Oracle from a function, a fitted model, one of its methods or an Oracle."""
    if isinstance(thing, Oracle):
        return thing
    if (model := as_model(thing)) is not None:
        return model
    if callable(thing):
        return Function(thing)
    # Text is not shown: a command or a URL may hold a credential.
    raise InputError(
        f"the oracle is of type {type(thing).__name__}: give a function, a fitted model, "
        "askless.Command(template) or askless.Http(url)"
    )


class Function(PythonOracle):
    """A plain callable, shared by all threads."""

    def __init__(self, function: Test) -> None:
        self.oracle_id, self.format_1_id = _id_of(function), name_of(function)
        _check_call(function, "the oracle", "one argument, the point", None)
        self._function = function

    def version(self) -> str:
        return versions.of_function(self._function)

    def build(self, terms: Terms) -> Test:
        return self._function


class PerWorker(PythonOracle):
    """An oracle with state, such as a solver: each worker calls `build()` once for its function."""

    def __init__(self, build: Callable[[], Test]) -> None:
        self.oracle_id, self.format_1_id = _id_of(build), name_of(build)
        _check_call(build, "PerWorker's builder", "no arguments")
        self._build = build

    def build(self, terms: Terms) -> Test:
        built = _python_oracle(self._build())
        built.check(terms)
        return built.build(terms)


class Vectorized(PythonOracle):
    """A function that gets a 2-D array or a dict of arrays, and returns an answer per point."""

    vectorized = True

    def __init__(self, function: Test | Oracle) -> None:
        self._inner = _python_oracle(function)
        self.oracle_id, self.format_1_id = self._inner.oracle_id, self._inner.format_1_id

    def version(self) -> str:
        return self._inner.version()

    def check(self, terms: Terms) -> None:
        self._inner.check(terms)

    def build(self, terms: Terms) -> Test:
        return self._inner.build(terms)


def _python_oracle(thing: object) -> PythonOracle:
    oracle = as_oracle(thing)
    if not isinstance(oracle, PythonOracle):
        raise InputError(f"Vectorized and PerWorker need a Python function, not {oracle!r}")
    return oracle


def _check_call(function: Any, role: str, wanted: str, *arguments: object) -> None:
    if not callable(function):
        raise InputError(f"{role} is of type {type(function).__name__}: give a function")
    if inspect.iscoroutinefunction(function):
        raise InputError(f"{role} {name_of(function)} is async: wrap its call in asyncio.run")
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):
        return  # compiled functions need not have one
    try:
        signature.bind(*arguments)
    except TypeError as error:
        raise InputError(f"{role} {name_of(function)} must take {wanted}: {error}") from None


def _id_of(function: Any) -> str:
    """A partial's text, such as the name of a configuration, counts without being shown."""
    if not isinstance(function, functools.partial):
        return name_of(function)
    given = [*(("", value) for value in function.args), *sorted(function.keywords.items())]
    texts = [
        (name, str(value))
        for name, value in given
        if isinstance(value, str | os.PathLike) and not is_credential(name)
    ]
    return concealed_id(name_of(function), *texts) if texts else name_of(function)
