"""A few inequalities whose polytope is forced yes, as proved at each of its vertices."""

from __future__ import annotations

import numpy as np

from askless.assumptions.convex.face import Face
from askless.assumptions.convex.fitting import Gauge, Polytope, fit
from askless.assumptions.convex.forcing import inside_face
from askless.assumptions.convex.hull import Hull, homogeneous
from askless.assumptions.convex.lookalikes import Lookalikes
from askless.errors import InputError
from askless.points import Floats, sample_positions

_MOST_COLUMNS = 8
_TARGETS = 8000

# The polytope is proved this much larger than it is written, which is far more than the rounding
# of its vertices or of its rows. It errs toward a smaller polytope.
_SPARE = 1e-6
_VERTEX_TOLERANCE = 1e-8
_SHRINKS = np.geomspace(1e-5, 0.9, 24)


def inscribe(whole: Face, max_rows: int, targets: Floats) -> tuple[Floats, Floats]:
    """Rows (A, b) within the hull and the bounds. If the yeses fill no face, only one of them."""
    space, face = whole.ground.space, whole.least()
    if len(face.axes) > _MOST_COLUMNS:
        raise InputError(
            f"a convex region is written as inequalities for up to {_MOST_COLUMNS} columns, not "
            f"{len(face.axes)}: use contains(), or the safe ranges around a point"
        )
    if not len(face.yeses):
        raise InputError("the region is empty, so it has no inequalities")
    size, spare_rows = len(face.axes), max_rows - 2 * (space.width - len(face.axes))
    if face.hull is not None:
        _require_rows(max_rows, 2 * space.width - size + 1)
        if (found := _fill(face, face.hull, spare_rows, targets)) is not None:
            ties = _ties(face)
            return np.vstack([found[0], ties[0]]), np.concatenate([found[1], ties[1]])
    _require_rows(max_rows, 2 * space.width)
    axes = np.eye(space.width)
    return np.vstack([axes, -axes]), np.concatenate([face.yeses[0], -face.yeses[0]])


def _require_rows(max_rows: int, least: int) -> None:
    if max_rows < least:
        raise InputError(f"max_rows={max_rows} cannot bound this region: give at least {least}")


def _ties(face: Face) -> tuple[Floats, Floats]:
    """Two rows for each column that the axes decide."""
    flat, width = face.ground.space.flat, face.ground.space.width
    rows = np.eye(width)
    rows[:, face.axes] -= face.slopes.T
    tied = np.setdiff1d(np.arange(width), face.axes)
    values, slack = (
        rows[tied] @ _origin(face),
        np.isin(tied, face.varying) * flat.tolerance[tied] / 2,
    )
    return np.vstack([rows[tied], -rows[tied]]), np.concatenate([values + slack, slack - values])


def _origin(face: Face) -> Floats:
    flat = face.ground.space.flat
    return flat.lift(face.yeses[0, flat.free])


def _fill(face: Face, hull: Hull, rows: int, targets: Floats) -> tuple[Floats, Floats] | None:
    space, rng = face.ground.space, np.random.default_rng(0)
    like = np.vstack([targets[sample_positions(len(targets), _TARGETS)], face.yeses[:1]])
    like = np.vstack([like, Lookalikes(like, space).draw(_TARGETS, 1.0, rng)])
    like = like[inside_face(face, like, False) & space.inside(like)][:, face.axes]
    # Mixed with a little of the anchor and of the middle of the bounds, the centre is interior.
    inner = np.clip(hull.anchor, space.lower[face.axes], space.upper[face.axes])
    like = np.vstack([like, (inner + face.yeses[:, face.axes].mean(axis=0)) / 2])
    middle = 0.9 * like.mean(axis=0) + 0.1 * like[-1]
    spread = like if len(like) > 10 * len(middle) else hull.corners()
    backward = np.linalg.qr((spread - middle) / np.sqrt(len(spread)), mode="r")
    forward = np.linalg.inv(backward)
    centre = _origin(face) + (middle - _origin(face)[face.axes]) @ face.slopes
    moves = backward @ face.slopes
    gauge = _gauge(face, hull, centre, forward, moves)
    if gauge is None:
        return None
    polytope = Polytope.of(fit(gauge, (like - middle) @ forward, rows, rng))
    if polytope is None or not polytope.is_complete(_VERTEX_TOLERANCE):
        return None
    vertices = polytope.vertices
    for size in 1 - _SHRINKS:
        points = centre + size * vertices @ moves
        vertices = vertices[~(inside_face(face, points, False) & space.inside(points))]
        if not len(vertices):
            slopes = np.zeros((len(polytope.planes), space.width))
            slopes[:, face.axes] = polytope.planes @ forward.T
            return slopes, size * (1 - _SPARE) + slopes @ centre
    return None


def _gauge(face: Face, hull: Hull, centre: Floats, forward: Floats, moves: Floats) -> Gauge | None:
    """The gauge of the hull within the bounds, around `centre` and in whitened coordinates."""
    space, size = face.ground.space, len(forward)
    gaps = np.concatenate([space.upper - centre, centre - space.lower])
    varying = np.concatenate([face.varying, face.varying + space.width])
    if gaps[varying].min() <= 0 or not inside_face(face, centre[None], False)[0]:
        return None
    walls = np.hstack([moves, -moves]).T[varying] / gaps[varying, None]
    generators = hull.generators.copy()
    generators[:, :-1] = (generators[:, :-1] - generators[:, -1:] * centre[face.axes]) @ forward
    # A hull is anchored at the middle of its first simplex, so a tiny one goes around the centre.
    simplex = homogeneous(1e-3 * np.vstack([np.eye(size), -np.ones(size)]))
    around = Hull(np.vstack([simplex, generators]), np.arange(size + 1), np.ones(size))

    def gauge(points: Floats) -> tuple[Floats, Floats]:
        stops, heights = around.search(points), points @ walls.T
        by_wall = heights.max(axis=1) > stops.cost
        normals = np.where(by_wall[:, None], walls[heights.argmax(axis=1)], stops.normals)
        return np.maximum(heights.max(axis=1), stops.cost), normals

    return gauge
