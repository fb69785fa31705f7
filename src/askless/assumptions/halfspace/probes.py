"""Points at which a rule that is not linear is most likely to show it."""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import pdist

from askless.assumptions.halfspace.chart import Chart
from askless.assumptions.halfspace.synthesis import furthest_on_plane
from askless.points import Floats, in_turns

_ENDS = 48
_PAIRS = 16
_DEPTHS = (0.05, 1.5)  # in standard units
_INWARD = (0.02, 0.2)  # shares of the way to the side's centre, so that a midpoint is forced


def midpoints(vectors: Floats, heights: Floats) -> Floats:
    """Points between far-apart answers of one side that lie near the boundary.

    A boundary that curves toward this side passes between such answers. The points stay among
    the answers, because the oracle need not follow any rule far from them.
    """
    if len(vectors) < 2:
        return vectors[:0]
    ends = np.argsort(np.abs(heights))[:_ENDS]
    first, second = (ends[side] for side in np.triu_indices(len(ends), 1))
    # A curve sags with the square of the chord, and must first make up for the ends' heights.
    sag = pdist(vectors[ends], "sqeuclidean") / (np.abs(heights[first] + heights[second]) + 0.05)
    chosen = []
    for _ in range(min(_PAIRS, len(sag))):
        chosen.append(pair := np.argmax(sag))
        used = first[pair], second[pair]
        sag = np.where(np.isin(first, used) | np.isin(second, used), sag / 4, sag)
        sag[pair] = -1
    middles = (vectors[first[chosen]] + vectors[second[chosen]]) / 2
    return np.concatenate([middles + share * (vectors.mean(axis=0) - middles) for share in _INWARD])


def far_out(chart: Chart, rule: Floats, rng: np.random.Generator) -> Floats:
    """The far ends of planes a little to the yes side, where a convex boundary has left them."""
    lowering = np.eye(chart.size)[-1] * np.linalg.norm(rule[:-1])
    kinds = []
    for depth in _DEPTHS:
        aims = rng.standard_normal((_PAIRS // 2, chart.size))
        opposed = np.stack([aims, -aims], axis=1).reshape(_PAIRS, -1)
        kinds.append(furthest_on_plane(chart, rule - depth * lowering, opposed))
    return in_turns(*kinds)
