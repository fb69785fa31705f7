"""Models of a boundary: a yes lies above each of a few surfaces, which are linear in some features.

Each is a Bayesian probit regression, fitted by expectation propagation (see `choosing/probit.py`).
Taking an answer's site out again gives the prediction made without it, so every fit is also a
leave-one-out test. The noise has variance 1, so large weights mean a sharp boundary.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import ndtri

from askless.assumptions.choosing import probit
from askless.points import Bools, Floats, Indices

# The sizes of the models. A refit costs the cube of the number of features, about 1 ms with these.
_PLANES, _CENTRES = 8, 64
_RAMPS, _STEPS = 32, 192  # in all columns together
_SHARPNESS = 15.0  # a typical slope: at first, a boundary is a fifteenth of a deviation thick

_DAMPING = 0.5  # sites that are refitted all at once overshoot
_FIRMNESS = 0.1  # how many weights' worth of evidence a first prior variance counts for
_MOST_GROWTH = 1e4  # of a prior variance: with no noise in the answers it would grow for ever


class Inputs(NamedTuple):
    """Points in which greater is better: in deviations from the centre, and by rank (0 to 1)."""

    scaled: Floats
    ranks: Floats


class Surfaces:
    """Yes where `features @ weights` is positive for each of a few Gaussian weight vectors.

    Weights in one group share a prior variance, which is learned, so unused groups fade out.
    The first `rising` weights are told to be positive, by made-up answers that precede the rest.
    `left_out` holds each answer's score as predicted from the others.
    """

    def __init__(
        self,
        features: Callable[[Inputs], Floats],
        means: Floats,
        groups: Indices,
        variances: Floats,
        rising: int,
    ) -> None:
        self._means: Floats
        self._features, self._prior_means, self._groups = features, means, groups
        self._first_variances = variances
        self._variances = np.tile(variances, (len(means), 1))
        self._rising = rising
        self._rows = np.empty((0, means.shape[1]))
        self._answers = np.ones(rising, dtype=bool)
        self._precisions, self._shifts = np.zeros((2, len(means), rising))
        self.left_out: Floats = np.empty(0)
        self._solve()

    def extend(self, inputs: Inputs, answers: Bools) -> None:
        """Take in answers, leaving the sites of earlier ones as they are."""
        rows = self._features(inputs)
        means, variances = self._moments(rows)
        precisions, shifts, scores = _sites(means, variances, answers)
        share = 1.0 if len(rows) == 1 else _DAMPING
        self._rows = np.vstack([self._rows, rows])
        self._answers = np.concatenate([self._answers, answers])
        self._precisions = np.hstack([self._precisions, share * precisions])
        self._shifts = np.hstack([self._shifts, share * shifts])
        self.left_out = np.concatenate([self.left_out, scores])
        if len(rows) > 1:
            self._solve()
            return
        along = self._covariances @ rows[0]  # one answer is a rank-one update
        gains = along / (1 + precisions * variances)
        self._means = self._means + gains * (shifts - precisions * means)
        self._covariances -= (precisions * gains)[:, :, None] * along[:, None]

    def refit(self) -> None:
        """Move every site toward agreement with the others. Several surfaces settle slower."""
        for _ in range(2 if len(self._means) == 1 else 4):
            own = np.einsum("kff->kf", self._covariances)
            means, variances = self._moments(self._rows)
            means = np.hstack([self._means[:, : self._rising], means])
            variances = np.hstack([own[:, : self._rising], variances])
            without = probit.cavity(means, variances, self._precisions, self._shifts)
            precisions, shifts, scores = _sites(*without, self._answers)
            self._precisions += _DAMPING * (precisions - self._precisions)
            self._shifts += _DAMPING * (shifts - self._shifts)
            self.left_out = scores[self._rising :]
            self._learn_variances(own)
            self._solve()

    def scores(self, inputs: Inputs) -> Floats:
        """In deviations: the chance of a yes is about `ndtr(score)`."""
        means, variances = self._moments(self._features(inputs))
        # The least score keeps its slope far from the boundary, where chances are all 0 or 1.
        return (means / np.sqrt(1 + variances)).min(axis=0)

    def _moments(self, rows: Floats) -> tuple[Floats, Floats]:
        variances = np.einsum("knf,nf->kn", rows @ self._covariances, rows)
        return self._means @ rows.T, np.maximum(variances, 0)

    def _learn_variances(self, own: Floats) -> None:
        """Half a step of MacKay's evidence update, held toward the first variances."""
        starts = np.flatnonzero(np.diff(self._groups, prepend=-1))
        decided = np.add.reduceat(1 - own / self._variances[:, self._groups], starts, axis=1)
        moved = np.add.reduceat((self._means - self._prior_means) ** 2, starts, axis=1)
        wanted = (moved + _FIRMNESS * self._first_variances) / (np.maximum(decided, 0) + _FIRMNESS)
        most = _MOST_GROWTH * self._first_variances
        self._variances = np.minimum(np.sqrt(self._variances * wanted), most)

    def _solve(self) -> None:
        rows, rising = self._rows, self._rising
        diagonal = 1 / self._variances[:, self._groups]
        shift = diagonal * self._prior_means + self._shifts[:, rising:] @ rows
        diagonal[:, :rising] += self._precisions[:, :rising]
        shift[:, :rising] += self._shifts[:, :rising]
        precision = (rows.T * self._precisions[:, None, rising:]) @ rows
        np.einsum("kff->kf", precision)[...] += diagonal
        self._covariances = np.linalg.inv(precision)
        self._means = np.einsum("kfg,kg->kf", self._covariances, shift)


def _sites(means: Floats, variances: Floats, answers: Bools) -> tuple[Floats, Floats, Floats]:
    """Each answer's site on each surface, and its score on all of them together."""
    yes = probit.chance(means / np.sqrt(1 + variances)).prod(axis=0)
    return *probit.sites(means, variances, 1.0, probit.pulls_of_all(yes, answers)), ndtri(yes)


def planes(width: int, rng: np.random.Generator) -> Surfaces:
    """Several linear limits: one on the sum, and others that each start on about one column.

    The others start two deviations out, where they refuse few points, and move in to explain a no.
    """
    normals = rng.exponential(size=(_PLANES, width)) ** 2
    axes = rng.permutation(np.eye(width))[: _PLANES - 1]
    normals[: len(axes)], normals[-1] = axes + 0.05, 1.0
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    offsets = np.append(np.full(_PLANES - 1, 2.0), 0.3)
    return Surfaces(
        lambda inputs: _with_ones(inputs.scaled),
        means=2 * _SHARPNESS * np.column_stack([normals, offsets]),
        groups=np.arange(width + 1),
        variances=np.append(np.full(width, _SHARPNESS**2), 40.0**2),  # offsets move most freely
        rising=width,
    )


def smooth(reference: Inputs, rng: np.random.Generator) -> Surfaces:
    """A plane, bent a little along each column and by a multiquadric spline across columns."""
    count, width = reference.scaled.shape
    centres = reference.scaled[rng.choice(count, min(count, _CENTRES), replace=False)]

    def distances(points: Floats) -> Floats:
        # Rounded off within about 0.4 of the typical distance between two points.
        return np.sqrt(cdist(points, centres, "sqeuclidean") + 0.3 * width)

    centring = np.eye(len(centres)) - 1 / len(centres)
    strengths, shapes = np.linalg.eigh(-centring @ distances(centres) @ centring)
    whitening = shapes[:, strengths > 1e-6] / np.sqrt(strengths[strengths > 1e-6])
    knots = _RAMPS // width

    def features(inputs: Inputs) -> Floats:
        bends = [_ramps(inputs.ranks, knots), distances(inputs.scaled) @ whitening]
        return np.hstack([_with_ones(inputs.scaled), *bends])

    groups = np.repeat([0, 1, 2], [width + 1, knots * width, whitening.shape[1]])
    kinds, groups = np.unique(groups, return_inverse=True)
    means = np.where(np.arange(len(groups)) < width, _SHARPNESS / np.sqrt(width), 0.0)
    variances = np.array([_SHARPNESS**2, 2.0, 25.0])[kinds]  # the bends start small
    return Surfaces(features, means[None], groups, variances, rising=width)


def steps(width: int) -> Surfaces:
    """A sum of one staircase for each column. Every step has its own variance, so few survive."""
    knots = min(64, max(1, _STEPS // width))
    count = knots * width
    return Surfaces(
        lambda inputs: _with_ones(_ramps(inputs.ranks, knots)),
        means=np.zeros((1, count + 1)),
        groups=np.arange(count + 1),
        variances=np.append(np.full(count, 1.0), 400.0),  # the offset is all but free
        rising=count,
    )


def _with_ones(features: Floats) -> Floats:
    return np.column_stack([features, np.ones(len(features))])


def _ramps(ranks: Floats, knots: int) -> Floats:
    """For each column, features that rise from -1/2 to 1/2, one after the other."""
    ramps = (ranks[:, :, None] * knots - np.arange(0.5, knots)).clip(-0.5, 0.5)
    return ramps.reshape(len(ranks), ranks.shape[1] * knots)
