"""Gaussian-process classification, tuned by the evidence of expectation propagation."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from askless.assumptions.choosing import probit
from askless.assumptions.choosing.gaussian_process import (
    Kernel,
    Posterior,
    descend,
    fit_sites,
    inverse_root,
    leave_one_out,
)
from askless.estimating.features import Features
from askless.estimating.model import coarse
from askless.points import Floats, Indices

_MOST = 450  # answers in one fit, which costs their cube
_FIRST_NOISE = 1e-4
_LEAST_NOISE = 1e-8


@dataclass(frozen=True, eq=False)
class Classifier:
    """`sites` has a precision and a shift for each answer, both 0 for one that was left out."""

    form: Literal["plain", "stepped"]
    kernel: Kernel | None = None
    noise: float = _FIRST_NOISE
    sites: Floats = field(default_factory=lambda: np.zeros((2, 0)))
    posterior: Posterior | None = None

    def chance(self, rows: Features) -> Floats:
        if self.posterior is None:
            return np.full(len(rows), 0.5)
        means, variances = self.posterior.predict(getattr(rows, self.form))
        return probit.chance(means / np.sqrt(variances + self.noise))

    def refit(self, rows: Features, headroom: Floats, review: bool) -> Classifier:
        points, signs = getattr(rows, self.form), np.sign(headroom)
        kernel, noise = (
            self.kernel or Kernel.default(points.shape[1], rough=self.form == "stepped"),
            self.noise,
        )
        used, sites = self._starting_sites(points, signs)
        points, signs = points[used], signs[used]
        matrix = kernel(points, points)
        for _ in range(2 if review else 0):
            sites = fit_sites(matrix, signs, 0.0, noise, sites, 3)
            kernel, noise = _tuned(kernel, noise, points, signs, *sites)
            matrix = kernel(points, points)
        everywhere = np.zeros((2, len(rows)))
        everywhere[:, used] = coarse(np.array(fit_sites(matrix, signs, 0.0, noise, sites, 3)))
        posterior = Posterior(kernel, points, everywhere[0, used], everywhere[1, used], matrix)
        return replace(self, kernel=kernel, noise=noise, sites=everywhere, posterior=posterior)

    def _starting_sites(
        self, points: Floats, signs: Floats
    ) -> tuple[Indices, tuple[Floats, Floats] | None]:
        """The answers that matter most, each with its old site or one from its prediction."""
        if self.posterior is None:
            return np.arange(len(points))[-_MOST:], None
        precisions, shifts = np.pad(self.sites, [(0, 0), (0, len(points) - self.sites.shape[1])])
        fresh = precisions == 0
        means, variances = self.posterior.predict(points[fresh])
        wanted, pushes = probit.sites(signs[fresh] * means, variances, self.noise + variances / 4)
        precisions[fresh] = wanted / 2 + 1e-4
        shifts[fresh] = signs[fresh] * pushes / 2 + 1e-4 * means
        margins = signs * self.posterior.mean(points)
        used = np.sort(np.argsort(margins, kind="stable")[:_MOST])
        return used, (precisions[used], shifts[used])


def _tuned(
    kernel: Kernel, noise: float, points: Floats, signs: Floats, precisions: Floats, shifts: Floats
) -> tuple[Kernel, float]:
    """Raise the evidence with the sites held still, as if they were measurements."""
    values = shifts / precisions

    def objective(logs: Floats) -> tuple[float, Floats]:
        trial = Kernel(logs, kernel.rough)
        root = inverse_root(trial(points, points), precisions)
        whitened = root @ values
        weights = root.T @ whitened
        slopes = (root.T @ root - np.outer(weights, weights)) / 2
        penalty, by_penalty = trial.penalty()
        cost = whitened @ whitened / 2 - np.log(root.diagonal()).sum()
        return cost + penalty, trial.gradient(points, slopes) + by_penalty

    kernel = Kernel(coarse(descend(objective, kernel.logs, 5)), kernel.rough)
    root = inverse_root(kernel(points, points), precisions)
    means, variances = leave_one_out(root, precisions, shifts)
    noises = np.maximum(noise * np.array([[0.125], [0.5], [1], [2], [8]]), _LEAST_NOISE)
    fits = np.log(probit.chance(signs * means / np.sqrt(variances + noises))).sum(axis=1)
    return kernel, float(noises[np.argmax(fits - 0.2 * np.log(noises[:, 0])), 0])
