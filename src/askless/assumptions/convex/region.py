"""Questions that grow the hull over the good points to come."""

from __future__ import annotations

import numpy as np

from askless.assumptions.convex.boundary import Boundary
from askless.assumptions.convex.face import Ground
from askless.assumptions.convex.reach import Reach, Wanted
from askless.assumptions.protocol import YES, Closure, Turn
from askless.points import Floats

_WANTED = 48
_JITTER = 0.5
_LIKELY = 0.5
_TURNOVER = 0.03
_MOST_DRAWS = 2048
_ATTEMPTS = 8


class RegionChooser:
    """Imagines good points like the targets, and reaches for those that are not yet covered."""

    def __init__(
        self, closure: Closure, ground: Ground, targets: Floats, rng: np.random.Generator
    ) -> None:
        self._closure, self._rng = closure, rng
        self._boundary = Boundary(ground, closure.points, closure.answers, targets)
        self._targets = self._boundary.whiten(targets)
        self._wanted = Wanted(self._boundary)
        self._reach = Reach(self._boundary, targets)
        self._seen = len(closure.points)
        self._draws = _WANTED
        self._spread = 1.0
        for said_yes in closure.answers[np.argmin(np.append(closure.answers, False)) :][-40:]:
            self._reach.learn(said_yes)

    def propose(self, turn: Turn) -> Floats | None:
        boundary, wanted = self._boundary, self._wanted
        if not turn.may_synthesize or not len(boundary.backward):
            return None
        self._follow()
        for attempt in range(_ATTEMPTS):
            if len(wanted) < _WANTED / 2:
                self._imagine(_LIKELY / (1 + attempt))
            if len(wanted) < _WANTED / 8 and attempt < _ATTEMPTS - 1:
                continue
            aimed = self._reach.candidates(wanted, boundary.whiten(turn.pending), self._rng)
            points = boundary.space.snap(boundary.unwhiten(np.vstack([aimed, wanted.points])))
            allowed = turn.allows(points)
            for at in np.flatnonzero(allowed):
                if at >= len(aimed) or boundary.is_open(points[at]):
                    return points[at]
            wanted.keep(allowed[len(aimed) :])
        return None

    def _follow(self) -> None:
        closure, boundary, wanted = self._closure, self._boundary, self._wanted
        boundary.follow(closure.points, closure.answers)
        points, answers = closure.points[self._seen :], closure.answers[self._seen :]
        self._seen = len(closure.points)
        for said_yes in answers:
            self._reach.learn(said_yes)
        if boundary.has_yes:
            wanted.refresh(boundary.whiten(points[answers]))
        likely = boundary.chance(wanted.points) > 0.8 * _LIKELY
        wanted.keep(wanted.outside() & likely & (self._rng.random(len(wanted)) > _TURNOVER))

    def _imagine(self, least_chance: float) -> None:
        """Add jittered targets that are likely good and not covered, further out if need be."""
        boundary, space, rng = self._boundary, self._boundary.space, self._rng
        near = self._targets[rng.integers(len(self._targets), size=self._draws)]
        points = boundary.unwhiten(rng.normal(near, _JITTER * self._spread))
        points = space.snap(points[space.inside(points)])
        points = points[boundary.chance(boundary.whiten(points)) >= least_chance]
        points = points[self._closure.infer(points, YES) != YES]
        if len(points) < _WANTED / 4:
            if self._draws == _MOST_DRAWS:
                self._spread = min(4.0, 1.2 * self._spread)
            self._draws = min(_MOST_DRAWS, 2 * self._draws)
        self._wanted.add(boundary.whiten(points[: _WANTED - len(self._wanted)]))
