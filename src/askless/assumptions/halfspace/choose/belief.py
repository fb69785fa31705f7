"""A Gaussian belief about the rule, and what it expects of a question.

Expectation propagation (see `choosing/probit.py`) with a standard normal prior and the margin as
noise: the Bayes point machine of Minka's "A Family of Algorithms for Approximate Bayesian
Inference".
"""

from __future__ import annotations

import copy
from collections.abc import Callable

import numpy as np
from scipy.linalg import inv
from scipy.special import entr, ndtr, softmax

from askless.assumptions.choosing import probit
from askless.assumptions.halfspace.coordinates import Coordinates
from askless.assumptions.halfspace.prove.ellipsoid import Ellipsoid, find_centre, squares
from askless.points import Bools, Floats

_DAMPING, _LIGHT_DAMPING = 0.7, 0.9  # all sites move at once, and overshoot without it
_MOST_SWEEPS = 8  # one is usually enough; this bounds the cost when the answers conflict
_MOST_WORK = 10**9  # of the sweeps for one answer; each takes the cuts times the weights squared
_NOISE_SHARE = 0.1  # of the margin, which is a worst case
_SUREST = 30.0  # deviations: a cut far from the mean must still move it all the way
SURELY_OPEN = 0.9  # of a score: a convex body reaches a standard deviation from its mean
_DISCOUNT = 4  # a direction that a pending question cuts keeps 1 / (1 + this) of its length
_TINY = 1e-150


class Posterior:
    """Starts from a batch of answers, then takes one at a time."""

    def __init__(self, coords: Coordinates, points: Floats, answers: Bools) -> None:
        self._coords = coords
        self._last, self._run = True, 0
        moves = coords.harmless_moves
        cuts, noise = self._noisy_cuts(points, answers)
        self.cuts = np.concatenate([moves, cuts])
        self._noise = np.concatenate([np.full(len(moves), 1e-12), noise])
        self._precisions = self._shifts = np.zeros(len(self.cuts))
        self.ellipsoid = Ellipsoid.unit(coords.size)
        if len(self.cuts):
            centre = find_centre(self.cuts, np.sqrt(self._noise))
            self.ellipsoid = centre.ellipsoid
            self._precisions, self._shifts = centre.precisions, centre.shifts
            for _ in range(self._most_sweeps):
                self._sweep(_DAMPING / 2)

    def add(self, point: Floats, answer: bool) -> None:
        cut, noise = self._noisy_cuts(point[None], np.array([answer]))
        self.cuts = np.concatenate([self.cuts, cut])
        self._noise = np.concatenate([self._noise, noise])
        whitened = cut[0] @ self.ellipsoid.axes
        mean, variance = whitened @ self.ellipsoid.offset, whitened @ whitened
        precision, shift = probit.sites(mean, variance, noise, surest=_SUREST)
        self._precisions = np.concatenate([self._precisions, precision])
        self._shifts = np.concatenate([self._shifts, shift])
        self.ellipsoid = self.ellipsoid.with_site(whitened, precision[0], shift[0])
        # A run of like answers piles up sites that say nearly the same. Unless they are refitted
        # well, they shrink the variance and the mean crawls.
        self._run = self._run + 1 if answer == self._last else 1
        self._last = answer
        for _ in range(min(self._run, self._most_sweeps) if self._run >= 3 else 0):
            self._sweep(_LIGHT_DAMPING)
        for _ in range(self._most_sweeps):
            self._sweep(_DAMPING)
            if (self.cuts @ self.ellipsoid.mean > -np.sqrt(self._noise)).all():
                break

    @property
    def _most_sweeps(self) -> int:
        return min(_MOST_SWEEPS, _MOST_WORK // (self.cuts.size * self._coords.size))

    def _noisy_cuts(self, points: Floats, answers: Bools) -> tuple[Floats, Floats]:
        """Signed vectors, and the variance of the noise in each one's height."""
        margins = self._coords.margins(points)
        return self._coords.signed(points, answers), squares(_NOISE_SHARE * margins)

    def _sweep(self, damping: float) -> None:
        """Refit every site at once to what the others leave: its cavity."""
        whitened = self.cuts @ self.ellipsoid.axes
        variance, mean = squares(whitened), whitened @ self.ellipsoid.offset
        without = probit.cavity(mean, variance, self._precisions, self._shifts)
        precisions, shifts = probit.sites(*without, self._noise, surest=_SUREST)
        self._precisions = self._precisions + damping * (precisions - self._precisions)
        self._shifts = self._shifts + damping * (shifts - self._shifts)
        self.ellipsoid = self.ellipsoid.refit(whitened, self._precisions, self._shifts)


class Forecast:
    """A point's *score* is its height above the mean rule, in standard deviations.

    Its *bearing* is the unit vector of that uncertainty: the product of two bearings is the
    correlation of two heights. A rule's length changes no answer, so that axis is left out.
    """

    def __init__(self, ellipsoid: Ellipsoid) -> None:
        self.rule, offset = ellipsoid.mean, ellipsoid.offset
        self.axes = ellipsoid.axes - self.rule[:, None] * (offset / (offset @ offset + _TINY))
        self._unspent: Floats | None = None

    def expect(self, pending: Floats, rng: np.random.Generator) -> None:
        """Discount the directions that these vectors will cut.

        When they nearly outnumber the directions, discounting cannot keep questions apart, so the
        oldest are given answers at random.
        """
        size = len(self.rule)
        guessed = max(0, len(pending) - max(size - 3, 0))
        for vector in pending[:guessed]:
            (score,), (bearing,) = self.place(vector[None])
            if abs(score) < 1.5:  # a surer answer would teach next to nothing
                side = 1.0 if rng.random() < ndtr(score) else -1.0
                hazard = probit.hazard(side * score)
                shift = self.axes @ bearing
                kept = np.sqrt(1 - hazard * (hazard + side * score))
                self.rule = self.rule + side * hazard * shift
                self.axes = self.axes - (1 - kept) * np.outer(shift, bearing)
        if guessed < len(pending):
            bearings = self.place(pending[guessed:])[1]
            self._unspent = inv(np.eye(size) + _DISCOUNT * bearings.T @ bearings)

    def toward(self, rows: Floats, reach: float, pull: float) -> Forecast:
        """This forecast, its plane moved up to `pull` toward the rows that score within `reach`."""
        scores, bearings = self.place(rows)
        nearness = softmax(-0.5 * (scores / reach) ** 2)
        moved = copy.copy(self)
        moved.rule = self.rule - pull * self.axes @ ((nearness * np.sign(scores)) @ bearings)
        return moved

    def place(self, vectors: Floats) -> tuple[Floats, Floats]:
        """The scores and bearings of these vectors."""
        whitened = vectors @ self.axes
        spreads = np.sqrt(squares(whitened)) + _TINY
        return vectors @ self.rule / spreads, whitened / spreads[:, None]

    def focus(self, bearings: Floats, weight: float) -> Floats:
        """The matrix F for which `b @ F @ b` is the weighted sum of squared correlations with b."""
        focus = weight * (bearings.T @ bearings)
        return focus if self._unspent is None else self._unspent @ focus @ self._unspent


Forecaster = Callable[[Floats, np.random.Generator], Forecast]  # given the questions in flight


def worth(scores: Floats, bearings: Floats, focus: Floats) -> Floats:
    """How many of the points in focus each question should decide.

    An answer shrinks the cone by its entropy, and a point's uncertainty by the correlated part.
    """
    odds = ndtr(scores)
    return (entr(odds) + entr(1 - odds)) * np.einsum("ij,ij->i", bearings @ focus, bearings)
