"""A polytope fitted to yeses and noes, with a new facet for each no that the others miss."""

from __future__ import annotations

import numpy as np

from askless.assumptions.convex.check import homogeneous
from askless.assumptions.convex.choose.hypograph import lifted, typical_size
from askless.assumptions.convex.choose.planes import Planes
from askless.assumptions.convex.prove.hull import nearest_weights
from askless.points import Bools, Floats

TOUCHING = 1e-7  # a point this near the hull, in deviations of the data, counts as in it

_NOES_AT_ONCE, _MOST_BATCHES = 12, 24  # in a bulk fit; all at once, they would share one facet
_GAP_BATCH, _MOST_GAP_ROUNDS = 6, 12  # yeses per column in each round
_SURPRISING = 0.7  # a no that had this chance of a yes starts a facet


class Facets:
    """On whitened points. `generators` holds (direction, 0) for each ray, then (yes, 1)."""

    def __init__(self, rays: Floats, points: Floats, answers: Bools) -> None:
        self.rays, noes = len(rays), points[~answers]
        self.generators = np.vstack([np.pad(rays, [(0, 0), (0, 1)]), homogeneous(points[answers])])
        self.planes = Planes(points.shape[1] + 1)
        self.planes.add(self.generators, is_no=False)
        for batch in np.array_split(noes, min(_MOST_BATCHES, 1 + len(noes) // _NOES_AT_ONCE)):
            self._add_noes(batch)
            self._refit(3)
        self._refit(10)

    @property
    def yeses(self) -> Floats:
        return self.generators[self.rays :, :-1]

    def add(self, points: Floats, answers: Bools, refit: bool = True) -> None:
        yeses = homogeneous(points[answers])
        self.generators = np.vstack([self.generators, yeses])
        self.planes.add(yeses, is_no=False)
        self._add_noes(points[~answers])
        if refit:
            self._refit(2)

    def gap(self, point: Floats) -> Floats:
        """From the nearest point of the hull of the yeses to this one."""
        if not len(self.yeses):
            return point
        generators = self.generators
        if len(generators) <= 4 * (size := _GAP_BATCH * len(point)):
            return point - nearest_weights(generators, point) @ generators[:, :-1]
        # Solve among the yeses that stick out furthest, until no other is past the nearest point.
        used, heights = np.arange(self.rays + 1), generators[:, :-1] @ point
        for _ in range(_MOST_GAP_ROUNDS):
            used = np.union1d(used, np.argpartition(heights, -size)[-size:])
            weights = nearest_weights(generators[used], point)
            gap = point - weights @ generators[used, :-1]
            heights = generators @ np.append(gap, gap @ (gap - point))
            if heights.max() <= 0.01 * gap @ gap or gap @ gap < TOUCHING**2:
                break
            used = used[(weights > 0) | (used < self.rays)]
        return gap

    def _add_noes(self, points: Floats) -> None:
        self.planes.add(homogeneous(points), is_no=True)
        for no in range(len(self.planes.rows) - len(points), len(self.planes.rows)):
            self._explain(no)

    def _refit(self, sweeps: int) -> None:
        planes = self.planes
        planes.refit(sweeps)
        if len(self.yeses) and len(noes := np.flatnonzero(planes.is_no)):
            self._explain(noes[planes.chance(planes.rows[noes]).argmax()])

    def _explain(self, no: int) -> None:
        row = self.planes.rows[no]
        if len(self.yeses) and self.planes.chance(row[None])[0] > _SURPRISING:
            gap = self.gap(row[:-1])
            if np.linalg.norm(gap) > TOUCHING:
                self.planes.start(no, np.append(-gap, gap @ row[:-1]))


class Hypograph:
    """Facets fitted to a measurement. `planes` are where they cross its limit."""

    def __init__(self, rays: Floats, points: Floats, headroom: Floats) -> None:
        self._unit, down = typical_size(headroom, points.shape[1]), -np.eye(points.shape[1] + 1)[-1]
        rays = np.vstack([np.pad(rays, [(0, 0), (0, 1)]), down])
        self._facets = Facets(rays, *lifted(points, headroom / self._unit))
        self.planes = self._facets.planes.cut(points.shape[1])

    def add(self, points: Floats, headroom: Floats, refit: bool) -> None:
        self._facets.add(*lifted(points, headroom / self._unit), refit)
        self.planes = self._facets.planes.cut(points.shape[1])
