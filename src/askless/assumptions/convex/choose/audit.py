"""Where a rule that is not convex, or an example that is not good, shows soonest."""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import cdist

from askless.assumptions.convex.choose.boundary import Boundary
from askless.points import Floats, Indices

_EDGE_YESES = 128
_PROBES = 64
_DIRECTIONS = 2048


def probes(boundary: Boundary, rng: np.random.Generator) -> Floats:
    """Midpoints of far-apart yeses near the boundary: a dent between them makes one a no."""
    yeses = boundary.generators[boundary.rays :, :-1]
    if len(yeses) < 2:
        return np.empty((0, boundary.space.width))
    edge = yeses[np.argsort(boundary.lean(boundary.unwhiten(yeses)))[:_EDGE_YESES]]
    first, second = np.triu_indices(len(edge), 1)
    middles = 0.999 * (edge[first] + edge[second]) / 2 + 0.001 * yeses.mean(axis=0)
    depth = np.abs(boundary.lean(boundary.unwhiten(middles)))
    promise = cdist(edge, edge)[first, second] / (depth + 0.1) * rng.uniform(0.5, 1, len(first))
    return boundary.space.snap(boundary.unwhiten(middles[np.argsort(-promise)[:_PROBES]]))


def supports(boundary: Boundary) -> Indices:
    """Positions of yeses, by the share of outward directions in which each is the furthest."""
    rays, yeses = np.split(boundary.generators[:, :-1], [boundary.rays])
    if not len(yeses):
        return np.empty(0, dtype=np.intp)
    outward = np.random.default_rng(0).standard_normal((_DIRECTIONS, yeses.shape[1]))
    if len(rays):
        outward -= 2 * np.maximum(outward @ rays.T, 0.0) @ np.linalg.pinv(rays).T
    wins = np.bincount((outward @ yeses.T).argmax(axis=1), minlength=len(yeses))
    return boundary.yes_positions[np.argsort(-wins, kind="stable")]
