"""Questions that grow the hull over the good points to come."""

from __future__ import annotations

import numpy as np

from askless.assumptions.convex.bootstrap import SmoothedBootstrap
from askless.assumptions.convex.choose.boundary import Boundary
from askless.assumptions.convex.choose.outward import Reach, Uncovered
from askless.assumptions.convex.subspace import Subspace
from askless.assumptions.protocol import YES, ClosureView, Turn
from askless.points import Floats

_WANTED = 144
_LIKELY = 0.5  # the least chance of a yes that makes a point worth covering
_TURNOVER = 0.04  # the share of wanted points dropped each turn, or the hardest would pile up
_MOST_DRAWS = 2048
_MOST_SPREAD = 4.0
_ATTEMPTS = 8


class RegionChooser:
    """Imagines good points like the targets, and reaches for those that are not yet covered."""

    def __init__(
        self, closure: ClosureView, subspace: Subspace, targets: Floats, rng: np.random.Generator
    ) -> None:
        self._closure, self._rng = closure, rng
        self._boundary = Boundary(closure, subspace, targets)
        self._bootstrap = SmoothedBootstrap(targets, subspace.space)
        self._wanted = Uncovered(self._boundary)
        self._reach = Reach(self._boundary)
        self._seen = len(closure.points)
        self._draws = _WANTED
        self._spread = 1.0

    def propose(self, turn: Turn) -> Floats | None:
        boundary, wanted = self._boundary, self._wanted
        if not turn.may_synthesize or not len(boundary.backward):
            return None
        self._follow()
        for attempt in range(_ATTEMPTS):
            if len(wanted) < _WANTED / 2:
                self._imagine(_LIKELY / (1 + attempt))
            if len(wanted) < _WANTED / 24 and attempt < _ATTEMPTS - 1:
                continue
            if (point := self._reach.propose(wanted, turn, self._rng)) is not None:
                return point
            # On a coarse grid every aim may round to a known point. The wanted ones never do.
            points = boundary.space.snap(boundary.unwhiten(wanted.points))
            if (allowed := turn.allows(points)).any():
                return points[allowed][0]
            wanted.keep(allowed)
        return None

    def _follow(self) -> None:
        closure, boundary, wanted = self._closure, self._boundary, self._wanted
        boundary.follow()
        points, answers = closure.points[self._seen :], closure.answers[self._seen :]
        self._seen = len(closure.points)
        for point, said_yes in zip(points, answers, strict=True):
            self._reach.learn(point, said_yes)
        if boundary.has_yes:
            wanted.refresh(boundary.whiten(points[answers]))
        likely = boundary.chance(wanted.points) > 0.8 * _LIKELY
        wanted.keep(wanted.outside() & likely & (self._rng.random(len(wanted)) > _TURNOVER))

    def _imagine(self, least_chance: float) -> None:
        """Add jittered targets that are likely good and not covered, further out if need be."""
        boundary, space, rng = self._boundary, self._boundary.space, self._rng
        points = self._bootstrap.draw(self._draws, self._spread, rng)
        points = space.snap(points[space.inside(points)])
        points = points[boundary.chance(boundary.whiten(points)) >= least_chance]
        points = points[self._closure.infer(points, YES) != YES]
        if len(points) < _WANTED / 4:
            if self._draws == _MOST_DRAWS:
                self._spread = min(_MOST_SPREAD, 1.2 * self._spread)
            self._draws = min(_MOST_DRAWS, 2 * self._draws)
        self._wanted.add(boundary.whiten(points[: _WANTED - len(self._wanted)]))
