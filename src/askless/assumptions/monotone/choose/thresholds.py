"""A model of a boundary with corners: a point must reach every threshold of one of a few boxes.

The thresholds are independent Gaussians on ranks, fitted by expectation propagation.
"""

from __future__ import annotations

import numpy as np
from scipy.special import ndtri

from askless.assumptions.choosing import probit
from askless.assumptions.monotone.choose.surfaces import Inputs
from askless.assumptions.protocol import YES
from askless.points import Bools, Floats

_THRESHOLDS, _MOST_BOXES = 120, 24  # in all: a refit then costs about as much as the other models'
_NOISE = 0.002**2  # in ranks: how sharp a threshold can become
_DAMPING, _SWEEPS = 0.3, 4  # boxes compete for each answer, so they must move slowly
_STRAY = 1e-4  # the chance of an answer that no box explains, which then bends none


class Thresholds:
    """The boxes hold the answers of one `side`. Arrays run over box, column and answer.

    Its methods are those of `Surfaces`.
    """

    def __init__(self, width: int, side: int, rng: np.random.Generator) -> None:
        shape = (min(_MOST_BOXES, max(2, _THRESHOLDS // width)), width, 1)
        # The wider the table, the lower the thresholds that leave 3% of the points in a box.
        typical = 0.5 - 0.5 * max(0.0, ndtri(0.03 ** (1 / width)))
        # A number here is minus a threshold, so that a test is: rank + number > 0. The boxes
        # start scattered, and each is free to move over most of the ranks.
        self._precision = np.full(shape, 0.35**-2)
        self._shift = -rng.normal(typical, 0.25, shape) * self._precision
        self._precisions, self._shifts = np.zeros((2, *shape[:2], 0))
        self._side, self._ranks = side, np.empty((width, 0))
        self._inside = np.empty(0, dtype=bool)
        self.left_out: Floats = np.empty(0)

    def extend(self, inputs: Inputs, answers: Bools) -> None:
        ranks, inside = self._ranks_of(inputs), answers == (self._side == YES)
        precisions, shifts, scores = _sites(ranks, self._precision, self._shift, inside)
        share = 1.0 if len(answers) == 1 else _DAMPING
        self._ranks = np.hstack([self._ranks, ranks])
        self._inside = np.concatenate([self._inside, inside])
        self._precisions = np.dstack([self._precisions, share * precisions])
        self._shifts = np.dstack([self._shifts, share * shifts])
        self.left_out = np.concatenate([self.left_out, self._side * scores])
        self._add(share * precisions, share * shifts)

    def refit(self) -> None:
        for _ in range(_SWEEPS):
            without = self._precision - self._precisions, self._shift - self._shifts
            precisions, shifts, scores = _sites(self._ranks, *without, self._inside)
            precisions = _DAMPING * (precisions - self._precisions)
            shifts = _DAMPING * (shifts - self._shifts)
            self._precisions += precisions
            self._shifts += shifts
            self.left_out = self._side * scores
            self._add(precisions, shifts)

    def scores(self, inputs: Inputs) -> Floats:
        means = self._ranks_of(inputs) + self._shift / self._precision
        return self._side * (means / np.sqrt(1 / self._precision + _NOISE)).min(axis=1).max(axis=0)

    def _ranks_of(self, inputs: Inputs) -> Floats:
        return np.ascontiguousarray((inputs.ranks if self._side == YES else 1 - inputs.ranks).T)

    def _add(self, precisions: Floats, shifts: Floats) -> None:
        self._precision += precisions.sum(axis=2, keepdims=True)
        self._shift += shifts.sum(axis=2, keepdims=True)


def _sites(
    ranks: Floats, precision: Floats, shift: Floats, inside: Bools
) -> tuple[Floats, Floats, Floats]:
    """Each answer's site on each threshold, and its score in the box that suits it best."""
    variances = 1 / precision
    means = ranks + shift * variances
    tests = means / np.sqrt(variances + _NOISE)
    in_box = probit.chance(tests).prod(axis=1, keepdims=True)
    in_none = (1 - in_box).prod(axis=0)
    likelihoods = np.where(inside, 1 - in_none + _STRAY, -in_none - _STRAY)  # signed by the answer
    pulls = in_box / (1 - in_box) * in_none / likelihoods
    precisions, shifts = probit.sites(means, variances, _NOISE, pulls)
    return precisions, shifts - precisions * ranks, tests.min(axis=1).max(axis=0)
