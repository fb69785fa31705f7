"""The only code that turns a certificate into a verdict. It trusts no solver and no estimate.

An answer is a signed vector v with margins m, and says `v @ w >= -m @ |w|` of the true rule w.
That is not linear in w. An *envelope* E makes it so: if `|w| <= E @ w` for every rule that fits,
the *facet* `v + m @ E` has `facet @ w >= 0`. A point with signed vector z and margins m is then
forced when its *target* `z - m @ E` is a sum of facets with non-negative weights.

A certificate is such weights, or a *mix*: any matrix that combines the facets into a basis.
A bad certificate can only fail.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from askless.points import Bools, Floats

# Every margin includes this share of its vector's size, and a sum may miss its target by a
# quarter of it. Errs toward "unknown".
NOISE = 2.0**-40
_ROUNDING = 2.0**-50  # of one product of matrices, relative to the sizes of its terms
_MOST_ERROR = 1e-3  # of an inverse, so that its square is negligible; errs toward no screen
_MOST_FEEDBACK = 0.99  # 1 is the limit of the argument; errs toward having no envelope


def first_envelope(vectors: Floats, margins: Floats, mix: Floats) -> Floats | None:
    """An envelope from nothing but the answers, if they span the space by more than the margin.

    With `w = R @ V @ w` and `|V @ w| <= V @ w + 2 M @ |w|`, |w| is bounded by a linear term plus a
    multiple of itself, which can be solved for when that multiple is a contraction.
    """
    inverse, error = _left_inverse(vectors, mix)
    feedback = 2 * np.abs(inverse) @ margins + error
    if not np.isfinite(feedback).all():
        return None
    gain = _invert(np.eye(len(feedback)) - feedback)
    scale = gain.sum(axis=1)
    if not ((scale > 0).all() and (feedback @ scale <= _MOST_FEEDBACK * scale).all()):
        return None
    return gain @ np.abs(inverse) @ vectors


def next_envelope(facets: Floats, envelope: Floats, mix: Floats) -> Floats:
    """Another envelope, from facets made with this one. NaN if the mix is no basis."""
    inverse, error = _left_inverse(facets, mix)
    return np.abs(inverse) @ facets + error @ envelope


def sums_to(facets: Floats, weights: Floats, targets: Floats) -> Bools:
    """Whether each row of weights is non-negative and adds the facets up to its target."""
    missed = np.abs(weights @ facets - targets).max(axis=1)
    size = weights @ np.abs(facets).max(axis=1) + np.abs(targets).max(axis=1)
    return (weights.min(axis=1) >= 0) & (missed <= NOISE / 4 * size) & (size > 0)


@dataclass(frozen=True, eq=False)
class Screen:
    """Decides points far from the boundary in bulk, from their coordinates `vectors @ axes`.

    The weights of such a point are `coordinates @ mix`. Each column of the mix has a first entry
    no less than the length of the rest, so when the coordinates do too, no weight is negative.
    """

    axes: Floats
    slack: float

    @classmethod
    def of(
        cls, facets: Floats, envelope: Floats, mix: Floats, reach: Floats, margins: Floats
    ) -> Screen:
        """For vectors whose entries are within `reach` and whose margins are within `margins`."""
        mix = np.vstack([np.maximum(mix[0], np.linalg.norm(mix[1:], axis=0)), mix[1:]])
        basis = mix @ facets
        axes = _invert(basis)
        error = np.abs(axes @ basis - np.eye(len(basis))) + _ROUNDING * np.abs(axes) @ np.abs(basis)
        if not error.sum(axis=1).max() < _MOST_ERROR:
            return cls(np.zeros_like(axes), np.inf)
        tilt = (margins + 2 * reach @ error) @ envelope @ axes
        return cls(axes, float(tilt[0] + np.linalg.norm(tilt[1:])))

    def sides(self, coordinates: Floats) -> Floats:
        """+1, -1 or 0 for each column of coordinates."""
        across = np.sqrt(np.einsum("ij,ij->j", coordinates[1:], coordinates[1:])) + self.slack
        return np.where(np.abs(coordinates[0]) > across, np.sign(coordinates[0]), 0.0)


def _left_inverse(vectors: Floats, mix: Floats) -> tuple[Floats, Floats]:
    """R, and a bound on how far `R @ vectors` is from the identity."""
    inverse = _invert(mix @ vectors) @ mix
    error = np.abs(inverse @ vectors - np.eye(len(mix)))
    return inverse, error + _ROUNDING * np.abs(inverse) @ np.abs(vectors)


def _invert(matrix: Floats) -> Floats:
    """The inverse; or NaN, which fails every test."""
    try:
        inverse: Floats = np.linalg.inv(matrix).astype(float)
    except np.linalg.LinAlgError:
        return np.full_like(matrix, np.nan)
    return inverse if np.abs(inverse).max() < 1 / _ROUNDING**2 else np.full_like(matrix, np.nan)
