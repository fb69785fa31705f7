"""Loading a Python oracle by its name."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import sys
import traceback
from pathlib import Path
from types import ModuleType

from askless.errors import InputError
from askless.oracles import versions
from askless.oracles.credentials import scrub
from askless.oracles.functions import as_oracle
from askless.oracles.protocol import Oracle, Terms
from askless.oracles.python import PythonOracle, Test


def load_function(name: str) -> Oracle:
    """The oracle named "FILE.py:FUNCTION" or "module:function".

    The name may also be that of a fitted model or of an oracle such as a PerWorker.
    """
    source, _, attribute = name.rpartition(":")
    if not source or not attribute:
        raise InputError(f"the oracle {name!r} must be FILE.py:FUNCTION or module:function")
    if not source.endswith(".py"):
        return _load(source, attribute, str(Path.cwd()))
    path = Path(source).expanduser().resolve()
    if not path.is_file():
        raise InputError(f"the oracle's file {source} does not exist (looked for {path})")
    return _load(str(path), attribute, str(path.parent))


class _Loaded(PythonOracle):
    """Travels to a worker process as its name, so that nothing in its module is pickled."""

    def __init__(self, inner: PythonOracle, source: str, attribute: str, folder: str) -> None:
        self.oracle_id = f"{source}{':' if source.endswith('.py') else '.'}{attribute}"
        self.vectorized = inner.vectorized
        self._inner = inner
        self._name = (source, attribute, folder)

    def version(self) -> str:
        return versions.of_files(self._name[0]) + self._inner.version()

    def check(self, terms: Terms) -> None:
        self._inner.check(terms)

    def build(self, terms: Terms) -> Test:
        return self._inner.build(terms)

    def __reduce__(self) -> tuple[object, ...]:
        return _load, self._name


def _load(source: str, attribute: str, folder: str) -> Oracle:
    if folder not in sys.path:
        sys.path.insert(0, folder)  # as Python does for a script, which may import its neighbours
    try:
        module = _run_file(source) if source.endswith(".py") else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == source]
        where = f" (line {lines[-1]})" if lines else ""
        cause = scrub("".join(traceback.format_exception_only(error)).strip())
        raise InputError(
            f"the oracle's code in {source} cannot be loaded{where}: {cause}"
        ) from error
    try:
        thing = functools.reduce(getattr, attribute.split("."), module)
    except AttributeError:
        defined = [
            name
            for name, value in vars(module).items()
            if getattr(value, "__module__", None) == module.__name__
        ]
        raise InputError(f"{source} has no {attribute!r}: it defines {defined}") from None
    oracle = as_oracle(thing)
    return (
        _Loaded(oracle, source, attribute, folder) if isinstance(oracle, PythonOracle) else oracle
    )


def _run_file(path: str) -> ModuleType:
    # Dataclasses and pickle look a module up by its name, and no loaded module may be replaced.
    name = Path(path).stem
    while name in sys.modules:
        name += "_"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
