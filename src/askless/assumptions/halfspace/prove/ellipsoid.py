"""An ellipsoid that has the shape of a cone of rules. Nothing here is trusted."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from askless.points import Floats

_MOST_STEPS = 60  # a cone that is not empty takes 5 to 30
_STEP_SHARE = 0.9  # of the way to the edge of the cone


@dataclass(frozen=True, eq=False)
class Ellipsoid:
    """A Gaussian over rules, with covariance `axes @ axes.T` and mean `axes @ offset`.

    It is a standard normal times one Gaussian *site* per cut: see `choosing/probit.py`.
    """

    axes: Floats
    offset: Floats
    mean: Floats

    @classmethod
    def unit(cls, size: int) -> Ellipsoid:
        return cls(np.eye(size), np.zeros(size), np.zeros(size))

    @cached_property
    def condition(self) -> float:
        return float(np.linalg.cond(self.axes, 1))

    def with_site(self, whitened: Floats, precision: float, shift: float) -> Ellipsoid:
        """With one more site, by Potter's square-root update, which needs no factorisation."""
        root = np.sqrt(1 + precision * (whitened @ whitened))
        shrink = precision / (root * (root + 1)) * whitened
        axes, offset = (
            self.axes - np.outer(self.axes @ whitened, shrink),
            self.offset + shift * whitened,
        )
        offset -= shrink * (whitened @ offset)
        return Ellipsoid(axes, offset, axes @ offset)

    def refit(self, whitened: Floats, precisions: Floats, shifts: Floats) -> Ellipsoid:
        """The ellipsoid of these sites, given `whitened = cuts @ axes`.

        Working relative to the present axes keeps the factorisation well conditioned, however
        thin the cone is.
        """
        weighted = whitened * np.sqrt(precisions)[:, None]
        precision = self.axes.T @ self.axes + weighted.T @ weighted
        factor, failed = dpotrf(precision)
        if failed:
            return self
        change = dtrtri(factor)[0]
        axes, offset = self.axes @ change, shifts @ whitened @ change
        return Ellipsoid(axes, offset, axes @ offset)


@dataclass(frozen=True, eq=False)
class Centre:
    """A rule deep inside a cone, and the sites whose ellipsoid lies around it."""

    ellipsoid: Ellipsoid
    weights: Floats  # positive, and the rule is `weights @ cuts`
    precisions: Floats
    shifts: Floats


def find_centre(cuts: Floats, softness: Floats | float = 0.0) -> Centre:
    """Vaidya's volumetric centre, roughly, by primal-dual Newton steps from outside the cone.

    Each cut repels in proportion to its leverage, so that redundant ones count for little.
    A cut with softness gives way by about that much, so a cone that is empty has a centre too.
    """
    count, size = cuts.shape
    lengths = np.sqrt(squares(cuts))
    give = np.maximum(softness, 1e-14 * lengths) ** 2
    shares = np.full(count, min(1.0, size / count))
    heights, weights = lengths.copy(), shares / lengths
    ellipsoid, whitened = Ellipsoid.unit(size), cuts
    for _ in range(_MOST_STEPS):
        precisions = 1 / (heights / weights + give)
        goals = shares / weights + heights
        ellipsoid = ellipsoid.refit(whitened, precisions, precisions * goals)
        whitened = cuts @ ellipsoid.axes
        # Newton's step multiplies each weight by `growth`, and each height by `rise`.
        growth = precisions * (goals - whitened @ ellipsoid.offset) / weights
        rise = goals / heights - growth
        least = min(growth.min(), rise.min())
        if least > 0.5:  # a whole step stays well inside, so the centre is near
            break
        weights = weights * (1 + (growth - 1) * _step(growth))
        heights = heights * (1 + (rise - 1) * _step(rise))
        # Each share moves halfway to its leverage, plus a little so that no cut is forgotten.
        shares = (shares + precisions * squares(whitened) + 0.1 * size / count) / 2
    return Centre(ellipsoid, weights, precisions, precisions * goals)


def squares(vectors: Floats) -> Floats:
    """The squared length of each row."""
    return np.einsum("ij,ij->i", vectors, vectors)


def _step(factors: Floats) -> float:
    return _STEP_SHARE / max(_STEP_SHARE, 1 - float(factors.min()))
