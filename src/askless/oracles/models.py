"""Oracles that are fitted models in scikit-learn's style."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
from abc import abstractmethod
from functools import partial
from typing import Any

import numpy as np

from askless.errors import InputError
from askless.oracles import versions
from askless.oracles.protocol import Terms
from askless.oracles.python import PythonOracle, Test, name_of

_METHODS = ("predict", "predict_proba", "decision_function", "score_samples")


def as_model(thing: Any) -> PythonOracle | None:
    """The oracle for a model or for one of its methods, and None for anything else."""
    if inspect.ismethod(thing):
        is_method = thing.__name__ in _METHODS and hasattr(thing.__self__, "n_features_in_")
        return _Method(thing.__self__, thing.__name__, name_of(thing)) if is_method else None
    if not hasattr(thing, "predict") or (callable(thing) and not hasattr(thing, "classes_")):
        return None
    if hasattr(thing, "classes_") or hasattr(thing, "predict_proba"):
        return Classifier(thing)
    return _Regressor(thing, "predict", name_of(thing))


class _Model(PythonOracle):
    def __init__(self, model: Any) -> None:
        self._model = model
        self._features = [str(name) for name in getattr(model, "feature_names_in_", ())]

    @abstractmethod
    def _results(self, terms: Terms, table: Any) -> list[Any]:
        """For each row, what a function would return."""

    def version(self) -> str:
        return versions.of_model(self._model)

    def check(self, terms: Terms) -> None:
        columns = terms.columns
        if self._features and columns.named:
            if missing := [name for name in self._features if name not in columns.names]:
                left_out = set(missing) & set(columns.left_out)
                raise InputError(
                    f"{self.oracle_id} was fitted with the columns {missing}, which are not among "
                    f"{list(columns.names)}" + (": name them in columns" if left_out else "")
                )
        elif (fitted := getattr(self._model, "n_features_in_", len(columns))) != len(columns):
            raise InputError(
                f"{self.oracle_id} was fitted with {fitted} columns and the data has "
                f"{len(columns)}: give the columns that it was fitted with, in the same order"
            )

    def build(self, terms: Terms) -> Test:
        return partial(self._run, terms)

    def _run(self, terms: Terms, given: Any) -> Any:
        """For one point or, under Vectorized, for several."""
        if isinstance(given, dict):
            columns = [given[name] for name in self._features or given]
        else:
            columns = list(given.T)
        results = self._results(terms, self._table([np.atleast_1d(c) for c in columns]))
        return results if np.ndim(columns[0]) else results[0]

    def _table(self, arrays: list[Any]) -> Any:
        if self._features:
            # A pipeline's own steps most often expect pandas, which is not a dependency.
            frames = "pandas" if importlib.util.find_spec("pandas") else "polars"
            by_name = dict(zip(self._features, arrays, strict=True))
            return importlib.import_module(frames).DataFrame(by_name)
        if any(array.dtype.kind not in "biuf" for array in arrays):
            arrays = [array.astype(object) for array in arrays]  # or numbers would become text
        return np.column_stack(arrays)


class Classifier(_Model):
    """A fitted binary classifier. `yes` is the class that means yes.

    Classes 0 and 1, or False and True, need no `yes`. With `passes`, the measurement is the
    probability of that class.
    """

    def __init__(self, model: Any, yes: object = None) -> None:
        super().__init__(model)
        self.oracle_id = name_of(model)
        if not hasattr(model, "classes_") or not hasattr(model, "predict"):
            raise InputError(f"{self.oracle_id} is not a fitted classifier: it has no classes_")
        classes = list(model.classes_)
        if len(classes) != 2 or np.ndim(classes[0]):
            raise InputError(
                f"{self.oracle_id} is not a binary classifier with one output: give its "
                "predict_proba with a limit for a class, as in passes={'name': '>= 0.5'}, or wrap "
                "it in a function that returns True or False"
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

    def check(self, terms: Terms) -> None:
        super().check(terms)
        if terms.criteria.names and not hasattr(self._model, "predict_proba"):
            raise InputError(
                f"{self.oracle_id} has no predict_proba for passes to judge: leave passes out, or "
                "give the model's decision_function as the oracle"
            )

    def _results(self, terms: Terms, table: Any) -> list[Any]:
        if terms.criteria.names:
            return list(
                np.asarray(self._model.predict_proba(table))[:, self._classes.index(self._yes)]
            )
        return [
            label == self._yes if label in self._classes else None
            for label in np.ravel(self._model.predict(table)).tolist()
        ]


class _Method(_Model):
    """Several outputs are named by their class, or else by their position."""

    def __init__(self, model: Any, method: str, oracle_id: str) -> None:
        super().__init__(model)
        self.oracle_id, self._method = oracle_id, method

    def _results(self, terms: Terms, table: Any) -> list[Any]:
        rows = np.asarray(getattr(self._model, self._method)(table)).reshape(len(table), -1)
        if rows.shape[1] == 1:
            return list(rows[:, 0])
        names: Any = range(rows.shape[1])
        if self._method != "predict" and hasattr(self._model, "classes_"):
            names = np.asarray(self._model.classes_).tolist()
            if set(names) == {0, 1}:
                return list(rows[:, names.index(1)])
        return [dict(zip(names, row, strict=True)) for row in rows]


class _Regressor(_Method):
    def check(self, terms: Terms) -> None:
        super().check(terms)
        if not terms.criteria.names:
            raise InputError(
                f"{self.oracle_id} is not a fitted classifier: say which of its predictions are a "
                "yes with passes (--passes), as in passes='<= 4'"
            )
