"""Several models of one criterion, mixed by how well each predicted answers it had not yet seen.

This is stacking (Wolpert, "Stacked Generalization"), on each answer as it arrives.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from askless.estimating.classifier import Classifier
from askless.estimating.faces import Faces
from askless.estimating.features import Features
from askless.estimating.model import Model, coarse
from askless.estimating.regression import Regression
from askless.points import Floats

_CURVED_WIDTH = 7  # the most columns in which faces may curve: a fit costs their fourth power
_RECENCY = 5  # the i-th of n answers counts (i / n) to this power
_SHARPNESS = 2  # weights are raised to this power, since the better model tends to stay so
_LEAST_SAY = 0.05  # a model with less weight is left out of the mixture
_LEAST_AWAKE = 0.02  # with less in the stack, it learns nothing until the next review


@dataclass(frozen=True, eq=False)
class Committee:
    """`record` holds the chance that each model gave to each answer, before it saw that answer."""

    models: tuple[Model, ...] = ()
    weights: Floats = field(default_factory=lambda: np.empty(0))
    record: Floats = field(default_factory=lambda: np.empty((0, 0)))
    seen: int = 0

    def chance(self, rows: Features) -> Floats:
        """The chance that each row passes."""
        pairs = zip(self.weights, self.models, strict=True)
        return sum((w * model.chance(rows) for w, model in pairs if w), np.zeros(len(rows)))

    def refit(self, rows: Features, headroom: Floats, review: bool) -> Committee:
        """Given all answers so far. A review also tunes every model, which costs much more."""
        passed = headroom > 0
        if passed.all() or not passed.any():
            alone = (self.models or (Unanimous(),))[0].refit(rows, headroom, review)
            return Committee((alone,), np.ones(1))
        if self.seen:
            models, new = self.models, rows[self.seen :]
            chances = np.array([model.chance(new) for model in models])
            record = np.hstack([self.record, np.where(passed[self.seen :], chances, 1 - chances)])
        else:
            models, review = _candidates(rows, headroom), True
            record = np.empty((len(models), 0))
        stacked = _stack(record)
        models = tuple(
            model.refit(rows, headroom, review) if review or weight >= _LEAST_AWAKE else model
            for model, weight in zip(models, stacked, strict=True)
        )
        weights = stacked**_SHARPNESS
        weights *= weights >= _LEAST_SAY * weights.sum()
        return Committee(models, weights / weights.sum(), record, len(rows))


@dataclass(frozen=True, eq=False)
class Unanimous:
    """While all answers agree, only their sizes can tell where one might differ."""

    verdict: float = 1.0
    sizes: Regression = field(default_factory=Regression)

    def refit(self, rows: Features, headroom: Floats, review: bool) -> Unanimous:
        return Unanimous(float((headroom > 0).all()), self.sizes.refit(rows, headroom, review))

    def chance(self, rows: Features) -> Floats:
        return self.sizes.chance(rows) if self.sizes.model else np.full(len(rows), self.verdict)


def _candidates(rows: Features, headroom: Floats) -> tuple[Model, ...]:
    models: list[Model] = [Classifier("plain"), Classifier("stepped")]
    models += [Faces("affine", 1), Faces("affine", -1)]
    if rows.plain.shape[1] <= _CURVED_WIDTH:
        models += [Faces("quadratic", 1), Faces("quadratic", -1)]
    return (*models, Regression()) if np.isfinite(headroom).any() else tuple(models)


def _stack(record: Floats) -> Floats:
    """The weights under which the mixture best predicts the record, by expectation maximization."""
    weights = np.full(len(record), 1 / len(record))
    counts = (np.arange(1, record.shape[1] + 1) / max(1, record.shape[1])) ** _RECENCY
    for _ in range(30):
        shares = weights[:, None] * (record + 1e-3)
        weights = (shares / shares.sum(axis=0)) @ counts + 0.05
        weights /= weights.sum()
    return coarse(weights)
