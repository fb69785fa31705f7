"""Theorem 3.4: from a learner that works at error 1/18 and risk 1/3 to any error and risk."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from math import ceil, log

import numpy as np

from askless.points import Bools, Indices
from askless.theory.oracle import Ask
from askless.theory.sizes import require_count, require_share, vote_size
from askless.theory.valiant.model import Draw, Learner, replay

_CHUNK = 1 << 16


def majority_vote(weak: Learner, risk: float) -> Learner:
    """Lemma B.1: safe, with error at most 1/3, but for `risk`. Ties vote yes.

    A failed run may hold false positives or nothing, so neither union nor intersection would do.
    """
    runs = vote_size(risk)
    return lambda draw, ask: 2 * np.sum([weak(draw, ask) for _ in range(runs)], axis=0) >= runs


def boost(weak: Learner, weak_examples: int, points: int, error: float, risk: float) -> Learner:
    """Theorem 3.4, for a weak learner that draws at most `weak_examples` on `points` points."""
    require_count(weak_examples=weak_examples, points=points)
    require_share(error=error, risk=risk)

    def learn(draw: Draw, ask: Ask[int]) -> Bools:
        *_, last = boosting_stages(weak, weak_examples, points, error, risk, draw, ask)
        return last

    return learn


def boosting_stages(
    weak: Learner,
    weak_examples: int,
    points: int,
    error: float,
    risk: float,
    draw: Draw,
    ask: Ask[int],
) -> Iterator[Bools]:
    """The output after each scale s = 0, …, ⌈log₃(1/ε)⌉, which misses at most 3^-s."""
    require_share(error=error)
    last = next(s for s in count() if error * 3**s >= 1)
    weights = [3**s for s in range(last + 1)]
    covered = np.zeros(points, dtype=bool)
    for weight in weights:
        scale, chance = 1 / weight, risk * weight / (100 * sum(weights))
        # By Chernoff's bounds, 18 here and 6 and 4 below each fail with at most that chance.
        tested = np.asarray(draw(ceil(18 * log(1 / chance) / scale)))
        if (~covered[tested]).mean() >= 2 * scale / 3:
            needed = weak_examples * vote_size(chance)
            budget = ceil(6 * (needed + 4 * log(1 / chance)) / scale)
            residual = _uncovered_examples(draw, covered, needed, budget)
            if len(residual) >= needed:  # otherwise the scale fails, as the risk allows
                covered = covered | majority_vote(weak, chance)(replay(residual), ask)
        yield covered


def _uncovered_examples(draw: Draw, covered: Bools, needed: int, budget: int) -> Indices:
    """Rejection sampling, which without a budget would not end once everything is covered."""
    kept: list[Indices] = []
    while budget and needed > 0:
        drawn = np.asarray(draw(min(budget, max(needed, _CHUNK))))
        kept.append(drawn[~covered[drawn]])
        budget, needed = budget - len(drawn), needed - len(kept[-1])
    return np.concatenate(kept)
