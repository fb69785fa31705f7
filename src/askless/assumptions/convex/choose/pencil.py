"""A belief about a curved boundary with edges: the yes-set as a linear matrix inequality.

A point's gauge is about the top eigenvalue of `sum(point[i] * matrices[i])`, and a yes has a gauge
below 1. Diagonal matrices give a polytope and arrow-shaped ones an ellipsoid, with cones and
rounded edges in between. Every such body is convex, so few answers pin it down. The belief is
Laplace's: a Gaussian around the most probable matrices, which Gauss-Newton steps find.
"""

from __future__ import annotations

import numpy as np
from scipy.special import log_ndtr, ndtr

from askless.points import Bools, Floats

_ORDER = 5  # larger matrices hold more shapes, and take more answers to learn
_PRIOR = 0.1  # the deviation of an entry, for whitened points
_BLURS = (0.1, 0.07, 0.05)  # in gauge: a first fit sharpens by steps, to miss local optima
_BLUR = 0.03
_POWER = 16  # rounds the edges, where two eigenvalues meet and steps would stall
_FIRST_STEPS = 8
_ANSWERS_A_STEP, _POINTS_AN_ANSWER = 2, 400  # with many points, steps are rarer to bound the cost
_STRIDES = (1.0, 0.4, 0.15, 0.05)


class Pencil:
    """Fitted to whitened points, of which at least one is a yes and one a no."""

    yes_share = 0.6  # to steer toward

    def __init__(self, points: Floats, is_no: Bools) -> None:
        self._centre = points[~is_no].mean(axis=0)
        self._pairs = first, second = np.tril_indices(_ORDER)
        self._weights = np.where(first == second, 1.0, np.sqrt(2))
        # Any start will do that has no symmetry.
        count = points.shape[1] * len(first)
        self._mean = _PRIOR / 2 * np.random.default_rng(0).standard_normal(count)
        self._covariance: Floats = _PRIOR**2 * np.eye(count)
        self.misfit = 0.0  # as in `Planes`
        for blur in np.repeat([*_BLURS, _BLUR], _FIRST_STEPS):
            self._step(points, is_no, blur)

    def follow(self, points: Floats, is_no: Bools) -> None:
        """Take in one more answer, which is the last of these."""
        if len(points) % max(_ANSWERS_A_STEP, len(points) // _POINTS_AN_ANSWER) == 0:
            self._step(points, is_no, _BLUR)

    def chance(self, points: Floats) -> Floats:
        slopes = self._slopes(points)
        return ndtr((1 - slopes @ self._mean) / np.sqrt(self._variances(slopes) + _BLUR**2))

    def _step(self, points: Floats, is_no: Bools, blur: float) -> None:
        slopes, signs = self._slopes(points), np.where(is_no, 1.0, -1.0) / blur
        scores = signs * (slopes @ self._mean - 1)
        hazards = np.exp(-0.5 * scores**2 - log_ndtr(scores)) / np.sqrt(2 * np.pi)
        precisions = hazards * (hazards + scores) / blur**2
        tight = precisions > 1e-2
        rooted = slopes[tight] * np.sqrt(precisions[tight, None])
        self._covariance = np.linalg.inv(rooted.T @ rooted + np.eye(len(self._mean)) / _PRIOR**2)
        # Each answer's score by the others alone, to first order.
        variances = self._variances(slopes[tight]) / blur**2
        variances /= np.maximum(1 - precisions[tight] * blur**2 * variances, 1e-3)
        alone = (scores[tight] - hazards[tight] * variances) / np.sqrt(1 + variances)
        self.misfit = -np.log(np.maximum(ndtr(alone), 1e-3)).sum()
        move = self._covariance @ ((hazards * signs) @ slopes - self._mean / _PRIOR**2)
        loss = _loss(scores, self._mean)
        for stride in _STRIDES:
            mean = self._mean + stride * move
            if _loss(signs * (self._gauges(points, mean) - 1), mean) < loss:
                self._mean = mean
                return

    def _matrices(self, points: Floats, mean: Floats) -> Floats:
        """Their lower triangles, which is all that is read."""
        matrices = np.zeros((len(points), _ORDER, _ORDER))
        entries = mean.reshape(len(self._centre), -1) / self._weights
        matrices[:, self._pairs[0], self._pairs[1]] = (points - self._centre) @ entries
        return matrices

    def _gauges(self, points: Floats, mean: Floats) -> Floats:
        return _soft_top(np.linalg.eigvalsh(self._matrices(points, mean)).astype(float))[0]

    def _slopes(self, points: Floats) -> Floats:
        """The gradient of each gauge in the entries. Its product with them is the gauge."""
        values, vectors = np.linalg.eigh(self._matrices(points, self._mean))
        products = (vectors * _soft_top(values)[1][:, None]) @ vectors.transpose(0, 2, 1)
        products = products[:, self._pairs[0], self._pairs[1]] * self._weights
        slopes = (points - self._centre)[:, :, None] * products[:, None]
        return slopes.reshape(len(points), len(self._mean))

    def _variances(self, slopes: Floats) -> Floats:
        return np.einsum("nk,nk->n", slopes @ self._covariance, slopes)


def _soft_top(values: Floats) -> tuple[Floats, Floats]:
    """A norm of each row of rising eigenvalues that is near the last, and its gradient."""
    top = np.maximum(values[:, -1:], 1e-12)
    ratios = np.maximum(values / top, 1e-3)
    norms = (ratios**_POWER).sum(axis=1, keepdims=True) ** (1 / _POWER)
    return (top * norms)[:, 0], (ratios / norms) ** (_POWER - 1)


def _loss(scores: Floats, mean: Floats) -> float:
    return float(mean @ mean / (2 * _PRIOR**2) - log_ndtr(scores).sum())
