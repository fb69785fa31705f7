"""The two lower bounds, as games that any learner can play."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from math import comb, floor

import numpy as np

from askless.theory.oracle import Oracle
from askless.theory.sizes import require_count, require_share
from askless.theory.valiant.model import Learner, examples, examples_first, succeeds


@dataclass(frozen=True)
class Adversary:
    """Hides `positives` of the `points` at random, and draws examples uniformly from them.

    With `budget` examples and `budget` queries, no learner succeeds more often than `bound`.
    """

    points: int
    positives: int
    budget: int
    error: Fraction
    bound: Fraction

    def play(self, learner: Learner, rounds: int = 1000, seed: int = 0) -> float:
        """The share of rounds in which the learner is safe and misses at most `error`."""
        require_count(rounds=rounds)
        rng, wins = np.random.default_rng(seed), 0
        rationed = examples_first(learner, self.budget)
        for _ in range(rounds):
            target = rng.permutation(self.points) < self.positives
            oracles = examples(target, rng), Oracle[int](target, self.budget)
            wins += succeeds(rationed(*oracles), target, self.error)
        return wins / rounds


def hidden_subset(budget: int, error: float | Fraction = Fraction(1, 3)) -> Adversary:
    """Theorem 3.10: 4M + 1 positives among 9M + 2 shattered points."""
    require_count(0, budget=budget)
    require_share(0.5, error=error)
    winnable = 2**budget * comb(7 * budget + 1, 2 * budget)
    bound = Fraction(winnable, comb(8 * budget + 2, 3 * budget + 1))
    return Adversary(9 * budget + 2, 4 * budget + 1, budget, Fraction(error), bound)


def hidden_negative(budget: int, error: float | Fraction = Fraction(1, 4)) -> Adversary:
    """Theorem 4.2(2): one negative, on the fewest points that put the bound below 1/2."""
    require_count(0, budget=budget)
    require_share(0.5, error=error)
    error = Fraction(error)
    points = floor((3 * budget + 2 - 2 * error) / (1 - 2 * error)) + 1
    bound = (budget + error * (points - 1) + 1) / (points - budget)
    return Adversary(points, points - 1, budget, error, bound)
