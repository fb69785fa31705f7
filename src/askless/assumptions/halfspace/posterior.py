"""A belief about the rule, for choosing questions and for guessing. It proves nothing.

Minka's expectation propagation ("A family of algorithms for approximate Bayesian inference"),
with a standard normal prior and the margin as noise.
"""

from __future__ import annotations

import numpy as np
from scipy.special import erfcx

from askless.assumptions.halfspace.chart import Chart
from askless.assumptions.halfspace.ellipsoid import Ellipsoid, find_centre, squares
from askless.points import Bools, Floats

_DAMPING, _LIGHT_DAMPING = 0.7, 0.9
_MOST_SWEEPS = 8
_NOISE_SHARE = 0.1  # of the margin, which is a worst case


class Posterior:
    """Starts from a batch of answers, then takes one at a time."""

    def __init__(self, chart: Chart, points: Floats, answers: Bools) -> None:
        self._chart = chart
        self._last, self._run = True, 0
        moves = chart.harmless_moves
        facets, noise = self._sites(points, answers)
        self.facets = np.concatenate([moves, facets])
        self._noise = np.concatenate([np.full(len(moves), 1e-12), noise])
        self._precisions = self._pulls = np.zeros(len(self.facets))
        self.ellipsoid = Ellipsoid.unit(chart.size)
        if len(self.facets):
            centre = find_centre(self.facets, np.sqrt(self._noise))
            self.ellipsoid = centre.ellipsoid
            self._precisions, self._pulls = centre.precisions, centre.pulls
            for _ in range(_MOST_SWEEPS):
                self._sweep(_DAMPING / 2)

    def add(self, point: Floats, answer: bool) -> None:
        facet, noise = self._sites(point[None], np.array([answer]))
        self.facets = np.concatenate([self.facets, facet])
        self._noise = np.concatenate([self._noise, noise])
        whitened = facet[0] @ self.ellipsoid.axes
        precision, pull = _site(whitened @ self.ellipsoid.offset, whitened @ whitened, noise)
        self._precisions = np.concatenate([self._precisions, precision])
        self._pulls = np.concatenate([self._pulls, pull])
        self.ellipsoid = self.ellipsoid.refit(
            self.facets @ self.ellipsoid.axes, self._precisions, self._pulls
        )
        # A run of like answers piles up sites that say nearly the same. Unless they are refitted
        # well, they shrink the variance and the mean crawls.
        self._run = self._run + 1 if answer == self._last else 1
        self._last = answer
        for _ in range(min(self._run, _MOST_SWEEPS) if self._run >= 3 else 0):
            self._sweep(_LIGHT_DAMPING)
        for _ in range(_MOST_SWEEPS):
            self._sweep(_DAMPING)
            if (self.facets @ self.ellipsoid.mean > -np.sqrt(self._noise)).all():
                break

    def _sites(self, points: Floats, answers: Bools) -> tuple[Floats, Floats]:
        """Signed vectors, and the variance of the noise in each one's height."""
        margins = self._chart.margins(points)
        return self._chart.signed(points, answers), squares(_NOISE_SHARE * margins)

    def _sweep(self, damping: float) -> None:
        """Refit every site at once to what the others leave: its cavity."""
        whitened = self.facets @ self.ellipsoid.axes
        variance, mean = squares(whitened), whitened @ self.ellipsoid.offset
        widening = 1 / np.maximum(1 - variance * self._precisions, 1e-3)
        precisions, pulls = _site(
            (mean - variance * self._pulls) * widening, variance * widening, self._noise
        )
        self._precisions = self._precisions + damping * (precisions - self._precisions)
        self._pulls = self._pulls + damping * (pulls - self._pulls)
        self.ellipsoid = self.ellipsoid.refit(whitened, self._precisions, self._pulls)


def _site(mean: Floats, variance: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """The precision and pull that match a normal height, cut off below zero, in two moments."""
    total = variance + noise
    spread = np.sqrt(total)
    score = np.minimum(np.maximum(mean / spread, -30.0), 30.0)
    hazard = np.sqrt(2 / np.pi) / erfcx(score * -np.sqrt(0.5))
    shrink = hazard * (hazard + score)
    remaining = total - shrink * variance
    return shrink / remaining, (shrink * score + hazard) * spread / remaining
