"""A belief about the facets of the yes-set: one Gaussian for each, fitted together.

A yes is inside every facet, and a no is outside at least one, without saying which. Expectation
propagation (Minka, "A Family of Algorithms for Approximate Bayesian Inference") shares each no
among the facets by how well they explain it, and shares it again as they sharpen. A facet that
has no noes of its own stays vague, and stands for those not yet found.
"""

from __future__ import annotations

import copy

import numpy as np
from scipy.special import ndtr, ndtri

from askless.assumptions.choosing import probit
from askless.points import Bools, Floats

_NO_FACET = 1e3  # the score where no facet is known
_BLUR = 1e-3  # in deviations of the data: keeps the belief proper when no facet fits exactly
_SLACK = 3.0  # a point that is inside a facet by this many deviations tells it nothing
_DAMPING = 0.5  # all sites move at once, and overshoot without it
_FIRST_DAMPINGS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.5, 0.5, 0.5)
_OPEN_MIND = 0.3  # the weight, in facets, of the belief that a new facet may face any way

# A facet stays if it alone explains this many noes; fewer suffice while there are few facets.
_LEAST_NEED, _LEAST_NEED_IF_CROWDED = 0.4, 3.0
_CROWDED, _CROWDED_NUMBERS, _MOST_FACETS = 20, 240, 64


class Planes:
    """A row is (point, 1) or (direction, 0). It is inside facet f if `means[f] @ row > 0`."""

    def __init__(self, size: int) -> None:
        self.means: Floats = np.empty((0, size))
        self.covariances: Floats = np.empty((0, size, size))
        self.rows: Floats = np.empty((0, size))
        self.is_no: Bools = np.empty(0, dtype=bool)
        self.misfit = 0.0  # minus the log chance of each answer, given all the others
        self._prior: Floats = np.eye(size)
        self._sites: Floats = np.empty((2, 0, 0))  # precision and shift, by facet and row
        # Each row's products of two entries, so that all variances are one matrix product.
        self._pairs = first, second = np.triu_indices(size)
        self._products: Floats = np.empty((0, len(first)))
        self._unfold = np.empty((size, size), dtype=np.intp)
        self._unfold[first, second] = self._unfold[second, first] = np.arange(len(first))

    def chance(self, rows: Floats) -> Floats:
        """The probability that each row is inside every facet."""
        return ndtr(self._heights(rows)).prod(axis=0)

    def scores(self, rows: Floats) -> Floats:
        """That chance as a probit, which keeps its slope far from the boundary."""
        heights = self._heights(rows)
        least = heights.min(axis=0, initial=_NO_FACET)
        near = np.flatnonzero(np.abs(least) < probit.SUREST - 1)
        least[near] = ndtri(ndtr(heights[:, near]).prod(axis=0).clip(1e-12, ndtr(_NO_FACET)))
        return least

    def _heights(self, rows: Floats) -> Floats:
        variances = np.einsum("fnk,nk->fn", rows @ self.covariances, rows)
        return self.means @ rows.T / np.sqrt(np.abs(variances) + _BLUR**2)

    def walls(self, row: Floats, caution: float) -> Floats:
        """The facets, each moved in by `caution` times its deviation near this row."""
        doubts = self.covariances @ row
        return self.means - caution * doubts / np.sqrt(np.abs(doubts @ row) + 1e-12)[:, None]

    def cut(self, axis: int) -> Planes:
        """The belief where this coordinate is 0, which can be consulted but not fitted."""
        cut, kept = copy.copy(self), np.arange(len(self._prior)) != axis
        cut.means, cut.covariances = self.means[:, kept], self.covariances[:, kept][:, :, kept]
        return cut

    def add(self, rows: Floats, is_no: Bools | bool) -> None:
        self.rows = np.vstack([self.rows, rows])
        self.is_no = np.append(self.is_no, np.full(len(rows), is_no))
        first, second = self._pairs
        self._products = np.vstack([self._products, rows[:, first] * rows[:, second]])
        self._sites = np.concatenate([self._sites, np.zeros((2, len(self.means), len(rows)))], 2)

    def start(self, no: int, plane: Floats) -> None:
        """Add a facet that cuts off the row `no`, from a plane that does."""
        heights = np.where(self.is_no, np.inf, self.rows @ plane)
        near = np.argsort(heights)[: min(np.count_nonzero(~self.is_no), 12 * len(plane))]
        near = np.append(near, no)
        data = self.rows[near], self._products[near], self.is_no[near]
        sites = np.zeros((2, 1, len(near)))
        mean, covariance = self._posterior(sites, *data[:2])
        for damping in _FIRST_DAMPINGS:
            sites, _, _ = self._update(mean, covariance, sites, *data, damping)
            mean, covariance = self._posterior(sites, *data[:2])
        self._sites = np.concatenate([self._sites, np.zeros((2, 1, len(self.rows)))], axis=1)
        self._sites[:, -1, near] = sites[:, 0]
        self.means = np.vstack([self.means, mean])
        self.covariances = np.concatenate([self.covariances, covariance])

    def refit(self, sweeps: int) -> None:
        if not len(self.means):
            return
        data = self.rows, self._products, self.is_no
        for _ in range(sweeps):
            self._sites, needs, self.misfit = self._update(
                self.means, self.covariances, self._sites, *data, _DAMPING
            )
            self.means, self.covariances = self._posterior(self._sites, *data[:2])
        self._learn_prior(needs)
        needs[-2:] = np.inf  # the newest have yet to win their noes
        rank = np.argsort(np.argsort(-needs, kind="stable"))
        least = np.where(
            rank < max(_CROWDED, _CROWDED_NUMBERS / len(self._prior)),
            _LEAST_NEED,
            _LEAST_NEED_IF_CROWDED,
        )
        kept = (needs >= least) & (rank < _MOST_FACETS)
        self.means, self.covariances = self.means[kept], self.covariances[kept]
        self._sites = self._sites[:, kept]

    def _posterior(self, sites: Floats, rows: Floats, products: Floats) -> tuple[Floats, Floats]:
        covariances = np.linalg.inv(self._prior + (sites[0] @ products)[:, self._unfold])
        return np.einsum("fab,fb->fa", covariances, sites[1] @ rows), covariances.astype(float)

    def _update(
        self,
        means: Floats,
        covariances: Floats,
        sites: Floats,
        rows: Floats,
        products: Floats,
        is_no: Bools,
        damping: float,
    ) -> tuple[Floats, Floats, float]:
        """New sites; the expected number of noes that only each facet explains; the misfit."""
        first, second = self._pairs
        heights = means @ rows.T
        variances = (covariances[:, first, second] * (2.0 - (first == second))) @ products.T
        tight = (heights * np.abs(heights) < _SLACK**2 * variances) | (sites[0] > 1e-3)
        cells = np.flatnonzero(tight)
        facet, row = np.divmod(cells, len(rows))
        precision, shift, variance = (part.take(cells) for part in (*sites, variances))
        centres, spreads = probit.cavity(heights.take(cells), variance, precision, shift)
        spreads = np.maximum(spreads, 0.0)
        inside = probit.chance(centres / np.sqrt(spreads + _BLUR**2))
        chances = np.exp(np.bincount(row, np.log(inside), len(rows)))
        misfit = -np.log(np.maximum(np.abs(is_no - chances), 1e-3)).sum()
        pulls = probit.pulls_of_all(chances, ~is_no).take(row)
        matched = probit.sites(centres, spreads, _BLUR**2, pulls)
        sites = np.zeros(sites.shape)
        for site, old, new in zip(sites, (precision, shift), matched, strict=True):
            site.put(cells, old + damping * (new - old))
        needs = np.bincount(facet, np.maximum(-pulls, 0.0) * (1 / inside - 1), len(means))
        return sites, needs.astype(float), misfit

    def _learn_prior(self, needs: Floats) -> None:
        """Planes of one rule tend to be alike, so expect the vague ones to resemble the sharp."""
        size = len(self._prior)
        moments = self.covariances + self.means[:, :, None] * self.means[:, None]
        weights = np.minimum(1.0, needs / size)
        total = np.einsum("f,fab->ab", weights * size / np.einsum("faa->f", moments), moments)
        self._prior = np.linalg.inv(total + _OPEN_MIND * np.eye(size)) * (
            _OPEN_MIND + weights.sum()
        )
