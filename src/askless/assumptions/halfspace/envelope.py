"""The search for a tight envelope (see `checker.py`). A loose one only widens the margin."""

from __future__ import annotations

import numpy as np

from askless.assumptions.halfspace import checker
from askless.assumptions.halfspace.ellipsoid import find_centre
from askless.points import Floats

_REWEIGHTINGS = 12
_TIGHTENINGS = 6
_SLIGHT_TILT = 0.2  # of a facet's height above the centre: less does not move the centre


def find_envelope(vectors: Floats, margins: Floats) -> Floats | None:
    """None if the answers do not span the space by more than their margins."""
    envelope = _first(vectors, margins)
    if envelope is None:
        return None
    facets = vectors + margins @ envelope
    for _ in range(_TIGHTENINGS):
        centre = find_centre(facets)
        rule = centre.ellipsoid.mean
        mix = (facets @ centre.ellipsoid.axes).T * centre.precisions
        heights = facets @ rule
        if heights.min() <= 0:
            break
        for _ in range(2):
            other = checker.next_envelope(facets, envelope, mix)
            envelope = np.where((other @ rule < envelope @ rule)[:, None], other, envelope)
            facets = vectors + margins @ envelope
        if (facets @ rule > (1 - _SLIGHT_TILT) * heights).all():
            break
    return envelope


def _first(vectors: Floats, margins: Floats) -> Floats | None:
    """Reweighted least squares moves the mix onto far-apart answers, where margins matter least."""
    if len(vectors) < vectors.shape[1]:
        return None
    costs = margins.sum(axis=1)
    emphasis = 1 / np.linalg.norm(vectors, axis=1)
    for _ in range(_REWEIGHTINGS):
        left, spreads, right = np.linalg.svd(vectors * emphasis[:, None], full_matrices=False)
        if spreads[-1] <= checker.NOISE * spreads[0]:
            return None
        inverse = (right.T / spreads) @ left.T * emphasis
        use = margins.mean(axis=0) @ np.abs(inverse)
        if use @ costs < 0.05 * costs.mean():
            break
        emphasis = (use / use.max() + 1e-4) ** 0.75
    return checker.first_envelope(vectors, margins, inverse)
