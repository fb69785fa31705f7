"""Which stored answers a changed oracle would most likely give otherwise."""

from __future__ import annotations

import itertools

import numpy as np

from askless.assumptions.protocol import Closure, Guide
from askless.journal import Entry
from askless.journal.history import answers_of, points_of
from askless.points import Bools, Floats, blocks


def nearest_boundary(
    closure: Closure, guide: Guide, entries: list[Entry], each: int
) -> list[Floats]:
    """That many yeses and that many noes, nearest the boundary beyond the margin."""
    if not entries:
        return []
    points, answers = points_of(entries, closure.space.width), answers_of(entries)
    scores = guide.estimate(points) * np.where(answers, 1, -1)
    nearest: list[Floats] = []
    for side in (answers, ~answers):
        side = side & (scores > 0) if closure.has_margin else side
        chunks = (chunk for _, chunk in blocks(points[side][np.argsort(scores[side])], 1024))
        clear = (point for chunk in chunks for point in chunk[beyond_margin(closure, guide, chunk)])
        nearest += itertools.islice(clear, each)
    return nearest


def beyond_margin(closure: Closure, guide: Guide, points: Floats) -> Bools:
    """An estimate: whether moving each point by a few margins leaves its likely label alone."""
    if not closure.has_margin:
        return np.ones(len(points), dtype=bool)
    scores, moves = guide.estimate(points), 4 * closure.space.margins(points)
    change = np.zeros(len(points))
    for column in np.setdiff1d(closure.space.flat.free, np.flatnonzero(closure.space.categorical)):
        moved = points.copy()
        inward = np.where(points[:, column] > closure.space.centre[column], -1.0, 1.0)
        moved[:, column] += inward * moves[:, column]
        moved = closure.space.flat.lift(moved[:, closure.space.flat.free])
        moved = moved.clip(closure.space.lower, closure.space.upper)
        change += np.abs(guide.estimate(moved) - scores)
    return np.abs(scores) > change
