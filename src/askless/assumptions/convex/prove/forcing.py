"""Which points the yeses force to be yes, and which they and one no force to be no."""

from __future__ import annotations

import numpy as np

from askless.assumptions.convex import check
from askless.assumptions.convex.prove.face import Face
from askless.assumptions.convex.prove.hull import Hull, homogeneous, nearest_weights
from askless.points import Bools, Floats, Indices, blocks

_NOISE = 1e-9  # in gauges; errs toward trying a proof
_PAIR_CELLS = 1 << 20
_SMALL_WALK = 256  # pairs: a walk of fewer costs mostly overhead


def inside(whole: Face, points: Floats, verifying: bool = False) -> Bools:
    """Whether each point is in the hull of the yeses, beyond the margin."""
    forced = np.zeros(len(points), dtype=bool)
    for face, chosen in whole.split(points, np.arange(len(points))):
        forced[chosen] = inside_face(face, points.take(chosen, axis=0), verifying)
    return forced


def inside_face(face: Face, points: Floats, verifying: bool) -> Bools:
    if face.hull is None:
        return np.zeros(len(points), dtype=bool)
    return face.hull.holds(points[:, face.axes], face.demand(points, verifying))


def shadowing(whole: Face, noes: Floats, points: Floats, verifying: bool = False) -> Indices:
    """For each point, a no that would be in the hull if that point were a yes, or -1."""
    found = np.full(len(points), -1)
    everything = np.arange(len(noes)), np.arange(len(points))
    for face, chosen, others in whole.split_pairs(noes, points, *everything):
        others = others[found[others] < 0]
        witnesses = shadowing_on_face(face, noes[chosen], points[others], verifying)
        found[others] = np.append(chosen, -1)[witnesses]
    return found


def shadowing_on_face(face: Face, noes: Floats, points: Floats, verifying: bool) -> Indices:
    if face.hull is not None:
        return _shadowing(face, face.hull, noes, points, verifying)
    # Flat yeses may fill the face together with a no. The no may then stand among them: a point
    # with room around it adds nothing to a hull.
    found = np.full(len(points), -1)
    if len(face.yeses) + np.count_nonzero(face.signs) >= len(face.axes):
        for position, no in enumerate(noes):
            rest = np.flatnonzero(found < 0)
            if len(rest) and (hull := face.hull_of(np.vstack([face.yeses, no]))):
                shadowed = _shadowing(face, hull, no[None], points[rest], verifying) >= 0
                found[rest[shadowed]] = position
    return found


def _shadowing(face: Face, hull: Hull, noes: Floats, points: Floats, verifying: bool) -> Indices:
    """Try each point with the noes that it could shadow: the likeliest first, then ever more."""
    found = np.full(len(points), -1)
    demand, noes = face.demand(noes, verifying), noes[:, face.axes]
    facets = hull.search(noes)
    planes = np.column_stack([facets.normals, -facets.floor + _NOISE])
    planes /= (1e-3 + np.abs(facets.floor - 1))[:, None]
    for span, block in blocks(points[:, face.axes], _PAIR_CELLS * len(face.axes) // len(noes)):
        # A point must be at least as far beyond a no's facet as that no is. The more times as far,
        # the likelier it is to shadow that no.
        promise = homogeneous(hull.local(block)) @ planes.T
        left, tries = np.arange(len(block)), 1
        while len(left):
            rows, no = _most_promising(promise, max(tries, _SMALL_WALK // len(left)))
            proved = hull.holds_with(noes[no], facets.bases[no], block[left[rows]], demand[no])
            found[span.start + left[rows[proved]]] = no[proved]
            promise[rows, no] = -1.0
            again = np.setdiff1d(rows, rows[proved])
            left, promise, tries = left[again], promise[again], 4 * tries
    return found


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


def fences(face: Face, points: Floats) -> Floats:
    """For each point, (a, b) with a @ point = b and a @ x < b on the hull; or zeros."""
    found = np.zeros((len(points), points.shape[1] + 1))
    if face.hull is not None:
        facets = face.hull.search(points[:, face.axes])
        found[:, face.axes] = facets.normals * (facets.floor > 1 + _NOISE)[:, None] / face.scale
        found[:, -1] = np.einsum("nd,nd->n", found[:, :-1], points)
    return found


def weigh(face: Face, points: Floats, target: Floats) -> Floats:
    """Weights on few of these points that mix to the target, where those few force it alone."""
    generators = face.generators(points)
    generators[:, :-1] -= generators[:, -1:] * target[face.axes]
    generators[:, :-1] /= face.scale
    origin, demand = np.zeros(len(face.axes)), face.demand(target[None], verifying=True)
    weights = nearest_weights(generators, origin)[: len(points)]
    hull = face.hull_of(points[weights > 0])
    if hull is not None and hull.holds(target[None, face.axes], demand)[0]:
        return weights
    # The target is on a wall of that simplex. Its corners, between them, have all that it needs.
    corners = check.corners(origin[None], demand.radius + demand.radius - demand.room, origin + 1)
    return np.mean([nearest_weights(generators, one) for one in corners[0]], axis=0)[: len(points)]
