"""Measurements as yeses and noes, so that a model of flat faces can be fitted to their sizes.

The points (x, t) with t under a measurement form its *hypograph*, and each answer lies on the
boundary of that. So an answer counts as a yes just below that place and a no just above it. Cut at
t = 0, the hypograph is the yes-set.
"""

from __future__ import annotations

import numpy as np

from askless.points import Bools, Floats

_SLACK = 0.02  # in typical sizes: with less, a slight curve takes many faces
_FARTHEST = 3.0  # typical sizes: a measurement further from its limit is taken as cut off there


def typical_size(headroom: Floats, width: int) -> float:
    """From the first answers, since later ones crowd the limit."""
    sizes = np.abs(headroom[np.isfinite(headroom)][: 2 * width + 4])
    return float(2 * sizes.sum() / max(1, len(sizes))) or 1.0


def lifted(points: Floats, sizes: Floats) -> tuple[Floats, Bools]:
    """One or two points (x, t) for each answer, in order, and whether each is a yes.

    `sizes` are the headroom over its typical size.
    """
    passed, is_sized = sizes > 0, np.isfinite(sizes)
    sizes = np.where(is_sized, sizes, 0.0)
    below = np.where(passed, (sizes - _SLACK).clip(0, _FARTHEST), sizes - _SLACK)
    above = np.where(passed, sizes + _SLACK, (sizes + _SLACK).clip(-_FARTHEST, 0))
    is_near = is_sized & (np.abs(sizes) < _FARTHEST)
    answer, is_no = np.nonzero(np.column_stack([passed | is_near, ~passed | is_near]))
    heights = np.where(is_no, above[answer], below[answer]) * is_sized[answer]
    return np.column_stack([points[answer], heights]), is_no == 0
