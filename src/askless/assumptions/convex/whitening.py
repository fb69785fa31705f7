"""Coordinates in which some points have no mean, no correlation and a deviation of 1."""

from __future__ import annotations

import numpy as np

from askless.points import Floats
from askless.space import Space


class Whitening:
    """On the free columns. The fewer the points, the more it leans on the space's own scale."""

    def __init__(self, space: Space, points: Floats) -> None:
        self.space, free = space, space.flat.free
        values, scale = points[:, free], space.scale[free]
        self._centre = values.mean(axis=0) if len(points) else space.centre[free]
        offsets = (values - self._centre) / scale
        ridge = min(1.0, (2 * len(free) / max(1, len(points))) ** 4) + 1e-10
        variances, axes = np.linalg.eigh(offsets.T @ offsets / max(1, len(points)))
        deviations = np.sqrt(np.maximum(variances, 0.0) + ridge)
        self.forward = axes / deviations / scale[:, None]
        self.backward = (axes * deviations).T * scale @ space.flat.slopes

    def whiten(self, points: Floats) -> Floats:
        return (points[:, self.space.flat.free] - self._centre) @ self.forward

    def unwhiten(self, whitened: Floats) -> Floats:
        return self.space.flat.lift(self._centre) + whitened @ self.backward
