"""Which points the yeses force to be yes, and which they and one no force to be no.

A no casts a *shadow*: the points that would take it into the hull if they were yeses.
"""

from __future__ import annotations

import numpy as np

from askless.assumptions.convex.check import HullProofs, Mixtures, corners, homogeneous
from askless.assumptions.convex.prove.face import Face
from askless.assumptions.convex.prove.hull import NEAR, NOTHING, Hull, nearest_weights, rounding
from askless.assumptions.convex.prove.simplex import furthest
from askless.assumptions.convex.subspace import Subspace
from askless.points import Bools, Floats, Indices

# Roundings to spare beyond the room that is needed. Inferring spares more than certifying, so
# that no difference in rounding between them can leave a verdict without a certificate.
TO_INFER, TO_CERTIFY = 4, 2
_PAIR_CELLS = 1 << 20  # pairs of a point and a no that are ranked at once
_FEW_PAIRS = 256  # a solve of fewer costs mostly overhead
_PARALLEL = 1 - 1e-9  # a cosine. It errs toward trying a proof


class Search:
    """Collects `proofs` about some points, on every face where one could be."""

    def __init__(self, points: Floats, answered: Floats, spare: int = TO_INFER) -> None:
        self._points, self._answered, self._spare = points, answered, spare
        self.proved: Bools = np.zeros(len(points), dtype=bool)
        self.proofs: list[HullProofs] = []

    def find_yeses(self, whole: Face, chosen: Indices, first: int = 0) -> None:
        for face, on in whole.split(self._points, chosen[~self.proved[chosen]]):
            points = self._points.take(on, axis=0)
            if face.hull is None:
                blocked = np.where(face.bearings(points)[:, -1], _across(face), NOTHING)
            else:
                radii = _radii(face.subspace, points, self._spare)
                found, blocked = face.hull.prove(points[:, face.subspace.axes], radii)
                self._keep(face, face.hull, found, on, None)
            for smaller, rest, after in face.smaller(self._points, on, blocked, first):
                self.find_yeses(smaller, rest, after)

    def find_noes(self, whole: Face, noes: Indices, chosen: Indices, first: int = 0) -> None:
        for face, casting, on in whole.split_pairs(self._answered, noes, self._points, chosen):
            if not len(on := on[~self.proved[on]]):
                continue
            if face.hull is None:
                pairs = self._shadows_of_flat(face, casting, on)
            else:
                pairs = self._shadows(face, face.hull, casting, on)
            on, casting, blocked = np.hstack([np.empty((3, 0), dtype=np.intp), *pairs])
            for smaller, rest, after in face.smaller(self._points, on, blocked, first):
                pin, some = smaller.subspace.pins[-1], np.unique(casting)
                some = some[self._answered[some, pin] == self._points[rest[0], pin]]
                self.find_noes(smaller, some, rest, after)

    def _shadows(self, face: Face, hull: Hull, noes: Indices, chosen: Indices) -> list[Indices]:
        """Try each point with the noes that could shadow it: the likeliest first, then ever more.

        Returns the pairs that were blocked, as three rows: points, noes and what blocked them.
        """
        axes, answered, pairs = face.subspace.axes, self._answered[noes], []
        targets, radii = answered[:, axes], _radii(face.subspace, answered, self._spare)
        facets = hull.search(targets)
        planes = np.column_stack([facets.normals, -facets.floor + NEAR])
        planes /= (1e-3 + np.abs(facets.floor - 1))[:, None]
        for left in np.array_split(chosen, 1 + len(chosen) * len(noes) // _PAIR_CELLS):
            # A point must be at least as far beyond a no's facet as that no is. The more times as
            # far, the likelier it is to be in that no's shadow.
            promise, tries = homogeneous(hull.local(self._points[left][:, axes])) @ planes.T, 1
            while len(left):
                rows, no = _most_promising(promise, max(tries, _FEW_PAIRS // len(left)))
                apexes = self._points[left[rows]][:, axes]
                found, blocked = hull.prove(targets[no], radii[no], apexes, facets.bases[no])
                self._keep(face, hull, found, left[rows], noes[no])
                pairs.append(np.array([left[rows], noes[no], blocked])[:, blocked != NOTHING])
                promise[rows, no] = -1.0
                again = np.unique(rows[~self.proved[left[rows]]])
                left, promise, tries = left[again], promise[again], 4 * tries
        return pairs

    def _shadows_of_flat(self, face: Face, noes: Indices, chosen: Indices) -> list[Indices]:
        """A point must lie off the span of the yeses in the same way as the no.

        The no then stands among the yeses, which may make their hull solid.
        """
        pairs, of_points = [], face.bearings(self._points[chosen])
        of_noes = face.bearings(self._answered[noes])
        for at in np.flatnonzero(furthest(of_noes, of_points.T)[1] > _PARALLEL):
            rest = chosen[(of_points @ of_noes[at] > _PARALLEL) & ~self.proved[chosen]]
            if not len(rest):
                continue
            joined = Face(face.subspace, self._answered, np.append(face.positions, noes[at]))
            if joined.hull is not None:
                pairs += self._shadows(joined, joined.hull, noes[at, None], rest)
            else:
                pairs.append(np.array(np.broadcast_arrays(rest, noes[at], _across(joined))))
        return pairs

    def _keep(
        self,
        face: Face,
        hull: Hull,
        found: list[tuple[Indices, Mixtures]],
        claims: Indices,
        noes: Indices | None,
    ) -> None:
        shared = face.subspace.pins, face.positions, hull.anchor, hull.anchor_mixtures
        for at, mixtures in found:
            self.proved[claims[at]] = True
            casting = None if noes is None else noes[at]
            self.proofs.append(HullProofs(claims[at], casting, mixtures, *shared))


def inside(face: Face, points: Floats) -> Bools:
    """Whether each point is in the hull of the yeses, beyond the margin."""
    search = Search(points, points[:0])
    search.find_yeses(face, np.arange(len(points)))
    return search.proved


def separating_planes(face: Face, points: Floats) -> Floats:
    """For each point, (a, b) with a @ point = b and a @ x < b on the hull; or zeros."""
    found, axes = np.zeros((len(points), points.shape[1] + 1)), face.subspace.axes
    if face.hull is not None:
        facets = face.hull.search(points[:, axes])
        found[:, axes] = facets.normals * (facets.floor > 1 + NEAR)[:, None] / face.hull.scale
        found[:, -1] = np.einsum("nd,nd->n", found[:, :-1], points)
    return found


def few_weights(subspace: Subspace, points: Floats, target: Floats) -> Floats:
    """Weights on few of these points that mix to the target, where those few force it alone."""
    count = len(points)
    generators = subspace.generators(points - target) / np.append(subspace.scale, 1.0)
    origin = np.zeros(len(subspace.axes))
    weights = nearest_weights(generators, origin)[:count]
    if inside(Face(subspace, points, np.flatnonzero(weights)), target[None])[0]:
        return weights
    # The target is on a side of that simplex. Its ball's corners, between them, have all it needs.
    ball = corners(origin[None], _radii(subspace, target[None], TO_INFER), origin + 1)[0]
    return np.mean([nearest_weights(generators, corner) for corner in ball], axis=0)[:count]


def _radii(subspace: Subspace, points: Floats, spare: int) -> Floats:
    needed = subspace.room_needed(points)
    return needed + spare * rounding(needed)


def _across(face: Face) -> int:
    """An axis along which yeses with no solid hull leave no room."""
    return int((face.normals**2).sum(axis=0).argmax())


def _most_promising(promise: Floats, count: int) -> tuple[Indices, Indices]:
    """The places of the `count` largest entries in each row, less those that are negative."""
    if count >= promise.shape[1]:
        best = np.tile(np.arange(promise.shape[1]), (len(promise), 1))
    elif count == 1:
        best = promise.argmax(axis=1, keepdims=True)
    else:
        best = np.argpartition(promise, -count, axis=1)[:, -count:]
    rows, places = np.nonzero(np.take_along_axis(promise, best, axis=1) >= 0)
    return rows, best[rows, places]
