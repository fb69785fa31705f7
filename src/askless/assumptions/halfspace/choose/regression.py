"""The rule as the measurements show it, by weighted least squares. Nothing here proves anything.

The measurement is taken to be a rising function of the height. Three forms are tried: linear, a
logistic probability, and any smooth one, which is linear only near its limit.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import stdtrit

from askless.assumptions.choosing.measured import has_size
from askless.points import Floats

_SPARE = 2  # measurements beyond those that any rule would fit
_MOST_EACH = 4  # measurements for each weight; those nearest the limit are used
_CONFIDENCE = 0.9  # with few to spare, the error is widened to this quantile of Student's t
_GRID = 12  # the misfit has several dips, so a search starts from the best of so many limits


class Fit(NamedTuple):
    """A rule of unit length. `vector @ rule` errs by about the length of `vector @ axes`."""

    rule: Floats
    axes: Floats

    def errors(self, vectors: Floats) -> Floats:
        return np.linalg.norm(vectors @ self.axes, axis=-1)


def fitted(vectors: Floats, headroom: Floats) -> Fit | None:
    """The form that pins the plane down best. None while there are too few measurements."""
    sized, size = np.flatnonzero(has_size(headroom)), vectors.shape[1]
    if len(sized) < size + _SPARE:
        return None
    sized = sized[np.argsort(np.abs(headroom[sized]), kind="stable")[: _MOST_EACH * size + 8]]
    vectors, values = vectors[sized], headroom[sized]
    scaled = values / (np.abs(values).max() or 1.0)
    fits = [
        _least_squares(vectors, scaled, np.ones(len(values))),
        _least_squares(vectors, scaled, scaled**2 + np.sort(scaled**2)[size // 2] + 1e-12),
    ]
    if np.ptp(values) < 1 and len(values) > size + _SPARE:
        fits.append(_logistic(vectors, values))
    usable = [fit for fit in fits if np.isfinite(fit.axes).all() and np.isfinite(fit.rule).all()]
    return min(usable, key=lambda fit: np.linalg.norm(fit.axes), default=None)


def _logistic(vectors: Floats, values: Floats) -> Fit:
    """The limit is not known here. It is the one under which the log odds are most linear."""
    low, high = max(0.0, -values.min()), min(1.0, 1 - values.max())

    def log_odds(limit: float) -> tuple[Floats, Floats]:
        chances = np.append(values + limit, limit).clip(1e-18, 1 - 1e-16)
        odds = np.log(chances / (1 - chances))
        return odds[:-1] - odds[-1], 1 / (chances * (1 - chances))[:-1]

    noise = log_odds((low + high) / 2)[1]
    basis = np.linalg.qr(vectors / noise[:, None])[0]

    def misfit(share: float) -> float:
        weighted = log_odds(low + share * (high - low))[0] / noise
        missed = weighted - basis @ (basis.T @ weighted)
        return float(np.linalg.norm(missed) / np.linalg.norm(weighted))

    best = min(range(_GRID), key=lambda at: misfit((at + 0.5) / _GRID))
    around = max(0, (best - 0.5) / _GRID), min(1, (best + 1.5) / _GRID)
    share = minimize_scalar(misfit, bounds=around, options={"xatol": 1e-10}).x
    odds, noise = log_odds(low + share * (high - low))
    return _least_squares(vectors, odds, noise, unknowns=1)


def _least_squares(vectors: Floats, values: Floats, noise: Floats, unknowns: int = 0) -> Fit:
    """`noise` gives the errors' sizes up to one factor, which the residuals show."""
    left, strengths, right = np.linalg.svd(vectors / noise[:, None], full_matrices=False)
    weighted, spare = values / noise, len(values) - vectors.shape[1] - unknowns
    with np.errstate(all="ignore"):  # answers that leave a direction unseen give no finite fit
        axes, parts = right.T / strengths, left.T @ weighted
        missed = np.linalg.norm(weighted - left @ parts) + 1e-15 * np.linalg.norm(weighted)
        length = np.linalg.norm(axes @ parts)
        error = missed / np.sqrt(spare) * stdtrit(spare, _CONFIDENCE)
        return Fit(axes @ parts / length, axes * error / length)
