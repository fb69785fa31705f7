"""Lower confidence bounds on coverage that stay valid however often they are looked at.

A region only grows, and held-out points never steer it. So for each k, "the first region that
misses only k of them has a true miss rate above the Clopper-Pearson bound" is one event, fixed in
advance. Sharing delta out among all k makes the bound hold for every region of a run at once.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from askless.assumptions.protocol import NO, YES, Closure
from askless.points import Bools, Floats
from askless.results.evidence import infer_anywhere
from askless.space import Space

_VOLUME_POINTS = 16_384


def most_missed(misses: int, count: int, delta: float) -> float:
    """An upper bound on the share missed, from `misses` among `count` independent points."""
    from scipy.special import betainccinv  # commands that compute no bound start sooner

    if misses >= count:
        return 1.0
    share = delta / ((misses + 1) * (1 + math.log(count)))  # the harmonic sum is below 1 + ln n
    return float(betainccinv(misses + 1, count - misses, share))


def examples_needed(epsilon: float, delta: float) -> int:
    """How many held-out points, all covered, would show a coverage of 1 - epsilon."""
    count = math.ceil(1 / epsilon)
    while most_missed(0, count, delta) > epsilon:
        count = math.ceil(count * 1.05)
    return count


@dataclass(frozen=True, eq=False)
class HeldOutCoverage:
    """Independent held-out examples to measure coverage on or, `by_volume`, uniform points."""

    points: Floats
    delta: float
    by_volume: bool

    @classmethod
    def of_volume(cls, space: Space, delta: float) -> HeldOutCoverage:
        return cls(space.uniform(np.random.default_rng(0), _VOLUME_POINTS), delta, True)

    def bound(self, closure: Closure, covered: Bools | None = None) -> float:
        """The coverage of the region that a closure forces, or of a part that is `covered`."""
        if covered is None:
            covered = infer_anywhere(closure, self.points, YES) == YES
        missed, count = self.points[~covered], len(self.points)
        if not self.by_volume:
            return 1 - most_missed(len(missed), count, self.delta)
        # Of all that is missed, only what is not forced no can belong to the yes-set.
        inside = 1 - most_missed(len(missed), count, self.delta / 2)
        open_points = np.count_nonzero(infer_anywhere(closure, missed, NO) != NO)
        beside = most_missed(int(open_points), count, self.delta / 2)
        return inside / (inside + beside)
