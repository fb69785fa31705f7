"""One guessed facet: a Gaussian belief about a plane that has every yes on one side and some noes
on the other, fitted by expectation propagation (Minka, "A Family of Algorithms for Approximate
Bayesian Inference").
"""

from __future__ import annotations

import numpy as np
from scipy.special import erfcx

from askless.points import Floats, Indices

_BLUR = 1e-3  # in deviations of the data: keeps a belief proper when no plane fits exactly
_DAMPING = 0.6  # all sites move at once, and overshoot without it
_SITES_PER_COLUMN = 3
_SLACK = 2.5
_RANK_SWEEPS = 3


class Plane:
    """Rows are answers as (point, 1), negated for a no. A row fits if `row @ mean > 0`."""

    def __init__(self, noes: list[int], mean: Floats) -> None:
        self.noes = noes
        self.mean = mean
        self.covariance: Floats = np.eye(len(mean)) * 0.05
        self._sites: Indices = np.empty(0, dtype=np.intp)
        self._terms: Floats = np.empty((2, 0))

    def scores(self, rows: Floats) -> Floats:
        """By how many deviations each row fits."""
        variances = np.einsum("nk,nk->n", rows @ self.covariance, rows)
        return rows @ self.mean / np.sqrt(np.maximum(variances, 0.0) + _BLUR**2)

    def fit(self, rows: Floats, yeses: Indices, rounds: int) -> float:
        """Refit to the tightest of the yeses and own noes. Returns the worst score among those."""
        members = np.concatenate([yeses, self.noes]).astype(np.intp)
        own, size = rows.take(members, axis=0), _SITES_PER_COLUMN * len(self.mean)
        terms = np.zeros((2, len(rows)))
        terms[:, self._sites] = self._terms
        terms = terms[:, members]
        scores = self.scores(own)
        for _ in range(rounds):
            # Sites join a few at a time and leave only when slack, or the mean swings to and fro.
            active = (terms[0] > 0) & (scores < _SLACK)
            waiting = np.flatnonzero(~active & (scores < _SLACK))
            active[waiting[np.argsort(scores[waiting])[:size]]] = True
            active[-1] = True
            self._sites, self._terms = members[active], terms[:, active]
            self._propagate(own[active])
            terms = np.zeros_like(terms)
            terms[:, active] = self._terms
            scores = self.scores(own)
        return float(scores.min())

    def _propagate(self, rows: Floats) -> None:
        precisions, shifts = self._terms
        prior = np.eye(len(self.mean))
        for sweep in range(_RANK_SWEEPS + 1):
            self.covariance = np.linalg.inv(prior + (rows.T * precisions) @ rows)
            self.mean = self.covariance @ (shifts @ rows)
            if sweep == _RANK_SWEEPS:
                return
            variance = np.einsum("nk,nk->n", rows @ self.covariance, rows)
            kept = np.maximum(1 - precisions * variance, 1e-6)
            centre, spread = (rows @ self.mean - variance * shifts) / kept, variance / kept
            deviation = np.sqrt(np.maximum(spread, 0.0) + _BLUR**2)
            score = np.clip(centre / deviation, -30.0, 30.0)
            hazard = np.sqrt(2 / np.pi) / erfcx(score / -np.sqrt(2))
            pull = hazard * (hazard + score) / deviation**2
            left = 1 - pull * spread
            precisions += _DAMPING * (pull / left - precisions)
            shifts += _DAMPING * ((hazard / deviation + pull * centre) / left - shifts)
