"""Whether to learn or to test next, and the labels and the bound so far.

All of it follows from the questions in the order of asking and the answers in the order of arrival.
A round of the test is an unbroken run of drawn questions. It starts only when nothing is in
flight, so those two lists tell later which answers its labels rest on.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import chain, takewhile

import numpy as np

from askless.estimating import stopping
from askless.estimating.bound import Bound, Round
from askless.estimating.chooser import Chooser
from askless.estimating.features import Encoding
from askless.estimating.learner import Learner, Reply
from askless.estimating.rows import DistinctRows
from askless.estimating.testing import Progress, rates_for
from askless.points import Bools, Floats

_EXCESS_LOSS = 2.0  # ends the first round: one error that was not foreseen costs more
_PATIENCE_GROWTH = 1.3  # each later round bears that much more, so that there are few
_GIVE_UP = 4  # failures end the test once it would have shown a bound this many times lower


@dataclass(frozen=True)
class Limits:
    """`calls` are left in all. At most `draws` may go to the test, and `kept` are kept for it."""

    calls: float = np.inf
    draws: float = np.inf
    kept: float = 0
    may_learn: bool = True


class Planner:
    """Aims to show that at most `allowed` rows are wrong. Rows go by their numbers in `rows`."""

    def __init__(
        self, rows: DistinctRows, encode: Encoding, seed: int, allowed: int, delta: float
    ) -> None:
        self._rows, self._seed, self._allowed, self._delta = rows, seed, allowed, delta
        self._learner = Learner(encode)
        self._chooser = Chooser(rows, self._learner, seed)
        self._least_draws = stopping.least_draws(len(rows.numbers), allowed, delta)
        self._taken: set[int] = set()
        self._pending: set[int] = set()
        self._truths: dict[int, float] = {}  # 1, 0, or NaN where the oracle gave no answer
        self._first_outcomes: dict[int, float] = {}
        self._answered_by: dict[int, int] = {}
        self._draws: list[tuple[int, set[int]]] = []  # each round's first id, and its rows
        self._rounds: list[Progress] = []
        self._bound: Bound | None = None
        self._upcoming: tuple[object, Round, Floats] | None = None
        self.is_testing = False

    def note(self, id: int, row: int, drawn: bool) -> None:
        """A question was asked, as a draw of the test or in order to learn."""
        self._pending.add(row)
        if row in self._taken:  # a failure is tried again, which neither starts nor ends a round
            return
        self._taken.add(row)
        if drawn and not self.is_testing:
            self._draws.append((id, set()))
        if drawn:
            self._draws[-1][1].add(row)
        self.is_testing = drawn

    def teach(self, reply: Reply) -> None:
        """An answer to learn from. It sets its row's label, but only `settle` vouches for that."""
        self._learner.replies.append(reply)

    def settle(self, id: int, row: int, truth: float) -> None:
        """A question about a row came back as 1 for yes, 0 for no, or NaN for neither."""
        self._pending.discard(row)
        if row < 0 or row in self._answered_by:
            return
        self._taken.add(row)
        self._truths[row] = truth
        self._first_outcomes.setdefault(row, truth)
        if np.isnan(truth):
            self._chooser.failures.append(row)
        else:
            self._answered_by[row] = id

    def propose(self, limits: Limits) -> tuple[int, bool] | None:
        """A row, and whether it is a draw. None to wait for an answer, or if all is done."""
        if self.is_finished():
            return None
        must_test = limits.calls <= limits.kept or not limits.may_learn
        if self.is_testing and limits.draws <= 0:
            return None
        if self.is_testing and (must_test or self._round_goes_well()):
            return self._draw(self._progress()[-1])
        if self.is_testing:
            return None if self._pending else self._lesson()
        if not must_test and not self.has_learned_enough(min(limits.calls, limits.draws)):
            return self._lesson()
        if self._pending or limits.draws <= 0:
            return None
        return self._draw(self._start_round(None, set()))

    def is_met(self) -> bool:
        return len(self._answered_by) == len(self._rows) or (
            bool(self._draws) and self.tested_bound() <= self._allowed
        )

    def is_finished(self) -> bool:
        """Whether the bound is met, or only rows without an answer keep it from being met."""
        if len(self._truths) == len(self._rows) or self.is_met():
            return True
        return (
            bool(self._draws and self._chooser.failures)
            and self.tested_bound(True) <= self._allowed // _GIVE_UP
        )

    def has_learned_enough(self, draws_left: float) -> bool:
        """If the test cannot be finished anyway, learning goes on while any error is expected."""
        outlook, count = self._chooser.outlook(), len(self._learner.replies)
        if draws_left < self._least_draws and outlook.wrong > 0.5:
            return False
        width = self._learner.encode.width
        measured = any(np.isfinite(reply.headroom).any() for reply in self._learner.replies[-1:])
        goal = self._allowed, self._least_draws
        return stopping.has_learned_enough(outlook, count, width, *goal, measured)

    def labels(self) -> tuple[Bools, int]:
        """For each row, and the most rows of the table on which they may be wrong.

        The labels under test stay if the bound is met. Otherwise all answers make better ones.
        """
        if self._draws and self.is_finished():
            return self._progress()[-1].round.labels, self.tested_bound()
        rounds = [progress.round for progress in self._progress()]
        labels = self._estimate(len(self._learner.replies))[0]
        return labels, self._wrong_rows(Bound(rounds, labels, self._rows.copies), self._truths)

    def unanswerable(self) -> list[int]:
        return [row for row in self._chooser.failures if row not in self._answered_by]

    def _lesson(self) -> tuple[int, bool] | None:
        ranking = chain(self._chooser.outlook().ranking.tolist(), range(len(self._rows)))
        return next(((row, False) for row in ranking if row not in self._taken), None)

    def _draw(self, progress: Progress) -> tuple[int, bool] | None:
        """The next draw, unless those in flight will do if they bring no error."""
        row, length = progress.upcoming(self._taken)
        if self._pending and self._bound is not None:
            hoped = {row: float(progress.round.labels[row]) for row in self._pending} | self._truths
            if self._wrong_rows(self._bound, hoped, length) <= self._allowed:
                return None
        return None if row is None else (row, True)

    def _round_goes_well(self) -> bool:
        latest = self._progress()[-1]
        bearable = _EXCESS_LOSS * _PATIENCE_GROWTH ** (len(self._draws) - 1)
        return (
            latest.excess_loss(self._truths) <= bearable
            and latest.expected_wrong <= self._allowed + 1
        )

    def _progress(self) -> list[Progress]:
        for first, drawn in self._draws[len(self._rounds) :]:
            self._rounds.append(self._start_round(first, drawn))
            rounds = [progress.round for progress in self._rounds]
            self._bound = Bound(rounds, rounds[-1].labels, self._rows.copies)
        for progress in self._rounds:
            progress.advance(self._truths)
        return self._rounds

    def _start_round(self, first: int | None, drawn: set[int]) -> Progress:
        """The round that began with the question `first`, or that would begin now."""
        before = np.inf if first is None else first
        count = sum(1 for _ in takewhile(lambda reply: reply.id < before, self._learner.replies))
        answered = [row for row, id in self._answered_by.items() if id < before]
        state = count, len(answered), len(self._rounds)
        if self._upcoming is None or self._upcoming[0] != state:
            labels, doubts = self._estimate(count)
            doubts = np.maximum(doubts, self._unforeseen_share())
            rng = np.random.default_rng([self._seed, 2, *state])
            copies, known = self._rows.copies, np.array(answered, dtype=np.intp)
            round = Round.start(labels, rates_for(doubts), copies, known, rng)
            self._upcoming = state, round, doubts * copies * (round.times > 0)
        return Progress(*self._upcoming[1:], drawn)

    def _estimate(self, count: int) -> tuple[Bools, Floats]:
        """Each row's label and the chance that it is wrong, by the first `count` replies."""
        chances = self._chooser.chances(self._learner.estimate(count), np.arange(len(self._rows)))
        for reply in self._learner.replies[:count]:
            if reply.row >= 0:
                chances[reply.row] = reply.is_yes
        chances = chances.round(6)
        return chances > 0.5, np.minimum(chances, 1 - chances)

    def _unforeseen_share(self) -> float:
        """The least doubt in any row. One surprise is put down to something since learned."""
        surprises = sum(each.surprises(self._first_outcomes) for each in self._rounds)
        return max(0, surprises - 1) / (200 + 2 * sum(len(each.drawn) for each in self._rounds))

    def tested_bound(self, excusing_failures: bool = False) -> int:
        """The most rows on which the labels of the latest round may be wrong."""
        labels, truths = self._progress()[-1].round.labels, self._truths
        if excusing_failures:
            truths = truths | {row: float(labels[row]) for row in self.unanswerable()}
        assert self._bound is not None
        return self._wrong_rows(self._bound, truths)

    def _wrong_rows(
        self, bound: Bound, truths: dict[int, float], length: float | None = None
    ) -> int:
        """With `length`, as if the last round had run that long."""
        lengths = np.array([progress.length for progress in self._rounds])
        if length is not None:
            lengths[-1] = length
        asked, values = np.fromiter(truths, np.intp), np.fromiter(truths.values(), float)
        return bound.wrong_rows(lengths, asked, values, self._delta)
