"""Made-up points on the estimated boundary, as vectors in homogeneous coordinates."""

from __future__ import annotations

import numpy as np

from askless.assumptions.halfspace.choose.belief import SURELY_OPEN, Forecast, worth
from askless.assumptions.halfspace.coordinates import Coordinates
from askless.assumptions.protocol import UNKNOWN, ClosureView, Turn
from askless.points import Floats


def appraise(
    coords: Coordinates, forecast: Forecast, focus: Floats, vectors: Floats
) -> tuple[Floats, Floats, Floats]:
    """The vectors as points that look real, with their scores and worth, the best first.

    A point that is less uncertain than its margin is left out: its answer would prove nothing.
    """
    points = coords.space.snap(coords.points(vectors))
    vectors = coords.vectors(points)
    scores, bearings = forecast.place(vectors)
    values = worth(scores, bearings, focus)
    spreads = np.einsum("ij,ij->i", vectors @ forecast.axes, bearings)
    order = np.argsort(-values)
    order = order[(spreads > coords.margins(points) @ np.abs(forecast.rule))[order]]
    return points[order], scores[order], values[order]


def first_open(closure: ClosureView, turn: Turn, points: Floats, scores: Floats) -> Floats | None:
    """The first of these points that may be asked and is not forced."""
    allowed = np.flatnonzero(turn.allows(points)) if len(points) else np.arange(0)
    for part in filter(len, (allowed[:1], allowed[1:4], allowed[4:])):
        if abs(scores[part[0]]) < SURELY_OPEN:
            return points[part[0]]
        for position in part[closure.infer(points[part]) == UNKNOWN]:
            return points[position]
    return None


def crossings(starts: Floats, ends: Floats, rule: Floats) -> Floats:
    """Where each segment meets the plane of the rule, or the end that is nearer to it."""
    before, after = starts @ rule, ends @ rule
    drop = before - after
    share = np.divide(before, drop, out=np.zeros_like(drop), where=drop != 0)
    return starts + (ends - starts) * np.minimum(np.maximum(share, 0.0), 1.0)[:, None]


def lowest_corners(coords: Coordinates, rules: Floats) -> Floats:
    """The corner of the bounds that each rule likes least."""
    low, high = coords.box
    return np.where(rules > 0, low, high)


def slid_onto_plane(coords: Coordinates, rule: Floats, vectors: Floats) -> Floats:
    """Each vector moved toward the far corner of the other side, until it meets the plane."""
    sides = np.where(vectors @ rule >= 0, 1.0, -1.0)[:, None]
    return crossings(vectors, lowest_corners(coords, sides * rule), rule)


def furthest_on_plane(coords: Coordinates, rule: Floats, aims: Floats) -> Floats:
    """For each aim, the point of the bounds on the plane that goes furthest along it.

    A continuous knapsack: from the lowest corner, move the columns with the best ratio of aim to
    height first. If the plane misses the bounds, this gives the corner nearest to it.
    """
    start, end = lowest_corners(coords, np.array([rule, -rule]))
    rises = (end - start) * rule + 1e-100
    order = np.argsort(aims * (start - end) / rises, axis=1)
    sorted_rises = rises[order]
    needed = -(start @ rule) - (np.cumsum(sorted_rises, axis=1) - sorted_rises)
    shares = np.empty_like(aims)
    shares[np.arange(len(aims))[:, None], order] = needed / sorted_rises
    return start + (end - start) * np.minimum(np.maximum(shares, 0.0), 1.0)


def in_box(coords: Coordinates, forecast: Forecast, focus: Floats, near: Floats) -> Floats:
    """Points anywhere in the bounds that bear on `focus` and on the open vectors `near`."""
    rule = forecast.rule
    scores, bearings = forecast.place(near)
    principal = np.linalg.eigh(focus)[1][:, -2:].T
    wanted = np.concatenate([principal, -principal, bearings])
    aims = wanted @ forecast.axes.T
    sides = np.where(scores >= 0, 1.0, -1.0)[:, None]
    # The likeliest rules under which the near vectors change sides.
    rivals = rule - scores[:, None] * aims[2 * len(principal) :]
    return np.concatenate(
        [
            furthest_on_plane(coords, rule, aims),
            lowest_corners(coords, sides * rivals),
            slid_onto_plane(coords, rule, near),
        ]
    )


def between(forecast: Forecast, focus: Floats, rows: Floats) -> Floats:
    """The few points between a likely yes and a likely no that bear most on `focus`."""
    heights = rows @ forecast.rule
    above = heights > 0
    yeses, noes = rows[above], rows[~above]
    # Each row scaled to a height of 1 or -1: the sum of a yes and a no is then on the plane.
    scaled = rows @ forecast.axes / (np.abs(heights) + 1e-100)[:, None]
    up, down = scaled[above], scaled[~above]

    def of_sums(left: Floats, right: Floats) -> Floats:
        own = np.einsum("ij,ij->i", left, up)[:, None] + np.einsum("ij,ij->i", right, down)
        return own + 2 * left @ down.T

    values = of_sums(up @ focus, down @ focus) / (np.abs(of_sums(up, down)) + 1e-100)
    best = np.argsort(values, axis=None)[-4:]
    return crossings(
        yeses[best // max(1, len(noes))], noes[best % max(1, len(noes))], forecast.rule
    )
