"""Whether a whole box is forced yes."""

from __future__ import annotations

import numpy as np

from askless.assumptions.halfspace.forcing import Forcing
from askless.assumptions.protocol import YES, Closure
from askless.points import Floats, Indices
from askless.space import Flat

MOST_BRANCHES = 10  # columns whose two cases are both tried: the work doubles with each


def forces_box(closure: Closure, forcing: Forcing | None, lower: Floats, upper: Floats) -> bool:
    """The forced yeses are convex, so the box is forced if its worst corners are."""
    if not _on_flat(closure.space.flat, lower, upper):
        return False
    varying = np.flatnonzero(lower < upper)
    if len(varying) <= MOST_BRANCHES:
        return bool((closure.infer(corners(lower, upper, varying), YES) == YES).all())
    if forcing is None:
        return False
    chart = forcing.chart
    low, high = chart.vectors(np.array([lower, upper]))
    # A weight of known sign has one worse end. Of the others, those that matter most are tried at
    # both ends, and the rest count as one more margin around the middle.
    axes = np.eye(chart.size)
    rising, falling = forcing.cone.proves(np.vstack([axes, -axes])).reshape(2, -1)
    known = np.append(chart.directions[chart.free], 0)
    rising, falling = rising | (known > 0), falling | (known < 0)
    reach = np.where(rising | falling, 0.0, (high - low) / 2)
    worst = np.where(rising, low, np.where(falling, high, low + reach))
    doubt = reach * (forcing.envelope @ forcing.rule)
    branched = np.argsort(-doubt)[: min(MOST_BRANCHES, np.count_nonzero(doubt))]
    margins = chart.margins(np.array([lower, upper])).max(axis=0) + reach
    margins[branched] -= reach[branched]
    tried = corners(worst - reach, worst + reach, branched, worst)
    return bool(forcing.cone.proves(tried - margins @ forcing.envelope).all())


def corners(low: Floats, high: Floats, columns: Indices, base: Floats | None = None) -> Floats:
    """`base` (by default `low`) with these columns at every combination of their two ends."""
    picks = np.arange(2 ** len(columns))[:, None] >> np.arange(len(columns)) & 1
    points = np.tile(low if base is None else base, (len(picks), 1))
    points[:, columns] = np.where(picks, high[columns], low[columns])
    return points


def _on_flat(flat: Flat, lower: Floats, upper: Floats) -> bool:
    reach = (upper - lower) / 2
    middle = lower + reach
    stray = np.abs(flat.lift(middle[flat.free]) - middle) + reach[flat.free] @ np.abs(flat.slopes)
    return not np.delete(stray + reach > flat.tolerance, flat.free).any()
