"""Made-up points that would force several rows at once.

The meet of some rows is their least value in each column, and a yes there forces them all. For
noes the same code runs on negated rows.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from askless.points import Bools, Floats, Indices

Scores = Callable[[Floats], Floats]

_NUDGE = 0.3  # deviations, over which the score's slope along a column is measured
_LEAST_SCORE = -0.3  # a meet stops growing here, where a yes is a little less likely than a no
# These trade calls for time. Most useful meets join only a handful of rows.
_NEIGHBOURS, _MOST_JOINED, _TRIED_PER_STEP = 32, 12, 4
_SWEEPING_SEEDS, _SWEEP_SIZES = 3, 10


def meets(
    rows: Floats, worth: Floats, seeds: Indices, scores: Scores, scale: Floats, fixed: Bools
) -> Floats:
    """Meets of each seed with ever more rows, for as long as a yes stays likely.

    Only rows that agree with the seed in the `fixed` columns are joined.
    """
    starts, width = rows[seeds], rows.shape[1]
    nudged = starts[:, None] - np.vstack([np.zeros(width), _NUDGE * np.diag(scale)])
    around = scores(nudged.reshape(-1, width)).reshape(len(seeds), -1)
    slopes = np.maximum(around[:, :1] - around[:, 1:], 0)
    # No column is quite free to move along: the model may have missed a slope.
    slopes = (slopes + 0.05 * slopes.mean(axis=1, keepdims=True) + 1e-9) / scale
    costs = np.zeros((len(seeds), len(rows)))
    for column, values in enumerate(np.ascontiguousarray(rows.T)):
        gaps = starts[:, column, None] - values
        if fixed[column]:
            costs[gaps != 0] = np.inf
        costs += slopes[:, column, None] * np.maximum(gaps, 0, out=gaps)
    costs[costs == 0] = np.inf  # the seed forces these already
    costs /= worth**0.3  # worth counts, but nearness counts more
    count = min(_NEIGHBOURS, len(rows))
    nearest = np.argpartition(costs, count - 1, axis=1)[:, :count]
    gains = worth[nearest] * np.isfinite(np.take_along_axis(costs, nearest, axis=1))
    found = _join_singly(starts, around[:, 0], slopes, rows[nearest], gains, scores)
    for start, cost in zip(starts[:_SWEEPING_SEEDS], costs, strict=False):
        found.append(_join_in_bulk(start, rows[np.argsort(cost)[: np.isfinite(cost).sum()]]))
    return np.vstack([starts[:0], *found])


def _join_singly(
    points: Floats, levels: Floats, slopes: Floats, near: Floats, gains: Floats, scores: Scores
) -> list[Floats]:
    """Join the neighbour worth most for the score that it costs, for all seeds in step.

    Slopes make a shortlist, and the model itself picks from it, since boundaries have kinks.
    """
    found = []
    for _ in range(_MOST_JOINED):
        costs = np.einsum("snc,sc->sn", np.maximum(points[:, None] - near, 0), slopes)
        gains = gains * (costs > 0)
        going = (levels > _LEAST_SCORE) & gains.any(axis=1)
        if not going.any():
            break
        points, levels, slopes, near, gains, costs = (
            array[going] for array in (points, levels, slopes, near, gains, costs)
        )
        each = np.arange(len(points))
        tried = each[:, None], np.argsort(-gains / (costs + 1e-12), axis=1)[:, :_TRIED_PER_STEP]
        joined = np.minimum(points[:, None], near[tried])
        after = scores(joined.reshape(-1, points.shape[1])).reshape(len(points), -1)
        best = (gains[tried] / (np.maximum(levels[:, None] - after, 0) + 0.02)).argmax(axis=1)
        points, levels = joined[each, best], after[each, best]
        found.append(points)
    return found


def _join_in_bulk(start: Floats, rows: Floats) -> Floats:
    """Meets with ever longer runs of these rows: where the boundary is a box, one takes all."""
    if not len(rows):
        return rows
    lasts = np.unique(np.geomspace(min(8, len(rows)), len(rows), _SWEEP_SIZES).round().astype(int))
    return np.minimum(start, np.minimum.accumulate(rows)[lasts - 1])
