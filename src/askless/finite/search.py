"""The shallowest tree of tests that tells groups of candidates apart."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice

from askless.finite.bitsets import Effort, Groups, Tests, splits
from askless.finite.cover import cover

_MOST_SUSPECTS = 32  # candidates remembered for having been hard to certify
_OPENING = 300_000  # steps for certificates of the whole class, which often settle the matter
_FIRST_TURN = 3000  # steps
_MOST_REMEMBERED = 4_000_000  # failed version spaces; forgetting them only costs time


def ranked(alive: int, tests: Tests, groups: Groups) -> list[tuple[int, int, int, int]]:
    """For each split of `alive`, best first: its heavier and lighter weight, test and hard side."""
    weight, found = groups.weight, []
    for side, test in tests.items():
        one, other = weight(side), weight(alive ^ side)
        found.append((one, other, test, side) if one > other else (other, one, test, alive ^ side))
    found.sort()
    return found


class TreeSearch:
    """Memoised branch and bound, from a greedy tree down to one that meets the lower bound.

    `plan` maps each version space of the best tree so far to its depth and first test. `lower`
    and `upper` bound the least depth at all times, so a search may be cut short.
    The tests must be able to tell all groups apart.
    """

    def __init__(self, alive: int, tests: Tests, groups: Groups, effort: Effort) -> None:
        self.root, self.groups, self.effort = alive, groups, effort
        self.tests = splits(alive, tests)
        self.plan: dict[int, tuple[int, int]] = {}
        self.lower = (groups.count(alive) - 1).bit_length()
        self._too_shallow: dict[int, int] = {}
        self._suspects: list[int] = []

    def depth(self, alive: int) -> int:
        """Of the planned tree for a version space that has one, or needs none."""
        return self.plan[alive][0] if alive in self.plan else 0

    def run(self, upper: int | None = None) -> None:
        """Search until the bounds meet, given the depth of a tree that is known already."""
        root, tests = self.root, self.tests
        self.plan_greedily()
        upper = self.depth(self.root) if upper is None else min(upper, self.depth(self.root))
        # The cheap bounds go first, so that a search that is cut short has them.
        while self.lower < upper and self._outlasts(root, tests, self.lower):
            self.lower += 1
        with self.effort.at_most(_OPENING):
            while self.lower < upper and not all(self._certificates(root, tests, self.lower)):
                self.lower += 1
        # Either bound may be the easy one to move, so they take turns, for ever longer.
        steps = _FIRST_TURN
        while self.lower < upper:
            for depth in sorted({self.lower, upper - 1}):
                with self.effort.at_most(steps if self.lower < upper - 1 else math.inf):
                    if self.within(root, tests, depth):
                        upper = min(upper, self.depth(self.root))
                    else:
                        self.lower = depth + 1
                        steps //= 2
            steps = 2 * max(steps, _FIRST_TURN)

    def within(self, alive: int, tests: Tests, depth: int) -> bool:
        """Whether a tree of at most this depth exists. If so, it is in the plan."""
        count = self.groups.count(alive)
        if count <= 1 or (alive in self.plan and self.plan[alive][0] <= depth):
            return True
        if (count - 1).bit_length() > depth or self._too_shallow.get(alive, 0) >= depth:
            return False
        self.effort.spend(len(tests))
        if self._branch(alive, tests, depth):
            return True
        if len(self._too_shallow) > _MOST_REMEMBERED:
            self._too_shallow.clear()
        self._too_shallow[alive] = depth
        return False

    def _branch(self, alive: int, tests: Tests, depth: int) -> bool:
        if depth == 1:
            return self._one_test(alive, tests)
        count, room = self.groups.count, 1 << depth - 1
        checks = self._certificates(alive, tests, depth)
        if count(alive) == 2 and not next(checks):
            return False
        tests = fitting = splits(alive, tests)
        if count(alive) > room:
            fitting = {s: t for s, t in tests.items() if count(s) <= room >= count(alive ^ s)}
        failed: list[int] = []
        for _, _, test, hard in ranked(alive, fitting, self.groups):
            for side in (hard, alive ^ hard):
                # A superset of a version space that failed fails too.
                if any(side & part == part for part in failed):
                    break
                if not self.within(side, tests, depth - 1):
                    failed.append(side)
                    if len(failed) == 1 and self._outlasts(alive, tests, depth):
                        return False
                    if not next(checks, True):
                        return False
                    break
            else:
                self._record(alive, test, hard)
                return True
        return False

    def _one_test(self, alive: int, tests: Tests) -> bool:
        one = alive & self.groups.group_of(alive & -alive)
        other = alive ^ one
        for side, test in tests.items():
            if side & alive in (one, other):
                self.plan[alive] = (1, test)
                return True
        return False

    def _outlasts(self, alive: int, tests: Tests, depth: int) -> bool:
        """Whether an oracle that always sides with more groups leaves too many for this depth."""
        count, left = self.groups.count, self.groups.count(alive)
        if left <= 2:
            return False
        losses = sorted((min(count(side), count(alive ^ side)) for side in tests), reverse=True)
        for asked, loss in enumerate(losses[:depth], 1):
            left -= loss
            if left > 1 << depth - asked:
                return True
        return False

    def _certificates(self, alive: int, tests: Tests, depth: int) -> Iterator[bool]:
        """For one candidate after another, whether so few tests can rule out all other groups.

        If not, no tree can either. With two groups, the candidates are the smaller group, and
        those that have failed before come first. Last, or alone, comes the majority vote.
        """
        groups = self.groups
        one = alive & groups.group_of(alive & -alive)
        left = min(one, alive ^ one, key=int.bit_count) if groups.count(alive) == 2 else 0
        while left:
            member = next((suspect for suspect in self._suspects if suspect & left), left & -left)
            cuts = [~side if side & member else side for side in tests]
            found = cover(alive & ~self.groups.group_of(member), cuts, depth, self.effort)
            if found is None:
                others = (suspect for suspect in self._suspects if suspect != member)
                self._suspects = [member, *islice(others, _MOST_SUSPECTS)]
            yield found is not None
            left ^= member
        cuts = [min(side & alive, ~side & alive, key=int.bit_count) for side in tests]
        yield cover(alive, cuts, depth, self.effort, groups) is not None

    def _record(self, alive: int, test: int, side: int) -> None:
        self.plan[alive] = (1 + max(self.depth(side), self.depth(alive ^ side)), test)

    def plan_greedily(self) -> None:
        steps, stack = [], [(self.root, self.tests)]
        while stack:
            alive, tests = stack.pop()
            if self.groups.count(alive) > 1:
                self.effort.spend(len(tests))
                tests = splits(alive, tests)
                _, _, test, side = ranked(alive, tests, self.groups)[0]
                steps.append((alive, test, side))
                stack += [(side, tests), (alive ^ side, tests)]
        for step in reversed(steps):
            self._record(*step)
