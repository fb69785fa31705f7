"""Boundaries where a point must reach every threshold of at least one of a few boxes."""

from __future__ import annotations

import numpy as np
from scipy.special import ndtri

from askless.assumptions.monotone.choose.model.member import Member, View, chance_of, sites
from askless.points import Bools, Floats

_THRESHOLDS = 120  # in all boxes together
_NOISE = 0.002**2  # in ranks: how sharp a threshold can become
_DAMPING = 0.3
_STRAY = 1e-4  # the chance of an answer that no box explains, which then bends none


class Boxes(Member):
    """Independent Gaussian thresholds on ranks. Arrays run over box, column and answer."""

    sweeps = 4

    def __init__(self, width: int, rng: np.random.Generator) -> None:
        shape = (min(24, max(2, _THRESHOLDS // width)), width, 1)
        # The wider the table, the lower the thresholds that leave a few points in a box.
        typical = 0.5 - 0.5 * max(0.0, ndtri(0.03 ** (1 / width)))
        # A number here is minus a threshold, so that a test is: rank + number > 0.
        self._precision = np.full(shape, 0.35**-2)
        self._shift = -rng.normal(typical, 0.25, shape) * self._precision
        self._precisions, self._shifts = np.zeros((2, *shape[:2], 0))
        self._ranks = np.empty((width, 0))
        self._answers = np.empty(0, dtype=bool)
        self.left_out = np.empty(0)

    def extend(self, view: View, answers: Bools) -> None:
        precisions, shifts, scores = _sites(view.ranks.T, self._precision, self._shift, answers)
        share = 1.0 if len(answers) == 1 else _DAMPING
        self._ranks = np.hstack([self._ranks, view.ranks.T])
        self._answers = np.concatenate([self._answers, answers])
        self._precisions = np.dstack([self._precisions, share * precisions])
        self._shifts = np.dstack([self._shifts, share * shifts])
        self.left_out = np.concatenate([self.left_out, scores])
        self._add(share * precisions, share * shifts)

    def sweep(self) -> None:
        without = self._precision - self._precisions, self._shift - self._shifts
        precisions, shifts, self.left_out = _sites(self._ranks, *without, self._answers)
        precisions = _DAMPING * (precisions - self._precisions)
        shifts = _DAMPING * (shifts - self._shifts)
        self._precisions += precisions
        self._shifts += shifts
        self._add(precisions, shifts)

    def scores(self, view: View) -> Floats:
        ranks = np.ascontiguousarray(view.ranks.T)
        scores = (ranks + self._shift / self._precision) / np.sqrt(1 / self._precision + _NOISE)
        return scores.min(axis=1).max(axis=0)

    def _add(self, precisions: Floats, shifts: Floats) -> None:
        self._precision += precisions.sum(axis=2, keepdims=True)
        self._shift += shifts.sum(axis=2, keepdims=True)


def _sites(
    ranks: Floats, precision: Floats, shift: Floats, answers: Bools
) -> tuple[Floats, Floats, Floats]:
    variances = 1 / precision
    means = ranks + shift * variances
    tests = means / np.sqrt(variances + _NOISE)
    chances = chance_of(tests)
    inside = chances.prod(axis=1, keepdims=True)
    no = (1 - inside).prod(axis=0)
    pulls = inside / (1 - inside) * no / np.where(answers, 1 - no + _STRAY, -no - _STRAY)
    precisions, shifts = sites(means, variances, _NOISE, chances, pulls)
    return precisions, shifts - precisions * ranks, tests.min(axis=1).max(axis=0)
