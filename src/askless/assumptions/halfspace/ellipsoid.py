"""An ellipsoid that has the shape of a cone of rules. Nothing here is trusted."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from askless.points import Floats

_MOST_STEPS = 60
_STEP_SHARE = 0.9  # of the way to the edge of the cone


@dataclass(frozen=True, eq=False)
class Ellipsoid:
    """A Gaussian over rules, with covariance `axes @ axes.T` and mean `axes @ offset`.

    It is a standard normal times one Gaussian *site* per facet: a precision and a pull along it.
    """

    axes: Floats
    offset: Floats
    mean: Floats

    @classmethod
    def unit(cls, size: int) -> Ellipsoid:
        return cls(np.eye(size), np.zeros(size), np.zeros(size))

    def refit(self, whitened: Floats, precisions: Floats, pulls: Floats) -> Ellipsoid:
        """The ellipsoid of these sites, given `whitened = facets @ axes`.

        Working relative to the present axes keeps the factorisation well conditioned, however
        thin the cone is.
        """
        precision = self.axes.T @ self.axes + (whitened.T * precisions) @ whitened
        factor, failed = dpotrf(precision)
        if failed:
            return self
        change = dtrtri(factor)[0]
        axes, offset = self.axes @ change, pulls @ whitened @ change
        return Ellipsoid(axes, offset, axes @ offset)


@dataclass(frozen=True, eq=False)
class Centre:
    """A rule deep inside a cone, and the sites whose ellipsoid lies around it."""

    ellipsoid: Ellipsoid
    weights: Floats  # positive, and the rule is `weights @ facets`
    precisions: Floats
    pulls: Floats


def find_centre(facets: Floats, softness: Floats | float = 0.0) -> Centre:
    """Vaidya's volumetric centre, roughly, by primal-dual Newton steps from outside the cone.

    Each facet repels in proportion to its leverage, so that redundant ones count for little.
    A facet with softness gives way by about that much, so a cone that is empty has a centre too.
    """
    count, size = facets.shape
    lengths = np.sqrt(squares(facets))
    give = np.maximum(softness, 1e-14 * lengths) ** 2
    shares = np.full(count, min(1.0, size / count))
    heights, weights = lengths.copy(), shares / lengths
    ellipsoid, whitened = Ellipsoid.unit(size), facets
    for _ in range(_MOST_STEPS):
        precisions = 1 / (heights / weights + give)
        goals = shares / weights + heights
        ellipsoid = ellipsoid.refit(whitened, precisions, precisions * goals)
        whitened = facets @ ellipsoid.axes
        # Newton's step multiplies each weight by `growth`, and each height by `rise`.
        growth = precisions * (goals - whitened @ ellipsoid.offset) / weights
        rise = goals / heights - growth
        least = min(growth.min(), rise.min())
        if least > 0.5:
            break
        weights = weights * (1 + (growth - 1) * _step(growth))
        heights = heights * (1 + (rise - 1) * _step(rise))
        shares = (shares + precisions * squares(whitened) + 0.1 * size / count) / 2
    return Centre(ellipsoid, weights, precisions, precisions * goals)


def squares(vectors: Floats) -> Floats:
    """The squared length of each row."""
    return np.einsum("ij,ij->i", vectors, vectors)


def _step(factors: Floats) -> float:
    return _STEP_SHARE / max(_STEP_SHARE, 1 - float(factors.min()))
