"""Made-up points that resemble some given ones, a little more spread out."""

from __future__ import annotations

import numpy as np
from scipy.special import ndtri

from askless.assumptions.convex.whitening import Whitening
from askless.points import Floats, sample_positions
from askless.space import Space

_JITTER = 0.5  # in deviations of the data
_MOST_POINTS = 4096
_ENOUGH_FOR_RANKS = 100
_TAIL = 6.0  # in normal scores: how far past its last value a column's tail is continued
_PLAIN_SHARE = 0.25


class SmoothedBootstrap:
    """Jitters in two ways. Plain jitter keeps linear ties between columns. Jitter of each column's
    normal scores keeps its skew, so that no calls go to a side where no good point will come.
    """

    def __init__(self, points: Floats, space: Space) -> None:
        points = points[sample_positions(len(points), _MOST_POINTS)]
        self._whitening = Whitening(space, points)
        self._whitened = self._whitening.whiten(points)
        self._scores: Floats | None = None
        if len(points) >= _ENOUGH_FOR_RANKS:
            values = points[:, space.flat.free]
            grid = ndtri((np.arange(len(values)) + 0.5) / len(values))
            self._scores = grid[values.argsort(axis=0).argsort(axis=0)]
            self._root = np.linalg.qr(self._scores, mode="r") / np.sqrt(len(values))
            values, inner = np.sort(values, axis=0), len(values) // 20
            tails = (
                _TAIL * (values[[0, -1]] - values[[inner, -1 - inner]]) / (grid[inner] - grid[0])
            )
            self._grid = np.concatenate([[grid[0] - _TAIL], grid, [grid[-1] + _TAIL]])
            self._values = np.vstack([values[0] + tails[0], values, values[-1] + tails[1]]).T

    def draw(self, count: int, spread: float, rng: np.random.Generator) -> Floats:
        """Points on the flat, not all within the bounds. A `spread` above 1 goes further out."""
        near = rng.integers(len(self._whitened), size=count)
        points = self._whitening.unwhiten(rng.normal(self._whitened[near], _JITTER * spread))
        if self._scores is not None:
            ranked = rng.random(count) > _PLAIN_SHARE
            noise = rng.standard_normal((ranked.sum(), len(self._root))) @ self._root
            scores = np.sqrt(1 - _JITTER**2) * self._scores[near[ranked]] + _JITTER * spread * noise
            columns = zip(scores.T, self._values, strict=True)
            free = [np.interp(score, self._grid, values) for score, values in columns]
            points[ranked] = self._whitening.space.flat.lift(np.column_stack(free))
        return points
