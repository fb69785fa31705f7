"""A second model that overrules a chooser's own, for as long as its recent record earns it."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr

from askless.assumptions.choosing.measured import HeadroomModel, Measured
from askless.assumptions.protocol import ClosureView
from askless.points import Floats

_MEMORY = 0.97  # of a lead: it spans a few dozen answers
_LEAST_CHANCE = 0.01  # added to each, so that one surprise cannot outweigh all the rest
_FIRST_LEAD = 1.0  # a model that sees more gets the benefit of the doubt
_CLEAR_LEAD = 3.0  # what it needs if its measurements do not predict one another


class Lead:
    """By how much one model has lately predicted answers better than another, in log-likelihood."""

    def __init__(self) -> None:
        self.size = _FIRST_LEAD

    def update(self, score: Floats, rival: Floats, is_yes: bool) -> None:
        own, other = np.log(ndtr(np.append(score, rival) * (1 if is_yes else -1)) + _LEAST_CHANCE)
        self.size = _MEMORY * self.size + own - other


class Rival:
    """Models the measurement of a view with one criterion, or else takes its `neighbours`' word.

    It starts from the first `count` answers.
    """

    def __init__(self, view: ClosureView, count: int) -> None:
        self._view, self._measured, self._lead = view, Measured(), Lead()
        self._model: HeadroomModel | None = None
        self._fitted = 0
        self._refit(count)

    @property
    def has_sizes(self) -> bool:
        return self._model is not None

    @property
    def leads(self) -> bool:
        """Whether it is the better guide now."""
        if self._model is None:
            return self._view.neighbours is not None and self._lead.size > 0
        return self._lead.size > (0 if self._model.trusted else _CLEAR_LEAD)

    def scores(self, points: Floats) -> Floats:
        """In deviations: the chance of a yes is `ndtr(score)`."""
        if self._model is not None:
            return np.divide(*self._model.predict(self._view.space.standardize(points)))
        assert self._view.neighbours is not None
        return self._view.neighbours(points)

    def learn(self, position: int, own_score: Callable[[], Floats]) -> None:
        """Take in an answer, before the chooser's own model does."""
        view = self._view
        if self._model is not None or view.neighbours is not None:
            score = self.scores(view.points[position, None])
            self._lead.update(score, own_score(), view.answers[position])
        self._refit(position + 1)

    def _refit(self, count: int) -> None:
        """A fit costs the cube of the answers, so later ones wait for a few."""
        view = self._view
        if count > self._fitted + min(count // 16, 16) and np.isfinite(view.headroom[:count]).any():
            points, self._fitted = view.space.standardize(view.points[:count]), count
            self._model = self._measured.model(points, view.headroom[:count, 0])
