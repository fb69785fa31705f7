"""A boundary made of a few faces: a row is inside when it is on the inner side of them all.

Most real tests check several limits, and so have creases that a smooth model learns slowly. Each
face is a Bayesian probit regression, and expectation propagation shares out the blame for each
answer that lies outside. A face is added or dropped when that raises the evidence.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from askless.assumptions.choosing import probit
from askless.estimating.features import Features
from askless.estimating.model import coarse
from askless.points import Bools, Floats

_MOST_FACES = 16
_STRAY = 1e-4  # the chance of an answer that has nothing to do with the faces
_DAMPING = 0.6
_LEAST_NOISE = 1e-7
_FACE_COST = 0.0  # in log evidence


@dataclass(frozen=True, eq=False)
class Fit:
    """Sites, by face and answer, and the weights that they give. `priors` are variances."""

    features: Floats
    inside: Bools
    priors: Floats
    noise: float
    precisions: Floats
    shifts: Floats

    @cached_property
    def roots(self) -> Floats:
        """For each face, the R for which R'R is the covariance of its weights."""
        weighted = self.features.T * self.precisions[:, None, :]
        matrices, diagonal = weighted @ self.features, np.arange(self.features.shape[1])
        matrices[:, diagonal, diagonal] += 1 / self.priors
        matrices[:, diagonal, diagonal] *= 1 + 1e-12
        return np.linalg.inv(np.linalg.cholesky(matrices))

    @cached_property
    def weights(self) -> Floats:
        whitened = self.roots @ (self.shifts @ self.features)[:, :, None]
        return (self.roots * whitened).sum(axis=1)

    def predict(self, features: Floats) -> tuple[Floats, Floats]:
        spreads = (self.roots.reshape(-1, features.shape[1]) @ features.T).reshape(
            *self.weights.shape, -1
        )
        return self.weights @ features.T, np.einsum("kpn,kpn->kn", spreads, spreads)

    @cached_property
    def marginals(self) -> tuple[Floats, Floats]:
        return self.predict(self.features)

    @cached_property
    def cavities(self) -> tuple[Floats, Floats]:
        return probit.cavity(*self.marginals, self.precisions, self.shifts)

    @cached_property
    def passes(self) -> Floats:
        """Each answer's chance of being within each face, as the other answers have it."""
        means, variances = self.cavities
        return probit.chance(means / np.sqrt(variances + self.noise))

    @cached_property
    def likelihoods(self) -> Floats:
        within = self.passes.prod(axis=0)
        return np.where(self.inside, within, 1 - within) + _STRAY

    @cached_property
    def evidence(self) -> float:
        """The logarithm of the chance of all the answers."""
        (means, variances), (left_out, wider) = self.marginals, self.cavities
        sites = left_out**2 / wider - means**2 / variances + np.log(wider / variances)
        volumes = 2 * np.log(self.roots.diagonal(axis1=1, axis2=2)) - np.log(self.priors)
        gaussian = sites.sum() + volumes.sum() + np.vdot(self.shifts, means)
        return float(np.log(self.likelihoods).sum() + gaussian / 2 - _FACE_COST * len(means))

    def improved(self, rounds: int, blamed: int | None = None) -> Fit:
        """After more rounds, in which the last face takes all the blame for the answer `blamed`."""
        fit = self
        for _ in range(rounds):
            within = fit.passes.prod(axis=0)
            pulls = np.where(fit.inside, within, -within) / fit.likelihoods
            precisions, shifts = probit.sites(*fit.cavities, fit.noise, pulls)
            if blamed is not None:
                means, variances = (part[-1, blamed] for part in fit.cavities)
                precisions[:, blamed] = shifts[:, blamed] = 0
                precisions[-1, blamed], push = probit.sites(-means, variances, fit.noise)
                shifts[-1, blamed] = -push
            fit = replace(
                fit,
                precisions=fit.precisions + _DAMPING * (precisions - fit.precisions),
                shifts=fit.shifts + _DAMPING * (shifts - fit.shifts),
            )
        return fit

    def with_faces(self, faces: list[int]) -> Fit:
        return replace(
            self,
            priors=self.priors[faces],
            precisions=self.precisions[faces],
            shifts=self.shifts[faces],
        )

    def split(self, answer: int) -> Fit:
        """With a new face for an outside answer: at first, a copy of the nearest one."""
        nearest = int(self.passes[:, answer].argmin())
        fit = self.with_faces([*range(len(self.priors)), nearest])
        fit.precisions[-1] *= 0.05 * self.inside
        fit.shifts[-1] *= 0.05 * self.inside
        fit.precisions[-1, answer] = 10.0
        fit.shifts[-1, answer] = -3.0
        return fit.improved(4, answer).improved(6)

    def retuned(self, straight: int) -> Fit:
        """With a likelier noise, and curvature: the prior of the features past `straight`."""
        means, variances = self.cavities
        noises = np.maximum(self.noise * np.array([0.25, 1, 4]), _LEAST_NOISE)
        within = probit.chance(means / np.sqrt(variances + noises[:, None, None])).prod(axis=1)
        fits = np.log(np.where(self.inside, within, 1 - within) + _STRAY).sum(axis=1)
        priors = self.priors.copy()
        if straight < priors.shape[1]:  # MacKay's fixed point, drawn toward a slight curve
            learned = (1 - (self.roots**2).sum(axis=1) / priors)[:, straight:].sum(axis=1)
            sizes = (self.weights[:, straight:] ** 2).sum(axis=1)
            priors[:, straight:] = ((sizes + 1e-3) / (learned + 1))[:, None].clip(1e-6, 1)
        return replace(
            self, noise=float(noises[np.argmax(fits - 0.2 * np.log(noises))]), priors=coarse(priors)
        )


@dataclass(frozen=True, eq=False)
class Faces:
    """`side` is +1 if the yeses are inside, and -1 if the noes are."""

    form: Literal["affine", "quadratic"]
    side: int
    fit: Fit | None = None

    def chance(self, rows: Features) -> Floats:
        if self.fit is None:
            return np.full(len(rows), 0.5)
        means, variances = self.fit.predict(getattr(rows, self.form))
        within = probit.chance(means / np.sqrt(variances + self.fit.noise)).prod(axis=0)
        return within if self.side > 0 else 1 - within

    def refit(self, rows: Features, headroom: Floats, review: bool) -> Faces:
        straight = rows.affine.shape[1]
        fit = self._extended(getattr(rows, self.form), self.side * headroom > 0, straight)
        fit = fit.improved(5)
        tried = np.zeros(len(rows), bool)
        for _ in range(3 if review else 1):
            if review:
                fit = _pruned(fit.retuned(straight).improved(3))
            surprises = np.where(fit.inside | tried, 1.0, fit.likelihoods)
            worst = int(surprises.argmin())
            if len(fit.priors) < _MOST_FACES and surprises[worst] < (0.3 if review else 0.02):
                tried[worst] = True
                fit = max(fit, fit.split(worst), key=lambda fit: fit.evidence)
        return replace(
            self, fit=replace(fit, precisions=coarse(fit.precisions), shifts=coarse(fit.shifts))
        )

    def _extended(self, features: Floats, inside: Bools, straight: int) -> Fit:
        """The last fit, with an empty site for each new answer."""
        if self.fit is None:
            priors = np.full((1, features.shape[1]), 0.01)
            priors[:, :straight], priors[:, 0] = 1.0, straight
            return Fit(features, inside, priors, 1e-3, *np.zeros((2, 1, len(inside))))
        new = [(0, 0), (0, len(inside) - len(self.fit.inside))]
        sites = np.pad(self.fit.precisions, new), np.pad(self.fit.shifts, new)
        return Fit(features, inside, self.fit.priors, self.fit.noise, *sites)


def _pruned(fit: Fit) -> Fit:
    """Without the face that explains least, if the answers are likelier so."""
    if len(fit.priors) == 1:
        return fit
    others = fit.passes.prod(axis=0) / fit.passes
    weakest = np.log(1 - others + _STRAY + 0.01)[:, ~fit.inside].sum(axis=1).argmax()
    fewer = fit.with_faces([k for k in range(len(fit.priors)) if k != weakest]).improved(6)
    return max(fit, fewer, key=lambda fit: fit.evidence)
