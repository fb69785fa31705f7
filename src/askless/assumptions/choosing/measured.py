"""Predicting one criterion's headroom near its limit, from the measurements so far.

The model is a warped Gaussian process (Snelson and others, "Warped Gaussian Processes"). The warp
keeps the sign, and straightens a probability, a delay or a heavy tail. A value that is cut off says
only "at least this far". Leave-one-out errors tell whether the sizes mean anything. Nothing here
proves a label.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np

from askless.assumptions.choosing import probit
from askless.assumptions.choosing.gaussian_process import (
    Kernel,
    Posterior,
    descend,
    fit_sites,
    inverse_root,
)
from askless.points import Bools, Floats, Indices

_FEWEST = 4  # measurements, below which there is no model
_MOST = 384  # answers in one model: a fit costs their cube
_RECENT = 16  # answers that make up the recent record
_RETUNE_GROWTH = 1.4
_TRUSTED_SKILL = 0.4
# Where a logarithmic warp ends, as a multiple of the furthest value.
_POLES = (np.inf, 1.5, 1.1, 1.02, 1.003, 1.0001)
_LOG_NOISE, _LOG_NOISE_SPREAD = -9.0, 5.0  # the prior of the noise's variance


@dataclass(frozen=True, eq=False)
class HeadroomModel:
    """Predicts at standardized points, in warped units: positive passes, and 0 is the limit.

    `skill` is 1 if every size is predicted exactly from the other answers, and 0 or less if
    knowing the sign would do as well. `noise` is the variance of a measurement.
    """

    posterior: Posterior
    scale: float
    noise: float
    skill: float

    @property
    def trusted(self) -> bool:
        return self.skill >= _TRUSTED_SKILL

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean and the standard deviation, which is widened if recent errors were larger."""
        means, variances = self.posterior.predict(points)
        return means, np.sqrt(self.scale * variances + self.noise)

    def chance(self, points: Floats) -> Floats:
        """The chance of passing."""
        return probit.chance(np.divide(*self.predict(points)))


class Measured:
    """Keeps a model in step with a growing list of answers, and tunes it as they multiply."""

    def __init__(self) -> None:
        self._logs: Floats | None = None
        self._model: HeadroomModel | None = None
        self._seen = self._tuned_at = 0

    def model(self, points: Floats, headroom: Floats) -> HeadroomModel | None:
        """From all the standardized points so far, in order, and one column of their headroom.

        None while too few have a size. Costs about 2 ms, or nothing if no answer is new.
        """
        if len(points) != self._seen:
            self._seen = len(points)
            if self._logs is None or len(points) >= _RETUNE_GROWTH * self._tuned_at:
                self._logs, self._tuned_at = tune(points, headroom, self._logs), len(points)
            self._model = None if self._logs is None else fit(points, headroom, self._logs)
        return self._model


def tune(points: Floats, headroom: Floats, logs: Floats | None = None) -> Floats | None:
    """The likeliest logarithms of the noise and the kernel's parameters, going from `logs`."""
    kept, sized = _choose(headroom)
    if sized.sum() < _FEWEST:
        return None
    points, sizes = points[kept[sized]], _Sizes(headroom[kept], sized)

    def objective(logs: Floats) -> tuple[float, Floats]:
        kernel, noise = Kernel(logs[1:], rough=True), np.exp(logs[0])
        root = inverse_root(kernel(points, points), np.full(len(points), 1 / noise))
        values, scale, cost = sizes.likeliest(root)
        weights = root.T @ (root @ values[sized])
        slopes = (root.T @ root - np.outer(weights, weights / scale)) / 2
        penalty, by_penalty = kernel.penalty()
        offset = (logs[0] - _LOG_NOISE) / _LOG_NOISE_SPREAD
        by_noise = noise * slopes.trace() + offset / _LOG_NOISE_SPREAD
        gradient = np.r_[by_noise, kernel.gradient(points, slopes) + by_penalty]
        return cost + penalty + offset**2 / 2, gradient

    start = (
        np.r_[_LOG_NOISE, Kernel.default(points.shape[1], rough=True).logs]
        if logs is None
        else logs
    )
    return descend(objective, start, 25 if logs is None else 12)


def fit(points: Floats, headroom: Floats, logs: Floats) -> HeadroomModel | None:
    """The model with the parameters that `tune` gave, perhaps for fewer answers."""
    kept, sized = _choose(headroom)
    if sized.sum() < _FEWEST:
        return None
    points, sizes, kernel = (
        points[kept],
        _Sizes(headroom[kept], sized),
        Kernel(logs[1:], rough=True),
    )
    noises, exact = np.full(sized.sum(), np.exp(logs[0])), points[sized]
    posterior = Posterior(kernel, exact, 1 / noises, np.zeros(len(exact)))
    root = posterior.root
    values, scale, _ = sizes.likeliest(root)
    posterior.weights = root.T @ (root @ values[sized])

    inverse_variances = (root**2).sum(axis=0)
    errors = posterior.weights / inverse_variances  # of leaving each one out
    skill = _skill(values[sized], errors) if sized[-_RECENT:].mean() >= 0.25 else 0.0
    recent_scale = np.mean((errors**2 * inverse_variances)[-_RECENT:])
    if not sized.all():
        precisions, shifts = np.empty((2, len(points)))
        precisions[sized], shifts[sized] = 1 / noises, values[sized] / noises
        bounds = values[~sized], np.sign(headroom[kept[~sized]])
        precisions[~sized], shifts[~sized] = _bound_sites(posterior, scale, points[~sized], *bounds)
        posterior = Posterior(kernel, points, precisions, shifts)
    return HeadroomModel(posterior, max(scale, recent_scale), scale * noises[0], skill)


def has_size(headroom: Floats) -> Bools:
    """False for a plain yes or no, and for a value at which the measurement is cut off."""
    sized = np.isfinite(headroom)
    if sized.any():
        for end, side in ((headroom[sized].min(), -1), (headroom[sized].max(), 1)):
            if end * side > 0 and np.count_nonzero(headroom == end) > 1:
                sized &= headroom != end
    return sized


def _choose(headroom: Floats) -> tuple[Indices, Bools]:
    """The answers to use, in order, and which of them have a size."""
    known = np.flatnonzero(~np.isnan(headroom))
    values, sized = headroom[known], has_size(headroom[known])
    if len(known) <= _MOST:
        return known, sized
    # The latest, an even spread of the others, and then those nearest the limit.
    priority = np.abs(values)
    priority[np.linspace(0, len(known) - 1, _MOST // 3).astype(int)] = -1
    priority[-_MOST // 3 :] = -1
    best = np.sort(np.argsort(priority, kind="stable")[:_MOST])
    return known[best], sized[best]


class _Sizes:
    """Headroom under each warp on offer. A plain yes or no is taken as cut off at 0."""

    def __init__(self, headroom: Floats, sized: Bools) -> None:
        values = np.where(np.isfinite(headroom), headroom, 0.0)
        # Later answers crowd the limit, so the first ones show what a typical size is.
        values = (values / np.median(np.abs(values[sized][:_RECENT]))).clip(-1e100, 1e100)
        self._warped, log_slopes = _warps(values)
        self._sized, self._log_slopes = sized, log_slopes[:, sized].sum(axis=1)

    def likeliest(self, root: Floats) -> tuple[Floats, float, float]:
        """The best warp's values, the best factor on all variances, and minus the log evidence."""
        scales = np.mean((self._warped[:, self._sized] @ root.T) ** 2, axis=1)
        costs = len(root) / 2 * np.log(scales) - self._log_slopes - np.log(root.diagonal()).sum()
        best = np.argmin(costs + 2.0 * (np.arange(len(costs)) > 0))  # no warp, if in doubt
        return self._warped[best], float(scales[best]), float(costs[best])


def _warps(values: Floats) -> tuple[Floats, Floats]:
    """Rising functions through 0, one to a row, and the logarithms of their slopes.

    First none, then logarithms with a pole on one side or on both, then two that shrink tails.
    """
    poles = np.array(list(product(_POLES, _POLES))) * [max(1, -values.min()), max(1, values.max())]
    below, above = 1 / poles[1:, :1], 1 / poles[1:, 1:]
    up, down = np.log1p(values * below), np.log1p(-values * above)
    knees = np.array([[2.0], [0.25]])
    warped = [values, (up - down) / (below + above), knees * np.arcsinh(values / knees)]
    log_slopes = [np.zeros_like(values), -up - down, -np.log(np.hypot(1, values / knees))]
    return np.vstack(warped), np.vstack(log_slopes)


def _bound_sites(
    posterior: Posterior, scale: float, points: Floats, bounds: Floats, signs: Floats
) -> tuple[Floats, Floats]:
    """Sites for values that lie beyond their bounds, given the exact ones."""
    means, matrix = posterior.mean(points), scale * posterior.covariance(points)
    noise = 0.01 * np.abs(matrix.diagonal()) + 1e-8 * scale * posterior.kernel.diagonal(points)
    precisions, shifts = fit_sites(matrix, signs, bounds - means, noise, None, 5)
    return scale * precisions, scale * (shifts + precisions * means)


def _skill(values: Floats, errors: Floats) -> float:
    """One less the errors' share of those made by guessing the middle size of the right sign."""
    sides = [values[values > 0], values[values < 0]]
    spread = sum(np.abs(side - np.median(side)).sum() for side in sides if len(side))
    return float(1 - np.abs(errors).sum() / spread) if spread else 0.0
