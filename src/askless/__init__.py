"""Label a whole table, or learn a safe region, from very few calls to an expensive yes/no test."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from askless.answers import SKIP as SKIP
    from askless.api import label as label
    from askless.api import learn_region as learn_region
    from askless.api import minimize as minimize
    from askless.assumptions.convex import Convex as Convex
    from askless.assumptions.halfspace import Halfspace as Halfspace
    from askless.assumptions.monotone import Monotone as Monotone
    from askless.assumptions.oneof import OneOf as OneOf
    from askless.errors import AsklessError as AsklessError
    from askless.errors import AssumptionViolated as AssumptionViolated
    from askless.errors import ExampleRejected as ExampleRejected
    from askless.errors import InputError as InputError
    from askless.errors import OracleFailed as OracleFailed
    from askless.errors import OracleFlaky as OracleFlaky
    from askless.estimator import SafeRegion as SafeRegion
    from askless.minimizing.result import MinimalSets as MinimalSets
    from askless.oracles import Classifier as Classifier
    from askless.oracles import Command as Command
    from askless.oracles import Http as Http
    from askless.oracles import PerWorker as PerWorker
    from askless.oracles import Server as Server
    from askless.oracles import Vectorized as Vectorized
    from askless.results import Labels as Labels
    from askless.results import Region as Region
    from askless.results import load_region as load_region
    from askless.study import Question as Question
    from askless.study import Study as Study
    from askless.verification import verify as verify

__version__ = "0.1.0"

# Each name is imported on first use, so that `askless --help` does not wait for NumPy and SciPy.
_HOMES = {
    "answers": "SKIP",
    "api": "label learn_region minimize",
    "assumptions.convex": "Convex",
    "assumptions.halfspace": "Halfspace",
    "assumptions.monotone": "Monotone",
    "assumptions.oneof": "OneOf",
    "errors": "AsklessError AssumptionViolated ExampleRejected InputError OracleFailed OracleFlaky",
    "estimator": "SafeRegion",
    "minimizing.result": "MinimalSets",
    "oracles": "Classifier Command Http PerWorker Server Vectorized",
    "results": "Labels Region load_region",
    "study": "Question Study",
    "verification": "verify",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_HOME_OF.keys() - {"SafeRegion"})  # `import *` must work without the extras


def __getattr__(name: str) -> object:
    if name in ("theory", "oracles", "report", "laws"):
        return importlib.import_module(f"askless.{name}")
    if name not in _HOME_OF:
        raise AttributeError(f"module 'askless' has no attribute {name!r}")
    return getattr(importlib.import_module(f"askless.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
