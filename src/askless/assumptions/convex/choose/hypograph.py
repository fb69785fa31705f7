"""Facets that are fitted to a measurement, for one that is the least of several linear ones.

The points (x, t) with t under such a measurement form a polytope, its *hypograph*, and each answer
lies on its boundary. So an answer counts as a yes just below that point and a no just above it.
Cut at t = 0, the fitted polytope is the yes-set.
"""

from __future__ import annotations

import numpy as np

from askless.assumptions.convex.choose.facets import Facets
from askless.assumptions.convex.choose.planes import Planes
from askless.points import Bools, Floats

_SLACK = 0.02  # in typical sizes: with less, a slight curve takes many facets
_FARTHEST = 3.0  # typical sizes: a measurement further from its limit is taken as cut off there


class Hypograph:
    """On whitened points, of which some have a finite headroom."""

    def __init__(self, rays: Floats, points: Floats, headroom: Floats) -> None:
        sizes = headroom[np.isfinite(headroom)]
        # Later answers crowd the limit, so the first ones show what a typical size is.
        self._unit = 2 * np.abs(sizes[: 2 * points.shape[1] + 4]).mean() + 1e-300
        down = -np.eye(points.shape[1] + 1)[-1]
        rays = np.vstack([np.pad(rays, [(0, 0), (0, 1)]), down])
        self._facets = Facets(rays, *self._lifted(points, headroom))
        self.planes: Planes = self._facets.planes.cut(points.shape[1])

    def add(self, points: Floats, headroom: Floats, refit: bool) -> None:
        self._facets.add(*self._lifted(points, headroom), refit)
        self.planes = self._facets.planes.cut(points.shape[1])

    def _lifted(self, points: Floats, headroom: Floats) -> tuple[Floats, Bools]:
        passed, is_sized = headroom > 0, np.isfinite(headroom)
        sizes = np.where(is_sized, headroom / self._unit, 0.0)
        below = np.where(passed, (sizes - _SLACK).clip(0, _FARTHEST), sizes - _SLACK)
        above = np.where(passed, sizes + _SLACK, (sizes + _SLACK).clip(-_FARTHEST, 0))
        is_near = is_sized & (np.abs(sizes) < _FARTHEST)
        yeses = np.column_stack([points, below])[passed | is_near]
        noes = np.column_stack([points, above])[~passed | is_near]
        return np.vstack([yeses, noes]), np.arange(len(yeses) + len(noes)) < len(yeses)
