"""A belief about a round boundary: one facet, in the points' squares and products."""

from __future__ import annotations

import numpy as np

from askless.assumptions.convex.check import homogeneous
from askless.assumptions.convex.choose.planes import Planes
from askless.points import Bools, Floats

_BEND = 0.2  # how far from a sphere a quadric is expected to be


class Quadric:
    """Fitted to whitened points, of which at least one is a yes and one a no."""

    yes_share = 0.8  # to steer toward: a quadric is soon learned, so few calls need go to noes

    def __init__(self, points: Floats, is_no: Bools) -> None:
        rows = _curved(points)
        self._facets = Planes(rows.shape[1])
        self._facets.add(rows, is_no)
        self._facets.start(int(is_no.argmax()), np.append(np.zeros(rows.shape[1] - 1), 1.0))
        self._facets.refit(20)

    @property
    def misfit(self) -> float:
        return self._facets.misfit

    def follow(self, points: Floats, is_no: Bools) -> None:
        """Take in the points past those already seen."""
        seen = len(self._facets.rows)
        self._facets.add(_curved(points[seen:]), is_no[seen:])
        self._facets.refit(2)

    def scores(self, points: Floats) -> Floats:
        return self._facets.scores(_curved(points))


def _curved(points: Floats) -> Floats:
    """Rows (point, 1) with their squares and products, the last being minus the squared length."""
    first, second = np.triu_indices(points.shape[1], 1)
    rows, squares = homogeneous(points), points**2
    mean = squares.mean(axis=1, keepdims=True)
    shape = np.column_stack([points[:, first] * points[:, second], (squares - mean)[:, 1:] / 2])
    return np.column_stack([rows, _BEND * shape, -mean * np.sqrt(len(rows.T)) / 2])
