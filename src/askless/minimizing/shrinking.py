"""From a set that passes to a minimal one, by leaving out groups of neighbouring items.

A group whose absence fails holds a needed item, and goes on doing so as the set shrinks. Such a
group is called a clause. A clause of one item shows that this item is needed.

The search runs from the last item to the first, since items tend to depend on earlier ones.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from askless.minimizing.gaps import GapModel, best_size
from askless.minimizing.sets import Answers, members, set_of, union, within
from askless.points import Indices

_FAILURES_TO_DOUBT = 4  # in a row, after which a set that is only presumed to pass is asked


class Shrinking:
    """`best` is the smallest set that passed. `current` is the set that groups are left out of.

    The two differ only when questions run side by side. If two groups can each be left out, both
    are presumed spare until that is confirmed or fails. After a failure, questions are nested for a
    while, which presumes nothing and gains less from each worker.
    """

    def __init__(self, answers: Answers, start: int, found: Sequence[int] = ()) -> None:
        self._answers = answers
        self._count = answers.everything.bit_length()
        self._backward = True
        self._model = GapModel(self._count, [self._gaps(other, -1) for other in found])
        self.best = self.current = self._sweep_start = start
        self._failures = self._wrong_guesses = self._nested_until = 0
        self._rebuild()

    @property
    def open(self) -> int:
        """The items that are not yet known to be needed, or to be skipped when left out."""
        return self.current & ~self.needed & ~self._blocked

    def passed(self, chosen: int) -> None:
        self._failures = 0
        self.best = min(self.best, chosen, key=int.bit_count)
        if within(chosen, self.current) or (self.open and not self._is_nested()):
            self.current &= chosen
            self._narrow()
        elif self.best == chosen:
            self.current = chosen
            self._rebuild()

    def failed(self, chosen: int) -> None:
        self._failures += 1
        self._clauses.append(~chosen)
        self._narrow()

    def question(self, pending: Collection[int], workers: int) -> int | None:
        """The next set to ask, or None if the sweep is over or must wait for `pending` ones."""
        while True:
            if self.current != self.best and self._answers.is_skipped(self.current):
                self._take_back_guess()
            doubtful = workers == 1 or not self.open or self._failures >= _FAILURES_TO_DOUBT
            if self.current != self.best and doubtful and self.current not in pending:
                return self.current
            if not self.open:
                if self.current != self.best or not self._sweep_again():
                    return None
                continue
            options = self._options(pending, workers)
            for chosen in options:
                if chosen not in self._answers:
                    return None if chosen in pending else chosen
            if not options:
                return None
            self._skip_clauses.append(~options[0])
            self._narrow()

    def _options(self, pending: Collection[int], workers: int) -> list[int]:
        """The best question, and a similar one in case that was skipped."""
        left_out = [self.current & ~chosen for chosen in pending]
        left_out = [group for group in left_out if within(group, self.open)]
        spread = workers > 1 and not self._is_nested()
        items = self._free_stretch(left_out) if spread else self._in_order(self.open)
        if not len(items):
            return []
        sure = self._sure_to_fail(items)
        *gaps, since = self._gaps(self.needed, int(items[0]))
        self._model.learn(gaps)
        chance = self._model.spare_chance(since, sure or len(items), sure is not None)
        taken = [] if spread else [group.bit_count() for group in left_out]
        largest = len(items) if sure is None else sure - 1
        size = best_size(chance, largest, taken)
        if size is None:
            return []
        if spread:
            size = min(size, -(-self._work_left(left_out) // workers))
        sizes = [size, size - 1] if size > 2 else [size]
        return [self.current & ~set_of(items[:size]) for size in sizes]

    def _in_order(self, chosen: int) -> Indices:
        return members(chosen)[:: -1 if self._backward else 1]

    def _free_stretch(self, left_out: list[int]) -> Indices:
        """The first open items that no worker is busy with, up to where another clause begins."""
        items, free = self._in_order(self.open), self.open & ~union(left_out)
        is_free = np.isin(items, members(free), kind="table")
        start = int(is_free.argmax()) if free else len(items)
        items, stops = items[start:], ~is_free[start:]
        firsts = [self._in_order(clause)[0] for clause in self._clauses + self._skip_clauses]
        stops[1:] |= np.isin(items[1:], firsts)
        return items[: int(stops.argmax())] if stops.any() else items

    def _work_left(self, left_out: list[int]) -> int:
        """How many items the workers share, if the groups that no clause points to prove spare."""
        suspects = union(self._clauses)
        return (self.open & (suspects | ~union(left_out)) if suspects else self.open).bit_count()

    def _sure_to_fail(self, items: Indices) -> int | None:
        """The fewest of these items, from the first on, that hold a whole clause."""
        stretch = set_of(items)
        clauses = [c for c in self._clauses + self._skip_clauses if within(c, stretch)]
        if not clauses:
            return None
        if self._backward:
            return int(np.sum(items >= max(c & -c for c in clauses).bit_length() - 1))
        return int(np.sum(items < min(clauses).bit_length()))

    def _gaps(self, needed: int, position: int) -> list[int]:
        """The spare items before each needed one up to this position, and after the last."""
        steps = np.append(self._in_order(needed), position)
        steps = self._count - 1 - steps if self._backward else steps
        gaps: list[int] = (np.diff(steps[steps <= steps[-1]], prepend=-1) - 1).tolist()
        return gaps

    def _sweep_again(self) -> bool:
        """Items whose absence was skipped may be spare by now: try them from the other end."""
        if not self._blocked & ~self.needed or self.current == self._sweep_start:
            return False
        self._sweep_start, self._backward = self.current, not self._backward
        self._rebuild()
        return True

    def _is_nested(self) -> bool:
        return self.needed.bit_count() < self._nested_until

    def _take_back_guess(self) -> None:
        self.current = self.best
        self._rebuild()
        self._nested_until = self.needed.bit_count() + 2**self._wrong_guesses
        self._wrong_guesses += 1

    def _rebuild(self) -> None:
        self.needed = self._blocked = 0
        self._clauses = [~chosen for chosen in self._answers.failed]
        self._skip_clauses: list[int] = []  # they guide the search as clauses do, and prove nothing
        self._narrow()

    def _narrow(self) -> None:
        """Bring the clauses up to date with the current set. Those that are settled are dropped."""
        clauses = [clause & self.current for clause in self._clauses]
        if self.current != self.best and (0 in clauses or not within(self.needed, self.current)):
            self._take_back_guess()
            return
        skips = [clause & self.current for clause in self._skip_clauses]
        self.needed = self.needed & self.current | _lone_items(clauses)
        self._blocked = self._blocked & self.current | _lone_items(skips)
        settled = self.needed | self._blocked
        self._clauses = [clause for clause in clauses if clause and not clause & self.needed]
        self._skip_clauses = [clause for clause in skips if clause and not clause & settled]


def _lone_items(clauses: list[int]) -> int:
    return union(clause for clause in clauses if clause.bit_count() == 1)
