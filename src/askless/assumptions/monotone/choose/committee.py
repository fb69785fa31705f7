"""An estimate of the boundary from yeses and noes: several models, stacked.

Each model is weighed by how well it predicts answers that were left out (Wolpert, "Stacked
Generalization").
"""

from __future__ import annotations

import numpy as np

from askless.assumptions.choosing import probit
from askless.assumptions.monotone.choose import surfaces
from askless.assumptions.monotone.choose.surfaces import Inputs
from askless.points import Bools, Floats, blocks

_WIDEST_FOR_PLANES = 32  # eight planes in more columns take more answers than anyone pays for
_FARTHEST = 30.0  # deviations: a wild row must not ruin the conditioning
_QUANTILES = 129  # finer than the models' steps
_BLOCK_ROWS = 512  # their features stay in the processor's cache

# A fit from nothing takes some answers at random, then those that it predicts worst. These limits
# hold its cost to about that of a hundred questions, however many answers there are.
_AT_RANDOM, _BATCH_GROWTH = 256, 1.3
_WORST_ROUNDS, _WORST_PER_ROUND, _SCREENED = 3, 96, 4096

# To save time, a model with less weight is not consulted, and is refitted one round in three.
_LEAST_WEIGHT, _IDLE_ROUNDS = 0.08, 3
_FULL_SCORE = 4.0  # scores count ever less beyond this, so that no one model can overrule the rest
_EVEN_PULL = 4.0  # the precision of the prior that all models weigh the same


class Committee:
    """Estimates answers for points in which greater is better, like those of `reference`."""

    def __init__(
        self, reference: Floats, points: Floats, answers: Bools, rng: np.random.Generator
    ) -> None:
        spread, width = reference.std(axis=0), reference.shape[1]
        self._centre, self._scale = reference.mean(axis=0), np.where(spread > 0, spread, 1.0)
        self._ranks = [_rank_table(column) for column in reference.T]
        self._models = [surfaces.smooth(self._inputs(reference), rng), surfaces.steps(width)]
        if width <= _WIDEST_FOR_PLANES:
            self._models.append(surfaces.planes(width, rng))
        self._weights = np.full(len(self._models), 1 / len(self._models))
        self._answers = answers[:0]
        self._rarer = int(np.bincount(answers, minlength=2).min())
        self._learned = self._unfitted = self._rounds = 0
        self._start(points, answers, rng)

    def learn(self, point: Floats, answer: bool) -> None:
        """Refits wait until the evidence has grown by a sixteenth, and later by less."""
        self._take(point[None], np.array([answer]))
        self._learned += 1
        self._unfitted += 1
        evidence = 2 * self._rarer + self._learned
        if self._unfitted >= min(1 + evidence // 16, max(8, evidence // 48)):
            self._rounds, self._unfitted = self._rounds + 1, 0
            self._refit(everyone=self._rounds % _IDLE_ROUNDS == 0)

    def scores(self, points: Floats) -> Floats:
        """In deviations: the chance of a yes is `ndtr(score)`."""
        total = np.zeros(len(points))
        for span, block in blocks(points, _BLOCK_ROWS * points.shape[1]):
            inputs = self._inputs(block)
            for weight, model in zip(self._weights, self._models, strict=True):
                if weight >= _LEAST_WEIGHT:
                    total[span] += weight * tempered(model.scores(inputs))
        return total

    def _start(self, points: Floats, answers: Bools, rng: np.random.Generator) -> None:
        """Yeses and noes come in turn, in growing batches: otherwise a mixture gets stuck."""
        turns = np.empty(len(points))
        for side in (answers, ~answers):
            turns[side] = rng.permutation(np.count_nonzero(side))
        most = _AT_RANDOM + _WORST_ROUNDS * _WORST_PER_ROUND
        order = np.argsort(turns, kind="stable")[:_SCREENED]
        first, rest = np.split(order, [most if len(order) <= most else _AT_RANDOM])
        while (taken := len(self._answers)) < len(first):
            batch = first[taken : 4 + int(_BATCH_GROWTH * taken)]
            self._take(points[batch], answers[batch])
            self._refit(everyone=True)
        for _ in range(_WORST_ROUNDS if len(rest) else 0):
            rest = rest[np.argsort(self.scores(points[rest]) * np.where(answers[rest], 1, -1))]
            worst, rest = np.split(rest, [_WORST_PER_ROUND])
            self._take(points[worst], answers[worst])
            self._refit(everyone=True)

    def _take(self, points: Floats, answers: Bools) -> None:
        self._answers = np.concatenate([self._answers, answers])
        inputs = self._inputs(points)
        for model in self._models:
            model.extend(inputs, answers)

    def _refit(self, everyone: bool) -> None:
        for weight, model in zip(self._weights, self._models, strict=True):
            if everyone or weight >= _LEAST_WEIGHT:
                model.refit()
        left_out = tempered(np.array([model.left_out for model in self._models]))
        self._weights = _stack(left_out * np.where(self._answers, 1, -1), self._weights)

    def _inputs(self, points: Floats) -> Inputs:
        scaled = ((points - self._centre) / self._scale).clip(-_FARTHEST, _FARTHEST)
        ranks = [np.interp(x, *table) for x, table in zip(points.T, self._ranks, strict=True)]
        return Inputs(scaled, np.array(ranks).T)


def _rank_table(column: Floats) -> tuple[Floats, Floats]:
    """Values and their ranks, to interpolate between. Equal values share their middle rank."""
    quantiles = np.sort(column)[np.linspace(0, len(column) - 1, _QUANTILES).round().astype(int)]
    values, first, count = np.unique(quantiles, return_index=True, return_counts=True)
    return values, (first + (count - 1) / 2) / (_QUANTILES - 1)


def tempered(scores: Floats) -> Floats:
    return _FULL_SCORE * np.arcsinh(scores.clip(-1e6, 1e6) / _FULL_SCORE)


def _stack(agreements: Floats, weights: Floats) -> Floats:
    """Non-negative probit regression of the answers on the models' scores, by Newton's method.

    `agreements` are the scores, negated for noes, with a row for each model.
    The weights need not sum to 1, so they also correct models that are too sure or too timid.
    """
    count, weights = len(weights), weights.copy()
    agreements = agreements.clip(-_FULL_SCORE, _FULL_SCORE)
    for _ in range(4):
        total = weights @ agreements
        hazards = probit.hazard(total)
        slope = agreements @ hazards - _EVEN_PULL * (weights - 1 / count)
        curvature = (agreements * hazards * (hazards + total)) @ agreements.T + _EVEN_PULL * np.eye(
            count
        )
        free = (weights > 0) | (slope > 0)
        weights[free] += np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        weights = np.maximum(weights, 0)
    weights[weights.argmax()] = max(weights.max(), _LEAST_WEIGHT)
    return weights
