"""A few inequalities whose polytope is forced yes, as proved at each of its vertices."""

from __future__ import annotations

import numpy as np

from askless.assumptions.convex.bootstrap import SmoothedBootstrap
from askless.assumptions.convex.export.fitting import Polytope, fit
from askless.assumptions.convex.export.walls import Frame, Wall, crowded_walls
from askless.assumptions.convex.prove.face import Face
from askless.assumptions.convex.prove.forcing import inside
from askless.assumptions.convex.prove.hull import Hull
from askless.errors import InputError
from askless.points import Floats, key, sample_positions

Rows = tuple[Floats, Floats]  # A and b

_MOST_COLUMNS = 8
_TARGETS = 8000

# The polytope is proved this much larger than it is written, which is far more than the rounding
# of its vertices or of its rows. It errs toward a smaller polytope. Walls are exact.
_SPARE = 1e-6
_VERTEX_TOLERANCE = 1e-8
_SHRINKS = np.geomspace(1e-5, 0.9, 24)


def inscribe(whole: Face, max_rows: int, targets: Floats) -> Rows:
    """Rows (A, b) within the hull and the bounds. If the yeses fill no face, only one of them."""
    space, face = whole.subspace.space, whole.least()
    if len(face.subspace.axes) > _MOST_COLUMNS:
        raise InputError(
            f"a convex region is written as inequalities for up to {_MOST_COLUMNS} columns, not "
            f"{len(face.subspace.axes)}: use contains(), or the safe ranges around a point"
        )
    if not len(face.yeses):
        raise InputError("the region is empty, so it has no inequalities")
    size, spare_rows = (
        len(face.subspace.axes),
        max_rows - 2 * (space.width - len(face.subspace.axes)),
    )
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


def _ties(face: Face) -> Rows:
    """Two rows for each column that the axes decide."""
    flat, width = face.subspace.space.flat, face.subspace.space.width
    rows = np.eye(width)
    rows[:, face.subspace.axes] -= face.subspace.slopes.T
    tied = np.setdiff1d(np.arange(width), face.subspace.axes)
    values, slack = (
        rows[tied] @ _origin(face),
        np.isin(tied, face.subspace.varying) * flat.tolerance[tied] / 2,
    )
    return np.vstack([rows[tied], -rows[tied]]), np.concatenate([values + slack, slack - values])


def _origin(face: Face) -> Floats:
    flat = face.subspace.space.flat
    return flat.lift(face.yeses[0, flat.free])


def _fill(face: Face, hull: Hull, rows: int, targets: Floats) -> Rows | None:
    """The better of a polytope strictly inside the hull and one that touches crowded faces."""
    space, rng = face.subspace.space, np.random.default_rng(0)
    targets = np.vstack([targets[sample_positions(len(targets), _TARGETS)], face.yeses[:1]])
    like = np.vstack([targets, SmoothedBootstrap(targets, space).draw(_TARGETS, 1.0, rng)])
    like = like[space.inside(like)]
    tries: list[tuple[Floats, list[Wall]]] = [(like[inside(face, like)], [])]
    if walls := crowded_walls(face, targets[:-1])[: rows - len(face.subspace.axes) - 1]:
        like = space.snap(like)
        tries.append((like[space.flat.holds(like) & inside(face, like)], walls))
    fitted = (_fit(face, hull, like, walls, rows, rng) for like, walls in tries)
    return max(
        filter(None, fitted),
        key=lambda found: np.count_nonzero((targets @ found[0].T <= found[1]).all(axis=1)),
        default=None,
    )


def _fit(
    face: Face, hull: Hull, like: Floats, walls: list[Wall], rows: int, rng: np.random.Generator
) -> Rows | None:
    space = face.subspace.space
    # Mixed with a little of the anchor and of the middle of the bounds, the centre is interior.
    inner = np.clip(hull.anchor, space.lower[face.subspace.axes], space.upper[face.subspace.axes])
    like = np.vstack(
        [like[:, face.subspace.axes], (inner + face.yeses[:, face.subspace.axes].mean(axis=0)) / 2]
    )
    middle = 0.9 * like.mean(axis=0) + 0.1 * like[-1]
    spread = like if len(like) > 10 * len(middle) else hull.around_anchor()
    backward = np.linalg.qr((spread - middle) / np.sqrt(len(spread)), mode="r")
    centre = _origin(face) + (middle - _origin(face)[face.subspace.axes]) @ face.subspace.slopes
    gaps = np.minimum(space.upper - centre, centre - space.lower)
    if gaps[face.subspace.varying].min() <= 0 or not inside(face, centre[None])[0]:
        return None
    frame = Frame(face, centre, backward @ face.subspace.slopes, np.linalg.inv(backward))
    like = (like - middle) @ frame.forward
    polytope = fit(frame.gauge(walls), like, frame.planes(walls), rows, rng)
    if polytope is None or (polytope := _shrink(polytope, frame, walls)) is None:
        return None
    slopes = np.zeros((len(polytope.planes), space.width))
    slopes[len(walls) :, face.subspace.axes] = polytope.free @ frame.forward.T
    limits = 1 - _SPARE + slopes @ centre
    for row, (column, value, side) in enumerate(walls):
        slopes[row, column], limits[row] = side, side * value
    return slopes, limits


def _shrink(polytope: Polytope, frame: Frame, walls: list[Wall]) -> Polytope | None:
    """With its free planes moved in until every vertex is proved."""
    face, space = frame.face, frame.face.subspace.space
    yeses = set(map(key, face.yeses)) if walls else set()
    for size in 1 - _SHRINKS:
        if (shrunk := polytope.moved(polytope.free / size)) is None:
            continue
        points = frame.points(shrunk.vertices, walls)
        proved = space.inside(points).all() and all(
            key(point) in yeses for point in points[~inside(face, points)]
        )
        if proved and shrunk.is_complete(_VERTEX_TOLERANCE):
            return shrunk
    return None
