"""Fit a few planes whose polytope lies in a hull and holds many targets. Nothing here is trusted.

Planes are `a @ z <= 1` around an origin deep in the hull. Any bounded polytope fits once it is
divided by the largest gauge among its vertices, so the search is free of constraints: it lowers a
smooth count of the targets that this division would leave out. *Walls* are planes that stay
where they are. With them the division is only nearly right, and the caller shrinks what is left.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, QhullError

from askless.points import Floats, Indices

Gauge = Callable[[Floats], tuple[Floats, Floats]]  # points -> their gauges, and its gradients

_MOST_VERTICES = 12_000  # no plane is added past this
_REMEASURED = 0.2  # the share of the vertices that each step measures again
_VERTEX_BUDGET = 100_000  # over all steps, which holds a fit to about a second
_FEW_COLUMNS, _WIDER_BUDGET = 6, 6  # more columns have far more vertices, and take this much longer
_MOST_STEPS = 240
_CLOSE_ENOUGH = 1.001
_SHAKE = 1e-6  # no two planes meet a third in just the same place, so each vertex has one basis
_RATES = (0.03, 0.002)  # each pair: at the first step, and at the last
_SOFTNESS = (0.03, 0.003)
_TARGET_SOFTNESS = 0.03


@dataclass(frozen=True, eq=False)
class Polytope:
    planes: Floats  # the walls first
    bases: Indices  # for each vertex, the planes that meet there
    vertices: Floats
    walls: int
    names: NDArray[np.uint64]  # random, and kept by a plane as it moves

    @classmethod
    def of(
        cls, planes: Floats, walls: int, names: NDArray[np.uint64] | None = None
    ) -> Polytope | None:
        """Without its idle planes, other than walls. None if it is not bounded."""
        if planes.shape[1] == 1:
            bases = np.array([planes.argmin(axis=0), planes.argmax(axis=0)])
            if planes[bases].prod() >= 0:
                return None
            vertices = 1 / planes[bases[:, 0]]
        else:
            try:
                dual = ConvexHull(planes)
            except QhullError:
                return None
            if dual.equations[:, -1].max() > -1e-9:
                return None
            bases, vertices = dual.simplices, dual.equations[:, :-1] / -dual.equations[:, -1:]
        used = np.union1d(np.arange(walls), bases)
        known = 0 if names is None else len(names)
        rng = np.random.default_rng(0 if names is None else names)
        fresh = rng.integers(1 << 63, size=len(planes) - known, dtype=np.uint64)
        names = fresh if names is None else np.append(names, fresh)
        return cls(planes[used], used.searchsorted(bases), vertices, walls, names[used])

    @property
    def free(self) -> Floats:
        return self.planes[self.walls :]

    def moved(self, free: Floats) -> Polytope | None:
        """The same walls with the other planes moved, and perhaps more after them."""
        return Polytope.of(np.vstack([self.planes[: self.walls], free]), self.walls, self.names)

    def is_complete(self, tolerance: float) -> bool:
        """Whether each vertex is one, and each edge from it ends at another: so none is missing."""
        heights = self.vertices @ self.planes.T
        meeting = np.take_along_axis(heights, self.bases, axis=1)
        bases = np.sort(self.bases, axis=1)
        edges = np.vstack([np.delete(bases, at, axis=1) for at in range(bases.shape[1])])
        paired = not edges.size or (np.unique(edges, axis=0, return_counts=True)[1] == 2).all()
        return bool(paired and max(heights.max() - 1, 1 - meeting.min()) <= tolerance)


class _Gauges:
    """Remembers each vertex's facet of the hull, which changes little while its planes move little.

    A gauge from an old facet errs low, so the vertices that stick out most are measured again.
    """

    def __init__(self, gauge: Gauge, rng: np.random.Generator) -> None:
        self._gauge, self._rng = gauge, rng
        self._keys, self._normals = np.zeros(1, dtype=np.uint64), np.zeros((1, 1))

    def of(self, polytope: Polytope, share: float) -> tuple[Floats, Floats]:
        """Measures new vertices, and this share of the others: the furthest, and random ones."""
        vertices, keys = polytope.vertices, polytope.names[polytope.bases].sum(axis=1)
        at = np.minimum(self._keys.searchsorted(keys), len(self._keys) - 1)
        normals = self._normals[at] + 0 * vertices
        gauges = np.einsum("vd,vd->v", normals, vertices)
        due = (self._keys[at] != keys) | (self._rng.random(len(keys)) < share / 2)
        due |= gauges > np.quantile(gauges, 1 - share / 2)
        if due.any():
            gauges[due], normals[due] = self._gauge(vertices[due])
        order = np.argsort(keys)
        self._keys, self._normals = keys[order], normals[order]
        return np.maximum(gauges, 0.01), normals


def fit(
    gauge: Gauge, targets: Floats, walls: Floats, most_planes: int, rng: np.random.Generator
) -> Polytope | None:
    """A polytope whose vertices have a gauge of about 1 at most."""
    size = targets.shape[1]
    simplex = np.vstack([np.eye(size), np.full(size, -1 / np.sqrt(size))])
    polytope = Polytope.of(np.vstack([walls, simplex / (100 * size)]), len(walls))
    if polytope is None:
        return None
    gauges = _Gauges(gauge, rng)
    for _ in range(3 * most_planes):
        cut = _cut(polytope, gauges, most_planes, rng)
        if cut is polytope:
            break
        polytope = cut
    polytope = _descend(polytope, gauges, targets, most_planes, rng)
    return polytope.moved(polytope.free * gauge(polytope.vertices)[0].max())


def _cut(
    polytope: Polytope, known: _Gauges, most_planes: int, rng: np.random.Generator
) -> Polytope:
    """Cut off the vertex that sticks out furthest, if a plane is to spare."""
    if len(polytope.planes) >= most_planes or len(polytope.vertices) > _MOST_VERTICES:
        return polytope
    gauges, normals = known.of(polytope, 0.0)
    if gauges.max() < _CLOSE_ENOUGH:
        return polytope
    normal = normals[gauges.argmax()] + _SHAKE * rng.standard_normal(normals.shape[1])
    return polytope.moved(np.vstack([polytope.free, normal])) or polytope


def _descend(
    polytope: Polytope, known: _Gauges, targets: Floats, most_planes: int, rng: np.random.Generator
) -> Polytope:
    """Gradient steps with momentum, each plane at its own pace. Returns the best, unscaled."""
    budget = _VERTEX_BUDGET * (1 if targets.shape[1] <= _FEW_COLUMNS else _WIDER_BUDGET)
    steps = min(_MOST_STEPS, 1 + budget // len(polytope.vertices))
    best, best_share = polytope, -1.0
    momentum: Floats = np.zeros((0, 0))
    for rate, softness in zip(
        np.geomspace(*_RATES, steps), np.geomspace(*_SOFTNESS, steps), strict=True
    ):
        if not len(polytope.free):
            break
        gauges, normals = known.of(polytope, _REMEASURED)
        planes = polytope.free * gauges.max()
        heights = targets @ planes.T
        share = np.mean(heights.max(axis=1) <= 1) - 1e-6 * np.mean(heights.max(axis=1))
        if share > best_share:
            best, best_share = polytope, share
        slope = _target_slope(targets, heights) + _vertex_slope(polytope, gauges, normals, softness)
        if momentum.shape != slope.shape:
            momentum, energy = np.zeros(slope.shape), (slope**2).sum(axis=1)
        momentum = 0.8 * momentum + 0.2 * slope
        energy = 0.9 * energy + 0.1 * (slope**2).sum(axis=1)
        pace = rate * np.linalg.norm(planes, axis=1) / np.sqrt(energy + 1e-12)
        moved = planes - pace[:, None] * momentum + _SHAKE * rng.standard_normal(planes.shape)
        polytope = polytope.moved(moved) or polytope
        if len(polytope.free) < len(planes):
            momentum, polytope = np.zeros((0, 0)), _cut(polytope, known, most_planes, rng)
    return best


def _target_slope(targets: Floats, heights: Floats) -> Floats:
    """The gradient of the mean log height of the targets that are near the boundary."""
    tallest = heights.argmax(axis=1)
    height = np.maximum(heights[np.arange(len(heights)), tallest], 1e-9)
    distance = np.abs(np.log(height)) / _TARGET_SOFTNESS
    weights = np.exp(distance.min() - distance)
    slope = np.zeros((heights.shape[1], targets.shape[1]))
    np.add.at(slope, tallest, (weights / weights.sum() / height)[:, None] * targets)
    return slope


def _vertex_slope(polytope: Polytope, gauges: Floats, normals: Floats, softness: float) -> Floats:
    """The gradient of a soft maximum of the vertices' log gauges, for planes scaled to fit."""
    weights = (gauges / gauges.max()) ** (1 / softness)
    worst = np.argsort(-weights)[:2000]
    bases, weights = polytope.bases[worst], weights[worst] / weights[worst].sum() / gauges[worst]
    systems = polytope.planes[bases].transpose(0, 2, 1) + 1e-12 * np.eye(bases.shape[1])
    multipliers = np.linalg.solve(systems, normals[worst, :, None]).clip(-4.0, 4.0)
    slope = np.zeros(polytope.planes.shape)
    np.add.at(slope, bases, multipliers * (weights[:, None] * polytope.vertices[worst])[:, None])
    return -slope[polytope.walls :] / gauges.max()
