"""One round of the test: how likely each row is to be drawn, and how far the draws have got."""

from __future__ import annotations

from collections.abc import Container, Mapping

import numpy as np

from askless.estimating.bound import Round
from askless.points import Floats

_LEAST_EXTRA_RATE = 0.03  # costs that share of calls; less, and one surprise would cost far more
_RATE_PER_DOUBT = 120.0  # the number of draws over log(1 / delta), in a usual test
_SURPRISING_RATE = 1.5  # an error on a row with a lower rate was not foreseen


def rates_for(doubts: Floats) -> Floats:
    """The rates at which the test ends soonest, if each row is wrong with these chances.

    Drawing a row more often costs calls, but makes an error there cheaper. The best rate r solves
    1 / (r - 1) + log(1 - 1 / r) = 1 / x, for the x below, and this follows it closely.
    """
    x = _RATE_PER_DOUBT * doubts
    return 1 + _LEAST_EXTRA_RATE + x / (1 + np.sqrt(2 * x))


class Progress:
    """`drawn` holds the rows that were asked as this round's draws.

    Only the draws up to the first that is still out count, since those that come back early are
    not a fair sample. `length` is the time of the last of them.
    """

    def __init__(self, round: Round, doubts: Floats, drawn: set[int]) -> None:
        self.round, self.drawn = round, drawn
        self.expected_wrong = float(doubts.sum())
        self.length = 0.0
        self._missed: list[int] = []
        self._loss_rate = float(doubts @ (-round.rates * np.log1p(-1 / round.rates)))
        self._settled = self._counted = self._issued = 0

    def advance(self, truths: Mapping[int, float]) -> None:
        """Count the draws that have come back. A truth of NaN counts as an error."""
        order = self.round.order
        while self._counted < len(self.drawn) and self._settled < len(order):
            if (row := int(order[self._settled])) not in truths:
                break
            self._settled += 1
            if row in self.drawn:
                self._counted, self.length = self._counted + 1, float(self.round.times[row])
                if truths[row] != self.round.labels[row]:
                    self._missed.append(row)

    def excess_loss(self, truths: Mapping[int, float]) -> float:
        """How much more the errors have cost than was foreseen, in the logarithm of the stake."""
        wrong = [row for row in self._missed if truths[row] != self.round.labels[row]]
        lost = self.round.losses(np.array(wrong, dtype=np.intp), self.length).sum()
        return float(lost - self._loss_rate * self.length)

    def surprises(self, outcomes: Mapping[int, float]) -> int:
        labels, rates = self.round.labels, self.round.rates
        return sum(
            outcomes.get(row) != labels[row] and rates[row] < _SURPRISING_RATE for row in self.drawn
        )

    def upcoming(self, taken: Container[int]) -> tuple[int | None, float]:
        """The next row to draw, if any is left, and the length once those before it are back."""
        order = self.round.order
        while self._issued < len(order) and int(order[self._issued]) in taken:
            self._issued += 1
        row = int(order[self._issued]) if self._issued < len(order) else None
        before = (int(order[k]) for k in range(self._issued - 1, -1, -1))
        return row, next((float(self.round.times[r]) for r in before if r in self.drawn), 0.0)
