"""Whether a whole box is forced yes, which for a convex set is a question about its corners."""

from __future__ import annotations

import numpy as np

from askless.assumptions.protocol import YES, Closure
from askless.points import Floats

_MOST_SIDES = 10  # a box with more sides of positive length has too many corners to try


def forces_box(closure: Closure, directions: Floats, lower: Floats, upper: Floats) -> bool:
    """Sides in n groups need boxes n times as long in each group alone, whose mean is the box."""
    sides = np.flatnonzero((lower < upper) & (directions == 0))
    middle = np.where(directions < 0, upper, lower)
    middle[sides] = (lower + upper)[sides] / 2
    groups = np.array_split(sides, max(1, -(-len(sides) // _MOST_SIDES)))
    stretch = (len(groups) - 1) * (upper - lower) / 2
    for group in groups:
        far = np.arange(1 << len(group))[:, None] >> np.arange(len(group)) & 1
        corners = np.tile(middle, (len(far), 1))
        corners[:, group] = np.where(far, (upper + stretch)[group], (lower - stretch)[group])
        if not (closure.space.inside(corners) & (closure.infer(corners, YES) == YES)).all():
            return False
    return True
