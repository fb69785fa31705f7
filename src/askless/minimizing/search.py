"""Which set to ask next, on the way to one minimal set or to all of them.

A new minimal set must lack an item of each one found so far. So it lies within the complement of
one of their minimal hitting sets, and the list is complete once all those complements have failed
("Dualize and advance", in Gunopulos and others, "Discovering all most specific sentences"). No
method can prove that with fewer calls: nothing else shows that such a complement fails.
"""

from __future__ import annotations

import itertools
import random
from collections.abc import Collection, Iterator

from askless.minimizing.hitting import minimal_hitting_sets
from askless.minimizing.sets import Answers, members, set_of, singles, union, within
from askless.minimizing.shrinking import Shrinking

_VARIANTS = 6  # similar sets that are tried in the place of one that was skipped
_MOST_FOR_ALL_PAIRS = 8
_RECENT = 8  # sets from which the size of the next one is guessed


class Search:
    """Tell it answers in any order, and it goes on from them. `found` has the finished sets."""

    def __init__(self, count: int, all_sets: bool = False) -> None:
        self.answers = Answers(count)
        self.found: list[int] = []
        self._all_sets = all_sets
        self._shrinking: Shrinking | None = None
        self._last_spared = 0
        self._start_over()

    def tell(self, chosen: int, passes: bool | None) -> None:
        """None stands for a skip, or for a call that failed."""
        answers, shrinking = self.answers, self._shrinking
        was_monotone = answers.contradiction is None
        answers.add(chosen, passes)
        smaller = passes and any(within(chosen, found) for found in self.found)
        if smaller or (was_monotone and answers.contradiction is not None):
            self.found, self._shrinking = [], None
            self._start_over()
        elif shrinking is not None and passes is False:
            shrinking.failed(chosen)
        elif shrinking is not None and passes and self._is_new(chosen):
            self._last_spared = shrinking.best & ~chosen
            shrinking.passed(chosen)

    def question(self, pending: Collection[int] = (), workers: int = 1) -> int | None:
        """A set that is neither answered nor pending, or None if there is none for now."""
        while self._all_sets or not self.found:
            self._shrinking = self._shrinking or self._next_shrinking(pending)
            shrinking = self._shrinking
            if shrinking is None:
                return self._next_start(pending)
            if not self.answers.passes(shrinking.best) and shrinking.best not in pending:
                self._shrinking = None  # the full set was presumed to pass, and did not
                continue
            chosen = shrinking.question(pending, workers)
            if chosen is not None or shrinking.open or not self.answers.passes(shrinking.current):
                return chosen
            unasked = (c for c in self._loose_ends(shrinking) if c not in self.answers)
            first = list(itertools.islice(unasked, len(pending) + 1))
            if first:
                return next((chosen for chosen in first if chosen not in pending), None)
            self.found.append(shrinking.best)
            self._shrinking = None
            self._start_over()
        return None

    def is_complete(self) -> bool:
        """Whether it is proved that there is no other minimal set."""
        everything = self.answers.everything
        complements = (everything & ~hitting for hitting in minimal_hitting_sets(self.found))
        return self.answers.contradiction is None and all(map(self.answers.fails, complements))

    def audit_questions(self, rng: random.Random) -> Iterator[int]:
        """Sets whose answers follow if the test is monotone, those that matter most first."""
        answers, kinds = self.answers, list[Iterator[int]]()
        for found in self.found:
            witnesses = answers.witnesses(found)
            # The more other items were there when one was missed, the more its proof assumes.
            order = sorted(witnesses, key=lambda at: (-witnesses[at].bit_count(), rng.random()))
            kinds.append(iter([found & ~(1 << at) for at in order]))
            kinds.append(_between(found, answers.everything, rng))
        if self._all_sets:
            kinds.insert(1, _between(0, max(answers.failed, key=int.bit_count, default=0), rng))
        in_turns = itertools.chain.from_iterable(itertools.zip_longest(*kinds))
        return (chosen for chosen in in_turns if chosen is not None)

    def _is_new(self, chosen: int) -> bool:
        return not any(within(found, chosen) for found in self.found)

    def _next_shrinking(self, pending: Collection[int]) -> Shrinking | None:
        passed = list(filter(self._is_new, self.answers.passed))
        if not passed:
            # While the full set is being asked, other workers may as well presume that it passes.
            waiting = self.answers.everything in pending and not self.found
            return Shrinking(self.answers, self.answers.everything) if waiting else None
        start = passed[0] if self._all_sets else min(passed, key=int.bit_count)
        for chosen in passed:  # a resumed search meets its sets in the order that it found them
            start = chosen if within(chosen, start) else start
        return Shrinking(self.answers, start, self.found[-_RECENT:])

    def _start_over(self) -> None:
        self._hitting = minimal_hitting_sets(list(self.found))
        self._starts: list[int] = []  # complements of hitting sets that have not failed so far

    def _next_start(self, pending: Collection[int]) -> int | None:
        """A largest set that holds none of those found."""
        answers = self.answers
        self._starts = [start for start in self._starts if self._stand_in(start) is not None]
        for start in self._starts:
            if (chosen := self._stand_in(start)) not in pending:
                return chosen
        for hitting in self._hitting:
            start = answers.everything & ~hitting
            if (chosen := self._stand_in(start)) is not None:
                self._starts.append(start)
                if chosen not in pending:
                    return chosen
        return None

    def _stand_in(self, start: int) -> int | None:
        """What to ask for the sake of this set: itself or, if that was skipped, parts of it.

        Parts can lead to another minimal set, but cannot prove that there is none.
        """
        if not self.answers.is_skipped(start):
            return None if start in self.answers else start
        items = members(start & ~union(self.found))
        for size in (1, 1 + len(items) // 8, 1 + len(items) // 2):
            groups = range(0, len(items), size)[: _VARIANTS if size == 1 else None]
            parts = [start & ~set_of(items[first : first + size]) for first in groups]
            if sum(map(self.answers.fails, parts)) >= 2 and size == 1:
                return None  # the skip was not for a lasting reason, and little is left unseen
            if unasked := [part for part in parts if part not in self.answers]:
                return unasked[0]
        return None

    def _loose_ends(self, shrinking: Shrinking) -> Iterator[int]:
        """What is left to ask once every item has been left out, alone or in a group."""
        best = shrinking.best
        if self.answers.contradiction is not None:
            # Only the set without an item now shows that it is needed. Going round from the item
            # that was last spared keeps each round to one call an item.
            in_turn = sorted(singles(best), key=lambda item: item < self._last_spared)
            yield from (best & ~item for item in in_turn)
        blocked = list(singles(best & ~shrinking.needed))
        if len(blocked) > 1:  # some items can only go together, such as a pair of brackets
            few = len(blocked) <= _MOST_FOR_ALL_PAIRS
            pairs = itertools.combinations(blocked, 2) if few else itertools.pairwise(blocked)
            yield best & shrinking.needed
            yield from (best & ~(first | second) for first, second in pairs)
        if self.answers.contradiction is None:
            yield from self._other_witnesses(best, blocked)

    def _other_witnesses(self, best: int, blocked: list[int]) -> Iterator[int]:
        """Larger sets without each item, until those for two items were all skipped too."""
        hopeless = 0
        for item in blocked:
            whole = self.answers.everything & ~item
            others = _between(best & ~item, whole, random.Random(item))
            tried = list(itertools.islice(others, _VARIANTS))
            yield from itertools.islice((c for c in tried if c not in self.answers), 1)
            hopeless += all(map(self.answers.is_skipped, tried))
            if hopeless == 2:
                return


def _between(smallest: int, largest: int, rng: random.Random) -> Iterator[int]:
    """Some random sets between two, in turn near the smaller and halfway."""
    for attempt in range(64):
        extra = largest
        for _ in range(1 if attempt % 2 else 2):
            extra &= rng.getrandbits(largest.bit_length())
        yield smallest | extra
