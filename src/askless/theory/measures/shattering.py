"""How many ways a class labels its points: the count on a pool, and the VC dimension."""

from __future__ import annotations

from collections.abc import Iterable

from numpy.typing import ArrayLike

from askless.finite.bitsets import Concepts, Effort
from askless.finite.candidates import read_candidates
from askless.theory.measures.result import Measure, effort_of, until_exhausted


def count_labellings(C: ArrayLike, pool: Iterable[int] | None = None) -> int:
    """The number of distinct ways in which the class labels the pool."""
    table = read_candidates(C)
    concepts = Concepts(table.matrix, table.test_indices(pool, "pool"))
    return concepts.count(concepts.everyone)


def vc_dimension(C: ArrayLike, *, time_limit: float | None = None) -> Measure[tuple[int, ...]]:
    """The most points that the class labels in every way. The witness is such a set.

    >>> vc_dimension([[0, 0, 0], [0, 0, 1], [0, 1, 1], [1, 1, 1]]).value
    1
    """
    effort = effort_of(time_limit)
    concepts = Concepts(read_candidates(C).matrix)
    tests = concepts.tests()
    best: tuple[int, ...] = ()
    upper = min(len(tests), len(concepts.rows).bit_length() - 1)
    with until_exhausted():
        while len(best) < upper:
            found = _shatter([concepts.everyone], list(tests), len(best) + 1, effort)
            if found is None:
                upper = len(best)
            else:
                best = tuple(sorted(tests[side] for side in found))
    return Measure(len(best), upper, best)


def _shatter(cells: list[int], sides: list[int], more: int, effort: Effort) -> list[int] | None:
    """`more` of the sides that together split every cell in all ways."""
    effort.spend()
    least = 1 << more - 1  # each half of each cell has yet to be split `more - 1` times
    for cell in cells:
        most = cell.bit_count() - least
        sides = [side for side in sides if least <= (side & cell).bit_count() <= most]
        if len(sides) < more:
            return None
    if more == 1:
        return sides[:1]
    for position in range(len(sides) - more + 1):
        side = sides[position]
        halves = [cell & side for cell in cells] + [cell & ~side for cell in cells]
        halves.sort(key=int.bit_count)  # the smallest cells reject the most sides
        found = _shatter(halves, sides[position + 1 :], more - 1, effort)
        if found is not None:
            return [side, *found]
    return None
