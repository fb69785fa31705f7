"""Made-up points that stretch the hull of the yeses over many wanted points at once."""

from __future__ import annotations

import numpy as np

from askless.assumptions.convex.choose.boundary import Boundary
from askless.assumptions.convex.choose.facets import TOUCHING
from askless.assumptions.protocol import Turn
from askless.points import Bools, Floats, key

_REFRESHED = 16  # gaps measured again in one turn
_CANDIDATES, _SMOOTH_CANDIDATES = 5, 2  # aiming by a smooth model takes longer
_HOPELESS = 0.05  # rounding onto a coarse grid can leave so small a chance of a yes
_YES_SHARE = 0.5  # what the caution steers toward
_STEP = 0.15
_FIRST_CAUTION, _MOST_DEVIATIONS, _MOST_CAUTION = 1.4, 2.2, 5.0


class Uncovered:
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
        self.gaps = np.vstack([self.gaps, *map(self._boundary.facets.gap, points)])
        self._staleness = np.append(self._staleness, np.zeros(len(points)))

    def keep(self, kept: Bools) -> None:
        self.points, self.gaps = self.points[kept], self.gaps[kept]
        self._staleness = self._staleness[kept]

    def outside(self) -> Bools:
        return np.linalg.norm(self.gaps, axis=1) > TOUCHING

    def gains(self, yeses: Floats) -> Floats:
        """How much each yes would do for each point, from 0 to 1, by how far past it it lies."""
        squares = np.einsum("nd,nd->n", self.gaps, self.gaps)
        past = yeses @ self.gaps.T - np.einsum("nd,nd->n", self.points - self.gaps, self.gaps)
        past = np.maximum(past, 0.0)
        return past / (past + squares + 1e-14)

    def pull(self, yes: Floats) -> Floats:
        """The outward directions of the points, weighed by what this yes does for each."""
        lengths = 1e-9 + np.linalg.norm(self.gaps, axis=1)
        return (self.gains(yes[None])[0] / lengths) @ self.gaps

    def refresh(self, yeses: Floats) -> None:
        """Measure again the gaps that new yeses have changed most."""
        self._staleness += self.gains(yeses).sum(axis=0)
        for at in np.argsort(-self._staleness, kind="stable")[:_REFRESHED]:
            if self._staleness[at] > 0:
                self.gaps[at], self._staleness[at] = self._boundary.facets.gap(self.points[at]), 0.0


class Reach:
    """Aims at the model's furthest vertex past a wanted point, with a caution that it tunes.

    Caution first moves each facet in by that many deviations. Past a limit it shortens the stride
    instead, which is what a smooth body needs: there every vertex of the model is outside.
    """

    def __init__(self, boundary: Boundary) -> None:
        self._boundary = boundary
        self._caution = _FIRST_CAUTION
        self._proposed: set[bytes] = set()
        self._failures = 0  # in a row: far out, an oracle may give no answer at all

    def learn(self, point: Floats, said_yes: bool) -> None:
        """Grow bolder after a yes and more cautious after a no."""
        if key(point) not in self._proposed:
            return
        self._proposed.remove(key(point))
        self._failures = 0
        curve = self._boundary.curve
        self._caution += _STEP * ((_YES_SHARE if curve is None else curve.yes_share) - said_yes)
        self._caution = min(max(self._caution, 0.0), _MOST_CAUTION)

    def propose(self, wanted: Uncovered, turn: Turn, rng: np.random.Generator) -> Floats | None:
        """Of a few snapped points outside the hull, the one that does most for the wanted."""
        boundary, pending = self._boundary, set(map(key, turn.pending))
        self._failures += len(self._proposed - pending)
        self._proposed &= pending
        count = _SMOOTH_CANDIDATES if boundary.planes is None else _CANDIDATES
        starts = rng.permutation(np.flatnonzero(wanted.outside()))[:count]
        if not len(starts):
            return None
        aimed = np.array([self._aim(wanted, at) for at in starts])
        points = boundary.space.snap(boundary.unwhiten(aimed))
        aimed = boundary.whiten(points)
        unserved = (1 - wanted.gains(boundary.whiten(turn.pending)) / 2).prod(axis=0)
        chances = boundary.chance(aimed)
        allowed = turn.allows(points) & (chances > _HOPELESS)
        for at in np.argsort(-chances * (wanted.gains(aimed) @ unserved), kind="stable"):
            if allowed[at] and np.linalg.norm(boundary.facets.gap(aimed[at])) > TOUCHING:
                self._proposed.add(key(points[at]))
                return points[at]
        return None

    def _aim(self, wanted: Uncovered, at: int) -> Floats:
        start, gap = wanted.points[at], wanted.gaps[at]
        boundary, caution = self._boundary, min(self._caution, _MOST_DEVIATIONS)
        stride = np.exp(caution - self._caution - max(0, self._failures - 1))
        # The first vertex shows which other wanted points to turn toward.
        aim = wanted.pull(boundary.furthest(start, gap, 0.0, rounds=1)) + 1e-9 * gap
        vertex = boundary.furthest(start, aim, caution)
        end = start + stride * (vertex - start)
        aimed = boundary.last_likely(end / 2, end, 0.0)[0]
        return aimed if aimed @ gap > start @ gap else boundary.last_likely(start, end, 0.0)[0]
