"""What answers say about directions, whatever was assumed."""

from __future__ import annotations

from itertools import chain, combinations, islice

import numpy as np

from askless.assumptions.monotone.dominance import covered, orient
from askless.points import Bools, Floats
from askless.space import Space

# Standard errors that a trend needs before it is offered as a direction. Runs on rules that are
# not monotone often show 2, and a direction that the user merely reversed shows 4 or more.
_CLEAR_TREND = 3.0
_SPARE_ANSWERS = 10  # beyond one for each column: with fewer, a standard error means little
_ANSWERS_PER_VALUE = 3  # a column that repeats its values this often can do without a direction
_MOST_TRIES = 64


def trends(points: Floats, answers: Bools) -> Floats:
    """The slope of the answers along each column, in standard errors, by ridge regression."""
    spread, centred = points.std(axis=0), answers - answers.mean()
    scaled = (points - points.mean(axis=0)) / np.where(spread > 0, spread, 1.0)
    inverse = np.linalg.inv(scaled.T @ scaled + np.eye(len(spread)))
    slopes = inverse @ (scaled.T @ centred)
    noise = np.sum((centred - scaled @ slopes) ** 2) / max(1, len(points) - len(spread) - 1)
    return slopes / np.sqrt(inverse.diagonal() * noise + 1e-12)


def directions_to_offer(
    space: Space, points: Floats, answers: Bools, own: Floats
) -> dict[str, int] | None:
    """Directions, by column name, that these answers allow and support. None if there are none.

    `own` holds the user's direction for each column, or 0. As few of those as possible are
    reversed, and a direction is reversed or added only to follow a clear trend.
    """
    trend = np.zeros(space.width)
    if len(points) >= space.width + _SPARE_ANSWERS:
        trend = trends(points, answers) * ~space.categorical
    supported = np.sign(trend) * (np.abs(trend) >= _CLEAR_TREND)
    values = np.array([len(np.unique(column)) for column in points.T])
    needed = ~space.categorical & (_ANSWERS_PER_VALUE * values > len(points))
    start = np.where((own == 0) & (needed | ~own.any()), supported, own)
    if not start.any() or (needed & (start == 0)).any():
        return None
    doubted = sorted(np.flatnonzero(own * supported < 0), key=lambda at: -abs(trend[at]))
    reversals = chain.from_iterable(combinations(doubted, n) for n in range(len(doubted) + 1))
    for reversal in islice(reversals, _MOST_TRIES):
        directions = np.where(np.isin(np.arange(space.width), reversal), -start, start)
        oriented = orient(points, directions)
        if not covered(oriented[~answers], oriented[answers]).any():
            return {space.columns[at]: int(directions[at]) for at in np.flatnonzero(directions)}
    return None
