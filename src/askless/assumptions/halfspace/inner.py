"""Boxes and polytopes that lie wholly within the forced yeses."""

from __future__ import annotations

import itertools

import numpy as np
from scipy.linalg import block_diag

from askless.assumptions.halfspace.cone import Cone
from askless.assumptions.halfspace.section import Section
from askless.assumptions.protocol import YES
from askless.errors import InputError
from askless.points import Floats

_MOST_BRANCHES = 10  # columns whose two cases are both tried: the work doubles with each
_FRAME_WIDTHS = (np.inf, 8, 6, 5, 4, 3.5, 3, 2.5, 2, 1.5, 1, 0.5, 0.25, 0.1, 0.01)  # deviations
_ROUNDING = 2.0**-46  # of the terms of an inequality; errs toward a smaller polytope

Inequalities = tuple[Floats, Floats]


def forces_box(section: Section, lower: Floats, upper: Floats) -> bool:
    """The forced yeses are convex, so the box is forced if its worst corners are."""
    chart = section.chart
    space = chart.space
    reach = (upper - lower) / 2
    if not space.flat.is_full:
        lifted = np.abs(space.flat.slopes).T @ reach[space.flat.free]
        off_flat = np.abs(space.flat.lift((lower + reach)[space.flat.free]) - lower - reach)
        if np.delete(off_flat + lifted + reach > space.flat.tolerance, space.flat.free).any():
            return False
    signs, doubt = chart.directions.copy(), np.zeros(space.width)
    if np.count_nonzero(reach) > _MOST_BRANCHES and section.cone is not None:
        axes = np.eye(chart.size)[:-1]
        rising, falling = section.cone.proves(np.vstack([axes, -axes])).reshape(2, -1)
        signs[chart.free] = np.where(rising, 1, np.where(falling, -1, signs[chart.free]))
        doubt[chart.free] = (section.envelope @ section.cone.centre.ellipsoid.mean)[:-1]
    unsigned = np.flatnonzero((signs == 0) & (reach > 0))
    unsigned = unsigned[np.argsort(-(doubt * reach / space.scale)[unsigned])]
    branched, rest = np.split(unsigned, [_MOST_BRANCHES])
    corners = np.tile(np.where(signs > 0, lower, upper), (2 ** len(branched), 1))
    corners[:, branched] = np.where(_cases(len(branched)), lower[branched], upper[branched])
    if not len(rest):
        return bool((section.infer(corners, YES) == YES).all())
    if section.cone is None or section.cone.rule is None:
        return False
    # The other columns' ranges count as one more margin around their middles.
    corners[:, rest] -= reach[rest]
    margins = chart.widest_margins.copy()
    margins[:-1] += np.where(np.isin(chart.free, rest), (reach / space.scale)[chart.free], 0)
    return bool(section.cone.proves(chart.vectors(corners) - margins @ section.envelope).all())


def inequalities(section: Section, max_rows: int, targets: Floats) -> Inequalities:
    """Rows that pin the columns which are not free, a frame within the bounds, and the rule.

    The rule's rows hold for every weight in its proved range. A narrower frame leaves less room
    for those ranges to add up, so several are tried.
    """
    chart = section.chart
    space, pinned = chart.space, _pins(section)
    spare = max_rows - len(pinned[1])
    if spare < (needed := chart.size + 1 if chart.size > 1 else 0):
        raise InputError(
            f"max_rows is {max_rows}, but bounding these columns takes at least "
            f"{len(pinned[1]) + needed} inequalities"
        )
    if chart.size == 1 and section.answers.any():
        return pinned
    nothing = np.zeros((1, chart.space.width)), np.array([-1.0])
    if section.cone is None or section.cone.rule is None or not section.answers.any():
        return nothing
    vectors = chart.vectors(targets if len(targets) else section.points[section.answers])
    middle = np.clip(np.median(vectors, axis=0), *chart.box)
    axes = np.eye(chart.size)[:-1]
    anchor = middle - 2 * chart.widest_margins @ section.envelope
    bounds = _least_values(section.cone, np.vstack([anchor, axes, -axes]))
    if not np.isfinite(bounds).all():
        return nothing
    options = []
    for width in _FRAME_WIDTHS:
        reach = width * np.where(np.ptp(vectors, axis=0) > 0, vectors.std(axis=0), 1.0)
        low, high = (
            np.maximum(chart.box[0], middle - reach),
            np.minimum(chart.box[1], middle + reach),
        )
        frame = _frame(
            *chart.points(np.array([low, high])).clip(space.lower, space.upper)[:, chart.free],
            spare - 1,
        )
        rules = _rules(bounds, middle, low, high, spare - len(frame[1]))
        slopes, offsets = chart.on_columns(rules.T)
        sizes = np.abs(slopes.T) @ np.maximum(-chart.space.lower, chart.space.upper)
        framing = np.zeros((len(frame[1]), chart.space.width))
        framing[:, chart.free] = frame[0]
        options.append(
            (np.vstack([-slopes.T, framing]), np.append(offsets - _ROUNDING * sizes, frame[1]))
        )
    held = [np.count_nonzero((targets @ rows.T <= ends).all(axis=1)) for rows, ends in options]
    rows, ends = options[int(np.argmax(held))]
    return np.vstack([rows, pinned[0]]), np.append(ends, pinned[1])


def _pins(section: Section) -> Inequalities:
    """Keep each column that is not free at its one value, or on the flat and within bounds."""
    space = section.chart.space
    flat, unit = space.flat, np.eye(space.width)
    rows, lows, highs = [], [], []
    for column in np.setdiff1d(np.arange(space.width), section.chart.free):
        low, high = space.lower[column], space.upper[column]
        if not section.chart.slopes[:, column].any() and len(section.points):
            low = high = section.points[0, column]
        rows, lows, highs = [*rows, unit[column]], [*lows, low], [*highs, high]
    for column in np.setdiff1d(np.flatnonzero(flat.slopes.any(axis=0)), flat.free):
        rows.append(unit[column] - flat.slopes[:, column] @ unit[flat.free])
        lows.append(flat.offset[column] - flat.tolerance[column] / 2)
        highs.append(flat.offset[column] + flat.tolerance[column] / 2)
    matrix = np.reshape(rows, (len(rows), space.width))
    return np.vstack([matrix, -matrix]), np.append(highs, np.negative(lows))


def _least_values(cone: Cone, vectors: Floats) -> Floats:
    """For each vector, a proved lower bound on `vector @ w` over the rules w of unit height.

    It bisects the logarithm of the distance below the centre's value. -inf if none is proved.
    """
    ellipsoid = cone.centre.ellipsoid
    rule = ellipsoid.mean / np.linalg.norm(ellipsoid.mean)
    values = vectors @ rule
    whitened = (vectors - np.outer(values, rule)) @ ellipsoid.axes
    gaps = (np.linalg.norm(whitened, axis=1) + _ROUNDING) / np.linalg.norm(ellipsoid.mean)
    least = np.full(len(vectors), -np.inf)
    gaps = gaps * 16
    for step in 16.0 ** (0.5 ** np.arange(9)):
        proved = cone.proves(vectors - np.outer(values - gaps, rule))
        least = np.where(proved, values - gaps, least)
        gaps = np.where(proved, gaps / step, gaps * step)
    return least


def _rules(bounds: Floats, middle: Floats, low: Floats, high: Floats, most: int) -> Floats:
    """Up to `most` rules whose common yeses between `low` and `high` are all forced.

    A column adds at least `min(least * move, greatest * move)` to the height at the middle. That
    takes two rules for each other rule, or none if it is replaced by its chord.
    """
    height, (least, greatest) = bounds[0], bounds[1:].reshape(2, -1) * [[1], [-1]]
    down, up = (low - middle)[:-1], (high - middle)[:-1]
    chords = (least * up - greatest * down) / np.where(up > down, up - down, 1.0)
    sags = (least - chords) * up
    branched = np.argsort(sags)[: min(most.bit_length() - 1, _MOST_BRANCHES)]
    slopes = np.tile(chords, (2 ** len(branched), 1))
    slopes[:, branched] = np.where(_cases(len(branched)), least[branched], greatest[branched])
    return np.column_stack(
        [slopes, height + np.delete(sags, branched).sum() - slopes @ middle[:-1]]
    )


def _frame(low: Floats, high: Floats, most: int) -> Inequalities:
    """At most `most` rows that keep a point within a box.

    When two for each column are too many, groups of columns share a simplex, which takes one row
    more than it has columns. Groups of three lose least: a tetrahedron on the box's own corners.
    """
    width = len(low)
    triples = max(0, -((most - 2 * width) // 2))
    sizes = [3] * triples + [1] * (width - 3 * triples)
    if 3 * triples > width:
        sizes = [len(group) for group in np.array_split(np.arange(width), most - width)]
    blocks, ends = [], []
    for group in np.split(np.arange(width), np.cumsum(sizes)[:-1]):
        if len(group) == 1:
            blocks.append(np.array([[1.0], [-1.0]]))
            ends.append([high[group[0]], -low[group[0]]])
            continue
        angles = 2 * np.pi * np.outer(*[np.arange(len(group) + 1)] * 2) / (len(group) + 1)
        corners = np.cos(angles) + np.sin(angles)  # Hartley's matrix: a regular simplex, after 1s
        shares = np.linalg.inv(corners / np.abs(corners).max(axis=0)).T
        reach, middle = (high - low)[group] / 2, (high + low)[group] / 2
        blocks.append(-shares[:, 1:] / reach)
        sizes_of_terms = np.abs(blocks[-1]) @ (np.abs(middle) + reach)
        ends.append(shares[:, 0] + blocks[-1] @ middle - _ROUNDING * sizes_of_terms)
    return block_diag(*blocks), np.concatenate(ends)


def _cases(count: int) -> Floats:
    return np.array(list(itertools.product((0.0, 1.0), repeat=count))).reshape(2**count, count)
