"""What the posterior expects of a question, with the questions in flight taken into account."""

from __future__ import annotations

import copy

import numpy as np
from scipy.linalg import inv
from scipy.special import entr, ndtr, softmax

from askless.assumptions.halfspace.ellipsoid import Ellipsoid, squares
from askless.points import Floats

SURELY_OPEN = 0.9  # of a score: a convex body reaches a standard deviation from its mean
_DISCOUNT = 4  # a direction that a pending question cuts keeps 1 / (1 + this) of its length
_TINY = 1e-150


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
            if abs(score) < 1.5:
                side = 1.0 if rng.random() < ndtr(score) else -1.0
                hazard = np.exp(-score * score / 2) / np.sqrt(2 * np.pi) / ndtr(side * score)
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


def worth(scores: Floats, bearings: Floats, focus: Floats) -> Floats:
    """How many of the points in focus each question should decide.

    An answer shrinks the cone by its entropy, and a point's uncertainty by the correlated part.
    """
    odds = ndtr(scores)
    return (entr(odds) + entr(1 - odds)) * np.einsum("ij,ij->i", bearings @ focus, bearings)
