"""A bound on the wrong labels that holds whatever the oracle, and however often it is looked at.

In a *round* the labels are frozen, and each unasked row is drawn at an exponential time, at a rate
above 1 that is higher for a doubtful row. We bet on every row that is in fact wrong: the stake on
it grows like exp(time) until it is drawn, and then shrinks by the factor 1 - 1 / rate. That is a
fair bet, so the product over all wrong rows and all rounds is a martingale that starts at 1, and
by Ville's inequality it ever reaches 1 / delta with probability at most delta. The bound is the
most rows that could be wrong without it having done so. Copies of a row speed up its clock.

Labels may change between rounds at no cost in delta: a row counts only for the time during which
it carried its label. See Waudby-Smith and Ramdas, "Estimating Means of Bounded Random Variables by
Betting", for bounds of this kind. Nothing here trusts a model: bad rates only cost calls.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askless.points import Bools, Floats, Indices


@dataclass(frozen=True, eq=False)
class Round:
    """For each distinct row: its frozen label, its rate, and when it is drawn.

    A row that was answered before the round has the time 0, and takes no part.
    """

    labels: Bools
    rates: Floats
    times: Floats

    @classmethod
    def start(
        cls,
        labels: Bools,
        rates: Floats,
        copies: Floats,
        answered: Indices,
        rng: np.random.Generator,
    ) -> Round:
        times = rng.standard_exponential(len(labels)) / (rates * copies)
        times[answered] = 0.0
        return cls(labels, rates, times)

    @cached_property
    def order(self) -> Indices:
        """The rows that take part, as they are drawn."""
        return np.argsort(self.times)[np.count_nonzero(self.times == 0) :]

    def losses(self, rows: Indices, until: float) -> Floats:
        """Minus the logarithm of the factor that each row's stake shrank by, if it is wrong."""
        drawn = (self.times[rows] > 0) & (self.times[rows] <= until)
        return -np.log1p(-1 / self.rates[rows]) * drawn


class Bound:
    """For one set of final labels. Rows that carried the same labels throughout are counted
    together, so that each look costs only as much as the rows that were asked."""

    def __init__(self, rounds: Sequence[Round], labels: Bools, copies: Floats) -> None:
        self._rounds, self._labels, self._copies = rounds, labels, copies
        self._kinds = np.zeros(len(labels), dtype=np.intp)
        agrees = np.ones((1, 0), dtype=bool)  # by kind and round
        for round in rounds:
            split = 2 * self._kinds + (round.labels == labels)
            present = np.flatnonzero(np.bincount(split))
            self._kinds = np.searchsorted(present, split)
            agrees = np.column_stack([agrees[present // 2], present % 2 == 1])
        self._agrees, self._sizes = agrees, np.bincount(self._kinds, copies) * 1.0

    def wrong_rows(self, lengths: Floats, asked: Indices, truths: Floats, delta: float) -> int:
        """The most rows, not among those `asked`, that may have a wrong label.

        Round r ran for the time `lengths[r]`, and every row that it drew by then must be among
        `asked`. `truths` is 1 for a yes, 0 for a no, and NaN where the oracle gave no answer.
        """
        if_no, if_yes = self._gains(lengths, asked)
        # Without an answer, take whichever is worse for the bet.
        won = np.where(
            np.isnan(truths), np.minimum(if_no, if_yes), np.where(truths == 1, if_yes, if_no)
        ).sum()
        sizes = self._sizes - np.bincount(self._kinds[asked], self._copies[asked], len(self._sizes))
        if_right, if_wrong = ~self._agrees @ lengths, self._agrees @ lengths
        room = np.log(1 / delta) - won - sizes @ if_right
        return _most_within(room, if_wrong - if_right, sizes)

    def _gains(self, lengths: Floats, rows: Indices) -> Floats:
        """The logarithm of each row's stake if it is a no, and if it is a yes."""
        gains = np.zeros((2, len(rows)))
        for round, length in zip(self._rounds, lengths, strict=True):
            grown = self._copies[rows] * np.minimum(round.times[rows], length)
            wrong_if = (~round.labels[rows]).astype(int)
            gains[wrong_if, np.arange(len(rows))] += grown - round.losses(rows, length)
        return gains


def _most_within(room: float, costs: Floats, sizes: Floats) -> int:
    """The most items whose costs add up to at most `room`, given `sizes` items at each cost."""
    count = 0.0
    for cost, size in sorted(zip(costs.tolist(), sizes.tolist(), strict=True)):
        taken = size if cost * size <= max(room, 0) else max(room, 0) // cost
        count, room = count + taken, room - taken * cost
    return int(count)
