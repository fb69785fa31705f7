"""A solid hull of points and directions: search it with the walk, and check what is found."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import qr
from scipy.optimize import nnls

from askless.assumptions.convex import check
from askless.assumptions.convex.prove.prefilter import Prefilter
from askless.assumptions.convex.prove.simplex import Solutions, walk
from askless.points import Bools, Floats, Indices

_THINNEST = 1e-9  # a hull that is thinner counts as flat, which errs toward "unknown"
_NUDGE = 1e-13  # moves targets off the walls between cones, where a walk could cycle on a grid
_CROWD = 6000  # generators
_BATCH_CELLS = 1 << 22  # bounds the inverses of one walk to 32 MB
_NEAR = 1e-9  # a gauge this close to 1 may be 1: such a point is never dropped as inside


@dataclass(frozen=True, eq=False)
class Demand:
    """The room that points need, and the larger radius at which to look for a proof of it."""

    room: Floats
    radius: Floats

    def __getitem__(self, chosen: Indices | slice) -> Demand:
        return Demand(self.room[chosen], self.radius[chosen])


class Hull:
    """Generators as in `checker`, points first, around an anchor that has a proved room."""

    def __init__(self, generators: Floats, simplex: Indices, scale: Floats) -> None:
        self.generators, self.scale, self._simplex = generators, scale, simplex
        total = generators[simplex].sum(axis=0)
        self.anchor = total[:-1] / total[-1]
        self._local = generators.copy()
        self._local[:, :-1] = (generators[:, :-1] - generators[:, -1:] * self.anchor) / scale
        self._inverse = np.linalg.inv(self._local[simplex])
        slopes, shares = self._inverse[:-1], self._inverse[-1]
        radius = 1 / np.abs(slopes / shares).max(axis=0).max(keepdims=True)
        weights = shares + radius * np.vstack([slopes, -slopes])
        mixtures = check.mix(generators, np.tile(simplex, (len(weights), 1)), weights)
        self.room = check.room_by_corners(self.anchor[None], radius, mixtures[None], scale)[0]

    @classmethod
    def of(cls, generators: Floats, scale: Floats) -> Hull | None:
        """None if the generators do not fill their columns."""
        if len(generators) <= len(scale) or not generators[0, -1]:
            return None
        local = (generators[:, :-1] - generators[:, -1:] * generators[0, :-1]) / scale
        local -= generators[:, -1:] * (generators[:, -1] @ local / generators[:, -1].sum())
        lifted = np.column_stack([local, generators[:, -1] * (1 + np.abs(local).max())])
        # Column pivoting picks each corner of the simplex furthest from the span of the others.
        triangle, order = qr(lifted.T, mode="r", pivoting=True, check_finite=False)
        if abs(triangle[len(scale), len(scale)]) <= _THINNEST:
            return None
        hull = cls(generators, order[: len(scale) + 1].astype(np.intp), scale)
        return hull if hull.room > 0 else None

    def corners(self) -> Floats:
        """Points of the hull that surround its anchor."""
        return self.anchor + self._local[self._simplex, :-1] * self.scale

    def local(self, points: Floats) -> Floats:
        """The coordinates of walks and of their normals."""
        return (points - self.anchor) / self.scale

    def search(
        self, points: Floats, goals: Floats | float = 0.0, give_up: float = np.inf
    ) -> Solutions:
        """Walk toward each point's gauge. By default all the way, to a facet."""
        targets, corners = self._targets(points), np.arange(len(self._simplex))
        # The ray toward a target leaves the simplex opposite the corner whose weight falls fastest.
        nodes = (targets @ (self._inverse[:-1] / self._inverse[-1])).argmin(axis=1)
        bases = self._simplex[corners[:-1] + (corners[:-1] >= corners[:, None])]
        goals = np.full(len(points), goals)
        if len(self.generators) <= _CROWD:
            return walk(self._local, targets, bases, nodes, goals, give_up)
        # Most pivots need only the outermost of a crowd. Only unfinished walks go on among all.
        core = self._prefilter.core
        solved = walk(self._local[core], targets, core.searchsorted(bases), nodes, goals, np.inf)
        solved.bases[:], solved.floor[:] = core[solved.bases], 0.0
        if len(rest := np.flatnonzero(solved.cost > goals)):
            own = np.arange(len(rest))
            solved.put(
                rest,
                walk(self._local, targets[rest], solved.bases[rest], own, goals[rest], give_up),
            )
        return solved

    @cached_property
    def _prefilter(self) -> Prefilter:
        return Prefilter(self._local, self._simplex)

    def holds(self, points: Floats, demand: Demand) -> Bools:
        """Whether each point is proved to have its room."""
        proved = np.zeros(len(points), dtype=bool)
        tried = np.arange(len(points))
        if len(self.generators) > _CROWD:
            tried = self._prefilter.not_ruled_out(self.local(points))
        for batch in self._batches(len(tried)):
            part = tried[batch]
            solved = self.search(points[part], self._goals(demand[part]), 1 + _NEAR)
            proved[part] = self._check(points[part], solved, demand[part], None)
        return proved

    def holds_with(self, points: Floats, facets: Indices, apexes: Floats, demand: Demand) -> Bools:
        """Whether each point has its room once its apex joins the hull. `facets`: from `search`."""
        proved = np.zeros(len(points), dtype=bool)
        for part in self._batches(len(points)):
            goals = self._goals(demand[part])
            solved = self._search_with(points[part], facets[part], apexes[part], goals)
            proved[part] = self._check(points[part], solved, demand[part], apexes[part])
        return proved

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
        for part in self._batches(len(points)):
            solved = hull.search(self.generators[points[part], :-1], 1 - _NEAR, 1 - _NEAR)
            inside[points[part]] = solved.cost <= 1 - _NEAR
        return kept[~inside]

    def _check(
        self, points: Floats, solved: Solutions, demand: Demand, apexes: Floats | None
    ) -> Bools:
        """Most points have room through the anchor. Those near the boundary need their corners."""
        proved = np.zeros(len(points), dtype=bool)
        inside = np.flatnonzero(solved.cost < 1 - _NEAR / 1000)
        mixtures = self._mixtures(solved, inside, apexes)
        proved[inside] = demand.room[inside] <= check.room_by_anchor(
            points[inside], mixtures, 1 - solved.cost[inside], self.anchor, self.room, self.scale
        )
        rest = inside[~proved[inside]]
        for part in self._batches(len(rest), 2 * len(self.scale)):
            near = rest[part]
            own = None if apexes is None else apexes[near]
            room = self._room_by_corners(points[near], demand.radius[near], own)
            proved[near] = demand.room[near] <= room
        return proved

    def _room_by_corners(self, points: Floats, radii: Floats, apexes: Floats | None) -> Floats:
        corners = check.corners(points, radii, self.scale)
        flat = corners.reshape(-1, len(self.scale))
        if apexes is None:
            solved = self.search(flat, 1.0, 1 + _NEAR)
        else:
            apexes = apexes.repeat(corners.shape[1], axis=0)
            solved = self._search_with(flat, self.search(flat).bases, apexes, np.ones(len(flat)))
        mixtures = self._mixtures(solved, np.arange(len(flat)), apexes)
        mixtures += np.maximum(1 - solved.cost, 0.0)[:, None] * np.append(self.anchor, 1.0)
        shaped = mixtures.reshape(*corners.shape[:2], -1)
        return check.room_by_corners(points, radii, shaped, self.scale)

    def _search_with(
        self, points: Floats, facets: Indices, apexes: Floats, goals: Floats
    ) -> Solutions:
        targets, nodes = self._targets(points), np.arange(len(points))
        return walk(self._local, targets, facets, nodes, goals, 1 + _NEAR, self.local(apexes))

    def _mixtures(self, solved: Solutions, chosen: Indices, apexes: Floats | None) -> Floats:
        bases, weights = solved.bases.take(chosen, axis=0), solved.weights.take(chosen, axis=0)
        if apexes is None:
            return check.mix(self.generators, bases, weights)
        own = np.column_stack([apexes[chosen], np.ones(len(chosen))])
        bases = bases + (bases == len(self.generators)) * np.arange(len(chosen))[:, None]
        return check.mix(np.vstack([self.generators, own]), bases, weights)

    def _goals(self, demand: Demand) -> Floats:
        return 1 - demand.radius / self.room

    def _targets(self, points: Floats) -> Floats:
        return self.local(points) + _NUDGE * np.cos(np.arange(len(self.scale)))

    def _batches(self, count: int, walks_each: int = 1) -> Iterator[slice]:
        size = max(1, _BATCH_CELLS // (walks_each * (len(self.scale) + 2) ** 2))
        return (slice(start, start + size) for start in range(0, count, size))


def homogeneous(points: Floats) -> Floats:
    return np.column_stack([points, np.ones(len(points))])


def nearest_weights(generators: Floats, point: Floats) -> Floats:
    """Weights whose mixture is the point of the hull nearest to `point`: at most d + 1 are used."""
    offsets = generators.T.copy()
    offsets[:-1] -= point[:, None] * offsets[-1]
    wanted = np.append(np.zeros(len(point)), 1.0)
    weights = nnls(offsets, wanted, maxiter=100 * len(wanted) + 3 * len(generators))[0]
    return weights / (weights @ offsets[-1])
