"""The estimate after any number of answers.

Models are fitted at fixed steps along the list of answers, each fit starting from the last. So the
estimate depends on that list alone, and a resumed run repeats it.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from askless.estimating.committee import Committee
from askless.estimating.features import Encoding, Features
from askless.points import Floats

_OPENING = 8  # answers before the first fit
_STEP_SHARE = 16  # a step comes when the answers have grown by one part in this many
_REVIEW_GROWTH = 1.3  # models are tuned again when the answers have grown by this factor
_MEMORY = 0.97  # of the record of errors, for each answer
_PRIOR_ERRORS = 1.0  # so that a short record says little


@dataclass(frozen=True, eq=False)
class Reply:
    """The answer to question `id`. `chosen` says that it was asked in order to learn.

    `row` is -1 for a made-up point. `headroom` has an entry for each criterion, and a no has a
    negative one.
    """

    id: int
    point: Floats
    row: int
    headroom: Floats
    chosen: bool

    @property
    def is_yes(self) -> bool:
        return not (self.headroom < 0).any()


@dataclass(frozen=True, eq=False)
class Estimate:
    """A committee for each criterion, which has seen the first `count` replies.

    `expected` and `made` are the errors that earlier estimates lately expected on new answers, and
    those that they made.
    """

    count: int = 0
    committees: tuple[Committee, ...] = ()
    expected: float = 0.0
    made: float = 0.0

    @property
    def calibration(self) -> float:
        """The factor by which its doubts have lately been too large."""
        return min(1.0, (self.made + _PRIOR_ERRORS) / (self.expected + _PRIOR_ERRORS))

    def chance(self, rows: Features) -> Floats:
        """The chance of a yes."""
        chances = np.full(len(rows), 1.0 if self.count else 0.5)
        for committee in self.committees:
            hopeful = chances > 1e-6
            chances[hopeful] *= committee.chance(rows if hopeful.all() else rows[hopeful])
        return chances.clip(0, 1)


class Learner:
    """Append to `replies` as they arrive. `reviewed` is the estimate as of the last review."""

    def __init__(self, encode: Encoding) -> None:
        self.encode = encode
        self.replies: list[Reply] = []
        self.reviewed = self._estimate = Estimate()
        self._scanned = 0

    def estimate(self, count: int) -> Estimate:
        """From all of the first `count` replies. Cheapest if `count` never falls."""
        estimate = self.last_step(count)
        if estimate.count == count:
            return estimate
        return self._fitted(estimate, count, review=not self.replies[count - 1].chosen)

    def last_step(self, count: int) -> Estimate:
        """The estimate that questions are chosen by, which may lack the last few replies."""
        if count < self._scanned:
            self.reviewed = self._estimate = Estimate()
            self._scanned = 0
        for n in range(self._scanned + 1, count + 1):
            chosen, last = self.replies[n - 1].chosen, self._estimate.count
            growth = _REVIEW_GROWTH if chosen else 2
            # What random or imported answers show is taken in as soon as choosing starts again.
            resumes = chosen and n > 1 and not self.replies[n - 2].chosen
            if n >= _OPENING and (resumes or n >= growth * self.reviewed.count):
                self.reviewed = self._estimate = self._fitted(self._estimate, n, review=True)
            elif chosen and last and n - last >= max(2, last // _STEP_SHARE):
                self._estimate = self._fitted(self._estimate, n, review=False)
        self._scanned = count
        return self._estimate

    def features(self, count: int) -> Features:
        return self.encode(np.array([reply.point for reply in self.replies[:count]]))

    def _fitted(self, estimate: Estimate, count: int, review: bool) -> Estimate:
        rows = self.features(count)
        headroom = np.array([reply.headroom for reply in self.replies[:count]]).T
        before = estimate.committees or [Committee()] * len(headroom)
        after = [
            committee.refit(rows[known], column[known], review)
            for committee, column, known in zip(before, headroom, ~np.isnan(headroom), strict=True)
        ]
        new = self.replies[estimate.count : count]
        chances = estimate.chance(rows[estimate.count :]).round(6)
        missed = np.count_nonzero((chances > 0.5) != [reply.is_yes for reply in new])
        kept = _MEMORY ** len(new)
        expected = kept * estimate.expected + float(np.minimum(chances, 1 - chances).sum())
        return Estimate(count, tuple(after), expected, kept * estimate.made + int(missed))
