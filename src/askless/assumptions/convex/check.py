"""The check behind every verdict: it takes weights from a solver and trusts none of them.

A generator is a row (point, 1) or (good direction, 0). Weights that are not negative, scaled so
that the last entry of their mixture is 1, give a point of the hull. The *room* of a point is the
radius of a ball around it that lies in the hull, in the 1-norm of columns divided by `scale`.
Each function returns a lower bound on it, and bad weights only make that bound negative.
"""

from __future__ import annotations

import numpy as np

from askless.points import Floats, Indices


def mix(generators: Floats, chosen: Indices, weights: Floats) -> Floats:
    """For each row of `chosen`, the weighted sum of those generators."""
    return np.einsum("nk,nkd->nd", np.maximum(weights, 0.0), generators.take(chosen, axis=0))


def corners(points: Floats, radii: Floats, scale: Floats) -> Floats:
    """The 2d corners of each point's ball, with shape (n, 2d, d)."""
    axes = np.vstack([np.diag(scale), -np.diag(scale)])
    return points[:, None] + radii[:, None, None] * axes


def miss(points: Floats, mixtures: Floats, scale: Floats) -> Floats:
    """How far each point is from its mixture. Infinite for a mixture that holds no yes."""
    total = mixtures[..., -1:]
    distance = np.abs(mixtures[..., :-1] / np.where(total > 0, total, 1.0) - points) @ (1 / scale)
    return np.where(total[..., 0] > 0, distance, np.inf)


def room_by_corners(points: Floats, radii: Floats, mixtures: Floats, scale: Floats) -> Floats:
    """A hull that comes within e of every corner of a ball holds that ball shrunk by e."""
    return radii - miss(corners(points, radii, scale), mixtures, scale).max(axis=1)


def room_by_anchor(
    points: Floats, mixtures: Floats, shares: Floats, anchor: Floats, room: float, scale: Floats
) -> Floats:
    """A point that is part anchor and part mixture has that part of the anchor's `room`."""
    shares = np.maximum(shares, 0.0)
    whole = mixtures + shares[:, None] * np.append(anchor, 1.0)
    return shares / np.maximum(whole[:, -1], 1.0) * room - miss(points, whole, scale)
