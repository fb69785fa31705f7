"""The synthesized teaching dimension."""

from __future__ import annotations

from collections.abc import Iterable

from numpy.typing import ArrayLike

from askless.finite.bitsets import Concepts, Effort, Tests, members
from askless.finite.candidates import read_candidates
from askless.finite.cover import cover, whole_cuts
from askless.finite.search import TreeSearch
from askless.theory.measures.result import Measure, Teaching, effort_of, until_exhausted
from askless.theory.measures.stars import largest_star

_OPENING = 20_000  # steps for each bound that is only worth having if it is quick


def synthesized_teaching_dimension(
    C: ArrayLike, pool: Iterable[int] | None = None, *, time_limit: float | None = None
) -> Measure[Teaching]:
    """The most points, in the pool or not, that it takes to leave one labelling of the pool.

    This is STD, Definition 5 of the synthesis paper. The worst case is over every labelling of
    all columns, in the class or not, and the points are chosen knowing it.
    """
    effort = effort_of(time_limit)
    table = read_candidates(C)
    points = table.test_indices(pool, "pool")
    concepts = Concepts(table.matrix, points)
    search = HardestLabelling(concepts, concepts.tests(), concepts.tests(points), effort)
    with until_exhausted():
        search.run()
    return Measure(search.lower, search.upper, search.witness())


class HardestLabelling:
    """Looks for a labelling with no teaching set of `lower` points.

    A label is held as its cut: the concepts that it rules out. Columns that split the class alike
    get labels that agree, since a disagreement would only make teaching easier.
    """

    def __init__(self, concepts: Concepts, tests: Tests, pool: Tests, effort: Effort) -> None:
        self.concepts, self.effort, self.everyone = concepts, effort, concepts.everyone
        self.tests = tests
        self.minorities = [self._minority(side) for side in self.tests]
        self.pool = list(pool.values())
        self.lower, self.upper = 0, min(len(self.pool), concepts.count(self.everyone) - 1)
        self.hardest = self.minorities
        self.lesson: list[int] | None = None

    def run(self) -> None:
        with self.effort.at_most(_OPENING):
            self._teach(self.minorities)
        trees = TreeSearch(self.everyone, self.tests, self.concepts, self.effort)
        trees.plan_greedily()
        self.upper = min(self.upper, trees.depth(self.everyone))
        with self.effort.at_most(_OPENING):  # the pool's star number is an upper bound too
            self.upper = largest_star(
                self.concepts, self.pool, (True, False), self.upper, self.effort
            ).upper
        self._teach(self.minorities)
        for member in members(self.everyone):  # in structured classes a concept is often hardest
            if self.lower < self.upper:
                self._teach([self.everyone ^ s if s >> member & 1 else s for s in self.tests])
        self._search([], self.minorities)
        self.upper = self.lower

    def witness(self) -> Teaching:
        cuts = set(self.hardest)
        labels = [
            self.everyone ^ yeses in cuts or yeses == self.everyone
            for yeses in self.concepts.says_yes
        ]
        points = self.pool
        if self.lesson is not None:
            by_cut = {self.concepts.saying(x, not labels[x]): x for x in self.tests.values()}
            points = whole_cuts(self.lesson, by_cut)
        return Teaching(tuple(map(int, labels)), tuple(points))

    def _search(self, fixed: list[int], free: list[int]) -> None:
        """Try every labelling that has the fixed cuts. `free` holds a guess at each other one."""
        if self.lower == self.upper:
            return
        if fixed and self._lesson(self.everyone ^ fixed[-1], fixed, self.lower - 1) is not None:
            return
        # To be harder, a labelling must differ from this one somewhere in its teaching set.
        by_cut = {cut: position for position, cut in enumerate(fixed + free)}
        used = [p - len(fixed) for p in whole_cuts(self._teach(fixed + free), by_cut)]
        same = list(fixed)
        for cut in [free[position] for position in used if position >= 0]:
            free = [other for other in free if other != cut]
            self._search([*same, self.everyone ^ cut], free)
            same.append(cut)

    def _teach(self, cuts: list[int]) -> list[int]:
        """A teaching set of at most `lower` cuts, raising `lower` until there is one."""
        while (lesson := self._lesson(self.everyone, cuts, self.lower)) is None:
            self.lower, self.hardest, self.lesson = self.lower + 1, cuts, None
        if cuts == self.hardest:
            self.lesson = lesson
        return lesson

    def _lesson(self, alive: int, cuts: list[int], most: int) -> list[int] | None:
        return cover(alive, cuts, most, self.effort, self.concepts)

    def _minority(self, side: int) -> int:
        return min(side, self.everyone ^ side, key=self.concepts.weight)
