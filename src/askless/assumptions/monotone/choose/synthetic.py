"""Synthetic examples: made-up points like the good ones to come, for ranking questions."""

from __future__ import annotations

import numpy as np
from scipy.special import ndtr, ndtri

from askless.assumptions.choosing.jitter import jittered
from askless.points import Floats, sample_positions, take
from askless.space import Space

_MOST_TARGETS = 4096  # enough for each column's distribution, and for their correlations
_BLEND = (0.3, 0.95)  # from near a target, which keeps clusters, to a fresh draw, which fills gaps


class SyntheticExamples:
    """Blends targets with a Gaussian copula of them, which keeps each column's own distribution.

    Jitter in the columns that have a direction reaches beyond the targets, more so if they are few.
    """

    def __init__(
        self, targets: Floats, space: Space, directions: Floats, rng: np.random.Generator
    ) -> None:
        self._space, self._rng = space, rng
        targets = take(targets, sample_positions(len(targets), _MOST_TARGETS))
        order = np.lexsort([rng.random(targets.shape), targets], axis=0)
        self._sorted = np.take_along_axis(targets, order, axis=0)
        self._normal = ndtri((order.argsort(axis=0) + 0.5) / len(targets))
        self._mixing = np.linalg.qr(self._normal / np.sqrt(len(targets)), mode="r")
        self._bandwidth = np.abs(directions) * len(targets) ** -0.25

    def draw(self, count: int, widening: float) -> Floats:
        """Snapped points, with the jitter multiplied by `widening`."""
        rng, targets = self._rng, len(self._sorted)
        blend = rng.uniform(*_BLEND, (count, 1))
        normal = np.sqrt(1 - blend**2) * self._normal[rng.integers(targets, size=count)]
        normal += blend * rng.standard_normal((count, len(self._mixing))) @ self._mixing
        ranks = np.minimum(ndtr(normal) * targets, targets - 1).astype(np.intp)
        points = np.take_along_axis(self._sorted, ranks, axis=0)
        return self._space.snap(
            jittered(self._space, points, count, rng, widening * self._bandwidth)
        )
