"""The synthesized halving dimension."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from askless.finite.bitsets import Concepts, Effort, Tests, members, splits
from askless.finite.candidates import read_candidates
from askless.theory.measures.result import Halving, Measure, effort_of, until_exhausted
from askless.theory.measures.teaching import HardestLabelling

Subsets = NDArray[np.uint64]

_MOST_GROUPS = 64  # a subset of the labellings is one machine word
_FEW_GROUPS = 24  # whose subsets are quicker to go through than to bound
_OPENING = 1000  # steps for a first upper bound; for each group, if there are more than a few
_BATCH = 1 << 14


def halving_dimension(
    C: ArrayLike, pool: Iterable[int] | None = None, *, time_limit: float | None = None
) -> Measure[Halving]:
    """The most non-adaptive queries that it takes to halve a subclass's labellings of the pool.

    This is SHD, Definition 7 of the synthesis paper. The witness's rows need `lower` points.
    With more than 64 labellings, the bounds may fail to meet even with no time limit.
    """
    search = _HalvingSearch(C, pool, effort_of(time_limit))
    with until_exhausted():
        search.run()
    return Measure(search.lower, search.upper, search.witness())


def halving_size(
    C: ArrayLike, pool: Iterable[int] | None = None, *, time_limit: float | None = None
) -> Measure[Halving]:
    """The fewest non-adaptive queries that halve the whole class's labellings of the pool."""
    search = _HalvingSearch(C, pool, effort_of(time_limit))
    with until_exhausted():
        search.halve(search.concepts.everyone)
        search.upper = search.lower
    return Measure(search.lower, search.upper, search.witness())


class _HalvingSearch:
    """Looks for a subclass that `lower` points cannot halve.

    Only unions of whole groups need trying, and only of an even number: dropping one group from an
    odd number makes halving no easier. Each halving set found is kept, to dismiss others in bulk.
    """

    def __init__(self, C: ArrayLike, pool: Iterable[int] | None, effort: Effort) -> None:
        table = read_candidates(C)
        points = table.test_indices(pool, "pool")
        self.concepts, self.effort = Concepts(table.matrix, points), effort
        self.tests, self.pool = self.concepts.tests(), self.concepts.tests(points)
        self.lower = 0
        self.upper = min(
            (len(self.pool) + 1) // 2, self.concepts.count(self.concepts.everyone) // 2
        )
        self.hardest, self.points = self.concepts.everyone, list(self.pool.values())
        self._known: list[Subsets] = []  # for each halving set, the groups in each of its cells

    def witness(self) -> Halving:
        return Halving(self.concepts.rows_of(self.hardest), tuple(sorted(self.points)))

    def run(self) -> None:
        everyone, count = self.concepts.everyone, self.concepts.count(self.concepts.everyone)
        self.halve(everyone)
        self._bound_by_teaching(_OPENING if count <= _FEW_GROUPS else _OPENING * count)
        self._peel(everyone)
        if count <= _MOST_GROUPS:
            self._enumerate(self.concepts.groups())
            self.upper = self.lower
        elif self.lower < self.upper:
            self._bound_by_teaching(math.inf)

    def _bound_by_teaching(self, steps: float) -> None:
        """A subclass's majority vote has a teaching set in the pool, which rules out all its
        labellings but one. The better half of that set rules out half of them.
        """
        teaching = HardestLabelling(self.concepts, self.pool, self.pool, self.effort)
        try:
            with self.effort.at_most(steps):
                teaching.run()
        finally:
            self.upper = min(self.upper, (teaching.upper + 1) // 2)

    def halve(self, alive: int) -> list[int]:
        """A halving set of at most `lower` points, raising `lower` until there is one."""
        goal = (self.concepts.count(alive) + 1) // 2
        tests = splits(alive, self.tests)
        while (points := self._split([alive], tests, goal, self.lower)) is None:
            self.lower, self.hardest, self.points = self.lower + 1, alive, list(self.pool.values())
        if alive == self.hardest:
            self.points = points
        return points

    def _split(self, cells: list[int], tests: Tests, goal: int, most: int) -> list[int] | None:
        """At most `most` tests that cut every cell down to `goal` groups."""
        count = self.concepts.count
        cells = [cell for cell in cells if count(cell) > goal]
        if not cells or not most:
            return None if cells else []
        self.effort.spend()
        cell = cells[0]
        # Against answers that side with more groups, a test removes at most its smaller side.
        losses = {side: min(count(cell & side), count(cell & ~side)) for side in tests}
        order = sorted(losses, key=losses.__getitem__, reverse=True)
        for position, side in enumerate(order):
            if count(cell) - sum(map(losses.__getitem__, order[position : position + most])) > goal:
                break
            halves = [half for cell in cells for half in (cell & side, cell & ~side)]
            later = {other: tests[other] for other in order[position + 1 :]}
            found = self._split(halves, later, goal, most - 1)
            if found is not None:
                return [tests[side], *found]
        return None

    def _peel(self, alive: int) -> None:
        """Try ever smaller subclasses, dropping the concept that is most often in a minority."""
        while alive.bit_count() > 2 * self.lower + 1 and self.lower < self.upper:
            sides = [min(s, alive ^ s, key=int.bit_count) for s in splits(alive, self.tests)]
            blame = dict.fromkeys(members(alive), 0)
            for side in sides:
                self.effort.spend()
                cost = side.bit_count() ** 2
                for member in members(side):
                    blame[member] += cost
            for member in sorted(blame, key=blame.__getitem__)[-1 - len(blame) // 32 :]:
                alive ^= 1 << member
            self.halve(alive)

    def _enumerate(self, groups: list[int]) -> None:
        """Decide on each group in turn, for a batch of partial subsets at a time."""
        stack = [(np.zeros(1, dtype=np.uint64), len(groups))]
        while stack and self.lower < self.upper:
            subsets, undecided = stack.pop()
            if not undecided:
                self._settle(subsets[np.bitwise_count(subsets) % 2 == 0], groups)
                continue
            subsets = np.concatenate([subsets, subsets | np.uint64(1 << undecided - 1)])
            subsets = self._unhalved(subsets, undecided - 1, self._known)
            starts = range(0, len(subsets), _BATCH if self._known else 16)
            stack += [(subsets[i : i + starts.step], undecided - 1) for i in starts]

    def _settle(self, subsets: Subsets, groups: list[int]) -> None:
        subsets = self._unhalved(subsets, 0, self._known)
        while len(subsets) and self.lower < self.upper:
            cells = [self.concepts.everyone]
            for test in self.halve(sum(groups[i] for i in members(int(subsets[-1])))):
                yeses = self.concepts.says_yes[test]
                cells = [half for cell in cells for half in (cell & yeses, cell & ~yeses) if half]
            touched = [sum(1 << i for i, g in enumerate(groups) if g & cell) for cell in cells]
            self._known.append(np.array(touched, dtype=np.uint64))
            subsets = self._unhalved(subsets[:-1], 0, self._known[-1:])

    def _unhalved(self, subsets: Subsets, undecided: int, known: list[Subsets]) -> Subsets:
        """Those that may yet have, for each known set, a cell with 2 more groups in it than out."""
        free = np.uint64((1 << undecided) - 1)
        for cells in known:
            if not len(subsets):
                break
            self.effort.spend()
            inside = 2 * np.bitwise_count(cells[:, None] & subsets)
            inside += np.bitwise_count(cells & free)[:, None]
            subsets = subsets[inside.max(axis=0) >= np.bitwise_count(subsets) + 2]
        return subsets
