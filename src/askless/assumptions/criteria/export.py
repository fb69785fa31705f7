"""The intersection of the criteria's regions, as one set of inequalities."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from askless.assumptions.protocol import Inequalities
from askless.errors import InputError
from askless.points import distinct

_SHRINK = 0.7  # of the rows that each criterion may have, from one try to the next


def shared_inequalities(
    each: Callable[[int], list[list[Inequalities]]], max_rows: int
) -> list[Inequalities]:
    """`each(rows)` gives every criterion's sets with at most that many rows.

    The criteria often repeat the bounds, so each may have more than an even share of `max_rows`.
    """
    allowed, fewest = max_rows, None
    while allowed:
        try:
            found = _joined(each(allowed))
        except InputError:  # so few rows cannot describe some criterion
            if fewest is None:
                raise
            break
        most = max((len(part.b) for part in found), default=0)
        if most <= max_rows:
            return found
        fewest = min(most, fewest or most)
        allowed = int(_SHRINK * allowed)
    raise InputError(f"the criteria need about {fewest} inequalities together: raise max_rows")


def _joined(criteria: list[list[Inequalities]]) -> list[Inequalities]:
    """One set for each combination of levels that every criterion has."""
    by_levels = [{tuple(part.levels.items()): part for part in parts} for parts in criteria]
    found = []
    for levels in by_levels[0]:
        if all(levels in parts for parts in by_levels):
            slopes = np.vstack([parts[levels].A for parts in by_levels])
            ends = np.concatenate([parts[levels].b for parts in by_levels])
            # Of rows that differ only in their end, the tightest implies the others.
            order = np.argsort(ends, kind="stable")
            kept = np.sort(order[distinct(slopes[order])])
            found.append(Inequalities(slopes[kept], ends[kept], dict(levels)))
    return found
