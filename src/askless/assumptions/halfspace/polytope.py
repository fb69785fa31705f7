"""A few inequalities that only forced yeses within the bounds satisfy."""

from __future__ import annotations

import numpy as np
from scipy.linalg import block_diag

from askless.assumptions.halfspace.boxes import MOST_BRANCHES, corners
from askless.assumptions.halfspace.chart import Chart
from askless.assumptions.halfspace.cone import Cone
from askless.assumptions.halfspace.section import Section
from askless.errors import InputError
from askless.points import Floats

_FRAME_WIDTHS = (np.inf, 8, 6, 5, 4, 3.5, 3, 2.5, 2, 1.5, 1, 0.5, 0.25, 0.1, 0.01)  # deviations
_ROUNDING = 2.0**-46  # of the terms of an inequality; errs toward a smaller polytope
_SHRINK = 1e-3

Inequalities = tuple[Floats, Floats]


def inequalities(section: Section, max_rows: int, targets: Floats) -> Inequalities:
    """Rows that pin the columns which are not free, a frame within the bounds, and the rule.

    The rule's rows hold for every weight in its proved range. A narrower frame leaves less room
    for those ranges to add up, so several are tried.
    """
    chart, forcing, pins = section.chart, section.forcing, _pins(section)
    needed = len(pins[1]) + (chart.size + 1 if len(chart.free) else 0)
    if max_rows < needed:
        raise InputError(
            f"max_rows is {max_rows}, but bounding these columns takes {needed} inequalities: "
            "allow at least that many"
        )
    nothing = np.zeros((1, chart.space.width)), np.array([-1.0])
    if forcing is None or not section.answers.any():
        return nothing
    if not len(chart.free):
        return pins
    vectors = chart.vectors(targets if len(targets) else section.points[section.answers])
    middle, axes = np.clip(np.median(vectors, axis=0), *chart.box), np.eye(chart.size)[:-1]
    anchor = middle - 2 * chart.widest_margins @ forcing.envelope
    ranges = _least_values(forcing.cone, np.vstack([anchor, axes, -axes]))
    if not np.isfinite(ranges).all():
        return nothing
    spread = np.where(np.ptp(vectors, axis=0) > 0, vectors.std(axis=0), 1.0)
    spare = max_rows - len(pins[1])
    options = [_framed(chart, ranges, middle, width * spread, spare) for width in _FRAME_WIDTHS]
    wanted = np.vstack([targets, chart.points(middle[None])])  # so that empty ones lose ties
    rows, ends = max(options, key=lambda option: share_held(option, wanted))
    return np.vstack([rows, pins[0]]), np.append(ends, pins[1])


def share_held(polytope: Inequalities, points: Floats) -> float:
    rows, ends = polytope
    return np.count_nonzero((points @ rows.T <= ends).all(axis=1)) / max(1, len(points))


def shrunk(polytope: Inequalities, middle: Floats) -> Inequalities:
    """Drawn in a little, since a halfspace allows more for margins than a hull does."""
    rows, ends = polytope
    room = ends - rows @ middle
    return rows, ends - _SHRINK * room * (room > _ROUNDING * np.abs(rows) @ np.abs(middle))


def _pins(section: Section) -> Inequalities:
    """Keep each column that is not free at its one value, or on the flat and within bounds."""
    chart, space, flat = section.chart, section.chart.space, section.chart.space.flat
    unit = np.eye(space.width)
    pinned = np.setdiff1d(np.arange(space.width), chart.free)
    low, high = space.lower, space.upper
    for point in section.points[:1]:
        low, high = np.where(chart.slopes.any(axis=0), [low, high], point)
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
    gaps = 16 * (np.linalg.norm(whitened, axis=1) / length + 2**10 * _ROUNDING)
    least = np.full(len(vectors), -np.inf)
    for step in 16.0 ** (0.5 ** np.arange(9)):
        proved = cone.proves(vectors - np.outer(values - gaps, rule))
        least = np.where(proved, values - gaps, least)
        gaps = np.where(proved, gaps / step, gaps * step)
    return least


def _framed(chart: Chart, ranges: Floats, middle: Floats, reach: Floats, most: int) -> Inequalities:
    space = chart.space
    low, high = np.clip([middle - reach, middle + reach], *chart.box)
    least, greatest = chart.points(np.array([low, high])).clip(space.lower, space.upper)
    frame, frame_ends = _frame(least[chart.free], greatest[chart.free], most - 1)
    slopes, offsets = chart.on_columns(_rules(ranges, middle, low, high, most - len(frame)).T)
    offsets -= _ROUNDING * np.maximum(-space.lower, space.upper) @ np.abs(slopes)
    rows = np.vstack([-slopes.T, frame @ np.eye(space.width)[chart.free]])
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
    branched = np.argsort(sags)[: min(int(most).bit_length() - 1, MOST_BRANCHES)]
    slopes = corners(least, greatest, branched, chords)
    offsets = height + np.delete(sags, branched).sum() - slopes @ middle[:-1]
    return np.column_stack([slopes, offsets])


def _frame(low: Floats, high: Floats, most: int) -> Inequalities:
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


def _simplex(low: Floats, high: Floats) -> Inequalities:
    if len(low) == 1:
        return np.array([[1.0], [-1.0]]), np.append(high, -low)
    steps = np.arange(len(low) + 1)
    angles = 2 * np.pi * np.outer(steps, steps) / len(steps)
    vertices = np.cos(angles) + np.sin(angles)  # Hartley's matrix: 1s, then a regular simplex
    shares = np.linalg.inv(vertices / np.abs(vertices).max(axis=0)).T
    reach, middle = (high - low) / 2, (high + low) / 2
    rows = -shares[:, 1:] / reach
    return rows, shares[:, 0] + rows @ middle - _ROUNDING * np.abs(rows) @ (np.abs(middle) + reach)
