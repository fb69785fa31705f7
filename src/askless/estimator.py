"""Regions as a scikit-learn estimator."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from askless.api import learn_region
from askless.assumptions.protocol import Assumption
from askless.criteria import Passes
from askless.errors import InputError, import_extra
from askless.points import Floats
from askless.results import Region
from askless.space import Bounds
from askless.study.options import JournalOption
from askless.tables import Table

if TYPE_CHECKING:
    from sklearn import base, utils
    from sklearn.utils import validation
else:
    base = import_extra("sklearn.base", "sklearn")
    utils = import_extra("sklearn.utils", "sklearn")
    validation = import_extra("sklearn.utils.validation", "sklearn")


class SafeRegion(base.BaseEstimator):
    """A novelty detector whose inliers are proved good: `learn_region` as an estimator.

    `predict` gives +1 for a point that is proved yes, and -1 for any other.

    Args:
        oracle: As for `learn_region`. It gets a dict if `fit` gets a table with column names.
        assume, passes, levels, log, bounds, budget, audit, max_error, epsilon, delta, journal,
            workers, seed: As there.
        options: Any other arguments of `learn_region`, by name.

    Attributes:
        region_: The `Region`, with its `coverage`, `why`, `inequalities`, `plot` and `save`.
        offset_: `score_samples` less this is `decision_function`.
        n_features_in_, feature_names_in_: As in scikit-learn.

    >>> good = np.random.default_rng(0).uniform(-0.5, 0.5, size=(200, 2))
    >>> model = SafeRegion(lambda x: x @ x < 1, assume="convex", bounds=(-2, 2), budget=60)
    >>> model.fit(good).predict([[0.5, 0.1], [0.8, 0.8]]).tolist()
    [1, -1]
    """

    region_: Region

    def __init__(
        self,
        oracle: Any,
        *,
        assume: Assumption | str | Mapping[str, Assumption | str],
        passes: Passes = None,
        levels: Mapping[str, Sequence[Any]] | None = None,
        log: Sequence[str] | None = None,
        bounds: Bounds | None = None,
        budget: int | None = None,
        audit: int | None = None,
        max_error: float | None = None,
        epsilon: float = 0.01,
        delta: float = 0.05,
        journal: JournalOption = None,
        workers: int = 1,
        seed: int = 0,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.oracle = oracle
        self.assume = assume
        self.passes = passes
        self.levels = levels
        self.log = log
        self.bounds = bounds
        self.budget = budget
        self.audit = audit
        self.max_error = max_error
        self.epsilon = epsilon
        self.delta = delta
        self.journal = journal
        self.workers = workers
        self.seed = seed
        self.options = options

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from `X`, of shape (examples, columns), whose rows are all good. `y` is unused."""
        if hasattr(self, "region_"):
            del self.region_  # a refit that fails must not leave the old region in force
        examples = self._checked(X, reset=True)
        _require_all_good(y)
        marks = np.asarray([] if y is None else y).ravel()
        if marked := set(marks.tolist()) == {0, 1} and len(marks) == len(examples):
            examples = utils._safe_indexing(examples, np.flatnonzero(marks))
        given = self.get_params(deep=False).items()
        arguments = {name: value for name, value in given if value is not None}
        options = arguments.pop("options", {})
        for name in sorted(options.keys() & arguments.keys()):
            raise InputError(f"options holds {name!r}: give it to SafeRegion itself")
        if "columns" in options and not hasattr(self, "feature_names_in_"):
            raise InputError("options holds 'columns': select them before SafeRegion gets X")
        if marked:
            # scikit-learn hands any y to a detector, and some people mark the bad rows with 1.
            options = options | {"check_examples": True}
        self.region_ = learn_region(examples, arguments.pop("oracle", None), **arguments, **options)
        self.offset_ = 0.5
        return self

    def predict(self, X: Any) -> NDArray[np.int_]:
        """+1 where the oracle is proved to say yes. -1 is "not proved", which may still be good."""
        points = self._points(X)
        return np.where(self.region_.contains(points), 1, -1)

    def score_samples(self, X: Any) -> Floats:
        """1 for a proved yes, -1 for a proved no and 0 for unknown."""
        points = self._points(X)
        return points.spread(self.region_.evidence.infer(points.values)).astype(float)

    def decision_function(self, X: Any) -> Floats:
        """Positive for a proved yes and negative elsewhere."""
        return self.score_samples(X) - self.offset_

    def _points(self, X: Any) -> Table:
        validation.check_is_fitted(self, "region_")
        return self.region_.table(self._checked(X, reset=False))

    def _checked(self, X: Any, reset: bool) -> Any:
        """A table with column names keeps its own types, and an array keeps its text."""
        if hasattr(X, "columns"):
            validation.validate_data(self, X, reset=reset, skip_check_array=True)
            if hasattr(self, "feature_names_in_"):
                return X
        cells = np.asarray(X)
        if cells.dtype.kind in "OU" and any(isinstance(cell, str) for cell in cells.flat):
            return validation.validate_data(
                self, X, reset=reset, dtype=None, ensure_all_finite=False
            )
        return validation.validate_data(self, X, reset=reset)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "region_")

    def __sklearn_clone__(self) -> Self:
        """Clones share the oracle and the options: cloning a fitted classifier would unfit it."""
        return type(self)(**self.get_params(deep=False))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "outlier_detector"
        return tags


def _require_all_good(y: Any) -> None:
    """Examples are taken on trust, so rows that are plainly marked bad must not pass as good."""
    marks = np.ravel(np.asarray([] if y is None else y))
    plain = marks.dtype == bool or (marks.dtype.kind in "if" and (np.abs(marks) == 1).all())
    if plain and (bad := np.count_nonzero(marks != 1)):
        raise InputError(
            f"y marks {bad:,} of the rows as bad, but every row of X must be good: fit on X[y == 1]"
        )
