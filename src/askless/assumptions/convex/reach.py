"""Made-up points that stretch the hull of the yeses over many wanted points at once."""

from __future__ import annotations

import numpy as np
from scipy.optimize import nnls

from askless.assumptions.convex.boundary import Boundary, homogeneous
from askless.points import Bools, Floats

_TOUCHING = 1e-7
_REFRESHED = 16  # gaps measured again in one turn
_CANDIDATES = 6
_FAR = 30.0
_RADIUS = 2.0
_CAUTION = 1.0
_ODDS = 0.5
_LONGER, _SHORTER, _SHORTEST = 1.25, 0.8, 0.02


class Wanted:
    """Whitened points outside the hull, each with its gap from the nearest point of the hull."""

    def __init__(self, boundary: Boundary) -> None:
        self._boundary = boundary
        self.points: Floats = np.empty((0, len(boundary.backward)))
        self.gaps: Floats = self.points.copy()
        self._staleness: Floats = np.empty(0)

    def __len__(self) -> int:
        return len(self.points)

    def add(self, points: Floats) -> None:
        self.points = np.vstack([self.points, points])
        self.gaps = np.vstack([self.gaps, *map(self._boundary.gap, points)])
        self._staleness = np.append(self._staleness, np.zeros(len(points)))

    def keep(self, kept: Bools) -> None:
        self.points, self.gaps = self.points[kept], self.gaps[kept]
        self._staleness = self._staleness[kept]

    def outside(self) -> Bools:
        return np.linalg.norm(self.gaps, axis=1) > _TOUCHING

    def alignment(self, yeses: Floats) -> Floats:
        """How squarely each yes would pull the hull toward each point: a cosine, or 0."""
        pulls = yeses[:, None] - (self.points - self.gaps)
        lengths = np.linalg.norm(pulls, axis=2) * np.linalg.norm(self.gaps, axis=1)
        return np.maximum(np.einsum("qnd,nd->qn", pulls, self.gaps), 0.0) / (lengths + 1e-12)

    def refresh(self, yeses: Floats) -> None:
        """Measure again the gaps that new yeses have changed most."""
        self._staleness += self.alignment(yeses).sum(axis=0)
        for at in np.argsort(-self._staleness, kind="stable")[:_REFRESHED]:
            if self._staleness[at] > 0:
                self.gaps[at], self._staleness[at] = self._boundary.gap(self.points[at]), 0.0


class Reach:
    """Goes from a wanted point toward the model's furthest vertex in its outward direction."""

    def __init__(self, boundary: Boundary, like: Floats) -> None:
        self._boundary, space = boundary, boundary.space
        radius = _RADIUS * max(2.0, np.linalg.norm(boundary.whiten(like), axis=1).max())
        size = len(boundary.backward)
        centre, moving = boundary.unwhiten(np.zeros(size)), boundary.backward.any(axis=0)
        self._walls = np.vstack(
            [
                np.column_stack([boundary.backward.T, centre - space.lower])[moving],
                np.column_stack([-boundary.backward.T, space.upper - centre])[moving],
                homogeneous(np.vstack([np.eye(size), -np.eye(size)]) / radius),
            ]
        )
        self._stride = 0.5

    def learn(self, said_yes: bool) -> None:
        """Lengthen the stride after a yes, and shorten it after a no."""
        self._stride = np.clip(self._stride * (_LONGER if said_yes else _SHORTER), _SHORTEST, 1.0)

    def candidates(self, wanted: Wanted, pending: Floats, rng: np.random.Generator) -> Floats:
        """A few whitened points, the most promising first."""
        starts = rng.permutation(np.flatnonzero(wanted.outside()))[:_CANDIDATES]
        aimed = np.array([self._aim(wanted.points[at], wanted.gaps[at]) for at in starts])
        aimed = aimed.reshape(len(starts), wanted.points.shape[1])
        served = wanted.alignment(pending).max(axis=0, initial=0.0) ** 2
        gains = np.maximum(wanted.alignment(aimed) ** 2 - served / 2, 0.0).sum(axis=1)
        return aimed[np.argsort(-gains * self._boundary.chance(aimed), kind="stable")]

    def _aim(self, start: Floats, gap: Floats) -> Floats:
        boundary, outward = self._boundary, gap / np.linalg.norm(gap)
        far, walls = start + _FAR * outward, np.vstack([self._walls, boundary.means])
        vertex = _project(far, walls, start)
        for _ in range(2 if len(boundary.means) else 0):
            row = np.append(vertex, 1.0)
            doubts = boundary.covariances @ row
            doubts /= np.sqrt(np.abs(doubts @ row) + 1e-12)[:, None]
            walls = np.vstack([walls, boundary.means - _CAUTION * doubts])
            vertex = _project(far, walls, vertex)
        end = start + self._stride * (vertex - start)
        aimed = self._boundary.last_likely(end / 2, end, _ODDS)
        return aimed if aimed @ gap > start @ gap else boundary.last_likely(start, end, _ODDS)


def _project(point: Floats, walls: Floats, otherwise: Floats) -> Floats:
    """The nearest point with `walls @ (point, 1) >= 0`, as a least-distance program."""
    walls = walls / (1e-12 + np.linalg.norm(walls[:, :-1], axis=1))[:, None]
    system = np.vstack([walls[:, :-1].T, walls @ np.append(point, 1.0) / -_FAR])
    wanted = np.append(np.zeros(len(point)), 1.0)
    residual = system @ nnls(system, wanted, maxiter=100 * len(walls))[0] - wanted
    return point - _FAR * residual[:-1] / residual[-1] if residual[-1] < -1e-9 else otherwise
