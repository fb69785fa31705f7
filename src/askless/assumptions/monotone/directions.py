"""What answers say about directions, when none is assumed."""

from __future__ import annotations

import heapq

import numpy as np

from askless.assumptions.monotone.dominance import count_below
from askless.points import Bools, Floats

_MOST_TRIES = 64  # every choice of directions on six columns


def trends(points: Floats, answers: Bools) -> Floats:
    """The slope of the answers along each column, in units of its spread, by ridge regression."""
    spread = points.std(axis=0)
    scaled = (points - points.mean(axis=0)) / np.where(spread > 0, spread, 1.0)
    return np.linalg.solve(scaled.T @ scaled + np.eye(len(spread)), scaled.T @ answers)


def allowed_directions(points: Floats, answers: Bools) -> list[int] | None:
    """A direction, +1 or -1, for every column that these answers do not refute, or None.

    The search starts from the answers' trends and turns one column at a time, going on from
    whichever try left the fewest noes above a yes. On more than six columns it may miss.
    """
    slopes = trends(points, answers) if len(points) else np.zeros(points.shape[1])
    queue = [(0, 0.0, tuple(1 if slope >= 0 else -1 for slope in slopes))]
    tried: set[tuple[int, ...]] = set()
    while queue and len(tried) < _MOST_TRIES:
        *_, directions = heapq.heappop(queue)
        if directions in tried:
            continue
        tried.add(directions)
        oriented = points * directions
        clashes = int(count_below(oriented[~answers], oriented[answers]).sum())
        if not clashes:
            return list(directions)
        for column, slope in enumerate(slopes):
            turned = (*directions[:column], -directions[column], *directions[column + 1 :])
            heapq.heappush(queue, (clashes, abs(slope), turned))
    return None
