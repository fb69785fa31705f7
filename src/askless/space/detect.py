"""What the data says about its own columns: their steps, and the flat that it lies in."""

from __future__ import annotations

import numpy as np

from askless.points import Bools, Floats, blocks, distinct
from askless.space.flat import Flat

FLOAT32_ROUNDING = 2.0**-24
_MOST_DIGITS = 12  # a column that uses more significant digits has no step

# Errs toward "not flat", which only costs calls: a thin direction that is real may be the very
# one that the oracle reads.
_FLOAT64_NOISE = 2.0**-46

# Any k + 1 points lie in k dimensions. Flatness counts once this many more agree.
_SPARE_POINTS = 5


def detect_steps(sample: Floats) -> Floats:
    """The last decimal place that each column's values use, or 0 if they use them all."""
    magnitude = np.abs(sample).max(axis=0)
    tolerance = np.where(
        _stored_as_float32(sample), FLOAT32_ROUNDING * np.abs(sample), _FLOAT64_NOISE * magnitude
    )
    steps = np.zeros(sample.shape[1])
    for column, values in enumerate(sample.T):
        leading = int(np.log10(magnitude[column])) if magnitude[column] else 0
        places = np.arange(max(0, -leading), min(max(1, _MOST_DIGITS - leading), 300))
        for part in (slice(16), slice(None)):  # a few values rule out most places
            shifted = values[part] * 10.0 ** places[:, None]
            error = np.abs(shifted - np.rint(shifted)) / 10.0 ** places[:, None]
            places = places[(error <= tolerance[part, column]).all(axis=1)][:3]
        steps[column] = float(f"1e-{places[0]}") if len(places) else 0.0
    return steps


def detect_flat(rows: Floats, sample: Floats, lower: Floats, upper: Floats) -> Flat:
    """The span of all rows if many of them share it; otherwise all that the bounds allow."""
    # Each pass adds a row from outside the last span, so there is at most one per column.
    for _ in range(len(lower) + 1 if len(sample) else 0):
        flat = _span(sample)
        if flat.is_full:
            return flat
        strays = [block[~flat.holds(block)][:4] for _, block in blocks(rows)]
        if not any(map(len, strays)):
            if len(distinct(sample)) > len(flat.free) + _SPARE_POINTS:
                return flat
            break
        sample = np.vstack([sample, *strays])
    free = np.flatnonzero(lower < upper)
    offset = np.where(lower < upper, 0.0, lower)
    return Flat(free, np.eye(len(lower))[free], offset, np.zeros(len(lower)))


def _span(sample: Floats) -> Flat:
    """Make a column free unless the free ones before it predict it to within rounding."""
    width = sample.shape[1]
    origin = sample[0]
    offsets = sample - origin
    spread = np.abs(offsets).max(axis=0)
    noise = np.abs(sample).max(axis=0) * np.where(
        _stored_as_float32(sample), 2 * FLOAT32_ROUNDING, _FLOAT64_NOISE
    )
    scaled = offsets / np.where(spread > 0, spread, 1.0)
    gram = scaled.T @ scaled
    if np.linalg.eigvalsh(gram)[0] > 1e-9 * len(sample):  # the usual case, and a cheap test
        return Flat.full(width)
    free: list[int] = []
    slopes, tolerance = np.zeros((width, width)), np.zeros(width)
    triangle = np.asarray(np.linalg.qr(scaled, mode="r"))
    for column in np.flatnonzero(spread > 0):
        fit = np.linalg.lstsq(triangle[:, free], triangle[:, column])[0]
        fit = np.where(np.abs(fit) < 1e-9, 0.0, fit) * spread[column] / spread[free]
        allowed = min(noise[column] + np.abs(fit) @ noise[free], 1e-5 * spread[column])
        if np.abs(offsets[:, free] @ fit - offsets[:, column]).max() <= allowed:
            slopes[free, column], tolerance[column] = fit, allowed
        else:
            free.append(int(column))
            slopes[column, column] = 1.0
    offset = origin - origin[free] @ slopes[free]
    return Flat(np.array(free, dtype=np.intp), slopes[free], offset, tolerance)


def _stored_as_float32(sample: Floats) -> Bools:
    """Columns that fit single precision and need it: whole numbers and halves are exact."""
    with np.errstate(over="ignore"):
        fits = (sample.astype(np.float32) == sample).all(axis=0)
    return fits & (sample * 64 % 1 != 0).any(axis=0) if fits.any() else fits
