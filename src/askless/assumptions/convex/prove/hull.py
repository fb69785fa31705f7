"""A solid hull of points and directions: find weights by the simplex method, and check them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import qr
from scipy.optimize import nnls

from askless.assumptions.convex.check import AnchoredHull, Mixtures, corners
from askless.assumptions.convex.prove.prefilter import Prefilter
from askless.assumptions.convex.prove.simplex import Solutions, solve
from askless.points import Floats, Indices

THINNEST = 1e-9  # a hull that is thinner counts as flat, which errs toward "unknown"
NEAR = 1e-9  # a gauge this close to 1 may be 1: such a point is never dropped as inside or outside
_NUDGE = 1e-13  # moves targets off the borders between cones, where pivots could cycle on a grid
_MANY = 6000  # generators: past this a `Prefilter` saves more than it costs
_BATCH_CELLS = 1 << 22  # bounds the inverses of one solve to 32 MB

# What blocks a point's proof, if not one axis along which it touches the boundary.
NOTHING, ANY_AXIS = -2, -1  # it is proved or outside; it is inside, but short of room


def rounding(rooms: Floats) -> Floats:
    """More than rounding can change a room by. It errs toward "unknown"."""
    return 1e-9 + 1e-6 * rooms


class Hull(AnchoredHull):
    """Anchored at the middle of a `simplex` of its generators, of which the points come first."""

    def __init__(self, generators: Floats, simplex: Indices, scale: Floats) -> None:
        total = generators[simplex].sum(axis=0)
        anchor, self._simplex = total[:-1] / total[-1], simplex
        self._local = generators.copy()
        self._local[:, :-1] = (generators[:, :-1] - generators[:, -1:] * anchor) / scale
        self._inverse = np.linalg.inv(self._local[simplex])
        slopes, shares = self._inverse[:-1], self._inverse[-1]
        radius = 1 / np.abs(slopes / shares).max(axis=0).max(keepdims=True)
        weights = (shares + radius * np.vstack([slopes, -slopes]))[None]
        bases = np.broadcast_to(simplex, weights.shape)
        ball = Mixtures(bases, weights, np.zeros(weights.shape[:2]), radius)
        super().__init__(generators, scale, anchor, ball)

    @classmethod
    def of(cls, generators: Floats, scale: Floats) -> Hull | None:
        """None if the generators do not fill their columns."""
        if not 0 < len(scale) < len(generators) or not generators[0, -1]:
            return None
        local = (generators[:, :-1] - generators[:, -1:] * generators[0, :-1]) / scale
        local -= generators[:, -1:] * (generators[:, -1] @ local / generators[:, -1].sum())
        lifted = np.column_stack([local, generators[:, -1] * (1 + np.abs(local).max())])
        # Column pivoting picks each corner of the simplex furthest from the span of the others.
        triangle, order = qr(lifted.T, mode="r", pivoting=True, check_finite=False)
        if abs(triangle[len(scale), len(scale)]) <= THINNEST:
            return None
        hull = cls(generators, order[: len(scale) + 1].astype(np.intp), scale)
        return hull if hull.anchor_room > 0 else None

    def around_anchor(self) -> Floats:
        """Points of the hull that surround its anchor."""
        return self.anchor + self._local[self._simplex, :-1] * self.scale

    def local(self, points: Floats) -> Floats:
        """The coordinates of `search`, and of the normals that it finds."""
        return (points - self.anchor) / self.scale

    def search(
        self, points: Floats, goals: Floats | float = 0.0, give_up: float = np.inf
    ) -> Solutions:
        """Pivot toward each point's gauge. By default all the way, to a facet."""
        targets, places = self._targets(points), np.arange(len(self._simplex))
        # The ray toward a target leaves the simplex opposite the corner whose weight falls fastest.
        nodes = (targets @ (self._inverse[:-1] / self._inverse[-1])).argmin(axis=1)
        bases = self._simplex[places[:-1] + (places[:-1] >= places[:, None])]
        goals = np.full(len(points), goals)
        if len(self.generators) <= _MANY:
            return solve(self._local, targets, bases, nodes, goals, give_up)
        # Most pivots need only the outermost points. Only unfinished targets go on among all.
        core = self._prefilter.core
        solved = solve(self._local[core], targets, core.searchsorted(bases), nodes, goals, np.inf)
        solved.bases[:], solved.floor[:] = core[solved.bases], 0.0
        if len(rest := np.flatnonzero(solved.cost > goals)):
            starts = solved.bases[rest], np.arange(len(rest))
            solved.put(rest, solve(self._local, targets[rest], *starts, goals[rest], give_up))
        return solved

    def prove(
        self,
        points: Floats,
        radii: Floats,
        apexes: Floats | None = None,
        facets: Indices | None = None,
    ) -> tuple[list[tuple[Indices, Mixtures]], Indices]:
        """Which points have this room, with their weights; and what blocks each of the others.

        Each point may use its own apex. `facets` are the points' bases from `search`, if known.
        Most points get their room from the anchor. Those near the boundary need their corners.
        """
        proofs, blocked, tried = [], np.full(len(points), NOTHING), np.arange(len(points))
        if apexes is None and len(self.generators) > _MANY:
            tried = self._prefilter.not_ruled_out(self.local(points))

        def short_of_room(chosen: Indices, mixtures: Mixtures) -> Indices:
            rooms = self.room(points.take(chosen, axis=0), mixtures, _some(apexes, chosen))
            proved = rooms >= radii[chosen] - rounding(radii[chosen])
            proofs.append((chosen[proved], mixtures if proved.all() else mixtures[proved]))
            return chosen[~proved]

        for part in self._batches(tried):
            goals = 1 - radii[part] / self.anchor_room
            solved = self._solve(points[part], goals, _some(apexes, part), _some(facets, part))
            touching = np.abs(solved.cost - 1) <= NEAR
            inside = np.flatnonzero(solved.cost < 1 - NEAR)
            blocked[part[touching]] = np.abs(solved.normals[touching]).argmax(axis=1)
            if len(inside):
                rest = short_of_room(part[inside], _mixtures(solved, inside[:, None]))
                for near in self._batches(rest, 2 * len(self.scale)):
                    balls = self._balls(points[near], radii[near], _some(apexes, near))
                    blocked[short_of_room(near, balls)] = ANY_AXIS
        return [proof for proof in proofs if len(proof[0])], blocked

    def gauges_with(
        self, points: Floats, apexes: Floats, facets: Indices, give_up: float
    ) -> Floats:
        """For choosers: each point's gauge, down to 1, once its apex has joined the hull."""
        starts, goals = (facets, np.arange(len(points))), np.full(len(points), 1 - NEAR)
        targets = self._targets(points)
        return solve(self._local, targets, *starts, goals, give_up, self.local(apexes)).cost

    def outer(self) -> Indices:
        """Generators that give the same hull: all its vertices, and few others.

        The hull of a sample's outer points rules out most of the rest, so this is linear.
        """
        kept = np.arange(len(self.generators))
        points = kept[self.generators[:, -1] > 0]
        hull = self
        if len(points) > 2048:
            sample = self.generators[np.union1d(points[::4], kept[len(points) :])]
            if (rough := Hull.of(sample, self.scale)) is None:
                return kept
            outer = rough.outer()
            if len(outer) > 0.6 * len(sample):  # in many columns nearly all points are vertices
                return kept
            hull = Hull.of(sample[outer], self.scale) or rough
        inside = np.zeros(len(kept), dtype=bool)
        for part in self._batches(points):
            solved = hull.search(self.generators[part, :-1], 1 - NEAR, 1 - NEAR)
            inside[part] = solved.cost <= 1 - NEAR
        return kept[~inside]

    @cached_property
    def _prefilter(self) -> Prefilter:
        return Prefilter(self._local, self._simplex)

    def _balls(self, points: Floats, radii: Floats, apexes: Floats | None) -> Mixtures:
        targets = corners(points, radii, self.scale).reshape(-1, len(self.scale))
        owners = np.arange(len(points)).repeat(2 * len(self.scale))
        solved = self._solve(targets, np.ones(len(targets)), _some(apexes, owners), None)
        return _mixtures(solved, np.arange(len(targets)).reshape(len(points), -1), radii)

    def _solve(
        self, points: Floats, goals: Floats, apexes: Floats | None, facets: Indices | None
    ) -> Solutions:
        if apexes is None:
            return self.search(points, goals, 1 + NEAR)
        starts = self.search(points).bases if facets is None else facets, np.arange(len(points))
        targets = self._targets(points)
        return solve(self._local, targets, *starts, goals, 1 + NEAR, self.local(apexes))

    def _targets(self, points: Floats) -> Floats:
        return self.local(points) + _NUDGE * np.cos(np.arange(len(self.scale)))

    def _batches(self, positions: Indices, targets_each: int = 1) -> Iterator[Indices]:
        size = max(1, _BATCH_CELLS // (targets_each * (len(self.scale) + 2) ** 2))
        return (positions[start : start + size] for start in range(0, len(positions), size))


def _some(values: NDArray[Any] | None, chosen: Indices) -> NDArray[Any] | None:
    return None if values is None else values.take(chosen, axis=0)


def _mixtures(solved: Solutions, chosen: Indices, radii: Floats | None = None) -> Mixtures:
    bases, weights = solved.bases.take(chosen, axis=0), solved.weights.take(chosen, axis=0)
    return Mixtures(bases, weights, 1 - solved.cost.take(chosen), radii)


def nearest_weights(generators: Floats, point: Floats) -> Floats:
    """Weights whose mixture is the point of the hull nearest to `point`: at most d + 1 are used."""
    offsets = generators.T.copy()
    offsets[:-1] -= point[:, None] * offsets[-1]
    wanted = np.append(np.zeros(len(point)), 1.0)
    weights = nnls(offsets, wanted, maxiter=100 * len(wanted) + 3 * len(generators))[0]
    return weights / (weights @ offsets[-1])
