"""Sets of items as bit masks, and what the oracle's answers about them prove.

Bit i of a set stands for item i. A test is monotone if adding items never turns a pass into a
failure. Then a set that fails proves that all of its subsets fail.
"""

from __future__ import annotations

import copy
import functools
import operator
from collections.abc import Iterable, Iterator

import numpy as np

from askless.points import Indices


def members(chosen: int) -> Indices:
    """The positions of a set's items, in rising order."""
    packed = np.frombuffer(chosen.to_bytes((chosen.bit_length() + 7) // 8, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(packed, bitorder="little"))


def set_of(positions: Indices | Iterable[int]) -> int:
    at = positions if isinstance(positions, np.ndarray) else np.fromiter(positions, np.intp)
    bits = np.zeros(int(at.max(initial=0)) + 1, dtype=bool)
    bits[at] = True
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")


def singles(chosen: int) -> Iterator[int]:
    """Each item of a set, as a set of its own."""
    return (1 << position for position in members(chosen).tolist())


def union(sets: Iterable[int]) -> int:
    return functools.reduce(operator.or_, sets, 0)


def within(part: int, whole: int) -> bool:
    return part & whole == part


class Answers:
    """The sets that passed, that failed and that got no answer.

    `contradiction` is a set that passed and a larger one that failed, if the test has shown itself
    not to be monotone.
    """

    def __init__(self, count: int) -> None:
        self.everything = (1 << count) - 1
        self.passed: list[int] = []
        self.failed: list[int] = []
        self.contradiction: tuple[int, int] | None = None
        self._said: dict[int, bool | None] = {}

    def __contains__(self, chosen: int) -> bool:
        return chosen in self._said

    def add(self, chosen: int, passes: bool | None) -> None:
        """None stands for a skip, or for a call that failed."""
        self._said[chosen] = passes
        if passes is None:
            return
        (self.passed if passes else self.failed).append(chosen)
        if self.contradiction is None:
            if passes:
                pairs = ((chosen, other) for other in self.failed if chosen & other == chosen)
            else:
                pairs = ((other, chosen) for other in self.passed if other & chosen == other)
            self.contradiction = next(pairs, None)

    def copy(self) -> Answers:
        """One that later answers leave as it is."""
        other = copy.copy(self)
        other.passed, other.failed = list(self.passed), list(self.failed)
        other._said = dict(self._said)
        return other

    def passes(self, chosen: int) -> bool:
        return self._said.get(chosen) is True

    def fails(self, chosen: int) -> bool:
        return self._said.get(chosen) is False

    def is_skipped(self, chosen: int) -> bool:
        return self._said.get(chosen, False) is None

    def witnesses(self, chosen: int) -> dict[int, int]:
        """By position, for each item shown to be needed: a failed set with all the others in it.

        Unless the test is monotone, that set must hold nothing else.
        """
        found: dict[int, int] = {}
        for failed in sorted(self.failed, key=int.bit_count, reverse=True):  # the smallest stays
            missing = chosen & ~failed
            if missing.bit_count() == 1 and (self.contradiction is None or within(failed, chosen)):
                found[missing.bit_length() - 1] = failed
        return found
