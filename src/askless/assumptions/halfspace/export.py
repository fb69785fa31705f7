"""Parts of the forced-yes set in simple shapes: a box, or a few inequalities."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
from scipy.linalg import block_diag

from askless.assumptions.convex import Convex
from askless.assumptions.halfspace.coordinates import Coordinates
from askless.assumptions.halfspace.prove.closure import HalfspaceClosure
from askless.assumptions.halfspace.prove.cone import Cone
from askless.assumptions.halfspace.prove.slices import Slice
from askless.assumptions.halfspace.switches import nested_counts
from askless.assumptions.protocol import YES, Inequalities
from askless.errors import InputError
from askless.points import Floats, Indices
from askless.space import Flat

_MOST_BRANCHES = 10  # columns whose two cases are both tried: the work doubles with each
_ENOUGH_HELD = 0.9  # of the targets: below this share, a second and slower method is tried too
_FRAME_WIDTHS = (np.inf, 8, 6, 5, 4, 3.5, 3, 2.5, 2, 1.5, 1, 0.5, 0.25, 0.1, 0.01)  # deviations
_ROUNDING = 2.0**-46  # of the terms of an inequality; errs toward a smaller polytope
_SHRINK = 1e-3  # a halfspace allows more for margins than a hull does

Rows = tuple[Floats, Floats]  # A and b


def forces_box(closure: HalfspaceClosure, lower: Floats, upper: Floats) -> bool:
    """The forced yeses are convex, so the box is forced if its worst corners are."""
    if not _on_flat(closure.space.flat, lower, upper):
        return False
    varying = np.flatnonzero(lower < upper)
    if len(varying) <= _MOST_BRANCHES:
        return bool((closure.infer(_corners(lower, upper, varying), YES) == YES).all())
    if (forcing := closure.whole.forcing) is None or forcing.cone.rule is None:
        return False
    coords = forcing.coords
    low, high = coords.vectors(np.array([lower, upper]))
    # A weight of known sign has one worse end. Of the others, those that matter most are tried at
    # both ends, and the rest count as one more margin around the middle.
    axes = np.eye(coords.size)
    rising, falling = forcing.cone.proves(np.vstack([axes, -axes])).reshape(2, -1)
    known = np.append(coords.directions[coords.free], 0)
    rising, falling = rising | (known > 0), falling | (known < 0)
    reach = np.where(rising | falling, 0.0, (high - low) / 2)
    worst = np.where(rising, low, np.where(falling, high, low + reach))
    doubt = reach * (forcing.envelope @ forcing.cone.rule)
    branched = np.argsort(-doubt)[: min(_MOST_BRANCHES, np.count_nonzero(doubt))]
    margins = coords.margins(np.array([lower, upper])).max(axis=0) + reach
    margins[branched] -= reach[branched]
    tried = _corners(worst - reach, worst + reach, branched, worst)
    return bool(forcing.cone.proves(tried - margins @ forcing.envelope).all())


def _corners(low: Floats, high: Floats, columns: Indices, base: Floats | None = None) -> Floats:
    """`base` (by default `low`) with these columns at every combination of their two ends."""
    picks = np.arange(2 ** len(columns))[:, None] >> np.arange(len(columns)) & 1
    points = np.tile(low if base is None else base, (len(picks), 1))
    points[:, columns] = np.where(picks, high[columns], low[columns])
    return points


def _on_flat(flat: Flat, lower: Floats, upper: Floats) -> bool:
    reach = (upper - lower) / 2
    middle = lower + reach
    stray = np.abs(flat.lift(middle[flat.free]) - middle) + reach[flat.free] @ np.abs(flat.slopes)
    return not np.delete(stray + reach > flat.tolerance, flat.free).any()


def inequalities(closure: HalfspaceClosure, max_rows: int, targets: Floats) -> Inequalities:
    part = closure.whole
    if len(part.points):
        constant = np.flatnonzero(np.ptp(part.points, axis=0) == 0)
        part = part.within(constant, part.points[0]) or part
    options = [_from_ranges(part, max_rows, targets)]
    if counts := nested_counts(closure, max_rows, targets):
        options.append(counts)
    elif _share_held(options[0], targets) < _ENOUGH_HELD:
        # With few noes the rule's ranges are wide, and the hull of the yeses may hold more.
        with suppress(InputError):  # too many columns for a hull, or too few rows
            hull = Convex().closure(closure.space)
            hull.record(closure.points[closure.answers], closure.answers[closure.answers])
            (found,), middle = Convex().inequalities(hull, max_rows, targets), hull.points.mean(0)
            room = found.b - found.A @ middle
            is_face = room <= _ROUNDING * np.abs(found.A) @ np.abs(middle)
            options.append((found.A, found.b - _SHRINK * room * ~is_face))
    return Inequalities(*max(options, key=lambda option: _share_held(option, targets)))


def _from_ranges(part: Slice, max_rows: int, targets: Floats) -> Rows:
    """Rows that pin the columns which are not free, a frame within the bounds, and the rule.

    The rule's rows hold for every weight in its proved range. A narrower frame leaves less room
    for those ranges to add up, so several are tried.
    """
    coords, forcing, pins = part.coords, part.forcing, _pins(part)
    needed = len(pins[1]) + (coords.size + 1 if len(coords.free) else 0)
    if max_rows < needed:
        raise InputError(
            f"max_rows is {max_rows}, but bounding these columns takes {needed} inequalities: "
            "allow at least that many"
        )
    nothing = np.zeros((1, coords.space.width)), np.array([-1.0])
    if forcing is None or forcing.cone.rule is None or not part.answers.any():
        return nothing
    if not len(coords.free):
        return pins
    vectors = coords.vectors(targets if len(targets) else part.points[part.answers])
    middle, axes = (np.clip(np.median(vectors, axis=0), *coords.box), np.eye(coords.size)[:-1])
    anchor = middle - 2 * coords.widest_margins @ forcing.envelope
    ranges = _least_values(forcing.cone, np.vstack([anchor, axes, -axes]))
    if not np.isfinite(ranges).all():
        return nothing
    spread = np.where(np.ptp(vectors, axis=0) > 0, vectors.std(axis=0), 1.0)
    spare = max_rows - len(pins[1])
    options = [_framed(coords, ranges, middle, width * spread, spare) for width in _FRAME_WIDTHS]
    wanted = np.vstack([targets, coords.points(middle[None])])  # so that empty ones lose ties
    rows, ends = max(options, key=lambda option: _share_held(option, wanted))
    return np.vstack([rows, pins[0]]), np.append(ends, pins[1])


def _share_held(polytope: Rows, points: Floats) -> float:
    rows, ends = polytope
    return np.count_nonzero((points @ rows.T <= ends).all(axis=1)) / max(1, len(points))


def _pins(part: Slice) -> Rows:
    """Keep each column that is not free at its one value, or on the flat and within bounds."""
    coords, space, flat = (part.coords, part.coords.space, part.coords.space.flat)
    unit = np.eye(space.width)
    pinned = np.setdiff1d(np.arange(space.width), coords.free)
    low, high = space.lower, space.upper
    for point in part.points[:1]:
        low, high = np.where(coords.moves, [low, high], point)
    tied = np.setdiff1d(np.flatnonzero(flat.slopes.any(axis=0)), flat.free)
    rows = np.vstack([unit[pinned], unit[tied] - flat.slopes[:, tied].T @ unit[flat.free]])
    offsets, slack = flat.offset[tied], flat.tolerance[tied] / 2
    ends = np.concatenate([high[pinned], offsets + slack, -low[pinned], slack - offsets])
    return np.vstack([rows, -rows]), ends


def _least_values(cone: Cone, vectors: Floats) -> Floats:
    """For each vector, a proved lower bound on `vector @ w` over the rules w of unit height.

    It bisects the logarithm of the distance below the centre's value. -inf if none is proved.
    """
    ellipsoid = cone.centre.ellipsoid
    length = np.linalg.norm(ellipsoid.mean)
    rule = ellipsoid.mean / length
    values = vectors @ rule
    whitened = (vectors - np.outer(values, rule)) @ ellipsoid.axes
    # The bound is sought within a factor of 16 squared either way of the ellipsoid's own reach.
    gaps = 16 * (np.linalg.norm(whitened, axis=1) / length + 2**10 * _ROUNDING)
    least = np.full(len(vectors), -np.inf)
    for step in 16.0 ** (0.5 ** np.arange(9)):
        proved = cone.proves(vectors - np.outer(values - gaps, rule))
        least = np.where(proved, values - gaps, least)
        gaps = np.where(proved, gaps / step, gaps * step)
    return least


def _framed(coords: Coordinates, ranges: Floats, middle: Floats, reach: Floats, most: int) -> Rows:
    space = coords.space
    low, high = np.clip([middle - reach, middle + reach], *coords.box)
    least, greatest = coords.points(np.array([low, high])).clip(space.lower, space.upper)
    frame, frame_ends = _frame(least[coords.free], greatest[coords.free], most - 1)
    slopes, offsets = coords.on_columns(_rules(ranges, middle, low, high, most - len(frame)).T)
    offsets -= _ROUNDING * np.maximum(-space.lower, space.upper) @ np.abs(slopes)
    rows = np.vstack([-slopes.T, frame @ np.eye(space.width)[coords.free]])
    return rows, np.append(offsets, frame_ends)


def _rules(ranges: Floats, middle: Floats, low: Floats, high: Floats, most: int) -> Floats:
    """Up to `most` rules whose common yeses between `low` and `high` are all forced.

    A column adds at least `min(least * move, greatest * move)` to the height at the middle.
    Stating that doubles the rules; replacing it by its chord, which lies below it, adds none.
    """
    height, (least, greatest) = ranges[0], ranges[1:].reshape(2, -1) * [[1], [-1]]
    down, up = (low - middle)[:-1], (high - middle)[:-1]
    chords = (least * up - greatest * down) / np.where(up > down, up - down, 1.0)
    sags = (least - chords) * up
    branched = np.argsort(sags)[: min(int(most).bit_length() - 1, _MOST_BRANCHES)]
    slopes = _corners(least, greatest, branched, chords)
    offsets = height + np.delete(sags, branched).sum() - slopes @ middle[:-1]
    return np.column_stack([slopes, offsets])


def _frame(low: Floats, high: Floats, most: int) -> Rows:
    """At most `most` rows that keep a point within a box.

    When two for each column are too many, groups of columns share a simplex, which takes one row
    more than it has columns. Groups of three lose least: a tetrahedron on the box's own corners.
    """
    width = len(low)
    triples = max(0, -((most - 2 * width) // 2))
    if 3 * triples <= width:
        starts = [*range(3, 3 * triples, 3), *range(max(1, 3 * triples), width)]
        groups = np.split(np.arange(width), starts)
    else:
        groups = np.array_split(np.arange(width), most - width)
    rows, ends = zip(*(_simplex(low[group], high[group]) for group in groups), strict=True)
    return block_diag(*rows), np.concatenate(ends)


def _simplex(low: Floats, high: Floats) -> Rows:
    if len(low) == 1:
        return np.array([[1.0], [-1.0]]), np.append(high, -low)
    steps = np.arange(len(low) + 1)
    angles = 2 * np.pi * np.outer(steps, steps) / len(steps)
    vertices = np.cos(angles) + np.sin(angles)  # Hartley's matrix: 1s, then a regular simplex
    shares = np.linalg.inv(vertices / np.abs(vertices).max(axis=0)).T
    reach, middle = (high - low) / 2, (high + low) / 2
    rows = -shares[:, 1:] / reach
    return rows, shares[:, 0] + rows @ middle - _ROUNDING * np.abs(rows) @ (np.abs(middle) + reach)
