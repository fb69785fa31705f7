"""Several kinds of boundary at once, weighed by how well each predicts answers left out."""

from __future__ import annotations

import numpy as np
from scipy.special import log_ndtr

from askless.assumptions.monotone.choose.model import surfaces
from askless.assumptions.monotone.choose.model.boxes import Boxes
from askless.assumptions.monotone.choose.model.member import Member, Mirrored, View
from askless.assumptions.monotone.prove import MonotoneView
from askless.assumptions.protocol import NO, YES
from askless.points import Bools, Floats, blocks

_WIDEST_FOR_PLANES = 32  # eight planes in more columns take more answers than anyone pays for
_FARTHEST = 30.0  # deviations: a wild row must not ruin the conditioning
_QUANTILES = 129

# A fit from nothing takes some answers at random, then those that it predicts worst.
_AT_RANDOM, _BATCH_GROWTH = 256, 1.3
_WORST_ROUNDS, _WORST_PER_ROUND, _SCREENED = 3, 96, 4096

_LEAST_WEIGHT = 0.08  # a member below it is not consulted, and is refitted less often
_IDLE_ROUNDS = 3
_SAY = 4.0  # scores count in full up to about this, and ever less beyond it
_EVEN_PULL = 4.0  # the precision of the prior that all members weigh the same


class Committee:
    """Estimates answers for points in which greater is better, like those of `reference`.

    Its cost does not grow with the number of answers, beyond the first few hundred.
    """

    def __init__(
        self, reference: Floats, points: Floats, answers: Bools, rng: np.random.Generator
    ) -> None:
        spread = reference.std(axis=0)
        self._centre, self._scale = reference.mean(axis=0), np.where(spread > 0, spread, 1.0)
        self._ranks = [_rank_table(column) for column in reference.T]
        self._members = _members(self._view(reference), rng)
        self._weights = np.full(len(self._members), 1 / len(self._members))
        self._answers = answers[:0]
        self._rarer = int(np.bincount(answers, minlength=2).min())
        self._learned = self._unfitted = self._rounds = 0
        self._start(points, answers, rng)

    def learn(self, point: Floats, answer: bool) -> None:
        """Refits grow rarer as one more answer comes to matter less."""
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
        for span, block in blocks(points, 512 * points.shape[1]):
            view = self._view(block)
            for weight, member in zip(self._weights, self._members, strict=True):
                if weight >= _LEAST_WEIGHT:
                    total[span] += weight * _tempered(member.scores(view))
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
        view = self._view(points)
        for member in self._members:
            member.extend(view, answers)

    def _refit(self, everyone: bool) -> None:
        for weight, member in zip(self._weights, self._members, strict=True):
            for _ in range(member.sweeps if everyone or weight >= _LEAST_WEIGHT else 0):
                member.sweep()
        left_out = _tempered(np.array([member.left_out for member in self._members]))
        self._weights = _stack(left_out * np.where(self._answers, 1, -1), self._weights)

    def _view(self, points: Floats) -> View:
        scaled = ((points - self._centre) / self._scale).clip(-_FARTHEST, _FARTHEST)
        ranks = [np.interp(x, *table) for x, table in zip(points.T, self._ranks, strict=True)]
        return View(scaled, np.array(ranks).T)


def fit(view: MonotoneView, like: Floats, rng: np.random.Generator) -> Committee:
    """A model of the answers so far, for points that are spread as these are."""
    used = np.arange(len(view.points))
    if len(used) > 512:
        used = np.concatenate([view.front(YES), view.front(NO)])
    points = view.toward(YES, view.points[used])
    return Committee(view.toward(YES, like), points, view.answers[used], rng)


def _members(reference: View, rng: np.random.Generator) -> list[Member]:
    width = reference.scaled.shape[1]
    members = [surfaces.smooth(reference, rng), Boxes(width, rng), Mirrored(Boxes(width, rng))]
    if width <= _WIDEST_FOR_PLANES:
        members += [surfaces.planes(width, rng), Mirrored(surfaces.planes(width, rng))]
        members.append(surfaces.steps(width))
    return members


def _rank_table(column: Floats) -> tuple[Floats, Floats]:
    """Values and their ranks, to interpolate between. Equal values share their middle rank."""
    quantiles = np.sort(column)[np.linspace(0, len(column) - 1, _QUANTILES).round().astype(int)]
    values, first, count = np.unique(quantiles, return_index=True, return_counts=True)
    return values, (first + (count - 1) / 2) / (_QUANTILES - 1)


def _tempered(scores: Floats) -> Floats:
    return _SAY * np.arcsinh(scores.clip(-1e6, 1e6) / _SAY)


def _stack(margins: Floats, weights: Floats) -> Floats:
    """Non-negative probit regression of the answers on the members' scores, by Newton's method.

    The weights need not sum to 1, so they also correct members that are too sure or too timid.
    """
    count, weights = len(weights), weights.copy()
    margins = margins.clip(-_SAY, _SAY)
    for _ in range(4):
        total = weights @ margins
        hazards = np.exp(-total * total / 2 - log_ndtr(total)) / np.sqrt(2 * np.pi)
        slope = margins @ hazards - _EVEN_PULL * (weights - 1 / count)
        curvature = (margins * hazards * (hazards + total)) @ margins.T + _EVEN_PULL * np.eye(count)
        free = (weights > 0) | (slope > 0)
        weights[free] += np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        weights = np.maximum(weights, 0)
    weights[weights.argmax()] = max(weights.max(), _LEAST_WEIGHT)
    return weights
