"""Active learning: which rows would teach the most, and how much is left to learn.

Most questions go where the estimate is in doubt. The others go far from every answer that agrees
with the estimate there, which is how a rare class or an overlooked limit turns up.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from askless.estimating.learner import Estimate, Learner
from askless.estimating.rows import DistinctRows
from askless.points import Bools, Floats, Indices

_SAMPLE = 10_000  # rows that are looked at after each review
_SHORTLIST = 800  # of those, about how many are looked at after each step
_EXPLORE_EVERY = 6  # questions; while all answers agree, every other one explores
_MOST_EXPLORED = 32  # between two reviews
_NEIGHBOURS = 1024  # the most answers that distances are taken to
_JITTER = 0.4  # by which doubts are shuffled, so that a batch is not all in one place
_BLOCK = 4096


@dataclass(frozen=True, eq=False)
class Outlook:
    """What an estimate says of the rows that it has not seen, judging by a sample.

    `ranking` lists rows to ask, best first. `wrong` is the number of wrong labels to expect, and
    `mended` how many of them asking one row mends outright. `rarer` is the size of the rarer class,
    or 0 while all answers agree.
    """

    ranking: Indices
    wrong: float
    mended: float
    rarer: float


@dataclass(frozen=True, eq=False)
class _Shortlist:
    """Rows drawn mostly where an estimate is in doubt, and how many each stands for."""

    estimate: Estimate
    numbers: Indices
    stands_for: Floats
    remote: Indices
    rarer: float


class Chooser:
    """Append to `failures` the rows that the oracle gave no answer for."""

    def __init__(self, rows: DistinctRows, learner: Learner, seed: int) -> None:
        self.failures: list[int] = []
        self._rows, self._learner, self._seed = rows, learner, seed
        self._shortlist: _Shortlist | None = None
        self._outlook: tuple[object, Outlook] | None = None

    def outlook(self) -> Outlook:
        estimate = self._learner.last_step(len(self._learner.replies))
        state = estimate, len(self.failures)
        if self._outlook is None or self._outlook[0] != state:
            if self._shortlist is None or self._shortlist.estimate is not self._learner.reviewed:
                self._shortlist = self._sample(self._learner.reviewed)
            self._outlook = state, self._look(estimate, self._shortlist)
        return self._outlook[1]

    def chances(self, estimate: Estimate, numbers: Indices) -> Floats:
        """The chance that each of these rows is a yes."""
        parts = np.split(numbers, range(_BLOCK, len(numbers), _BLOCK))
        encoded = (self._learner.encode(self._rows.points(part)) for part in parts)
        return np.concatenate([estimate.chance(rows) for rows in encoded])

    def _sample(self, estimate: Estimate) -> _Shortlist:
        rng, total = np.random.default_rng([self._seed, 0, estimate.count]), len(self._rows)
        numbers = rng.choice(total, min(total, max(_SAMPLE, 8 * estimate.count)), replace=False)
        stands_for = self._rows.copies[numbers] * total / len(numbers)
        chances = self.chances(estimate, numbers)
        rarer = float(min(stands_for @ chances, stands_for @ (1 - chances)))
        worth = np.sqrt(np.minimum(chances, 1 - chances).clip(1e-5))
        worth *= self._unseen(numbers, estimate.count)
        odds = np.minimum(1, worth * max(_SHORTLIST, estimate.count) / max(worth.sum(), 1e-9))
        kept = rng.random(len(numbers)) < odds
        remote = self._remote(numbers[:_SAMPLE], chances[:_SAMPLE] > 0.5, estimate.count)
        return _Shortlist(estimate, numbers[kept], stands_for[kept] / odds[kept], remote, rarer)

    def _remote(self, numbers: Indices, labels: Bools, count: int) -> Indices:
        """Farthest-first traversal, with distances only between points of the same label."""
        if not count:
            return numbers[:0]
        rows, gaps = self._plain(numbers), np.full(len(numbers), np.inf)
        stride = 1 + count // _NEIGHBOURS
        asked = self._learner.features(count).plain[::stride]
        answers = np.array([reply.is_yes for reply in self._learner.replies[:count:stride]])
        for label in set(answers):
            near, these = asked[answers == label], rows[labels == label]
            nearest = (these @ (-2 * near.T) + (near**2).sum(axis=1)).min(axis=1)
            gaps[labels == label] = nearest + (these**2).sum(axis=1)
        lengths, picked = (rows**2).sum(axis=1), []
        for _ in range(min(_MOST_EXPLORED, 2 + count // 4)):
            picked.append(far := int(gaps.round(6).argmax()))
            squares = lengths - 2 * (rows @ rows[far]) + lengths[far]
            np.minimum(gaps, squares, out=gaps, where=labels == labels[far])
        return numbers[picked]

    def _look(self, estimate: Estimate, shortlist: _Shortlist) -> Outlook:
        count = estimate.count
        open_rows = self._promising(shortlist.numbers, count)
        numbers, stands_for = shortlist.numbers[open_rows], shortlist.stands_for[open_rows]
        chances = self.chances(estimate, numbers)
        doubts, copies = np.minimum(chances, 1 - chances), self._rows.copies[numbers]
        rng = np.random.default_rng([self._seed, 1, count])
        worth = (doubts + 1e-9) * np.sqrt(copies) * (1 - _JITTER * rng.random(len(numbers)))
        order = np.argsort(-worth, kind="stable")

        two_sided = len({reply.is_yes for reply in self._learner.replies[:count]}) == 2
        every = _EXPLORE_EVERY if two_sided else 2
        remote = shortlist.remote[self._promising(shortlist.remote, count)]
        slots = np.minimum(-count % every + (every - 1) * np.arange(len(remote)), len(order))
        return Outlook(
            ranking=np.insert(numbers[order], slots, remote),
            # A doubt is a tail's area, so it errs more the further out in the tail it is.
            wrong=float(stands_for @ doubts) * estimate.calibration**2,
            mended=float((doubts * copies)[order[:8]].sum() / 8) * estimate.calibration,
            rarer=max(shortlist.rarer, 1.0) * two_sided,
        )

    def _promising(self, numbers: Indices, count: int) -> Bools:
        """Not yet answered, and not nearer to two failures than to any answer."""
        promising = self._unseen(numbers, count)
        if count and len(self.failures) >= 2:
            rows, failed = self._plain(numbers), self._plain(np.array(self.failures[-_NEIGHBOURS:]))
            to_answers = cdist(rows, self._learner.features(count).plain[-_NEIGHBOURS:]).min(axis=1)
            promising &= np.partition(cdist(rows, failed), 1, axis=1)[:, 1] > to_answers
        return promising

    def _unseen(self, numbers: Indices, count: int) -> Bools:
        return ~np.isin(numbers, [reply.row for reply in self._learner.replies[:count]])

    def _plain(self, numbers: Indices) -> Floats:
        return self._learner.encode(self._rows.points(numbers)).plain
