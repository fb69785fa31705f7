"""Inequalities for a halfspace on columns of two values each.

Rank the columns by weight, and ask for at least so many good values among the first k, for each k.
Such nested counts cut the cube only at its corners, since their matrix is totally unimodular. So
the polytope is the hull of the corners that it holds, and each of those is proved.
"""

from __future__ import annotations

import numpy as np

from askless.assumptions.protocol import YES, Closure
from askless.points import Floats, sample_positions

_MOST_COLUMNS = 12  # every corner is tried
_MOST_TRIED = 1024  # corners whose counts are tried as the least


def nested_counts(closure: Closure, max_rows: int, targets: Floats) -> tuple[Floats, Floats] | None:
    """(A, b), or None unless the columns are a few switches."""
    space, width = closure.space, closure.space.width
    spans = space.upper - space.lower
    if width > min(_MOST_COLUMNS, max_rows // 3) or not np.all(
        (spans == space.steps) & (spans > 0)
    ):
        return None
    is_high = np.arange(1 << width)[:, None] >> np.arange(width) & 1
    corners = np.where(is_high, space.upper, space.lower)
    is_yes = closure.infer(corners, YES) == YES
    weights = is_yes @ (is_high - 0.5)  # the Chow parameters, which rank as the weights do
    worse, signs = np.where(weights > 0, space.lower, space.upper), np.where(weights > 0, 1, -1)
    counting = np.cumsum(np.diag(signs / spans)[np.argsort(-np.abs(weights))], axis=0)
    counts = np.rint((corners - worse) @ counting.T)
    wanted = np.rint((targets - worse) @ counting.T)

    def held(least: Floats) -> int:
        is_safe = is_yes[(counts >= least).all(axis=1)].all()
        return int(np.count_nonzero((wanted >= least).all(axis=1))) if is_safe else -1

    tried = counts[is_yes][sample_positions(int(is_yes.sum()), _MOST_TRIED)]
    least = max(tried, key=held, default=None)
    if least is None or held(least) < 0:
        return None
    needed, axes = np.diff(least, prepend=0) > 0, np.eye(width)
    rows = np.vstack([-counting[needed], axes, -axes]) + 0.0
    return rows, np.concatenate([-(least + counting @ worse)[needed], space.upper, -space.lower])
