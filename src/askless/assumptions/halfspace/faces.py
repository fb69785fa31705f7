"""Points that only answers with exactly their values, in some columns, can force.

If the rule "column >= v" fits the answers, ties aside, a point with the value v lies on the very
edge of what is forced, and any margin in that column would leave it unknown for ever. A column in
which a point and its proof agree exactly carries no margin, so such points are proved in slices.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from askless.assumptions.halfspace.chart import Chart
from askless.points import Bools, Floats, Indices


class Faces:
    def __init__(self, chart: Chart, points: Floats, answers: Bools) -> None:
        space, moving = chart.space, chart.slopes.any(axis=0)
        self._values: list[Floats] = []  # a value for each column, or NaN
        for sign in (1.0, -1.0):
            least_yes = (sign * points[answers]).min(axis=0, initial=np.inf)
            most_no = (sign * points[~answers]).max(axis=0, initial=-np.inf)
            fits = (most_no <= least_yes) & (sign * chart.directions >= 0) & moving
            if fits.any():
                self._values += [np.where(fits, sign * end, np.nan) for end in (least_yes, most_no)]
        switches = (space.upper - space.lower == space.steps) & moving
        usual = np.where(space.centre < space.upper, space.lower, space.upper)
        has_both_kinds = switches.any() and (moving & ~switches).any()
        self._usual = [np.where(switches, usual, np.nan)] if has_both_kinds else []

    def certain(self, points: Floats) -> Bools | None:
        """For each point, the columns in which its proof must agree with it. None if none."""
        return _matches(points, self._values)

    def likely(self, points: Floats) -> Bools | None:
        """For each point, the two-valued columns in which it has the usual value. None if none.

        Several such columns can make a face together, as when the rare value of one always means
        yes unless another has its rare value too.
        """
        return _matches(points, self._usual)


def groups(points: Floats, fixed: Bools) -> Iterator[tuple[Indices, Indices]]:
    """Yield (positions, columns) for points that have the same values in the same fixed columns."""
    chosen, columns = np.flatnonzero(fixed.any(axis=1)), np.flatnonzero(fixed.any(axis=0))
    if not len(chosen):
        return
    cells = np.ix_(chosen, columns)
    patterns = np.where(fixed[cells], points[cells], np.inf)
    order = np.lexsort(patterns.T)
    starts = np.flatnonzero((patterns[order[1:]] != patterns[order[:-1]]).any(axis=1)) + 1
    for members in np.split(chosen[order], starts):
        yield members, np.flatnonzero(fixed[members[0]])


def _matches(points: Floats, values: list[Floats]) -> Bools | None:
    if not values:
        return None
    matches: Bools = np.sum([points == row for row in values], axis=0, dtype=bool)
    return matches if matches.any() else None
