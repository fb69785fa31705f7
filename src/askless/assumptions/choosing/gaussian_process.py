"""A Gaussian process with a linear trend and a length scale for each column.

Every observation is a Gaussian *site* (see `probit`), so one posterior serves measurements and
yes/no answers alike. See Rasmussen and Williams, "Gaussian Processes for Machine Learning".
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

from askless.assumptions.choosing import probit
from askless.points import Floats

_BLOCK_CELLS = 1 << 15  # of a kernel matrix, so that its temporaries stay in the cache
_LENGTH_SPREAD = 1.0  # how far the logarithms of the lengths are expected to differ
_DAMPING = 0.7  # the share of the way that a site moves in one round
_REACH = 12.0  # no parameter, which is a logarithm, moves further from 0


@dataclass(frozen=True, eq=False)
class Kernel:
    """For standardized points. `logs` holds the logarithms of the variance of the trend, of the
    variance of the rest, and of one over each column's length. The rest is a Matern 5/2 process
    if it is `rough`, and else a squared exponential one."""

    logs: Floats
    rough: bool

    @classmethod
    def default(cls, width: int, rough: bool) -> Kernel:
        return cls(np.r_[0.0, 0.0, np.full(width, -np.log(3 * np.sqrt(width)))], rough)

    def __call__(self, left: Floats, right: Floats) -> Floats:
        trend, squares = np.exp(self.logs[0]), self._squares(left, right)
        if self.rough:
            distances = np.sqrt(squares)
            matrix = (1 + distances + squares / 3) * np.exp(self.logs[1] - distances)
        else:
            matrix = np.exp(self.logs[1] - squares / 2)
        return matrix + left @ (right.T * (trend / left.shape[1])) + trend

    def diagonal(self, points: Floats) -> Floats:
        return np.exp(self.logs[0]) * (1 + (points**2).mean(axis=1)) + np.exp(self.logs[1])

    def gradient(self, points: Floats, slopes: Floats) -> Floats:
        """By `logs`, of a function that has these slopes by the entries of the kernel matrix."""
        squares, scaled = self._squares(points, points), points * np.exp(self.logs[2:])
        if self.rough:
            distances = np.sqrt(squares)
            decayed = slopes * np.exp(self.logs[1] - distances) / 3
            pulls = decayed * (1 + distances)
            by_rest = 3 * pulls.sum() + np.vdot(decayed, squares)
        else:
            pulls = slopes * np.exp(self.logs[1] - squares / 2)
            by_rest = pulls.sum()
        by_trend = slopes.sum() + np.vdot(points, slopes @ points) / points.shape[1]
        by_length = (scaled * (pulls @ scaled)).sum(axis=0) - pulls.sum(axis=1) @ scaled**2
        return np.r_[np.exp(self.logs[0]) * by_trend, by_rest, 2 * by_length]

    def penalty(self) -> tuple[float, Floats]:
        """Minus the logarithm of the prior of `logs`, and its gradient: lengths are alike."""
        offsets = self.logs - self.default(len(self.logs) - 2, self.rough).logs
        shared = offsets[2:].mean()
        own = (offsets[2:] - shared) / _LENGTH_SPREAD**2
        gradient = np.r_[offsets[:2] / 16, own + shared / len(own)]
        return float(offsets @ gradient) / 2, gradient

    def _squares(self, left: Floats, right: Floats) -> Floats:
        factors = np.exp(self.logs[2:])
        left, right = left * factors, right * factors
        squares = left @ (-2 * right.T)
        squares += (left**2).sum(axis=1)[:, None]
        squares += (right**2).sum(axis=1)
        return np.maximum(squares, 0, out=squares)


class Posterior:
    """The process given its sites. `matrix` is the kernel at the points, if that is at hand."""

    def __init__(
        self,
        kernel: Kernel,
        points: Floats,
        precisions: Floats,
        shifts: Floats,
        matrix: Floats | None = None,
    ) -> None:
        self.kernel, self.points = kernel, points
        matrix = kernel(points, points) if matrix is None else matrix
        self.root = inverse_root(matrix, precisions)
        self.weights = self.root.T @ (self.root @ (shifts / precisions))

    def mean(self, points: Floats) -> Floats:
        return self._in_blocks(points, lambda block: self.kernel(block, self.points) @ self.weights)

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean and the variance. The variance costs as much again for every 100 sites."""

        def both(block: Floats) -> Floats:
            across = self.kernel(block, self.points)
            explained, prior = across @ self.root.T, self.kernel.diagonal(block)
            left = np.maximum(prior - np.einsum("ij,ij->i", explained, explained), 1e-14 * prior)
            return np.column_stack([across @ self.weights, left])

        means, variances = self._in_blocks(points, both).T
        return means, variances

    def covariance(self, points: Floats) -> Floats:
        explained = self.kernel(points, self.points) @ self.root.T
        return self.kernel(points, points) - explained @ explained.T

    def _in_blocks(self, points: Floats, work: Callable[[Floats], Floats]) -> Floats:
        size = max(1, _BLOCK_CELLS // max(1, len(self.points)))
        starts = range(0, max(1, len(points)), size)
        return np.concatenate([work(points[start : start + size]) for start in starts])


def inverse_root(matrix: Floats, precisions: Floats) -> Floats:
    """The lower triangular R for which R'R is the inverse of `matrix + diag(1 / precisions)`."""
    for jitter in (1e-12, 1e-8, 1e-4, 1.0):  # rounding can leave the matrix short of definite
        noisy = matrix.copy()
        noisy.flat[:: len(matrix) + 1] += 1 / precisions + jitter * np.abs(matrix.diagonal())
        factor, failed = lapack.dpotrf(noisy.T, lower=1, overwrite_a=1)
        if not failed:
            return lapack.dtrtri(factor, lower=1, overwrite_c=1)[0]
    return np.diag((np.abs(matrix.diagonal()) + 1 / precisions) ** -0.5)


def leave_one_out(root: Floats, precisions: Floats, shifts: Floats) -> tuple[Floats, Floats]:
    """The mean and variance at each point, given the sites of the others."""
    values, totals = shifts / precisions, 1 / np.einsum("ij,ij->j", root, root)
    means = values - root.T @ (root @ values) * totals
    return means, np.maximum(totals - 1 / precisions, 1e-9 * totals)


def fit_sites(
    matrix: Floats,
    signs: Floats,
    bounds: Floats | float,
    noise: Floats | float,
    sites: tuple[Floats, Floats] | None,
    rounds: int,
) -> tuple[Floats, Floats]:
    """Sites for a process known to lie above (+1) or below (-1) each bound, up to noise.

    This is damped expectation propagation, going on from `sites` if there are any.
    """
    weakest = 1e-4 / (matrix.diagonal() + noise)
    precisions, shifts = (weakest, 0 * weakest) if sites is None else sites
    for _ in range(rounds):
        means, variances = leave_one_out(inverse_root(matrix, precisions), precisions, shifts)
        wanted, pushes = probit.sites(signs * (means - bounds), variances, noise)
        pushes = signs * pushes + wanted * bounds + weakest * means
        precisions = precisions + _DAMPING * (wanted + weakest - precisions)
        shifts = shifts + _DAMPING * (pushes - shifts)
    return precisions, shifts


def descend(
    objective: Callable[[Floats], tuple[float, Floats]], logs: Floats, steps: int
) -> Floats:
    """Lower an objective, given with its gradient, in about this many evaluations."""
    options = {"maxfun": steps, "maxiter": steps, "ftol": 1e-4}

    def within_reach(logs: Floats) -> tuple[float, Floats]:
        # Given bounds, L-BFGS-B would leap to them in its first step.
        value, gradient = objective(logs.clip(-_REACH, _REACH))
        return value, gradient * ((np.abs(logs) < _REACH) | (gradient * logs > 0))

    found = minimize(within_reach, logs, jac=True, method="L-BFGS-B", options=options)
    return found.x.clip(-_REACH, _REACH)
